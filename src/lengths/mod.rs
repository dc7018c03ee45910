//! The distribution of game lengths: exact, floating, and as moments.
//!
//! The games that reach a position are those that reach its parents, each longer by 1 if the move counts. So each
//! method pushes a description of them forward along the stream of layers, and reads it off where no move is left.
//! Where every game counts once, a position hands its whole weight to each child. Under random play it shares the
//! weight among them.
//!
//! Every [`job`] starts with a [`survey`], which pushes a few moments ([`mixture`]). For a histogram it goes on to a
//! [`pass`] over [`floats`], or to [`rounds`] of passes modulo [`primes`]; for the number of games alone, to their
//! [`total`]. All of them [`walk`] over the same [`nodes`], see a layer through the same [`view`], and end as
//! [`statistics`].
//!
//! Memory follows from a few [`peaks`], by the formulas of [`sizing`]. The survey measures them, and before that a
//! [`forecast`] bounds them from the [`slack`] of the positions.

mod floats;
mod forecast;
mod grain;
mod job;
mod mixture;
mod nodes;
mod options;
mod pass;
mod peaks;
mod primes;
mod rounds;
mod sizing;
mod slack;
mod statistics;
mod survey;
mod total;
mod view;
mod walk;
mod weight;

pub use forecast::Forecast;
pub use job::{LengthsJob, find};
pub use options::{Measure, Method};
pub use sizing::{check_bindings, need};
pub use statistics::{Bin, Lengths};

#[cfg(test)]
mod tests;
