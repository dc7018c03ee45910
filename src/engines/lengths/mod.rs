//! The distribution of game lengths: exact, floating, and as moments.
//!
//! The games that reach a position are those that reach its parents, each longer by 1 if the move counts. So each
//! method pushes a description of them forward along the stream of layers, and reads it off where no move is left.
//! Where every game counts once, a position hands its whole weight to each child. Under random play it shares the
//! weight among them.
//!
//! Every [`LengthsJob`] starts with a [`survey`], which pushes a few moments ([`mixture`]). For a histogram it goes on
//! to a [`pass`] over [`floats`], or to [`rounds`] of passes modulo primes; for the number of games alone, to their
//! [`total`]. All of them [`walk`] over the same nodes, see a layer through the same [`view`], and end as
//! [`statistics`].
//!
//! Where the sweep can answer, the moments alone come faster from its fold, which goes [`backward`].
//!
//! Memory follows from a few peaks, by the formulas of [`sizing`]. The survey measures them, and before that a
//! [`forecast`] bounds them.

mod backward;
mod floats;
mod forecast;
mod mixture;
mod pass;
mod rounds;
mod sizing;
mod statistics;
mod survey;
#[cfg(test)]
mod tests;
mod total;
mod view;
mod walk;

use std::collections::BTreeMap;

use num_bigint::BigUint;

use self::mixture::{Summary, Weight};
use self::pass::{CellKind, CellSize, Passes};
use self::rounds::PrimeRounds;
use self::sizing::PassSize;
use self::survey::Survey;
use self::view::{ChunkSizes, WeighedGame};
use super::layers::Stream;
use crate::cluster::{Alone, Peers, end_together};
use crate::error::{Error, Result};
use crate::game::{CountedMoves, Rules};
use crate::gpu::Gpu;
use crate::run::{Run, return_freed_memory};
use crate::store::Checkpoint;

pub use backward::{MomentsFold, moments_fold};
pub use forecast::Forecast;
pub use sizing::{check_bindings, need};
pub use statistics::{Bin, Lengths, Measure, Method};

/// How far the means of the survey and of a pass of floats may differ, relatively. Their errors are far smaller.
const MEAN_TOLERANCE: f64 = 1e-8;

/// A residue is held in its pass's histogram, in the pool of its round, and among those that are done.
const RESIDUE_COPIES: usize = 3;

/// One distribution of lengths to be found.
#[derive(Clone, Copy)]
pub struct LengthsJob<'a> {
    /// In the order that its layers are to have.
    pub rules: &'a Rules,
    pub counted: &'a CountedMoves,
    /// The modulus of [`Lengths::modulo_seats`].
    pub seats: usize,
    pub measure: Measure,
    /// [`Method::Exact`] and [`Method::Count`] go only with [`Measure::Games`].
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
    let LengthsJob { rules, counted, seats, measure, method, gpu, peers, .. } = *job;
    let counts_games = matches!(method, Method::Exact | Method::Count);
    assert!(!counts_games || measure == Measure::Games, "only games can be counted");
    let game = WeighedGame { rules, counted, measure, chunk_sizes: ChunkSizes::DEFAULT };
    // Where there are passes, they have the GPU.
    let stream = Stream::new(rules, if method.has_histogram() { None } else { gpu })?;
    let survey = end_together(peers, run, Survey::of(game, stream, seats, run))?;
    match method {
        Method::Exact => job.count_exactly(game, &survey, run),
        Method::Float => job.add_floats(game, &survey, run),
        Method::Moments => Ok(Lengths::from_summary(&survey.summary, survey.modulo_seats)),
        Method::Count => job.count_all(game, survey, run),
    }
}

impl<'a> LengthsJob<'a> {
    /// A job of two seats, for one process on its CPU, with no checkpoint.
    pub fn alone(rules: &'a Rules, counted: &'a CountedMoves, measure: Measure, method: Method) -> Self {
        Self { rules, counted, seats: 2, measure, method, gpu: None, peers: &Alone, checkpoint: None, key: "" }
    }

