//! The options that mean the same in every command, and the library's requests that they make.
//!
//! The comments on the fields of these structs are their help.

pub mod counted;
pub mod game;
pub mod long_run;
pub mod quantity;
pub mod resources;
pub mod solved;
pub mod start;
pub mod totals;
