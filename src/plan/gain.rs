//! Whether a GPU would finish a job sooner than this machine's threads.
//!
//! The CPU's rates are measured. No card's is: the sweep's and the graph engine's come from models of an H100, and the
//! others are assumed. `docs/performance.md` gives the sources.

use crate::gpu::AdapterInfo;
use crate::sweep::Effort;

/// Loading a driver, opening the device and compiling the shaders.
const START_SECONDS: f64 = 0.4;
/// Threads share memory, and often cores, so t of them do the work of t to this power.
const THREAD_SCALING: f64 = 0.8;

/// In a second, one thread expands so many positions, adds the histograms of so many, and plays so many moves.
const EXPANDED_PER_SECOND: f64 = 1.5e7;
const HISTOGRAMS_PER_SECOND: f64 = 3e5;
const PLAYED_PER_SECOND: f64 = 5e7;

/// At each of those, the best card is worth so many threads; in a simulation, no more than one for so many games.
const EXPANSION_THREADS: f64 = 7.0;
const HISTOGRAM_THREADS: f64 = 50.0;
const SIMULATION_THREADS: f64 = 100.0;
const GAMES_PER_THREAD: f64 = 256.0;

/// The best card's sweep: the words that it solves side by side, and its time for one that waits for the one before.
const CARD_WORDS_PER_SECOND: f64 = 2.5e10;
const CARD_SERIAL_WORD_SECONDS: f64 = 4e-7;

/// A job, in seconds.
#[derive(Clone, Copy)]
pub struct Work {
    /// On one thread of the CPU.
    one_thread: f64,
    /// On the best card, and so many times longer on a weaker one.
    best_card: f64,
    /// What no card can shorten, since each part waits for the one before.
    serial: f64,
}

impl Work {
    pub const NONE: Self = Self { one_thread: 0.0, best_card: 0.0, serial: 0.0 };

    /// Work that the best card does as fast as `threads` threads would, if they scaled perfectly.
    fn worth(threads: f64, one_thread: f64) -> Self {
        Self { one_thread, best_card: one_thread / threads, serial: 0.0 }
    }

    pub fn sweep(one_thread: f64, effort: Effort) -> Self {
        Self {
            one_thread,
            best_card: effort.words / CARD_WORDS_PER_SECOND,
            serial: effort.serial_words * CARD_SERIAL_WORD_SECONDS,
        }
    }

    /// Expanding the frontier, for the graph engine or for moments. A game of unknown size counts as no work.
    pub fn expansion(positions: Option<f64>) -> Self {
        Self::worth(EXPANSION_THREADS, positions.unwrap_or(0.0) / EXPANDED_PER_SECOND)
    }

    pub fn histogram(positions: Option<f64>) -> Self {
        Self::worth(HISTOGRAM_THREADS, positions.unwrap_or(0.0) / HISTOGRAMS_PER_SECOND)
    }

    /// A game lasts about n moves. A card needs thousands of games at once to be of any use.
    pub fn simulation(games: u64, n: u64) -> Self {
        let threads = (games as f64 / GAMES_PER_THREAD).min(SIMULATION_THREADS);
        Self::worth(threads, games as f64 * n as f64 / PLAYED_PER_SECOND)
    }

    /// Whether a card would be faster than `threads`, given what share it is of the best card.
    pub fn gains(self, threads: usize, card_share: f64) -> bool {
        let on_cpu = self.one_thread / (threads as f64).powf(THREAD_SCALING);
        START_SECONDS + self.serial + self.best_card / card_share < on_cpu
    }
}

/// An adapter's share of the best card's speed. The kernels wait for memory, and a card with more has faster.
pub fn card_share(adapter: &AdapterInfo) -> f64 {
    match adapter.memory.map(|bytes| bytes >> 30) {
        // It has no more bandwidth than the CPU.
        _ if adapter.shares_memory => 1.0 / 60.0,
        Some(60..) => 1.0,
        Some(15..) => 1.0 / 3.0,
        _ => 1.0 / 8.0,
    }
}
