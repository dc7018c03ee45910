//! What is asked: how games are weighed, and how much of their distribution is computed.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, refuse};
use crate::text::named;

/// How complete games are weighed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// Every sequence of moves counts once.
    #[default]
    Games,
    /// At each position every legal move is equally likely.
    Random,
}

/// What is computed of a distribution of lengths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

impl Measure {
    /// The method that gives its histogram best: exact for games, and float for random play.
    pub fn usual_method(self) -> Method {
        match self {
            Self::Games => Method::Exact,
            Self::Random => Method::Float,
        }
    }
}

impl Method {
    /// Whether it finds a histogram, and so makes passes.
    pub(crate) fn has_histogram(self) -> bool {
        matches!(self, Self::Exact | Self::Float)
    }
}

/// `games` or `random`.
impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Games => "games",
            Self::Random => "random",
        })
    }
}

/// `exact`, `float`, `moments` or `count`.
impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Exact => "exact",
            Self::Float => "float",
            Self::Moments => "moments",
            Self::Count => "count",
        })
    }
}

impl FromStr for Measure {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match named(text, [Self::Games, Self::Random]) {
            Some(measure) => Ok(measure),
            None => refuse!("'{text}' is not a measure; write games or random"),
        }
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match named(text, [Self::Exact, Self::Float, Self::Moments, Self::Count]) {
            Some(method) => Ok(method),
            None => refuse!("'{text}' is not a method; write exact, float, moments or count"),
        }
    }
}
