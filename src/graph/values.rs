//! The values that are folded over the DAG.

use std::marker::PhantomData;

use num_traits::{AsPrimitive, ConstZero, PrimInt};

use super::{Dag, Fold};
use crate::Result;
use crate::game::Contest;
use crate::run::Run;

/// The bits G of a [`Contest`], in an integer `T` wide enough for its period. The tally counts the bits that are set.
pub struct Outcome<'a, T>(pub &'a Contest, pub bool, PhantomData<T>);

impl<'a, T> Outcome<'a, T> {
    pub fn new(contest: &'a Contest, misere: bool) -> Self {
        Self(contest, misere, PhantomData)
    }
}

impl<T> Fold for Outcome<'_, T>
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
        self.0.settle(children.into()).as_()
    }

    fn end(&self) -> T {
        self.0.end(self.1).as_()
    }

    #[inline(always)]
    fn tally(&self, value: T, _: T) -> u64 {
        value.count_ones().into()
    }
}

/// The tally counts turns, which in accelerated play are more than the edges.
pub struct Turns;

impl Fold for Turns {
    type Value = u64;
    const NONE: u64 = 0;

    fn join(a: u64, b: u64) -> u64 {
        a + b
    }

    fn settle(&self, _: u64) -> u64 {
        1
    }

    fn end(&self) -> u64 {
        1
    }

    fn tally(&self, _: u64, children: u64) -> u64 {
        children
    }
}

/// Turns to the end. A game is shorter than its DAG has layers, which memory keeps far below 2^32.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Distances {
    pub shortest: u32,
    pub longest: u32,
    /// Under best play, if the mover loses; `u32::MAX` if not. Joined, the fastest win.
    to_loss: u32,
    /// Under best play: the winner hurries and the loser stalls. Joined, the slowest loss.
    pub best_play: u32,
}

/// Folds [`Distances`]; the field says whether play is misère.
pub struct Distance(pub bool);

impl Fold for Distance {
    type Value = Distances;
    const NONE: Distances = Distances { shortest: u32::MAX, longest: 0, to_loss: u32::MAX, best_play: 0 };

    #[inline(always)]
    fn join(a: Distances, b: Distances) -> Distances {
        Distances {
            shortest: a.shortest.min(b.shortest),
            longest: a.longest.max(b.longest),
            to_loss: a.to_loss.min(b.to_loss),
            best_play: a.best_play.max(b.best_play),
        }
    }

    fn settle(&self, children: Distances) -> Distances {
        let loses = children.to_loss == u32::MAX;
        let best_play = 1 + if loses { children.best_play } else { children.to_loss };
        let to_loss = if loses { best_play } else { u32::MAX };
        Distances { shortest: children.shortest + 1, longest: children.longest + 1, to_loss, best_play }
    }

    fn end(&self) -> Distances {
        Distances { shortest: 0, longest: 0, to_loss: if self.0 { u32::MAX } else { 0 }, best_play: 0 }
    }
}

/// A Grundy value as a set of one, in `W` words. The tally counts the values that did not fit.
pub struct Grundy<const W: usize>;

impl<const W: usize> Grundy<W> {
    /// The least member of `set`.
    pub fn least(set: [u64; W]) -> Option<u32> {
        set.iter().position(|&word| word != 0).map(|w| 64 * w as u32 + set[w].trailing_zeros())
    }

    fn of(dag: &Dag, run: &Run) -> Result<Option<u32>> {
        dag.fold(&Self, run).map(|(set, overflows)| Self::least(set).filter(|_| overflows == 0))
    }
}

impl<const W: usize> Fold for Grundy<W> {
    type Value = [u64; W];
    const NONE: [u64; W] = [0; W];

    #[inline(always)]
    fn join(a: [u64; W], b: [u64; W]) -> [u64; W] {
        std::array::from_fn(|w| a[w] | b[w])
    }

    fn settle(&self, children: [u64; W]) -> [u64; W] {
        let mut set = Self::NONE;
        if let Some(missing) = Self::least(children.map(|word| !word)) {
            set[missing as usize / 64] = 1 << (missing % 64);
        }
        set
    }

    fn end(&self) -> [u64; W] {
        self.settle(Self::NONE)
    }

    fn tally(&self, value: [u64; W], _: [u64; W]) -> u64 {
        (value == Self::NONE).into()
    }
}

impl Dag {
    /// G of the start, and the bits of G that are set in all positions.
    pub fn outcome(&self, contest: &Contest, misere: bool, run: &Run) -> Result<(u32, u64)> {
        match contest.period {
            0..=8 => self.fold(&Outcome::<u8>::new(contest, misere), run).map(|(g, tally)| (g.into(), tally)),
            _ => self.fold(&Outcome::<u32>::new(contest, misere), run),
        }
    }

    pub fn turns(&self, run: &Run) -> Result<u64> {
        if self.accelerated { self.fold(&Turns, run).map(|(_, turns)| turns) } else { Ok(self.edges) }
    }

    /// The Grundy value of the start under normal play, in the narrowest sets that hold every value met.
    /// None if one passes 4095.
    pub fn grundy(&self, run: &Run) -> Result<Option<u32>> {
        for attempt in [Grundy::<1>::of, Grundy::<4>::of, Grundy::<64>::of] {
            if let Some(value) = attempt(self, run)? {
                return Ok(Some(value));
            }
        }
        run.observer
            .note("the Grundy value is left out: some position's passes 4095, the most that the graph engine holds");
        Ok(None)
    }
}
