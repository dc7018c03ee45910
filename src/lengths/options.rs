//! What is asked: how games are weighed, and how much of their distribution is computed.

use std::str::FromStr;

use serde::Serialize;
use strum::{Display, VariantArray, VariantNames};

use crate::error::{Error, Result, choice};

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
