//! The nodes through which games are counted.
//!
//! In ordinary play a *node* is a position, and its *parents* are the positions one move before it.
//!
//! In accelerated play a turn repeats one move m any number of times, so a position p can be entered from every
//! position on the ray that leads to it. To keep the parents few, p has a further node for each move: its *ray node*
//! (p, m) stands for the turns of m that have come to p and go on. With q the position one m before p:
//!
//! ```text
//!     q ------> p           a turn ends at p, and if it counts, a game is longer there
//!        \   /
//!          X
//!        /   \
//!  (q, m) ---> (p, m)       the turn goes on, so a game is no longer yet
//! ```
//!
//! A ray node is in use only if m both arrives at its position and departs from it. Either way, a game is one path
//! through the nodes, with at most one node in each layer, and a node has at most two parents for each move.

use crate::game::Rules;

/// The position itself, and then a ray node for each move if play is accelerated.
pub fn nodes_per_position(rules: &Rules) -> usize {
    if rules.accelerated { 1 + rules.moves.len() } else { 1 }
}

/// In a chunk of so many `positions`, the ray node of a move at the first position. Those at the others follow.
pub fn ray_node(positions: usize, played: usize) -> usize {
    (1 + played) * positions
}

/// The nodes of one chunk of a layer: all its positions, and then their ray nodes, move by move.
pub struct ChunkNodes {
    per_position: usize,
    /// By position: among how many turns its weight is shared, or 0 where the game ends.
    shares: Vec<u32>,
}

impl ChunkNodes {
    pub fn new(per_position: usize, shares: Vec<u32>) -> Self {
        Self { per_position, shares }
    }

    pub fn len(&self) -> usize {
        self.per_position * self.shares.len()
    }

    #[inline(always)]
    pub fn is_position(&self, node: usize) -> bool {
        node < self.shares.len()
    }

    /// What a node's weight is divided by before it is passed on.
    #[inline(always)]
    pub fn divisor(&self, node: usize) -> u32 {
        self.shares.get(node).map_or(1, |&shares| shares.max(1))
    }

    #[inline(always)]
    pub fn largest_divisor(&self) -> u32 {
        self.shares.iter().copied().fold(1, u32::max)
    }

    /// The nodes where the game ends.
    pub fn ends(&self) -> impl Iterator<Item = usize> {
        (0..self.shares.len()).filter(|&position| self.shares[position] == 0)
    }
}
