//! One position of a list, with what is known of it.

use crate::game::{Position, PositionKind, Rules};

/// One position of [`Solver::positions`](crate::Solver::positions) or of a table.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    counts: &'a [u32],
    rules: &'a Rules,
    mover_wins: bool,
    pub(super) grundy: Option<u16>,
    pub(super) depth: Option<u32>,
}

impl<'a> Entry<'a> {
    pub(crate) fn new(counts: &'a [u32], rules: &'a Rules, mover_wins: bool) -> Self {
        Self { counts, rules, mover_wins, grundy: None, depth: None }
    }

    /// The count of each term in play, from the ones up.
    pub fn counts(&self) -> &'a [u32] {
        self.counts
    }

    /// The position that has those counts.
    pub fn position(&self) -> Position {
        self.rules.position(self.counts)
    }

    /// How many layers it lies below the start.
    pub fn layer(&self) -> u64 {
        self.rules.level(self.counts) as u64
    }

    /// The number of its pieces.
    pub fn pieces(&self) -> u64 {
        self.counts.iter().copied().map(u64::from).sum()
    }

    /// Whether the side to move can force a win.
    pub fn mover_wins(&self) -> bool {
        self.mover_wins
    }

    /// Its Grundy value in the two-player game, if [`Selection::grundy`](crate::Selection::grundy) was set.
    pub fn grundy(&self) -> Option<u64> {
        self.grundy.map(u64::from)
    }

    /// The moves to the end when the winner hurries and the loser stalls, if
    /// [`Selection::depth`](crate::Selection::depth) was set.
    pub fn moves_to_end(&self) -> Option<u64> {
        self.depth.map(u64::from)
    }

    /// Whether its outcome is of the kind that is asked for, if any is.
    pub(crate) fn has_outcome_of(&self, kind: Option<PositionKind>) -> bool {
        match kind {
            Some(PositionKind::Losing) => !self.mover_wins,
            Some(PositionKind::Winning) => self.mover_wins,
            Some(PositionKind::Terminal) | None => true,
        }
    }
}
