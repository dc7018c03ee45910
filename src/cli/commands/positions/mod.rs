//! The `positions` command: the selected positions of a solved game, as `rows` of counts or as the picture of a plane.

mod command;
mod rows;

pub use command::PositionsCommand;
