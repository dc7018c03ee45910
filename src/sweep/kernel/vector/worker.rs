//! What one thread does with a tile: walks its columns, children first, and moves each through the stages.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::column::Column;
use super::gather::gather;
use super::inlet::Inlet;
use super::lanes::Lanes;
use super::line::Line;
use super::plan::Plan;
use super::sheet::{Pad, Sheet};
use super::transpose::{Square, lines_of};
use super::walk::Walks;

/// The column being solved, and the one before.
const OWN_SHEETS: usize = 2;

/// A thread's scratch memory, which it keeps from layer to layer.
pub struct Worker {
    /// The sheets of the tile itself, and then of each source.
    lines: Vec<Line>,
    own: Inlet,
    walks: Walks,
    sources: Sources,
    /// By plane: the line that is not yet written back.
    outlet: Vec<Square>,
}

struct Sources {
    inlets: Vec<Inlet>,
    /// Their own, so that a column's course lasts while those of its children are looked up.
    walks: Walks,
}

impl Sources {
    /// The sheet with a column of a source, which is read if need be. None if no lane has a child there.
    #[inline(always)]
    fn sheet<'s, S: Simd>(
        &mut self,
        simd: S,
        plan: &Plan,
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
    pub fn new(plan: &Plan) -> Self {
        let planes = plan.board.planes;
        let mut inlets = Vec::new();
        let mut sheets = OWN_SHEETS;
        for source in 0..plan.sources.len() {
            inlets.push(Inlet::new(planes, sheets, plan.steps_into(source)));
            sheets += plan.steps_into(source);
        }
        Self {
            lines: vec![Line::ZERO; sheets * plan.frame.sheet_lines()],
            own: Inlet::new(planes, 0, OWN_SHEETS),
            walks: Walks::new(plan.frame),
            sources: Sources { inlets, walks: Walks::new(plan.frame) },
            outlet: vec![Square::EMPTY; planes],
        }
    }

    pub fn bytes(plan: &Plan) -> usize {
        let sheets = OWN_SHEETS + plan.outer.iter().filter(|outer| outer.source.is_some()).count();
        let squares = (2 + plan.sources.len()) * plan.board.planes;
        let lines = sheets * plan.frame.sheet_lines();
        size_of::<Line>() * lines
            + size_of::<Square>() * squares
            + 2 * Walks::bytes(&plan.board.geometry.shape, plan.board.n)
    }

    /// Solves the blocks in `lanes`, gathering `lines_ahead` of the column that it is at. Returns the bits set.
    #[inline(always)]
    pub fn solve<S: Simd, const REVERSED: bool>(
        &mut self,
        simd: S,
        plan: &Plan,
        lanes: &mut Lanes,
        lines_ahead: usize,
    ) -> u64 {
        let shape = &plan.board.geometry.shape;
        self.own.forget();
        self.sources.inlets.iter_mut().for_each(Inlet::forget);
        let pad = Pad::new(&plan.frame, &mut self.lines);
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
