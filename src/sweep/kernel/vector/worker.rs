//! What one thread does with a tile: walks its columns, children first, and moves each through the stages.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::column::Column;
use super::gather::gather;
use super::inlet::Inlet;
use super::lanes::Lanes;
use super::line::{CacheLine, LINE_WORDS};
use super::plan::StepPlan;
use super::sheet::{Frame, Pad, Sheet};
use super::square::{Square, lines_of};
use super::walk::Walks;
use crate::sweep::layout::{BlockSize, Shape};

/// The column being solved and, in a pyramid, the one before.
fn own_sheets(block: BlockSize) -> usize {
    if block == BlockSize::Pyramid { 2 } else { 1 }
}

/// A thread's scratch memory, which it keeps from layer to layer.
pub struct Worker {
    /// The sheets of the tile itself, and then of each source, with room to align them. Zeroed words, unlike zeroed
    /// lines, take no memory until they are written.
    sheet_words: Vec<u32>,
    own: Inlet,
    walks: Walks,
    sources: SourceInlets,
    /// By plane: the line that is not yet written back.
    outlet: Vec<Square>,
}

struct SourceInlets {
    inlets: Vec<Inlet>,
    /// Their own, so that a column's course lasts while those of its children are looked up.
    walks: Walks,
}

impl SourceInlets {
    /// The sheet with a column of a source, which is read if need be. None if no lane has a child there.
    #[inline(always)]
    fn sheet<'s, S: Simd>(
        &mut self,
        simd: S,
        plan: &StepPlan,
        pad: Pad<'s>,
        lanes: &Lanes,
        source: usize,
        column: usize,
    ) -> Option<Sheet<'s>> {
        if !lanes.sources[source].is_needed {
            return None;
        }
        if let Some(sheet) = self.inlets[source].find(pad, column) {
            return Some(sheet);
        }
        let course = self.walks.course(&plan.board.geometry.shape, column);
        Some(self.inlets[source].read(simd, pad, &lanes.sources[source].planes, &course))
    }
}

impl Worker {
    pub fn new(plan: &StepPlan) -> Self {
        let planes = plan.board.planes;
        let mut inlets = Vec::new();
        let own_sheets = own_sheets(plan.board.geometry.order.block);
        let walks = || Walks::new(&plan.board.geometry.shape, plan.board.n, plan.frame);
        let mut sheets = own_sheets;
        for source in 0..plan.sources.len() {
            inlets.push(Inlet::new(planes, sheets, plan.steps_into(source)));
            sheets += plan.steps_into(source);
        }
        Self {
            sheet_words: vec![0; (sheets * plan.frame.sheet_lines() + 1) * LINE_WORDS],
            own: Inlet::new(planes, 0, own_sheets),
            walks: walks(),
            sources: SourceInlets { inlets, walks: walks() },
            outlet: vec![Square::EMPTY; planes],
        }
    }

    /// For a game with so many steps into sources.
    pub fn bytes(shape: &Shape, block: BlockSize, n: usize, planes: usize, source_steps: usize) -> usize {
        let lines = (own_sheets(block) + source_steps) * Frame::new(shape, n, planes).sheet_lines();
        // The tile's own inlet and outlet have a square for each plane, and so has each source.
        let squares = (2 + source_steps) * planes;
        size_of::<CacheLine>() * lines + size_of::<Square>() * squares + 2 * Walks::bytes(shape, n)
    }

    /// Solves the blocks in `lanes`, gathering `lines_ahead` of the column that it is at. Returns the bits set.
    #[inline(always)]
    pub fn solve<S: Simd, const REVERSED: bool>(
        &mut self,
        simd: S,
        plan: &StepPlan,
        lanes: &mut Lanes,
        lines_ahead: usize,
    ) -> u64 {
        let shape = &plan.board.geometry.shape;
        self.own.forget();
        for inlet in &mut self.sources.inlets {
            inlet.forget();
        }
        let (_, lines, _) = bytemuck::pod_align_to_mut(&mut self.sheet_words);
        let pad = Pad::new(&plan.frame, lines);
        let mut column = Column::<S, REVERSED>::new(simd, plan, &lanes.blocks);
        let mut gathered = if REVERSED { usize::MAX } else { 0 };
        let mut aligned = Vec::new();
        let mut set_bits = 0;

        let r = lanes.blocks[0].r;
        let columns = r / shape.s4 + 1;
        for turn in 0..columns {
            let value = r - shape.s4 * if REVERSED { turn } else { columns - 1 - turn };
            let fresh = advance::<REVERSED>(&mut gathered, lines_of(&shape.column_span(value)), lines_ahead);
            if !fresh.is_empty() {
                gather(simd, plan.board, lanes, fresh, &mut aligned);
            }
            let course = self.walks.course(shape, value);
            let sheet = self.own.read(simd, pad, &lanes.own, &course);
            column.begin(&course, sheet);
            for outer in &plan.outer {
                let Some(child) = plan.child_column(value, outer.step) else { continue };
                let child_sheet = match outer.source {
                    Some(source) => self.sources.sheet(simd, plan, pad, lanes, source, child),
                    None => self.own.peek(pad, child),
                };
                if let Some(child_sheet) = child_sheet {
                    column.add(&course, outer, child, child_sheet);
                }
            }
            set_bits += column.settle(&course);
            for (plane, (square, blocks)) in self.outlet.iter_mut().zip(&mut lanes.own).enumerate() {
                square.write(simd, sheet.plane(plane), course.placement, blocks);
            }
        }
        for (square, blocks) in self.outlet.iter_mut().zip(&mut lanes.own) {
            square.flush(simd, blocks);
        }
        set_bits
    }
}

/// Moves an `edge` past the `needed` lines, and `ahead` further if it moves at all. Returns the lines passed.
#[inline(always)]
fn advance<const REVERSED: bool>(edge: &mut usize, needed: Range<usize>, ahead: usize) -> Range<usize> {
    let before = *edge;
    if REVERSED && needed.start < before {
        *edge = needed.start.saturating_sub(ahead);
        *edge..before
    } else if !REVERSED && needed.end > before {
        *edge = needed.end + ahead;
        before..*edge
    } else {
        0..0
    }
}
