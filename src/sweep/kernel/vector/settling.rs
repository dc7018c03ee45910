//! The inner loop, which plays the shifted steps and the move inside a row on a column of 16 blocks.

use fearless_simd::{prelude::*, u32x16};

use super::plan::RowShift;
use super::sheet::{Sheet, View};
use super::walk::Stop;
use crate::sweep::kernel::carry::settle;
use crate::sweep::layout::WORD_BITS;

/// The steps that the loop has registers for: those that lead to whole words, and to parts of two. These are enough
/// for the Fibonacci and Tribonacci games. Any further step gets a pass of its own.
const WHOLE_SLOTS: usize = 3;
const SPLIT_SLOTS: usize = 4;
/// A step within a column cannot have such a pass, since each row waits for the one before.
pub const MOST_INNER_STEPS: usize = SPLIT_SLOTS;

/// The children of each place by one step.
#[derive(Clone, Copy)]
pub struct Children<'s> {
    /// The words that have the children of the first count and of the last.
    near: View<'s>,
    far: View<'s>,
    /// How many counts into its word the first is.
    bits: u32,
}

impl<'s> Children<'s> {
    /// Those of one plane of a column, in a `sheet` whose rows have an index that is greater by `rows_on`.
    #[inline(always)]
    pub fn new(sheet: Sheet<'s>, plane: usize, shift: RowShift, rows_on: isize) -> Self {
        Self {
            near: sheet.shifted(plane + shift.turn, shift.words, rows_on),
            far: sheet.shifted(plane + shift.turn, shift.words + isize::from(shift.bits > 0), rows_on),
            bits: shift.bits,
        }
    }

    #[inline(always)]
    fn beside(self, own: View<'s>) -> Self {
        Self { near: self.near.beside(own), far: self.far.beside(own), bits: self.bits }
    }

    #[inline(always)]
    fn load<S: Simd, const REVERSED: bool>(self, simd: S, place: u32) -> u32x16<S> {
        const BITS: u32 = WORD_BITS as u32;
        let near = self.near.load(simd, place);
        let far = self.far.load(simd, place);
        let skipped = u32x16::splat(simd, self.bits % BITS);
        let rest = u32x16::splat(simd, (BITS - self.bits) % BITS);
        if REVERSED { near >> skipped | far << rest } else { near << skipped | far >> rest }
    }
}

/// One plane of a column, which holds the OR of its aligned children, with where its other children are.
pub struct Unsettled<'s> {
    own: View<'s>,
    /// By word of a row.
    parities: &'s [u32],
    /// A slot that no step has taken repeats something that is ORed in anyway.
    whole: [View<'s>; WHOLE_SLOTS],
    split: [Children<'s>; SPLIT_SLOTS],
    whole_taken: usize,
    split_taken: usize,
}

impl<'s> Unsettled<'s> {
    /// `inner` gives its children by each of the `inner_steps` within the column, of which there is at least one.
    #[inline(always)]
    pub fn new(own: View<'s>, inner_steps: usize, inner: impl Fn(usize) -> Children<'s>, parities: &'s [u32]) -> Self {
        let mut split = [inner(0); SPLIT_SLOTS];
        for (step, slot) in split[..inner_steps].iter_mut().enumerate().skip(1) {
            *slot = inner(step);
        }
        Self { own, parities, whole: [own; WHOLE_SLOTS], split, whole_taken: 0, split_taken: inner_steps }
    }

    /// Adds children in another column. `places` are all of this column's.
    #[inline(always)]
    pub fn add<S: Simd, const REVERSED: bool>(&mut self, simd: S, children: Children<'s>, places: &[u32]) {
        if children.bits == 0 && self.whole_taken < WHOLE_SLOTS {
            self.whole[self.whole_taken] = children.near;
            self.whole_taken += 1;
        } else if self.split_taken < SPLIT_SLOTS {
            self.split[self.split_taken] = children;
            self.split_taken += 1;
        } else {
            let own = self.own;
            let children = children.beside(own);
            for &place in places {
                own.store(place, own.load(simd, place) | children.load::<S, REVERSED>(simd, place));
            }
        }
    }

    /// Turns the words at `stops`, which must be whole rows, into G. A lane has only the rows below its entry of
    /// `limits`. Returns the bits set in each lane.
    #[inline(always)]
    pub fn settle<S: Simd, const REVERSED: bool>(&self, simd: S, stops: &[Stop], limits: u32x16<S>) -> u32x16<S> {
        let own = self.own;
        let mut whole = self.whole;
        let mut split = self.split;
        for view in &mut whole {
            *view = view.beside(own);
        }
        for children in &mut split {
            *children = children.beside(own);
        }
        let zero = u32x16::splat(simd, 0);
        let mut g = zero;
        let mut set_bits = zero;
        for turn in 0..stops.len() {
            let stop = stops[if REVERSED { stops.len() - 1 - turn } else { turn }];
            let mut any = own.load(simd, stop.place);
            for view in &whole {
                any |= view.load(simd, stop.place);
            }
            // The inner children were stored a moment ago, so they come last.
            for children in split.iter().rev() {
                any |= children.load::<S, REVERSED>(simd, stop.place);
            }
            let carry = g >> (WORD_BITS as u32 - 1) & stop.carries;
            let unused = limits.simd_le(stop.row).select(!zero, u32x16::splat(simd, stop.unused));
            g = settle(any | carry, u32x16::splat(simd, self.parities[stop.word as usize]), unused);
            set_bits += g.count_ones();
            own.store(stop.place, g);
        }
        set_bits
    }
}
