//! Random play in the ordered game, a game at a time on each thread.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::driver::Sampling;
use super::generator::ScalarGenerator;
use crate::error::Result;
use crate::game::OrderedRules;
use crate::run::Run;

/// A game has under n² turns, each of which reads the list. So many reads are a heat's share for one thread.
const WORK_PER_THREAD: u64 = 1 << 29;
const MAX_GAMES_PER_THREAD: u64 = 1 << 14;

/// How many games of the sample had each length. They are played on the threads of the current pool.
pub fn sample_lists(rules: &OrderedRules, sampling: Sampling, run: &Run) -> Result<BTreeMap<u32, u64>> {
    let Sampling { samples, seed } = sampling;
    let per_thread = (WORK_PER_THREAD / rules.n.pow(3)).clamp(1, MAX_GAMES_PER_THREAD);
    let heat_size = per_thread * rayon::current_num_threads() as u64;
    let mut histogram = BTreeMap::new();
    for first in (0..samples).step_by(heat_size as usize) {
        run.step("playing", first, Some(samples))?;
        let games = (first..samples.min(first + heat_size)).into_par_iter();
        let lengths: Vec<u32> = run.timed("play", || games.map(|game| play(rules, seed, game)).collect());
        for length in lengths {
            *histogram.entry(length).or_default() += 1;
        }
    }
    Ok(histogram)
}

/// The length of the game with the number `game`.
fn play(rules: &OrderedRules, seed: u64, game: u64) -> u32 {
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
