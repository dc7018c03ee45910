//! A *sheet* is one column of 16 blocks, transposed and laid out as a rectangle with zeros round it.
//!
//! Rows differ in length, so in a block the distance from a word to its child changes from row to row. In sheets it is
//! the same for a whole column, and a move that would take a count below 0 finds a zero. Before each row and below the
//! first lie margins, which are never written. After each row and above the last, what an earlier column left is
//! cleared.

use std::cell::Cell;
use std::ops::Range;

use fearless_simd::{prelude::*, u32x16};

use super::line::CacheLine;
use crate::sweep::layout::{Shape, WORD_BITS};

/// The most lines in a sheet. With 32 bits in each word, those of one lane can then be counted in 32 bits.
pub const MAX_SHEET_LINES: usize = (1 << 27) - 1;

/// Rows of up to so many words are *short*.
const SHORT_ROW_WORDS: usize = 32;
/// The lines in a page of memory.
const PAGE_LINES: usize = 64;
/// A load waits for a recent store that lies a multiple of a page away. So planes start at different lines of a page.
const STAGGER_LINES: usize = 27;

/// The shape of every sheet of a sweep.
///
/// Long rows lie one after another. Short ones lie side by side, so that a column takes few pages. Either way the
/// greater stride is odd, which spreads a column over the sets of a cache, and has room for the margins between.
#[derive(Clone, Copy)]
pub struct Frame {
    /// The lines from a word to the next of its row, and to the same word of the next row.
    word_stride: usize,
    row_stride: usize,
    /// The words of the longest row.
    pub words: usize,
    /// How many words a step may lead along a row.
    margin_words: usize,
    /// The places of a plane, and the lines before and after them.
    places: usize,
    margin: usize,
    planes: usize,
}

impl Frame {
    pub fn new(shape: &Shape, n: usize, planes: usize) -> Self {
        let margin_words = shape.s2_reach.div_ceil(WORD_BITS);
        let margin_rows = shape.row_reach.div_ceil(shape.s3).max(1);
        let words = shape.row_words(n);
        // Those that a step can lead to above the last are cleared.
        let rows = n / shape.s3 + 1 + margin_rows;
        let is_short = words <= SHORT_ROW_WORDS;
        let word_stride = if is_short { (rows + margin_rows) | 1 } else { 1 };
        let row_stride = if is_short { 1 } else { (words + margin_words) | 1 };
        Self {
            word_stride,
            row_stride,
            words,
            margin_words,
            places: (words - 1) * word_stride + (rows - 1) * row_stride + 1,
            margin: margin_words * word_stride + margin_rows * row_stride,
            planes,
        }
    }

    /// The *place* of a word of the row that has `row` others before it.
    #[inline(always)]
    pub fn place(self, word: usize, row: usize) -> u32 {
        (word * self.word_stride + row * self.row_stride) as u32
    }

    fn plane_lines(self) -> usize {
        (self.places + 2 * self.margin).next_multiple_of(PAGE_LINES) + STAGGER_LINES
    }

    pub fn sheet_lines(self) -> usize {
        self.planes * self.plane_lines()
    }
}

/// The sheets of a thread. They share one piece of memory, so that a column can read some while it writes another.
#[derive(Clone, Copy)]
pub struct Pad<'s> {
    frame: &'s Frame,
    lines: &'s [Cell<CacheLine>],
}

impl<'s> Pad<'s> {
    pub fn new(frame: &'s Frame, lines: &'s mut [CacheLine]) -> Self {
        Self { frame, lines: Cell::from_mut(lines).as_slice_of_cells() }
    }

    #[inline(always)]
    pub fn sheet(self, index: usize) -> Sheet<'s> {
        Sheet { frame: self.frame, lines: &self.lines[index * self.frame.sheet_lines()..] }
    }
}

#[derive(Clone, Copy)]
pub struct Sheet<'s> {
    frame: &'s Frame,
    lines: &'s [Cell<CacheLine>],
}

impl<'s> Sheet<'s> {
    #[inline(always)]
    pub fn plane(self, plane: usize) -> View<'s> {
        self.shifted(plane, 0, 0)
    }

    /// A view in which each place shows what lies so many words and rows further on. Planes wrap round once.
    #[inline(always)]
    pub fn shifted(self, plane: usize, words: isize, rows: isize) -> View<'s> {
        let frame = self.frame;
        let plane = if plane < frame.planes { plane } else { plane - frame.planes };
        let origin = plane * frame.plane_lines() + frame.margin;
        let start = origin.wrapping_add_signed(words * frame.word_stride as isize + rows * frame.row_stride as isize);
        View(&self.lines[start..][..frame.places])
    }

    /// Clears some `rows`, as far as a step can lead from a row of so many `words`.
    #[inline(always)]
    pub fn clear(self, rows: Range<usize>, words: usize) {
        let frame = self.frame;
        for row in rows {
            for plane in 0..frame.planes {
                let view = self.plane(plane);
                for word in 0..frame.words.min(words + frame.margin_words) {
                    view.set(frame.place(word, row), CacheLine::ZERO);
                }
            }
        }
    }
}

/// One plane of a sheet, by place.
#[derive(Clone, Copy)]
pub struct View<'s>(&'s [Cell<CacheLine>]);

impl<'s> View<'s> {
    #[inline(always)]
    pub fn load<S: Simd>(self, simd: S, place: u32) -> u32x16<S> {
        self.get(place).load(simd)
    }

    #[inline(always)]
    pub fn store<S: Simd>(self, place: u32, vector: u32x16<S>) {
        self.set(place, CacheLine::from(vector));
    }

    #[inline(always)]
    pub fn cell(self, place: u32) -> &'s Cell<CacheLine> {
        &self.0[place as usize]
    }

    #[inline(always)]
    pub fn get(self, place: u32) -> CacheLine {
        self.cell(place).get()
    }

    #[inline(always)]
    pub fn set(self, place: u32, line: CacheLine) {
        self.cell(place).set(line);
    }

    /// Shows the compiler that this view is as long as `other`, so that one check of a place serves both.
    #[inline(always)]
    pub fn beside(self, other: Self) -> Self {
        Self(&self.0[..other.0.len()])
    }
}
