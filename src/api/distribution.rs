//! A distribution of game lengths, however it was found.

use super::solver::Profile;
use crate::lengths::summary::{Mixture, Summary};
use crate::{Device, Request};

/// The answer to [`Solver::lengths`](crate::Solver::lengths) and [`Solver::simulate`](crate::Solver::simulate).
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
    /// For each seat, the probability that its side wins.
    pub win_probability: Vec<f64>,
    /// Every length that occurs, shortest first. Empty for [`Method::Moments`](crate::Method::Moments).
    pub histogram: Vec<Bin>,
    /// The number of games in decimal, where they were counted.
    pub games: Option<String>,
    /// For [`Method::Float`](crate::Method::Float), a bound on the relative error of every probability.
    pub relative_error: Option<f64>,
    /// The device that the kernels ran on.
    pub device: Device,
    /// Wall time, without device start-up.
    pub seconds: f64,
    #[doc(hidden)]
    pub profile: Profile,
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

/// A length, its weight as a number and a power of two, and its count.
pub(super) type Weighted = (u32, (f64, i64), Option<String>);

impl Distribution {
    /// `residues` holds the probability of each length modulo the number of seats.
    pub(super) fn new(
        request: &Request,
        summary: &Summary,
        residues: &[f64],
        (device, seconds, profile): (Device, f64, Profile),
    ) -> Self {
        let (seats, [variance, third, fourth]) = (request.seating.seats(), summary.central);
        let last_side = |length: usize| seats[(request.to_move + length + seats.len() - 2) % seats.len()];
        let wins =
            |side: u8| (0..seats.len()).filter(move |&length| (last_side(length) == side) != request.game.is_misere());
        let varies = summary.shortest < summary.longest && variance > 0.0;
        Self {
            shortest: summary.shortest.into(),
            longest: summary.longest.into(),
            mean: summary.mean,
            variance,
            skewness: varies.then(|| third / variance.powf(1.5)),
            excess_kurtosis: varies.then(|| fourth / (variance * variance) - 3.0),
            win_probability: seats
                .iter()
                .map(|&side| wins(side).fold(0.0, |sum, length| sum + residues[length]).min(1.0))
                .collect(),
            histogram: Vec::new(),
            games: None,
            relative_error: None,
            device,
            seconds,
            profile,
        }
    }

    pub(super) fn from_histogram(request: &Request, weights: Vec<Weighted>, measured: (Device, f64, Profile)) -> Self {
        let points: Vec<Summary> =
            weights.iter().map(|&(length, (weight, exponent), _)| Summary::point(length, weight, exponent)).collect();
        let (mut mixture, mut residues) = (Mixture::EMPTY, vec![0.0; request.seating.seats().len()]);
        points.iter().for_each(|point| mixture.add(point, &mut [], &[]));
        let summary = mixture.finish(&mut [], 1, 0);
        let mut histogram = Vec::new();
        for ((length, _, count), point) in weights.into_iter().zip(&points) {
            let share = point.share_of(&summary);
            residues[length as usize % request.seating.seats().len()] += share;
            let probability = share.is_normal().then_some(share);
            let log10_probability =
                probability.map_or((point.log2_weight() - summary.log2_weight()) * 2f64.log10(), f64::log10);
            histogram.push(Bin { length: length.into(), probability, log10_probability, count });
        }
        Self { histogram, ..Self::new(request, &summary, &residues, measured) }
    }
}
