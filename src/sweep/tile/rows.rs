//! One column of 16 blocks: shifted children, then the carry chain of `board.rs`.

use fearless_simd::{prelude::*, u32x16};

use super::Rings;
use crate::sweep::Board;
use crate::sweep::geometry::Step;

/// Words of a row that are held in registers at once.
const RUN: usize = 4;

/// A shifted step out of the current column.
pub struct Reading {
    border: usize,
    /// The child column's value and first word.
    column: usize,
    start: usize,
    row: isize,
    /// The change in j, as whole words and further bits.
    words: isize,
    bits: u32,
    turn: usize,
}

impl Reading {
    #[inline(always)]
    pub fn new(board: &Board, step: &Step, column: usize, border: usize) -> Self {
        let (start, turn) =
            (board.geometry.shape.column_start(column), if board.planes == 1 { 0 } else { board.turn(step) });
        Self { border, column, start, row: step.row, words: step.shift >> 5, bits: (step.shift & 31) as u32, turn }
    }
}

pub struct Column<'a> {
    pub board: &'a Board,
    pub value: usize,
    pub readings: &'a [Reading],
}

/// What the runs of one row and plane share.
struct Row<S: Simd> {
    value: usize,
    plane: usize,
    /// All ones in the lanes whose block has this row.
    present: u32x16<S>,
    /// The last G so far, in bit 0.
    carry: u32x16<S>,
}

impl Column<'_> {
    /// `values` holds one more than each lane's r.
    #[inline(always)]
    pub fn solve<S: Simd>(&self, simd: S, rings: &mut Rings, values: u32x16<S>) {
        if self.board.geometry.shape.reversed {
            self.rows::<S, true>(simd, rings, values)
        } else {
            self.rows::<S, false>(simd, rings, values)
        }
    }

    #[inline(always)]
    fn rows<S: Simd, const REVERSED: bool>(&self, simd: S, rings: &mut Rings, values: u32x16<S>) {
        let (shape, zero) = (&self.board.geometry.shape, u32x16::splat(simd, 0));
        let rows = self.value / shape.s3;
        for index in 0..=rows {
            let value = self.value - shape.s3 * if REVERSED { index } else { rows - index };
            let present = values.simd_gt(if shape.low == 4 { self.value } else { value } as u32).select(!zero, zero);
            let len = shape.row[value];
            for plane in 0..self.board.planes {
                let row = &mut Row { value, plane, present, carry: zero };
                let mut done = 0;
                while done < len {
                    let run = (len - done).min(RUN);
                    let first = if REVERSED { done } else { len - done - run };
                    match run {
                        1 => self.run::<S, REVERSED, 1>(simd, rings, row, first),
                        2 => self.run::<S, REVERSED, 2>(simd, rings, row, first),
                        3 => self.run::<S, REVERSED, 3>(simd, rings, row, first),
                        _ => self.run::<S, REVERSED, RUN>(simd, rings, row, first),
                    }
                    done += run;
                }
            }
        }
    }

    /// Solves `W` words of a row, from word `first` on.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "constant ranges unroll into registers")]
    fn run<S: Simd, const REVERSED: bool, const W: usize>(
        &self,
        simd: S,
        rings: &mut Rings,
        row: &mut Row<S>,
        first: usize,
    ) {
        let (shape, planes, wrap) = (&self.board.geometry.shape, self.board.planes, rings.len - 1);
        let (own, own_at) =
            (rings.start(0, row.plane), shape.column_start(self.value) + shape.row_start(row.value) + first);
        let zero = u32x16::splat(simd, 0);
        let mut any = [zero; W];
        for i in 0..W {
            any[i] = rings.words[own + ((own_at + i) & wrap)].load(simd);
        }
        for reading in self.readings {
            let value = row.value.wrapping_add_signed(reading.row);
            if value > reading.column {
                continue;
            }
            let plane = row.plane + reading.turn;
            let ring = rings.start(reading.border, if plane >= planes { plane - planes } else { plane });
            let (ring, at, len) =
                (&rings.words[ring..][..=wrap], reading.start + shape.row_start(value), shape.row[value]);
            let word = |i: usize| {
                let w = (first + i).wrapping_add_signed(reading.words);
                if w < len { ring[(at + w) & wrap].load(simd) } else { zero }
            };
            if reading.bits == 0 {
                for i in 0..W {
                    any[i] |= word(i);
                }
            } else {
                let (near, far, mut low) = (reading.bits, 32 - reading.bits, word(0));
                for i in 0..W {
                    let high = word(i + 1);
                    any[i] |= if REVERSED { low >> near | high << far } else { low << near | high >> far };
                    low = high;
                }
            }
        }
        for step in 0..W {
            let i = if REVERSED { step } else { W - 1 - step };
            let valid = if first + i + 1 == shape.row[row.value] { shape.last_word(row.value) } else { !0 };
            let parity = self.board.parity[(first + i) * planes + row.plane];
            // Unused bits set X to P, which is G = 0, for the first used bit to find.
            let fresh = any[i] | !valid;
            let generate = any[i] & (!(parity << 1) & valid) | (parity & !valid);
            let sum = (generate | !fresh) + generate + row.carry;
            let g = ((generate | !(fresh | sum)) ^ parity) & row.present;
            row.carry = g >> 31;
            rings.words[own + ((own_at + i) & wrap)].store(g);
        }
    }
}
