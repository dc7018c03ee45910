//! Games played out one move at a time, for n far beyond search.
//!
//! A game is a count for each term. Each move offers some *options*: none if it is illegal, and otherwise one, or in
//! accelerated play one for each number of times that it can be repeated. A turn goes in four steps.
//!
//! 1. Count each move's options. If there are none at all, the game is over.
//! 2. Strike out those of last resorts, if an ordinary move has any. If the seat has a fixed strategy, strike out all
//!    but those of the move that it prefers (`strategy.rs`).
//! 3. *Draw* a random word, and from it *pick* one of the options that remain (`playout.rs`). A draw that would be
//!    biased picks nothing, and the turn starts again.
//! 4. Go through the moves, subtracting their options from the pick. The move at which it would fall below 0 is
//!    played, one time more than what is left of the pick.
//!
//! No step branches on the position, so the CPU plays a game in each lane of a vector and the GPU one in each thread.
//! Every game has a generator of its own, seeded from the seed and the game's number, and both kernels draw from it in
//! the same way. So the result does not depend on device or threads.
//!
//! A sample is played in *batches*, of as many games at once as suit the kernel. The ordered game has no counts, and is
//! played plainly, on the CPU alone.

mod cpu;
mod gpu;
mod playout;
mod strategy;
#[cfg(test)]
mod tests;
mod turn_code;

use std::collections::BTreeMap;

use rayon::prelude::*;

use self::gpu::GpuPlayer;
use self::playout::{Playout, ScalarGenerator};
use crate::error::{Result, refuse};
use crate::game::{CountedMoves, OrderedRules, Rules};
use crate::gpu::Gpu;
use crate::run::{Need, Run};

pub use strategy::{SeatStrategies, Strategy};

/// Up to here an `f64` holds every count exactly.
const MAX_SAMPLES: u64 = 1 << 53;

/// On the host, a game of the batch has at most its length, its generator, and one word on its way to a GPU.
const BYTES_PER_GAME: u64 = 24;
/// An entry of the histogram, in a tree whose nodes are about half full.
const BYTES_PER_LENGTH: u64 = 32;

/// An ordered game has under n² turns, each of which reads the list. So many reads are a batch's share for one thread.
const LIST_READS_PER_THREAD: u64 = 1 << 29;
const MAX_LISTS_PER_THREAD: u64 = 1 << 14;

/// Which games are played: the first `samples` of those that `seed` gives.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    samples: u64,
    seed: u64,
}

impl Sampling {
    pub fn new(samples: u64, seed: u64) -> Result<Self> {
        if !(1..=MAX_SAMPLES).contains(&samples) {
            refuse!("the number of samples must be from 1 to 2^53, not {samples}");
        }
        Ok(Self { samples, seed })
    }

    pub fn samples(self) -> u64 {
        self.samples
    }
}

/// How many games of the sample had each length. Without a `gpu`, they are played on the threads of the current pool.
pub fn sample_lengths(
    rules: &Rules,
    counted: &CountedMoves,
    seat_strategies: &SeatStrategies,
    sampling: Sampling,
    gpu: Option<&Gpu>,
    run: &Run,
) -> Result<BTreeMap<u32, u64>> {
    let Sampling { samples, seed } = sampling;
    let playout = Playout::new(rules, counted, seat_strategies, seed)?;
    let mut gpu_player = gpu.map(|gpu| GpuPlayer::new(gpu, &playout, samples)).transpose()?;
    let games_per_batch = match &gpu_player {
        Some(player) => player.games_per_batch,
        None => cpu::games_per_batch(rules.n, rayon::current_num_threads()),
    };

    let mut histogram = BTreeMap::new();
    for first in (0..samples).step_by(games_per_batch as usize) {
        let games = first..samples.min(first + games_per_batch);
        let heartbeat = || run.step("playing", first, Some(samples));
        let lengths = run.timed("play", || match &mut gpu_player {
            Some(player) => player.play(games, &heartbeat),
            None => cpu::play(&playout, games, &heartbeat),
        })?;
        let own_bytes = host_bytes(lengths.len() as u64, histogram.len() as u64);
        run.hold(own_bytes + gpu.map_or(0, Gpu::host_bytes))?;
        for length in lengths {
            *histogram.entry(length).or_default() += 1;
        }
    }
    Ok(histogram)
}

/// What [`sample_lengths`] takes, on a GPU or else on so many `threads`.
///
/// The kernel's part is the most that a GPU is asked for. One with less than twice that plays smaller batches.
pub fn need(rules: &Rules, samples: u64, on_gpu: bool, threads: usize) -> Need {
    let games_per_batch = if on_gpu { gpu::MAX_GAMES_PER_BATCH } else { cpu::games_per_batch(rules.n, threads) };
    let games = games_per_batch.min(samples);
    let host = host_bytes(games, likely_distinct_lengths(rules.n).min(samples));
    let kernel_words = if on_gpu { games as usize * gpu::game_words(rules) } else { 0 };
    Need { host: host as f64, kernel: (kernel_words * size_of::<u32>()) as f64 }
}

fn host_bytes(games_in_batch: u64, distinct_lengths: u64) -> u64 {
    BYTES_PER_GAME * games_in_batch + BYTES_PER_LENGTH * distinct_lengths
}

/// An estimate, and no bound. The variance of the length is of the order of n, and a sample spans some 16 standard
/// deviations at most. A histogram that outgrows this is still held to the memory limit as it grows.
fn likely_distinct_lengths(n: u64) -> u64 {
    16 * (n.isqrt() + 1)
}

/// How many ordered games of the sample had each length. They are played on the threads of the current pool.
pub fn sample_lists(rules: &OrderedRules, sampling: Sampling, run: &Run) -> Result<BTreeMap<u32, u64>> {
    let Sampling { samples, seed } = sampling;
    let per_thread = (LIST_READS_PER_THREAD / rules.n.pow(3)).clamp(1, MAX_LISTS_PER_THREAD);
    let games_per_batch = per_thread * rayon::current_num_threads() as u64;
    let mut histogram = BTreeMap::new();
    for first in (0..samples).step_by(games_per_batch as usize) {
        run.step("playing", first, Some(samples))?;
        let games = (first..samples.min(first + games_per_batch)).into_par_iter();
        let lengths: Vec<u32> = run.timed("play", || games.map(|game| play_list(rules, seed, game)).collect());
        for length in lengths {
            *histogram.entry(length).or_default() += 1;
        }
    }
    Ok(histogram)
}

/// The length of the ordered game with the number `game`.
fn play_list(rules: &OrderedRules, seed: u64, game: u64) -> u32 {
    let mut generator = ScalarGenerator::new(seed, game);
    let mut list = rules.start.clone();
    let mut places = Vec::new();
    let mut turns = 0;
    loop {
        places.clear();
        places.extend(rules.places(&list));
        if places.is_empty() {
            return turns;
        }
        rules.play(&mut list, places[generator.pick(places.len() as u32) as usize]);
        turns += 1;
    }
}
