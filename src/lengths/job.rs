//! Runs a method to its end: the survey, and then the passes that it takes.

use num_bigint::BigUint;

use super::grain::LengthsGrain;
use super::options::{Measure, Method};
use super::pass::{CellKind, CellSize, PassPlan};
use super::rounds::{PrimeRounds, stop_together};
use super::sizing::PassSize;
use super::statistics::Lengths;
use super::survey::Survey;
use super::view::WeighedGame;
use super::{floats, primes};
use crate::cluster::Peers;
use crate::error::{Error, Result};
use crate::game::Rules;
use crate::gpu::Gpu;
use crate::layers::Stream;
use crate::run::Run;
use crate::store::Checkpoint;

/// How far the means of the survey and of a pass of floats may differ, relatively. Their errors are far smaller.
const MEAN_TOLERANCE: f64 = 1e-8;

/// A residue is held in its pass's histogram, in the pool of its round, and among those that are done.
const RESIDUE_COPIES: usize = 3;

/// One distribution of lengths to be found.
#[derive(Clone, Copy)]
pub struct LengthsJob<'a> {
    pub rules: &'a Rules,
    /// The modulus of [`Lengths::modulo_seats`].
    pub seats: usize,
    pub measure: Measure,
    /// [`Method::Exact`] goes only with [`Measure::Games`].
    pub method: Method,
    pub gpu: Option<&'a Gpu>,
    /// Only [`Method::Exact`] shares its work among several.
    pub peers: &'a dyn Peers,
    pub checkpoint: Option<&'a Checkpoint>,
    /// The name of this job's result in the checkpoint.
    pub key: &'a str,
}

/// Searches every position. Call it inside the thread pool, and on all ranks together.
pub fn find(job: &LengthsJob, run: &Run) -> Result<Lengths> {
    let LengthsJob { rules, seats, measure, method, gpu, peers, .. } = *job;
    assert!(method != Method::Exact || measure == Measure::Games, "only games can be counted");
    let game = WeighedGame { rules, measure, grain: LengthsGrain::DEFAULT };
    // Where there are passes, they have the GPU.
    let stream = Stream::new(rules, if method == Method::Moments { gpu } else { None })?;
    let survey = stop_together(peers, Survey::of(game, stream, seats, run))?;
    match method {
        Method::Exact => job.count_exactly(game, &survey, run),
        Method::Float => job.add_floats(game, &survey, run),
        Method::Moments => Ok(Lengths::from_summary(&survey.summary, survey.modulo_seats)),
    }
}

impl LengthsJob<'_> {
    fn count_exactly(&self, game: WeighedGame, survey: &Survey, run: &Run) -> Result<Lengths> {
        let size = PassSize::new(&survey.peaks, self.seats, CellSize::RESIDUE, game.grain);
        let primes = primes::primes_for(&survey.summary);
        let lengths = survey.summary.longest as usize + 1;
        let result_bytes = RESIDUE_COPIES * size_of::<u64>() * primes.len() * lengths;
        let rounds = PrimeRounds {
            plan: PassPlan { game, paging: size.paging, gpu: self.gpu },
            primes: &primes,
            channels: size.channels(result_bytes as u64, self.gpu, run)?,
            lengths,
            peers: self.peers,
            checkpoint: self.checkpoint,
            key: self.key,
        };
        let counts = primes::counts(&survey.summary, &primes, &rounds.residues(run)?)?;
        let occurring = (0..).zip(counts).filter(|(_, count)| *count != BigUint::ZERO);
        Ok(Lengths::from_counts(occurring.collect(), self.seats))
    }

    fn add_floats(&self, game: WeighedGame, survey: &Survey, run: &Run) -> Result<Lengths> {
        let relative_error = floats::relative_error(survey, self.rules.moves.len())?;
        let size = PassSize::new(&survey.peaks, self.seats, CellSize::FLOAT, game.grain);
        size.reserve_one_channel(self.gpu, run)?;
        let plan = PassPlan { game, paging: size.paging, gpu: self.gpu };
        let cells = plan.histograms(CellKind::Floats, "adding", run)?.swap_remove(0);

        let occurring = (0..).zip(cells).filter(|&(_, cell)| cell != 0);
        let weights = occurring.map(|(length, cell)| (length, floats::weight(cell))).collect();
        let lengths = Lengths::from_weights(&weights, self.seats);
        if (lengths.mean - survey.summary.mean).abs() > MEAN_TOLERANCE * lengths.mean.max(1.0) {
            let message = "internal check failed: the histogram and the moments have different means";
            return Err(Error::Mismatch(message.into()));
        }
        Ok(Lengths { relative_error: Some(relative_error), ..lengths })
    }
}
