//! A *sheet* is one column of 16 blocks, transposed and laid out as a rectangle with zeros round it.
//!
//! Rows differ in length, so in a block the distance from a word to its child changes from row to row. In sheets it is
//! the same for a whole column, and a move that would take a count below 0 finds a zero. Before each row and below the
//! first lie margins, which are never written. After each row and above the last, what an earlier column left is
//! cleared.

use std::cell::Cell;
use std::ops::Range;

use fearless_simd::{prelude::*, u32x16};

use super::line::Line;
use crate::sweep::layout::{Board, Step, WORD_BITS};

/// The most lines in a sheet. With 32 bits in each word, those of one lane can then be counted in 32 bits.
pub const MAX_SHEET_LINES: usize = (1 << 27) - 1;

/// The shape of every sheet of a sweep. Word w of the row with y rows before it has the *place* w × `stride` + y.
#[derive(Clone, Copy)]
pub struct Frame {
    /// It is odd, so that the words of a row spread over the sets of a cache.
    pub stride: usize,
    /// The words of the longest row.
    pub words: usize,
    /// How many words a step may lead along a row.
    margin_words: usize,
    /// The lines before and after the places of a plane.
    margin: usize,
    planes: usize,
}

impl Frame {
    pub fn new(board: &Board) -> Self {
        let shape = &board.geometry.shape;
        let most = |of: &dyn Fn(&Step) -> usize| board.geometry.steps.iter().map(of).max().unwrap_or(0);
        let margin_rows = most(&|step| step.row_change.unsigned_abs().div_ceil(shape.s3)).max(1);
        let margin_words = most(&|step| step.s2_change.unsigned_abs().div_ceil(WORD_BITS));
        // A row below the first falls among the spare rows of the word before.
        let stride = (board.n / shape.s3 + 1 + 2 * margin_rows) | 1;
        let margin = stride * margin_words + margin_rows;
        Self { stride, words: shape.row_words(board.n), margin_words, margin, planes: board.planes }
    }

    fn places(self) -> usize {
        self.stride * self.words
    }

    /// Loads wait for recent stores that lie a multiple of 4 KiB, or 64 lines, away. So planes lie otherwise.
    fn plane_lines(self) -> usize {
        (self.places() + 2 * self.margin).next_multiple_of(64) + 27
    }

    pub fn sheet_lines(self) -> usize {
        self.planes * self.plane_lines()
    }
}

/// The sheets of a thread. They share one piece of memory, so that a column can read some while it writes another.
#[derive(Clone, Copy)]
pub struct Pad<'s> {
    frame: &'s Frame,
    lines: &'s [Cell<Line>],
}

impl<'s> Pad<'s> {
    pub fn new(frame: &'s Frame, lines: &'s mut [Line]) -> Self {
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
    lines: &'s [Cell<Line>],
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
        let start = origin.wrapping_add_signed(words * frame.stride as isize + rows);
        View(&self.lines[start..][..frame.places()])
    }

    /// Clears some `rows`, as far as a step can lead from a row of so many `words`.
    #[inline(always)]
    pub fn clear(self, rows: Range<usize>, words: usize) {
        let frame = self.frame;
        for row in rows {
            for plane in 0..frame.planes {
                let view = self.plane(plane);
                for word in 0..frame.words.min(words + frame.margin_words) {
                    view.set((word * frame.stride + row) as u32, Line::ZERO);
                }
            }
        }
    }
}

/// One plane of a sheet, by place.
#[derive(Clone, Copy)]
pub struct View<'s>(&'s [Cell<Line>]);

impl View<'_> {
    #[inline(always)]
    pub fn load<S: Simd>(self, simd: S, place: u32) -> u32x16<S> {
        self.get(place).load(simd)
    }

    #[inline(always)]
    pub fn store<S: Simd>(self, place: u32, vector: u32x16<S>) {
        let mut line = Line::ZERO;
        line.store(vector);
        self.set(place, line);
    }

    #[inline(always)]
    pub fn get(self, place: u32) -> Line {
        self.0[place as usize].get()
    }

    #[inline(always)]
    pub fn set(self, place: u32, line: Line) {
        self.0[place as usize].set(line);
    }

    /// Shows the compiler that this view is as long as `other`, so that one check of a place serves both.
    #[inline(always)]
    pub fn beside(self, other: Self) -> Self {
        Self(&self.0[..other.0.len()])
    }
}
