//! The shapes in which `api/` calls this folder.

use std::collections::BTreeMap;

use super::driver::{Sampling, need, sample_lengths};
use super::strategy::{Lineup, Strategy};
use crate::error::Result;
use crate::game::Rules;
use crate::gpu::Gpu;
use crate::run::Run;

/// The most device memory that a simulation takes.
pub fn most_bytes(rules: &Rules) -> f64 {
    need(rules, u64::MAX, true, 1).kernel
}

/// [`sample_lengths`], with `strategies` for the seats in turn, from the first to move.
pub fn simulate(
    rules: &Rules,
    strategies: &[Strategy],
    samples: u64,
    seed: u64,
    gpu: Option<&Gpu>,
    run: &Run,
) -> Result<BTreeMap<u32, u64>> {
    sample_lengths(rules, &Lineup { in_turn: strategies.to_vec() }, Sampling::new(samples, seed)?, gpu, run)
}
