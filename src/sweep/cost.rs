//! How long one thread of a CPU takes, by a model. It ranks orders and paces the progress bar, and changes no result.

use super::layout::{Board, Group};

/// The seconds for a word, for a word of a lane that has nothing to do, and for finding a block's children.
pub const WORD_SECONDS: f64 = 3.2e-9;
pub const IDLE_WORD_SECONDS: f64 = 1.4e-9;
pub const BLOCK_SECONDS: f64 = 0.5e-6;

/// The seconds for a group, with all lanes busy. The first layers have the smallest blocks, so they take several times
/// as long for a position as the last.
pub fn group_seconds(board: &Board, group: Group) -> f64 {
    WORD_SECONDS * board.words(group) as f64 + BLOCK_SECONDS * group.blocks as f64
}
