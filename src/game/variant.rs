//! Ways to play with the same terms, and their names. `derivation.rs` says what each does to the rules.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, refuse};

/// A way to play a [`Game`](crate::Game).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Variant {
    /// From n ones, one move a turn.
    #[default]
    Standard,
    /// From the decomposition of n, with every move played backwards.
    Reversed,
    /// A turn plays one move any number of times.
    Accelerated,
    /// A piece that would land on this term (counted from 1) or above is removed.
    BlackHole(u32),
    /// The pieces stand in a list, and a move takes two neighbours. Only the Fibonacci game has this variant.
    Ordered,
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Standard => f.write_str("standard"),
            Self::Reversed => f.write_str("reversed"),
            Self::Accelerated => f.write_str("accelerated"),
            Self::Ordered => f.write_str("ordered"),
            Self::BlackHole(term) => write!(f, "black-hole:S{term}"),
        }
    }
}

impl FromStr for Variant {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = text.trim().to_lowercase();
        if let Some(hole) = plain.strip_prefix("black-hole:") {
            if let Ok(number) = hole.parse::<u32>() {
                refuse!(
                    "'{text}' could mean term number {number} or the term of value {number}; \
                     write black-hole:S{number} for the first, or S and that term's number for the second"
                );
            }
            if let Some(number) = hole.strip_prefix('s')
                && let Ok(term) = number.parse()
            {
                return Ok(Self::BlackHole(term));
            }
        }
        match plain.as_str() {
            "standard" => Ok(Self::Standard),
            "reversed" => Ok(Self::Reversed),
            "accelerated" => Ok(Self::Accelerated),
            "ordered" => Ok(Self::Ordered),
            _ => refuse!("'{text}' is not a variant; write standard, reversed, accelerated, ordered or black-hole:S4"),
        }
    }
}
