//! One column of a tile, in all its planes: where its children are, and in which order its rows are settled.

use fearless_simd::{prelude::*, u32x16};

use super::lanes::Lane;
use super::plan::{Outer, StepPlan};
use super::settling::{Children, Unsettled};
use super::sheet::Sheet;
use super::walk::Course;
use crate::sweep::layout::BlockSize;

pub struct Column<'s, S: Simd, const REVERSED: bool> {
    simd: S,
    plan: &'s StepPlan<'s>,
    /// One more than the r of each lane, and 0 for a lane without a block.
    limits: u32x16<S>,
    planes: Vec<Unsettled<'s>>,
}

impl<'s, S: Simd, const REVERSED: bool> Column<'s, S, REVERSED> {
    #[inline(always)]
    pub fn new(simd: S, plan: &'s StepPlan, blocks: &[Lane]) -> Self {
        let limits = u32x16::from_fn(simd, |lane| blocks.get(lane).map_or(0, |block| block.r as u32 + 1));
        Self { simd, plan, limits, planes: Vec::with_capacity(plan.board.planes) }
    }

    /// Becomes the column in `sheet`, which holds the OR of its aligned children.
    #[inline(always)]
    pub fn begin(&mut self, course: &Course, sheet: Sheet<'s>) {
        let rows_on = if REVERSED { 1 } else { -1 };
        if REVERSED {
            sheet.clear(course.rows()..course.rows() + 1, course.longest_row());
        }
        self.planes.clear();
        for (plane, parities) in self.plan.parities.iter().enumerate() {
            let inner = |index: usize| Children::new(sheet, plane, self.plan.inner[index], rows_on);
            self.planes.push(Unsettled::new(sheet.plane(plane), self.plan.inner.len(), inner, parities));
        }
    }

    /// Adds an outer step, whose `child` column is in `sheet`.
    #[inline(always)]
    pub fn add(&mut self, course: &Course, outer: &Outer, child: usize, sheet: Sheet<'s>) {
        let rows_on = outer.rows_on(course.first_row);
        // In the rows above the child's last, the move would take more S3 than there are.
        let child_rows = (child as u32 / self.plan.board.geometry.shape.s3 as u32) as usize + 1;
        sheet.clear(child_rows..course.rows().saturating_add_signed(rows_on), course.longest_row());
        for (plane, unsettled) in self.planes.iter_mut().enumerate() {
            let children = Children::new(sheet, plane, outer.shift, rows_on);
            unsettled.add::<S, REVERSED>(self.simd, children, course.placement.places);
        }
    }

    /// Turns its sheet into G. Returns the bits set.
    #[inline(always)]
    pub fn settle(&self, course: &Course) -> u64 {
        let zero = u32x16::splat(self.simd, 0);
        // A smaller pyramid lacks whole columns, and a smaller column only rows.
        let limits = match self.plan.board.geometry.order.block {
            BlockSize::Pyramid => self.limits.simd_gt(course.column as u32).select(self.limits, zero),
            BlockSize::Column => self.limits,
        };
        // The planes of a row read each other's row before, so several must keep in step.
        let rows = course.rows();
        let rows_at_once = if self.planes.len() == 1 { rows } else { 1 };
        // A sheet is too small for these to overflow.
        let mut set_bits = zero;
        let mut done = 0;
        while done < rows {
            let first = if REVERSED { rows - done - rows_at_once } else { done };
            let stops = course.stops_of(first..first + rows_at_once);
            for plane in &self.planes {
                set_bits += plane.settle::<S, REVERSED>(self.simd, stops, limits);
            }
            done += rows_at_once;
        }
        set_bits.as_slice().iter().map(|&bits| u64::from(bits)).sum()
    }
}
