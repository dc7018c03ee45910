//! What can be said of one position.

use serde::Serialize;

use crate::game::{Move, Position, Side, Winner};

/// What is known of one position.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Analysis {
    /// Whether the side to move can force a win.
    pub mover_wins: bool,
    /// The side that can force a win, if any.
    #[serde(with = "Winner")]
    pub winner: Option<Side>,
    /// The Grundy value in the two-player game. Only the graph engine finds it, under normal play.
    pub grundy: Option<u64>,
    /// The moves to the end when the winner hurries and the loser stalls. Only the graph engine finds it, for two
    /// players.
    pub moves_to_end: Option<u64>,
    /// The same moves as [`Analysis::line`], if the winner is known to hurry in them and the loser to stall.
    pub best_line: Option<Vec<Move>>,
    /// Moves to the end of the game, in which no side gives up a win that it can force.
    pub line: Vec<Move>,
    /// In words, the values that this game has but that were not found, and why.
    pub left_out: Option<&'static str>,
    /// Every legal move.
    pub options: Vec<Choice>,
}

/// One legal move.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Choice {
    /// The move.
    #[serde(skip)]
    pub played: Move,
    /// The move as it prints, such as `1+2->3`; played three times at once, `1+2->3 x3`.
    #[serde(rename = "move")]
    pub name: String,
    /// The position after the move.
    pub position: Position,
    /// Whether the mover's side can force a win after the move.
    #[serde(rename = "winning_move")]
    pub winning: bool,
    /// The side that can force a win after the move, if any.
    #[serde(rename = "winner_after", with = "Winner")]
    pub winner: Option<Side>,
}
