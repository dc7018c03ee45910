//! How long one thread of a CPU takes, by a model. It ranks orders and paces the progress bar, and changes no result.

use super::layout::{Board, Group};

// These were fitted to the times of 27 games and seatings, each with both sizes of block.

/// The seconds for a word, and for one move of a block.
pub const WORD_SECONDS: f64 = 3e-9;
pub const LINK_SECONDS: f64 = 30e-9;
/// For a word of a tile that is nearly empty, and each shifted step: the seconds to follow its instruction, and to
/// write it.
pub const FOLLOW_SECONDS: f64 = 1.2e-9;
pub const WRITE_SECONDS: f64 = 2.1e-9;

/// The seconds for a group, with all lanes busy. The first layers have the smallest blocks, so they take several times
/// as long for a position as the last.
pub fn group_seconds(board: &Board, group: Group) -> f64 {
    WORD_SECONDS * board.words(group) as f64 + LINK_SECONDS * (group.blocks * board.geometry.moves.len()) as f64
}
