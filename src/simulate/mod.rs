//! Games played out one move at a time, for n far beyond search.
//!
//! A game is a count for each term. Each move offers some *options*: none if it is illegal, and otherwise one, or in
//! accelerated play one for each number of times that it can be repeated. A turn goes in four steps.
//!
//! 1. Count each move's options. If there are none at all, the game is over.
//! 2. Strike out those of last resorts, if an ordinary move has any. If the seat has a fixed strategy, strike out all
//!    but those of the move that it prefers (`strategy.rs`).
//! 3. *Draw* a random word, and from it *pick* one of the options that remain (`generator.rs`). A draw that would be
//!    biased picks nothing, and the turn starts again.
//! 4. Go through the moves, subtracting their options from the pick. The move at which it would fall below 0 is
//!    played, one time more than what is left of the pick.
//!
//! No step branches on the position, so the CPU plays a game in each lane of a vector and the GPU one in each thread.
//! Every game has a generator of its own, seeded from the seed and the game's number, and both kernels draw from it in
//! the same way. So the result does not depend on device or threads.
//!
//! The ordered game has no counts, and is played plainly, on the CPU alone (`lists.rs`).

mod cpu;
mod driver;
mod generator;
mod gpu;
mod lists;
mod playout;
mod shader;
mod strategy;
#[cfg(test)]
mod tests;
mod turn_code;

pub use driver::{Sampling, need, sample_lengths};
pub use lists::sample_lists;
pub use strategy::{Lineup, Strategy};
