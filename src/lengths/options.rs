//! What is asked: how games are weighed, and how much of their distribution is computed.

use std::fmt;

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
