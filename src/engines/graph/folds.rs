//! The small folds: who wins, how many turns a game has, and how many are left to the end.

use std::marker::PhantomData;

use num_traits::{AsPrimitive, ConstZero, PrimInt};

use super::fold::Fold;
use crate::game::Contest;

/// How a contest comes out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ContestOutcome {
    /// G of the start.
    pub start: u32,
    /// The bits of G that are set, summed over all positions. For two players, these are the losing positions.
    pub set_bits: u64,
}

/// Whether G fits a `u8`, which folds fastest. If not, it takes a `u32`.
pub fn fits_a_byte(contest: &Contest) -> bool {
    contest.period <= u8::BITS as usize
}

/// Folds G in an integer `T` that is wide enough for the period. The tally counts the bits that are set.
pub struct OutcomeFold<'a, T> {
    contest: &'a Contest,
    misere: bool,
    width: PhantomData<T>,
}

impl<'a, T> OutcomeFold<'a, T> {
    pub fn new(contest: &'a Contest, misere: bool) -> Self {
        Self { contest, misere, width: PhantomData }
    }
}

impl<T> Fold for OutcomeFold<'_, T>
where
    T: PrimInt + ConstZero + Into<u32> + Send + Sync + 'static,
    u32: AsPrimitive<T>,
{
    type Value = T;
    const NONE: T = T::ZERO;

    #[inline(always)]
    fn join(a: T, b: T) -> T {
        a | b
    }

    #[inline(always)]
    fn settle(&self, children: T) -> T {
        self.contest.settle(children.into()).as_()
    }

    fn end(&self) -> T {
        self.contest.end(self.misere).as_()
    }

    #[inline(always)]
    fn tally(&self, value: T, _children: T) -> u64 {
        value.count_ones().into()
    }
}

/// Every position has the value 1, so the children of one join to their number. The tally sums that.
pub struct TurnFold;

impl Fold for TurnFold {
    type Value = u64;
    const NONE: u64 = 0;

    fn join(a: u64, b: u64) -> u64 {
        a + b
    }

    fn settle(&self, _children: u64) -> u64 {
        1
    }

    fn end(&self) -> u64 {
        1
    }

    fn tally(&self, _value: u64, children: u64) -> u64 {
        children
    }
}

/// The turns from a position to the end: the fewest, the most, and under the best play of two, where the winner hurries
/// and the loser stalls. A game is shorter than its DAG has layers, and memory keeps those far below 2^31.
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
pub struct BestPlayValue(u32);

impl BestPlayValue {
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
    type Value = BestPlayValue;
    const NONE: BestPlayValue = BestPlayValue::win_in(0);

    #[inline(always)]
    fn join(a: BestPlayValue, b: BestPlayValue) -> BestPlayValue {
        BestPlayValue(a.0.max(b.0))
    }

    #[inline(always)]
    fn settle(&self, best_child: BestPlayValue) -> BestPlayValue {
        let turns = best_child.turns() + 1;
        if best_child.is_loss() { BestPlayValue::win_in(turns) } else { BestPlayValue::loss_in(turns) }
    }

    fn end(&self) -> BestPlayValue {
        if self.misere { BestPlayValue::win_in(0) } else { BestPlayValue::loss_in(0) }
    }
}

/// [`Distances`] as they are folded.
#[derive(Clone, Copy)]
pub struct DistanceValue {
    shortest: u32,
    longest: u32,
    best_play: BestPlayValue,
}

impl DistanceValue {
    pub fn distances(self) -> Distances {
        Distances { shortest: self.shortest, longest: self.longest, best_play: self.best_play.turns() }
    }
}

/// All three distances in one pass.
pub struct DistanceFold {
    pub best_play: BestPlayFold,
}

impl Fold for DistanceFold {
    type Value = DistanceValue;
    const NONE: DistanceValue = DistanceValue { shortest: u32::MAX, longest: 0, best_play: BestPlayFold::NONE };

    #[inline(always)]
    fn join(a: DistanceValue, b: DistanceValue) -> DistanceValue {
        DistanceValue {
            shortest: a.shortest.min(b.shortest),
            longest: a.longest.max(b.longest),
            best_play: BestPlayFold::join(a.best_play, b.best_play),
        }
    }

    #[inline(always)]
    fn settle(&self, children: DistanceValue) -> DistanceValue {
        DistanceValue {
            shortest: children.shortest + 1,
            longest: children.longest + 1,
            best_play: self.best_play.settle(children.best_play),
        }
    }

    fn end(&self) -> DistanceValue {
        DistanceValue { shortest: 0, longest: 0, best_play: self.best_play.end() }
    }
}
