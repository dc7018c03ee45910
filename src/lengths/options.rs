//! What is asked: how games are weighed, and how much of their distribution is computed.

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
}