    fn passes(&self, game: WeighedGame<'a>, survey: &Survey, size: &PassSize) -> Passes<'a> {
        let PassSize { paging, part_bytes, .. } = *size;
        Passes { game, paging, part_bytes, gpu: self.gpu, edges: survey.edges, script: None }
    }

    fn count_all(&self, game: WeighedGame, survey: Survey, run: &Run) -> Result<Lengths> {
        return_freed_memory();
        let games = total::count_games(game, Stream::new(self.rules, self.gpu)?, run)?;
        if !Weight::of_count(&games).is_about(survey.summary.weight) {
            return Err(Error::Mismatch("internal check failed: the count of games disagrees with the moments".into()));
        }
        Ok(Lengths { games: Some(games), ..Lengths::from_summary(&survey.summary, survey.modulo_seats) })
    }

    fn count_exactly(&self, game: WeighedGame<'a>, survey: &Survey, run: &Run) -> Result<Lengths> {
        let size = PassSize::new(&survey.peaks, self.seats, CellSize::RESIDUE, game.chunk_sizes);
        let primes = rounds::primes_for(&survey.summary);
        let lengths = survey.summary.longest as usize + 1;
        let result_bytes = RESIDUE_COPIES * size_of::<u64>() * primes.len() * lengths;
        let own_primes = primes.len().div_ceil(self.peers.ranks());
        let shape =
            end_together(self.peers, run, size.reserve(survey, own_primes, result_bytes as f64, self.gpu, run))?;
        let mut rounds = PrimeRounds {
            passes: Passes { script: shape.keeps_script.then(Vec::new), ..self.passes(game, survey, &size) },
            primes: &primes,
            channels: shape.channels,
            lengths,
            peers: self.peers,
            checkpoint: self.checkpoint,
            key: self.key,
        };
        let counts = rounds::counts(&survey.summary, &primes, &rounds.residues(run)?);
        let checked = counts.and_then(|counts| {
            let occurring = BTreeMap::from_iter((0..).zip(counts).filter(|(_, count)| *count != BigUint::ZERO));
            let weights = occurring.iter().map(|(&length, count)| (length, Weight::of_count(count))).collect();
            checked_histogram(&weights, &survey.summary, self.seats).map(|_| occurring)
        });
        if checked.is_err() {
            rounds.discard(run)?;
        }
        Ok(Lengths::from_counts(checked?, self.seats))
    }

    fn add_floats(&self, game: WeighedGame<'a>, survey: &Survey, run: &Run) -> Result<Lengths> {
        let relative_error = floats::relative_error(survey, self.rules.moves.len())?;
        let size = PassSize::new(&survey.peaks, self.seats, CellSize::FLOAT, game.chunk_sizes);
        size.reserve_one_channel(self.gpu, run)?;
        let cells = self.passes(game, survey, &size).histograms(CellKind::Floats, "adding", run)?.swap_remove(0);

        let occurring = (0..).zip(cells).filter(|&(_, cell)| cell != 0);
        let weights = occurring.map(|(length, cell)| (length, floats::weight(cell))).collect();
        let lengths = checked_histogram(&weights, &survey.summary, self.seats)?;
        Ok(Lengths { relative_error: Some(relative_error), ..lengths })
    }
}

/// The distribution of these `weights` by length, if it is the one that the survey has `summed` up.
fn checked_histogram(weights: &BTreeMap<u32, Weight>, summed: &Summary, seats: usize) -> Result<Lengths> {
    let ends = weights.keys().next().zip(weights.keys().next_back());
    if ends == Some((&summed.shortest, &summed.longest)) {
        let lengths = Lengths::from_weights(weights, seats);
        // This way round, a mean that is not a number fails.
        if (lengths.mean - summed.mean).abs() <= MEAN_TOLERANCE * summed.mean.max(1.0) {
            return Ok(lengths);
        }
    }
    Err(Error::Mismatch("internal check failed: the histogram disagrees with the moments".into()))
}
