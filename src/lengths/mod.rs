//! The distribution of game lengths: exact, floating, as moments, and simulated.
//!
//! The games that reach a position are those that reach its parents, one turn longer. So each method pushes a summary
//! of them forward along the stream of layers ([`walk`]), and reads it off where no move is left. `exact` and `float`
//! push a whole histogram ([`bands`]); [`moments`] pushes a few numbers.

pub mod bands;
mod cpu;
pub mod exact;
pub mod float;
mod gpu;
pub mod moments;
pub mod summary;
mod walk;

pub use gpu::{LIST_BYTES, slots};
pub use walk::width;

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

#[cfg(test)]
mod tests;
