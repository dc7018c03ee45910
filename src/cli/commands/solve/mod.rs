//! The `solve` command: who wins, for each n and each seating.
//!
//! `command` turns the options into a series and runs it. `fields` makes the record of each solution, and `view` its
//! text for people, which for every seating at once is a `grid`.

mod command;
mod fields;
mod grid;
mod view;

pub use command::SolveCommand;
