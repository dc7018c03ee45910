//! Where the bit of each position lies, and what each move does to that place.
//!
//! The counts of the *low* terms place a position within a block ([`geometry`]), and those of the *high* terms name the
//! block ([`names`]). An [`Order`] says which terms are low, and grades the names so that every move between blocks
//! leads to an earlier layer. A [`Geometry`] holds all this for a game, and a [`Board`] adds the n and one contest.

mod board;
mod geometry;
mod names;

pub use board::{BitSpot, Board, BoardMember, Group, GroupPart, unpack};
pub use geometry::{Geometry, LINE_WORDS, NameCursor, Shape, SweepStep, WORD_BITS, WORD_BYTES, leaves_row};
#[cfg(test)]
pub use names::ValueRange;
pub use names::{BlockSize, COLUMNS, Grade, Names, Order, PYRAMIDS};
