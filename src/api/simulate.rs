//! Games played out.

use std::time::Instant;

use super::gain::Work;
use super::solver::measured;
use crate::error::refuse;
use crate::simulate::simulate;
use crate::{Distribution, Request, Result, Solver, Strategy, Variant};

const MAX_SAMPLES: u64 = 1 << 53;

/// Which games [`Solver::simulate`] plays. The result depends on these fields alone, not on device or threads.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simulation {
    /// How many games.
    pub samples: u64,
    /// The seed of their random choices.
    pub seed: u64,
    /// One strategy for all seats, or one for each seat in order.
    pub strategies: Vec<Strategy>,
}

impl Simulation {
    /// `samples` random games from seed 0.
    pub fn new(samples: u64) -> Self {
        Self { samples, seed: 0, strategies: vec![Strategy::Random] }
    }
}

impl Solver {
    /// Plays games from the start of `request`, and gives the distribution of the sample.
    pub fn simulate(&self, request: &Request, simulation: &Simulation) -> Result<Distribution> {
        let (rules, seats) = (request.rules()?, request.seating.seats().len());
        let Simulation { samples, seed, strategies } = simulation;
        self.alone("simulation")?;
        if !(1..=MAX_SAMPLES).contains(samples) {
            refuse!("the number of samples must be from 1 to 2^53, not {samples}");
        }
        if ![1, seats].contains(&strategies.len()) {
            refuse!("{} strategies were given for {seats} seats; give one for all, or one for each", strategies.len());
        }
        let standard = request.game.variant() == Variant::Standard && request.game.parameters().is_some();
        if let Some(fixed) = strategies.iter().find(|&&strategy| strategy != Strategy::Random && !standard) {
            refuse!("{fixed} is defined only for standard (c,k) games; use --strategy random");
        }
        let mut in_turn = strategies.clone();
        in_turn.rotate_left((request.to_move - 1) % strategies.len());
        let gpu = self.pick_gpu(|| Work::simulation(*samples, rules.n), |_| Ok(()))?;
        let (began, run) = (Instant::now(), self.run(gpu));
        let counts = self.pool.install(|| simulate(&rules, &in_turn, *samples, *seed, gpu, &run))?;
        let weights = counts.into_iter().map(|(length, count)| (length, (count as f64, 0), Some(count.to_string())));
        Ok(Distribution {
            games: Some(samples.to_string()),
            ..Distribution::from_histogram(request, weights.collect(), measured(began, &run, gpu))
        })
    }
}
