//! Brings the columns of 16 blocks into sheets, and remembers which is where.

use std::ops::Deref;

use fearless_simd::prelude::*;

use super::line::{CacheLine, LANES};
use super::sheet::{Pad, Sheet};
use super::square::Square;
use super::walk::Course;

/// With more, the sheet that is filled next could be one that the same column still reads.
pub const MOST_SHEETS: usize = 2;

pub struct Inlet {
    /// Its first sheet among those of a thread.
    first_sheet: usize,
    /// The column in each of its sheets.
    columns: Vec<Option<usize>>,
    last_used: usize,
    /// By plane.
    squares: Vec<Square>,
}

impl Inlet {
    /// It needs a sheet for each column that is read at once.
    pub fn new(planes: usize, first_sheet: usize, sheets: usize) -> Self {
        assert!(sheets <= MOST_SHEETS);
        Self { first_sheet, columns: vec![None; sheets], last_used: 0, squares: vec![Square::EMPTY; planes] }
    }

    /// Begins a tile.
    pub fn forget(&mut self) {
        self.columns.fill(None);
        for square in &mut self.squares {
            square.forget();
        }
    }

    /// The sheet that has this column. It is then not the next to be filled.
    #[inline(always)]
    pub fn find<'s>(&mut self, pad: Pad<'s>, column: usize) -> Option<Sheet<'s>> {
        let index = self.columns.iter().position(|&held| held == Some(column))?;
        self.last_used = index;
        Some(pad.sheet(self.first_sheet + index))
    }

    /// The sheet that has this column, with no effect on which is filled next.
    #[inline(always)]
    pub fn peek<'s>(&self, pad: Pad<'s>, column: usize) -> Option<Sheet<'s>> {
        let index = self.columns.iter().position(|&held| held == Some(column))?;
        Some(pad.sheet(self.first_sheet + index))
    }

    /// Copies the column of `course`, from blocks that are given by plane and lane, to the sheet not used last.
    #[inline(always)]
    pub fn read<'s, S: Simd>(
        &mut self,
        simd: S,
        pad: Pad<'s>,
        blocks: &[[impl Deref<Target = [CacheLine]>; LANES]],
        course: &Course,
    ) -> Sheet<'s> {
        self.last_used = if self.last_used + 1 < self.columns.len() { self.last_used + 1 } else { 0 };
        self.columns[self.last_used] = Some(course.column);
        let sheet = pad.sheet(self.first_sheet + self.last_used);
        for (plane, (square, lanes)) in self.squares.iter_mut().zip(blocks).enumerate() {
            let view = sheet.plane(plane);
            square.read(simd, lanes, course.placement, view);
            for &place in course.guards {
                view.set(place, CacheLine::ZERO);
            }
        }
        sheet
    }
}
