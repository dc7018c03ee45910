//! Games played out one move at a time, for n far beyond search.
//!
//! Every game has a generator of its own (xoshiro128++, by Blackman and Vigna), seeded from the seed and the game's
//! number, and both kernels draw from it in the same way. So the result does not depend on device or threads.

mod cpu;
mod gpu;

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use crate::error::refuse;
use crate::game::{Rules, value};
use crate::gpu::Gpu;
use crate::run::Run;
use crate::{Error, Result};

/// How a seat picks its move. Among moves of one kind, the larger is the one that makes the larger term.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// Any legal move, each as likely.
    #[default]
    Random,
    /// The largest combine, or else the largest split.
    CombineLargest,
    /// The largest split, or else the largest combine.
    SplitLargest,
    /// The smallest combine, or else the smallest split.
    CombineSmallest,
    /// The smallest split, or else the smallest combine.
    SplitSmallest,
}

/// Marks a seat that plays at random.
const RANDOM: u32 = u32::MAX;

/// Each strategy with its name and *flip*: it plays the legal move whose [`Play::order`] xor the flip is least.
const STRATEGIES: [(Strategy, &str, u32); 5] = [
    (Strategy::Random, "random", RANDOM),
    (Strategy::CombineLargest, "combine-largest", 0x0ff),
    (Strategy::SplitLargest, "split-largest", 0x1ff),
    (Strategy::CombineSmallest, "combine-smallest", 0x000),
    (Strategy::SplitSmallest, "split-smallest", 0x100),
];

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(STRATEGIES[*self as usize].1)
    }
}

impl FromStr for Strategy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match STRATEGIES.iter().find(|(_, name, _)| name.eq_ignore_ascii_case(text.trim())) {
            Some(&(strategy, ..)) => Ok(strategy),
            None => {
                refuse!("'{text}' is not a strategy; write one of {}", STRATEGIES.map(|(_, name, _)| name).join(", "))
            }
        }
    }
}

/// A move, by the few terms it touches.
struct Play {
    /// Each term it takes, how many, and by how many that count falls.
    needs: Vec<(usize, u32, u32)>,
    /// Each count it changes, and by how much, modulo 2^32.
    changes: Vec<(usize, u32)>,
    /// Its number, plus 256 if it is a split.
    order: u32,
}

/// What both kernels play.
struct Playout<'a> {
    rules: &'a Rules,
    plays: Vec<Play>,
    /// The flip of each seat, from the first to move; empty if all play at random.
    flips: Vec<u32>,
    seed: u64,
}

impl Playout<'_> {
    /// The generator's state for one game, by two rounds of SplitMix64.
    fn generator(&self, game: u64) -> [u32; 4] {
        let mix = |state: u64, step: u64| {
            let z = state.wrapping_add(step.wrapping_mul(0x9e37_79b9_7f4a_7c15));
            let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
            z ^ z >> 31
        };
        let [a, b] = [1, 2].map(|half| mix(mix(self.seed, 1), game.wrapping_mul(2).wrapping_add(half)));
        [a as u32, (a >> 32) as u32, b as u32, (b >> 32) as u32]
    }
}

/// The most device memory that a simulation takes.
pub fn most_bytes(rules: &Rules) -> f64 {
    (4 * gpu::MAX_GAMES * gpu::state_words(rules)) as f64
}

/// The most draws in one game, so that a length fits 32 bits.
const MAX_DRAWS: u64 = (1 << 32) - (1 << 20);

fn too_long() -> Error {
    Error::Request(format!("a game passed {MAX_DRAWS} turns; ask for a smaller n"))
}

/// How many of `samples` games had each length. `strategies` are for the seats in turn, from the first to move.
pub fn simulate(
    rules: &Rules,
    strategies: &[Strategy],
    samples: u64,
    seed: u64,
    gpu: Option<&Gpu>,
    run: &Run,
) -> Result<BTreeMap<u32, u64>> {
    let plays = rules.moves.iter().zip(0..).map(|(m, number)| {
        let terms = 0..rules.terms.len();
        Play {
            needs: terms
                .clone()
                .filter(|&i| m.take[i] > 0)
                .map(|i| (i, m.take[i], m.take[i].saturating_sub(m.give[i])))
                .collect(),
            changes: terms.filter(|&i| m.change(i) != 0).map(|i| (i, m.change(i) as u32)).collect(),
            order: number + 256 * u32::from(m.give.iter().sum::<u32>() > 1),
        }
    });
    let mut playout = Playout { rules, plays: plays.collect(), flips: Vec::new(), seed };
    if strategies.iter().any(|&strategy| strategy != Strategy::Random) {
        playout.flips = strategies.iter().map(|&strategy| STRATEGIES[strategy as usize].2).collect();
    }
    let most_repeats = |m: &crate::game::MoveVector| {
        let lost: Vec<u32> = m.take.iter().zip(&m.give).map(|(take, give)| take.saturating_sub(*give)).collect();
        u128::from(rules.n) / value(&rules.terms, &lost).max(1)
    };
    if rules.accelerated && rules.moves.iter().map(most_repeats).sum::<u128>() > u128::from(u32::MAX) {
        refuse!("a position could have more than 2^32 accelerated turns; ask for a smaller n");
    }

    let mut device = gpu.map(|gpu| gpu::Games::new(gpu, &playout, samples)).transpose()?;
    // On the CPU a batch is about a tenth of a second's work, so that progress shows.
    let per_thread = ((1 << 25) / rules.n.max(1)).clamp(1, 1 << 16).next_multiple_of(cpu::LANES as u64);
    let batch = device.as_ref().map_or(per_thread * rayon::current_num_threads() as u64, gpu::Games::capacity);
    let mut histogram = BTreeMap::new();
    for first in (0..samples).step_by(batch as usize) {
        let (games, poll) = (first..samples.min(first + batch), || run.step("playing", first, Some(samples)));
        let lengths = run.timed("play", || match &mut device {
            Some(device) => device.play(games, &poll),
            None => cpu::play(&playout, games, &poll),
        })?;
        run.hold(24 * lengths.len() as u64 + 32 * histogram.len() as u64 + gpu.map_or(0, Gpu::host_bytes))?;
        lengths.into_iter().for_each(|length| *histogram.entry(length).or_default() += 1);
    }
    Ok(histogram)
}
