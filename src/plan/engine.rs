//! The engines, by name.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, refuse};
use crate::text::named;

/// A way to search a game. All give the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// The fastest that can answer.
    #[default]
    Auto,
    /// Expands the game graph and propagates values back over it. It answers every question, but none about the
    /// ordered game.
    Graph,
    /// Holds one bit a position. It finds who wins a game that reaches every partition of n, as (c,k) games and those
    /// of carries do, standard or reversed, from its usual start.
    Sweep,
    /// The plain, slow solver that the others are tested against.
    Reference,
    /// Holds one bit a list. It finds who of two players wins the ordered game from n ones, and answers nothing else.
    Ordered,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Graph => "graph",
            Self::Sweep => "sweep",
            Self::Reference => "reference",
            Self::Ordered => "ordered",
        })
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match named(text, [Self::Auto, Self::Graph, Self::Sweep, Self::Reference, Self::Ordered]) {
            Some(engine) => Ok(engine),
            None => refuse!("'{text}' is not an engine; write auto, graph, sweep, ordered or reference"),
        }
    }
}
