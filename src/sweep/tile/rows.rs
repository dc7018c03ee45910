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
    /// The values below which a row and its child are one word each; 0 if the shift is a word or more.
    one_word: usize,
    /// For those rows: how many rows on the child is, the rows of its column, and the shift each way.
    rows_on: isize,
    row_count: usize,
    left: u32,
    right: u32,
}

impl<'a> Reading<'a> {
    #[inline(always)]
    pub fn new(board: &'a Board, step: &Step, (value, column): (usize, usize), ring: usize) -> Self {
        let shape = &board.geometry.shape;
        let (start, rows) = (shape.column_start(column), &shape.rows[..=column]);
        let (row_count, s3, up) = (
            shape.rows[column].index as usize + 1,
            shape.s3 as i32,
            if shape.reversed { -step.shift } else { step.shift },
        );
        let one_word = if step.shift.abs() < 32 { (32 * shape.s2).saturating_sub(step.row.max(0) as usize) } else { 0 };
        Self {
            ring,
            start,
            rows,
            row: step.row,
            words: step.shift >> 5,
            bits: (step.shift & 31) as u32,
            one_word,
            rows_on: (value as i32 - s3 * shape.rows[value].index as i32 + step.row as i32).div_euclid(s3) as isize,
            row_count,
            left: up.max(0) as u32,
            right: (-up).max(0) as u32,
        }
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
        // The rows of one word, whose children have one word too, are most of all rows.
        let limit = self.readings.iter().flatten().map(|reading| reading.one_word).min().unwrap_or(0);
        let short = if self.readings.len() == 1 { (limit + s3 - 1 - self.value % s3) / s3 } else { 0 }.min(last + 1);
        if !REVERSED {
            self.short_rows::<S, REVERSED>(simd, words, len, short, values);
        }
        for index in 0..last + 1 - short {
            let value = self.value - s3 * if REVERSED { index } else { last - short - index };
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
        if REVERSED {
            self.short_rows::<S, REVERSED>(simd, words, len, short, values);
        }
    }

    /// The first `count` rows of a single plane. Row i is word i, and so each child is a constant number of words on.
    #[inline(always)]
    fn short_rows<S: Simd, const REVERSED: bool>(
        &self,
        simd: S,
        words: &mut [Line],
        len: usize,
        count: usize,
        values: u32x16<S>,
    ) {
        let (shape, zero) = (&self.board.geometry.shape, u32x16::splat(simd, 0));
        let (start, first, parity, wrap) =
            (shape.column_start(self.value), self.value % shape.s3, self.board.parity[0][0], len - 1);
        let (whole, readings, rows) =
            (if shape.low == 4 { self.value } else { 0 }, &self.readings[0][..], &shape.rows[..]);
        for index in 0..count {
            let i = if REVERSED { count - 1 - index } else { index };
            let (value, own) = (first + shape.s3 * i, (start + i) & wrap);
            let mut any = words[own].load(simd);
            for reading in readings {
                let row = i.wrapping_add_signed(reading.rows_on);
                if row < reading.row_count {
                    let child = words[reading.ring + ((reading.start + row) & wrap)].load(simd);
                    any |= child << reading.left >> reading.right;
                }
            }
            let present = values.simd_gt(value.max(whole) as u32).select(!zero, zero);
            words[own].store(settle(any, parity, rows[value].last, zero) & present);
        }
    }
}

/// The word that starts `bits` counts into `low`, where `high` holds the next 32.
#[inline(always)]
fn funnel<S: Simd, const REVERSED: bool>(low: u32x16<S>, high: u32x16<S>, bits: u32) -> u32x16<S> {
    if REVERSED { low >> bits | high << (32 - bits) } else { low << bits | high >> (32 - bits) }
}

/// The carry chain: G of a word, from the OR of the other children and G of the bit before it.
#[inline(always)]
fn settle<S: Simd>(any: u32x16<S>, parity: u32, valid: u32, carry: u32x16<S>) -> u32x16<S> {
    // Unused bits set X to P, which is G = 0, for the first used bit to find.
    let (fresh, generate) = (any | !valid, any & (!(parity << 1) & valid) | (parity & !valid));
    let sum = (generate | !fresh) + generate + carry;
    (generate | !(fresh | sum)) ^ parity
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
            let g = settle(any[i], parities[i], valid, self.carry) & self.present;
            self.carry = g >> 31;
            words[self.ring + ((self.at + first + i) & wrap)].store(g);
        }
    }
}
