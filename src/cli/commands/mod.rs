//! The commands. `command_line` lists them, and each has a file or a folder of its own.
//!
//! A command is a struct of options, whose comments are its help. Its `run` turns them into a request, has the output
//! checked and opened, and hands each result to the sink as a record, together with its text for people.

mod analyze;
mod bench;
mod census;
mod command_line;
mod devices;
mod distribution;
mod estimate;
mod graph;
mod lengths;
mod play;
mod positions;
mod rules;
mod simulate;
mod solve;
mod theorems;
mod threshold;
mod threshold_grid;
mod verify;

pub use command_line::CommandLine;
