//! What is asked and what is answered: how games are weighed, how much of their distribution is computed, and that
//! distribution.

use std::collections::BTreeMap;
use std::str::FromStr;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray, VariantNames};

use super::mixture::{Digest, Mixture, Summary, Weight};
use crate::error::{Error, Result, choice};
use crate::text::fields::OptionalText;

/// How complete games are weighed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, VariantArray, VariantNames, Serialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Measure {
    /// Every sequence of moves counts once.
    #[default]
    Games,
    /// At each position every legal move is equally likely.
    Random,
}

/// What is computed of a distribution of lengths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray, VariantNames, Serialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// The number of games of each length. Only for [`Measure::Games`].
    Exact,
    /// The probability of each length, with a stated relative error.
    Float,
    /// No histogram, which reaches larger n.
    Moments,
    /// As `Moments`, with the exact number of all games. Only for [`Measure::Games`].
    Count,
}

impl Method {
    /// Whether it finds a histogram.
    pub fn has_histogram(self) -> bool {
        matches!(self, Self::Exact | Self::Float)
    }
}

impl FromStr for Measure {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        choice(text, "a measure")
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        choice(text, "a method")
    }
}

/// A distribution of the lengths of complete games.
#[derive(Clone, Debug, PartialEq)]
pub struct Lengths {
    pub shortest: u32,
    pub longest: u32,
    pub mean: f64,
    pub variance: f64,
    /// `None` if the variance is 0, as is the kurtosis.
    pub skewness: Option<f64>,
    /// The kurtosis less the Gaussian's 3.
    pub excess_kurtosis: Option<f64>,
    /// At r, the probability that the length is r modulo the number of seats. It means something only if all
    /// moves count.
    pub modulo_seats: Vec<f64>,
    /// Every length that occurs, shortest first. Empty if only the moments were asked for.
    pub histogram: Vec<Bin>,
    /// The number of games, where they were counted.
    pub games: Option<BigUint>,
    /// For floats, a bound on the relative error of every probability.
    pub relative_error: Option<f64>,
}

/// One length that occurs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bin {
    /// The number of moves.
    pub length: u64,
    /// The probability of that length, or `None` if it is too small for an `f64`.
    pub probability: Option<f64>,
    /// The common logarithm of the probability, however small.
    pub log10_probability: f64,
    /// The number of games of this length, where they were counted.
    #[serde(default, with = "OptionalText", skip_serializing_if = "Option::is_none")]
    pub count: Option<BigUint>,
}

impl Lengths {
    /// From the number of games of each length that occurs.
    pub fn from_counts(counts: BTreeMap<u32, BigUint>, seats: usize) -> Self {
        let weights = counts.iter().map(|(&length, count)| (length, Weight::of_count(count))).collect();
        let mut lengths = Self::from_weights(&weights, seats);
        lengths.games = Some(counts.values().sum());
        for (bin, count) in lengths.histogram.iter_mut().zip(counts.into_values()) {
            bin.count = Some(count);
        }
        lengths
    }

    /// From the number of sampled games of each length that occurred.
    pub fn from_sample(counts: BTreeMap<u32, u64>, seats: usize) -> Self {
        Self::from_counts(counts.into_iter().map(|(length, count)| (length, count.into())).collect(), seats)
    }

    /// From the weight of each length that occurs.
    pub(super) fn from_weights(weights: &BTreeMap<u32, Weight>, seats: usize) -> Self {
        let mut mixture = Mixture::<1>::EMPTY;
        for (&length, &weight) in weights {
            mixture.add(&Digest::point(length, weight), 0);
        }
        let whole = mixture.digest(1).summary();

        let mut lengths = Self::from_summary(&whole, vec![0.0; seats]);
        for (&length, &weight) in weights {
            let share = weight.share_of(whole.weight);
            lengths.modulo_seats[length as usize % seats] += share;
            let probability = share.is_normal().then_some(share);
            let log10_probability = match probability {
                Some(probability) => probability.log10(),
                None => (weight.log2() - whole.weight.log2()) * 2f64.log10(),
            };
            lengths.histogram.push(Bin { length: length.into(), probability, log10_probability, count: None });
        }
        lengths
    }

    /// With no histogram.
    pub(super) fn from_summary(summary: &Summary, modulo_seats: Vec<f64>) -> Self {
        let variance = summary.m2;
        let varies = summary.shortest < summary.longest && variance > 0.0;
        Self {
            shortest: summary.shortest,
            longest: summary.longest,
            mean: summary.mean,
            variance,
            // In two steps, since the square of a tiny variance is no `f64`.
            skewness: varies.then(|| summary.m3 / variance / variance.sqrt()),
            excess_kurtosis: varies.then(|| summary.m4 / variance / variance - 3.0),
            modulo_seats,
            histogram: Vec::new(),
            games: None,
            relative_error: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_length_has_a_huge_skewness() {
        let rare = 1e-240;
        let summary = Summary { mean: rare, m2: rare, m3: rare, m4: rare, longest: 1, ..Summary::default() };
        let lengths = Lengths::from_summary(&summary, Vec::new());
        assert!((lengths.skewness.unwrap() / 1e120 - 1.0).abs() < 1e-12);
        assert!((lengths.excess_kurtosis.unwrap() / 1e240 - 1.0).abs() < 1e-12);
    }

    #[test]
    fn a_probability_too_small_to_hold_is_none_and_keeps_its_logarithm() {
        let weights = BTreeMap::from([(8, Weight::ONE), (9, Weight::new(1.0, -4000))]);
        let tail = &Lengths::from_weights(&weights, 2).histogram[1];
        assert_eq!(tail.probability, None);
        assert!((tail.log10_probability + 4000.0 * 2f64.log10()).abs() < 1e-9);
    }
}
