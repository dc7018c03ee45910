//! A distribution of game lengths, however it was found.

use super::request::Request;
use super::solution::VERSION;
use crate::device::Device;
use crate::game::{Counted, Side};
use crate::lengths::{Frequency, Lengths};
use crate::plan::{Cost, Profile};
use crate::simulate::Strategy;

/// The answer to [`Solver::lengths`](crate::Solver::lengths) and [`Solver::simulate`](crate::Solver::simulate).
///
/// The length of a game is the number of its moves that are [`counted`](crate::Request::counted).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Distribution {
    /// The fewest moves in a complete game, or in the sample.
    pub shortest: u64,
    /// The most moves in a complete game, or in the sample.
    pub longest: u64,
    /// The mean length.
    pub mean: f64,
    /// The variance of the length.
    pub variance: f64,
    /// The skewness, unless the variance is 0.
    pub skewness: Option<f64>,
    /// The kurtosis less the Gaussian's 3, unless the variance is 0.
    pub excess_kurtosis: Option<f64>,
    /// For each seat, the probability that its side wins. Empty unless all moves are counted.
    pub win_probability: Vec<f64>,
    /// Every length that occurs, shortest first. Empty for [`Method::Moments`](crate::Method::Moments) and
    /// [`Method::Count`](crate::Method::Count).
    pub histogram: Vec<Bin>,
    /// The number of games in decimal, where they were counted.
    pub games: Option<String>,
    /// For [`Method::Float`](crate::Method::Float), a bound on the relative error of every probability.
    pub relative_error: Option<f64>,
    /// The device that finished it.
    pub device: Device,
    /// All that had a part in it, through a checkpoint or as other ranks; `None` if a checkpoint did not record them.
    pub devices: Option<Vec<Device>>,
    /// Wall time, without device start-up.
    pub seconds: f64,
    /// Where the time and memory went. It is empty for a result from a checkpoint.
    pub profile: Profile,
    /// The version of zeckon that found it, which for a result from a checkpoint may be an earlier one.
    pub version: String,
}

/// One length that occurs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bin {
    /// The number of moves.
    pub length: u64,
    /// Its probability, or `None` if that is too small for an `f64`.
    pub probability: Option<f64>,
    /// The common logarithm of its probability, however small.
    pub log10_probability: f64,
    /// The number of games of this length in decimal, where they were counted.
    pub count: Option<String>,
}

/// Which games [`Solver::simulate`](crate::Solver::simulate) plays. The result depends on these fields alone, not on
/// device or threads.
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

    /// About a second's games at this `n`, from seed 0: 10^8 / n, but from 16 to 100,000. Where no seat plays at random
    /// all games are the same, so there is one.
    pub fn usual(n: u64, strategies: Vec<Strategy>) -> Self {
        // A game lasts about n moves.
        const MOVES: u64 = 100_000_000;
        let samples = if strategies.contains(&Strategy::Random) { (MOVES / n.max(1)).clamp(16, 100_000) } else { 1 };
        Self { samples, seed: 0, strategies }
    }

    /// Those of its strategies, with commas between.
    pub fn strategy_names(&self) -> String {
        self.strategies.iter().map(Strategy::to_string).collect::<Vec<_>>().join(",")
    }
}

impl Bin {
    fn new(frequency: Frequency) -> Self {
        Self {
            length: frequency.length.into(),
            probability: frequency.probability,
            log10_probability: frequency.log10_probability,
            count: frequency.count.map(|count| count.to_string()),
        }
    }
}

impl Distribution {
    /// The Kolmogorov distance to the Gaussian of the same mean and variance, if there is a histogram and the variance
    /// is not 0.
    ///
    /// It is the greatest difference, over all integers L, between the probability of a length up to L and the
    /// Gaussian's up to L + 1/2.
    pub fn kolmogorov(&self) -> Option<f64> {
        if self.histogram.len() < 2 || self.variance <= 0.0 {
            return None;
        }
        let gaussian_up_to = |length: f64| 0.5 * libm::erfc((self.mean - length) / (2.0 * self.variance).sqrt());
        // Between two lengths that occur only the Gaussian rises, so the difference is greatest beside one of them.
        let mut so_far = 0.0;
        let mut greatest: f64 = 0.0;
        for bin in &self.histogram {
            greatest = greatest.max((so_far - gaussian_up_to(bin.length as f64 - 0.5)).abs());
            so_far += bin.probability.unwrap_or(0.0);
            greatest = greatest.max((so_far - gaussian_up_to(bin.length as f64 + 0.5)).abs());
        }
        Some(greatest)
    }

    pub(super) fn new(request: &Request, lengths: Lengths, cost: Cost) -> Self {
        let seating = &request.seating;
        let of_seat = |seat| win_probability(request, seating.side_of(seat), &lengths.modulo_seats);
        let seats = if request.counted == Counted::Moves { seating.len() } else { 0 };
        Self {
            shortest: lengths.shortest.into(),
            longest: lengths.longest.into(),
            mean: lengths.mean,
            variance: lengths.variance,
            skewness: lengths.skewness,
            excess_kurtosis: lengths.excess_kurtosis,
            win_probability: (0..seats).map(of_seat).collect(),
            histogram: lengths.histogram.into_iter().map(Bin::new).collect(),
            games: lengths.games.map(|games| games.to_string()),
            relative_error: lengths.relative_error,
            device: cost.device,
            devices: cost.devices,
            seconds: cost.seconds,
            profile: cost.profile,
            version: VERSION.into(),
        }
    }
}

/// The length of a game, modulo the number of seats, tells who moved last.
fn win_probability(request: &Request, side: Side, modulo_seats: &[f64]) -> f64 {
    let seating = &request.seating;
    let mut sum = 0.0;
    for (length, probability) in modulo_seats.iter().enumerate() {
        let last_seat = (request.to_move - 1 + length + seating.len() - 1) % seating.len();
        let moved_last = seating.side_of(last_seat) == side;
        if moved_last != request.game.is_misere() {
            sum += probability;
        }
    }
    f64::min(sum, 1.0)
}
