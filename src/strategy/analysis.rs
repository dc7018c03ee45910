//! What can be said of one position.

use crate::game::{Move, Position};

/// What is known of one position.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// Whether the side to move can force a win.
    pub mover_wins: bool,
    /// The side that can force a win, numbered by its letter (A = 1), if any.
    pub winner: Option<u8>,
    /// Every legal move.
    pub options: Vec<Choice>,
    /// Moves to the end of the game, in which no side gives up a win that it can force.
    pub line: Vec<Move>,
    /// The Grundy value in the two-player game. Only the graph engine finds it, under normal play.
    pub grundy: Option<u64>,
    /// The moves to the end when the winner hurries and the loser stalls. Only the graph engine finds it, for two
    /// players.
    pub moves_to_end: Option<u64>,
    /// In words, the values that this game has but that were not found, and why.
    pub left_out: Option<&'static str>,
}

impl Analysis {
    /// [`Analysis::line`], if it is known to be best play, in which the winner hurries and the loser stalls.
    pub fn best_line(&self) -> Option<&[Move]> {
        self.moves_to_end.map(|_| &self.line[..])
    }
}

/// One legal move.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// The move.
    pub played: Move,
    /// Its name, such as `1+2->3`; played three times at once, `1+2->3 x3`.
    pub name: String,
    /// The position after it.
    pub position: Position,
    /// Whether the mover's side can force a win after it.
    pub winning: bool,
    /// The side that can force a win after it, numbered by its letter (A = 1), if any.
    pub winner: Option<u8>,
}
