//! The options that mean the same in every command, and the library's requests that they make.
//!
//! The comments on the fields of these structs are their help.

pub mod game;
pub mod quantity;
pub mod resources;
pub mod start;
