//! The little that the reference solver and perfect play need to know of a game.

use super::named_move::Move;
use super::position::Position;
use crate::error::Result;

/// One way to take a turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Turn {
    /// An index into [`Rules::moves`](super::Rules::moves); in the ordered game, the place of the move, from 0.
    pub played: usize,
    /// 1, unless play is accelerated.
    pub times: u32,
    /// The state that it leaves.
    pub after: Vec<u32>,
}

/// A game from one start. Its *state* is a position as numbers: the count of each term, or in the ordered game a list.
/// No state is longer than the start's.
pub trait Playable: Send + Sync {
    fn start(&self) -> &[u32];

    fn is_misere(&self) -> bool;

    /// Every way to take a turn.
    fn turns(&self, state: &[u32]) -> Vec<Turn>;

    /// Their number, without listing them.
    fn turn_count(&self, state: &[u32]) -> u64;

    /// Fails if play has left the part of the game that these rules know.
    fn check_inside(&self, _state: &[u32]) -> Result<()> {
        Ok(())
    }

    /// One of the turns at `state`, as people know it.
    fn move_of(&self, state: &[u32], turn: &Turn) -> Move;

    fn position(&self, state: &[u32]) -> Position;

    /// Fails if `position` has a piece that is not in play.
    fn state_of(&self, position: &Position) -> Result<Vec<u32>>;
}
