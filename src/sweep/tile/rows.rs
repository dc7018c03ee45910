//! One column of 16 blocks: shifted children, then the carry chain of `board.rs`.

#![expect(clippy::needless_range_loop, reason = "constant ranges unroll into registers")]

use fearless_simd::{prelude::*, u32x16};

use super::{Line, Rings};
use crate::sweep::Board;
use crate::sweep::geometry::Step;
use crate::sweep::shape::Row;

/// Words of a row that are held in registers at once.
const RUN: usize = 4;

/// A step that shifts rows, out of one plane of the current column.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    /// Where the child's ring starts, and where its column starts in its block.
    ring: usize,
    start: usize,
    /// The rows of the child column, by value.
    rows: &'a [Row],
    row: isize,
    /// The change in j, as whole words and further bits.
    words: isize,
    bits: u32,
}

impl<'a> Reading<'a> {
    #[inline(always)]
    pub fn new(board: &'a Board, step: &Step, column: usize, ring: usize) -> Self {
        let shape = &board.geometry.shape;
        let (start, rows) = (shape.column_start(column), &shape.rows[..=column]);
        Self { ring, start, rows, row: step.row, words: step.shift >> 5, bits: (step.shift & 31) as u32 }
    }
}

pub struct Column<'a> {
    pub board: &'a Board,
    pub value: usize,
    /// By plane.
    pub readings: &'a [Vec<Reading<'a>>],
}

/// What the runs of one row and plane share.
struct Pass<'a, S: Simd> {
    value: usize,
    row: Row,
    /// The start of the own ring, the row's first word, and the mask that wraps words into a ring.
    ring: usize,
    at: usize,
    wrap: usize,
    readings: &'a [Reading<'a>],
    parity: &'a [u32],
    /// All ones in the lanes whose block has this row.
    present: u32x16<S>,
    /// The last G so far, in bit 0.
    carry: u32x16<S>,
}

impl Column<'_> {
    /// `values` holds one more than each lane's r.
    #[inline(always)]
    pub fn solve<S: Simd>(&self, simd: S, rings: &mut Rings, values: u32x16<S>) {
        match self.board.geometry.shape.reversed {
            true => self.rows::<S, true>(simd, rings, values),
            false => self.rows::<S, false>(simd, rings, values),
        }
    }

    #[inline(always)]
    fn rows<S: Simd, const REVERSED: bool>(&self, simd: S, rings: &mut Rings, values: u32x16<S>) {
        let (shape, zero) = (&self.board.geometry.shape, u32x16::splat(simd, 0));
        let (last, start, len) = (self.value / shape.s3, shape.column_start(self.value), rings.len);
        let (words, rows, s3) = (&mut rings.words[..], &shape.rows[..], shape.s3);
        let (whole, parity) = (if shape.low == 4 { self.value } else { 0 }, &self.board.parity);
        for index in 0..last + 1 {
            let value = self.value - s3 * if REVERSED { index } else { last - index };
            let (row, present) = (rows[value], values.simd_gt(value.max(whole) as u32).select(!zero, zero));
            for (plane, (readings, parity)) in self.readings.iter().zip(parity).enumerate() {
                let (ring, at, wrap) = (plane * len, start + row.start, len - 1);
                let pass = &mut Pass { value, row, ring, at, wrap, readings, parity, present, carry: zero };
                let mut left = row.len;
                while left > 0 {
                    let run = left.min(RUN);
                    let first = if REVERSED { row.len - left } else { left - run };
                    match run {
                        1 => pass.run::<REVERSED, 1>(simd, words, first),
                        2 => pass.run::<REVERSED, 2>(simd, words, first),
                        3 => pass.run::<REVERSED, 3>(simd, words, first),
                        _ => pass.run::<REVERSED, RUN>(simd, words, first),
                    }
                    left -= run;
                }
            }
        }
    }
}

/// The word that starts `bits` counts into `low`, where `high` holds the next 32.
#[inline(always)]
fn funnel<S: Simd, const REVERSED: bool>(low: u32x16<S>, high: u32x16<S>, bits: u32) -> u32x16<S> {
    if REVERSED { low >> bits | high << (32 - bits) } else { low << bits | high >> (32 - bits) }
}

impl<S: Simd> Pass<'_, S> {
    /// Solves `W` words of the row, from word `first` on.
    #[inline(always)]
    fn run<const REVERSED: bool, const W: usize>(&mut self, simd: S, words: &mut [Line], first: usize) {
        let (zero, wrap) = (u32x16::splat(simd, 0), self.wrap);
        let mut any = [zero; W];
        for i in 0..W {
            any[i] = words[self.ring + ((self.at + first + i) & wrap)].load(simd);
        }
        for reading in self.readings {
            let Some(child) = reading.rows.get(self.value.wrapping_add_signed(reading.row)) else { continue };
            let (at, bits) = (reading.start + child.start, reading.bits);
            let word = |w: usize| if w < child.len { words[reading.ring + ((at + w) & wrap)].load(simd) } else { zero };
            // Nearly always the shift is under a word, and the same words of the child lie side by side.
            let from = (at + first) & wrap;
            if first + W <= child.len && from + W <= wrap && (reading.words == 0 || reading.words == -1 && bits > 0) {
                let same = &words[reading.ring + from..reading.ring + from + W];
                if bits == 0 {
                    for i in 0..W {
                        any[i] |= same[i].load(simd);
                    }
                } else if reading.words < 0 {
                    for i in 0..W {
                        let low = if i > 0 { same[i - 1].load(simd) } else { word(first.wrapping_sub(1)) };
                        any[i] |= funnel::<S, REVERSED>(low, same[i].load(simd), bits);
                    }
                } else {
                    for i in 0..W {
                        let high = if i + 1 < W { same[i + 1].load(simd) } else { word(first + W) };
                        any[i] |= funnel::<S, REVERSED>(same[i].load(simd), high, bits);
                    }
                }
                continue;
            }
            for i in 0..W {
                let w = (first + i).wrapping_add_signed(reading.words);
                any[i] |=
                    if bits == 0 { word(w) } else { funnel::<S, REVERSED>(word(w), word(w.wrapping_add(1)), bits) };
            }
        }
        let parities = &self.parity[first..first + W];
        for step in 0..W {
            let i = if REVERSED { step } else { W - 1 - step };
            let valid = if i + 1 == W && first + W == self.row.len { self.row.last } else { !0 };
            // Unused bits set X to P, which is G = 0, for the first used bit to find.
            let (fresh, parity) = (any[i] | !valid, parities[i]);
            let generate = any[i] & (!(parity << 1) & valid) | (parity & !valid);
            let sum = (generate | !fresh) + generate + self.carry;
            let g = ((generate | !(fresh | sum)) ^ parity) & self.present;
            self.carry = g >> 31;
            words[self.ring + ((self.at + first + i) & wrap)].store(g);
        }
    }
}
