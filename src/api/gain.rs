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

/// A job, in seconds.
#[derive(Clone, Copy)]
pub struct Work {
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
        Self { one_thread, best_card: effort.words / 2.5e10, serial: effort.serial_words * 4e-7 }
    }

    /// Expanding the frontier, for the graph engine or for moments.
    pub fn expansion(positions: f64) -> Self {
        Self::worth(7.0, positions / 1.5e7)
    }

    pub fn histogram(positions: f64) -> Self {
        Self::worth(50.0, positions / 3e5)
    }

    /// A card needs thousands of games at once to be of any use.
    pub fn simulation(games: u64, n: u64) -> Self {
        let threads = (games as f64 / 256.0).min(100.0);
        Self::worth(threads, games as f64 * n as f64 / 5e7)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sweep::{BlockSize, Order};
    use crate::{Game, Options, Request, Solver};

    fn adapter(gibibytes: u64, shares_memory: bool) -> AdapterInfo {
        AdapterInfo { shares_memory, memory: Some(gibibytes << 30), ..crate::gpu::testing::mock_card(0) }
    }

    fn sweep(game: Game, n: u64, saved: Option<Order>) -> Work {
        let request = Request::new(game, n).unwrap();
        Solver::new(Options::default()).unwrap().sweep_work(&request, &request.rules().unwrap(), saved)
    }

    #[test]
    fn more_threads_keep_a_larger_sweep_on_the_cpu() {
        let share = card_share(&adapter(80, false));
        let gains = |n, threads| sweep(Game::fibonacci(), n, None).gains(threads, share);
        assert_eq!([300, 650, 1000].map(|n| gains(n, 2)), [false, true, true]);
        assert_eq!([300, 650, 1000].map(|n| gains(n, 16)), [false, false, true]);
    }

    #[test]
    fn an_integrated_gpu_is_taken_only_where_it_would_gain() {
        let share = card_share(&adapter(64, true));
        let work = sweep(Game::fibonacci(), 1000, None);
        assert_eq!([1, 4, 16].map(|threads| work.gains(threads, share)), [true, false, false]);
    }

    #[test]
    fn a_few_long_threads_are_not_worth_a_card() {
        let begun_on_a_cpu = Order { block: BlockSize::Pyramid, stretch: 32 };
        assert!(!sweep(Game::fibonacci(), 1000, Some(begun_on_a_cpu)).gains(4, 1.0));
        assert!(!Work::simulation(16, 1_000_000_000).gains(1, 1.0));
        assert!(Work::simulation(1 << 20, 2000).gains(16, 1.0));
    }
}
