//! The `solve` command: who wins, for each n and each seating.
//!
//! `command` turns the options into a series and runs it. `fields` picks what to show of a solution, and `view` makes its
//! text for people, which for many seatings at once is a `grid`. With `--strategy` it hands over to `trial`.

mod command;
mod fields;
mod grid;
mod trial;
mod view;

pub use command::SolveCommand;
