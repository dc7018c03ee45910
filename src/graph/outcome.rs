//! Who wins: the bits G of a [`Contest`], which also derives their recurrence.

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
