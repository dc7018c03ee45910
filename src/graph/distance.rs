//! Turns to the end: the fewest, the most, and under the best play of two, where the winner hurries and the loser
//! stalls.
//!
//! A game is shorter than its DAG has layers, and memory keeps those far below 2^31.

use super::fold::Fold;

/// The turns from a position to the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Distances {
    pub shortest: u32,
    pub longest: u32,
    pub best_play: u32,
}

/// How best play ends from a position, ordered by how much the player before would like to move there:
///
/// ```text
///     the mover wins in 0 < wins in 1 < ... < the mover loses in 1 < loses in 0
/// ```
///
/// So the best child is the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Prospect(u32);

impl Prospect {
    const fn win_in(turns: u32) -> Self {
        Self(turns)
    }

    const fn loss_in(turns: u32) -> Self {
        Self(u32::MAX - turns)
    }

    pub fn is_loss(self) -> bool {
        self.0 > u32::MAX / 2
    }

    pub fn turns(self) -> u32 {
        if self.is_loss() { u32::MAX - self.0 } else { self.0 }
    }
}

pub struct BestPlayFold {
    pub misere: bool,
}

impl Fold for BestPlayFold {
    type Value = Prospect;
    const NONE: Prospect = Prospect::win_in(0);

    #[inline(always)]
    fn join(a: Prospect, b: Prospect) -> Prospect {
        Prospect(a.0.max(b.0))
    }

    #[inline(always)]
    fn settle(&self, best_child: Prospect) -> Prospect {
        let turns = best_child.turns() + 1;
        if best_child.is_loss() { Prospect::win_in(turns) } else { Prospect::loss_in(turns) }
    }

    fn end(&self) -> Prospect {
        if self.misere { Prospect::win_in(0) } else { Prospect::loss_in(0) }
    }
}

/// [`Distances`] as they are folded.
#[derive(Clone, Copy)]
pub struct Outlook {
    shortest: u32,
    longest: u32,
    prospect: Prospect,
}

impl Outlook {
    pub fn distances(self) -> Distances {
        Distances { shortest: self.shortest, longest: self.longest, best_play: self.prospect.turns() }
    }
}

/// All three distances in one pass.
pub struct DistanceFold {
    pub best_play: BestPlayFold,
}

impl Fold for DistanceFold {
    type Value = Outlook;
    const NONE: Outlook = Outlook { shortest: u32::MAX, longest: 0, prospect: BestPlayFold::NONE };

    #[inline(always)]
    fn join(a: Outlook, b: Outlook) -> Outlook {
        Outlook {
            shortest: a.shortest.min(b.shortest),
            longest: a.longest.max(b.longest),
            prospect: BestPlayFold::join(a.prospect, b.prospect),
        }
    }

    #[inline(always)]
    fn settle(&self, children: Outlook) -> Outlook {
        Outlook {
            shortest: children.shortest + 1,
            longest: children.longest + 1,
            prospect: self.best_play.settle(children.prospect),
        }
    }

    fn end(&self) -> Outlook {
        Outlook { shortest: 0, longest: 0, prospect: self.best_play.end() }
    }
}
