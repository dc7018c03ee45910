//! A fold with the vectors of a CPU, in three stages for each column.
//!
//! 1. The moves that keep each cell's place are joined for the whole column, as long runs.
//! 2. The other moves that leave a row are joined for [`LANES`] cells of it at once, with the lanes masked in which
//!    they are illegal.
//! 3. The move within the row is played a cell at a time, since each waits for its neighbour.

use std::array::from_fn;
use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::folds::{Cell, NumberFold, Quantity};
use crate::engines::prefetch;
use crate::engines::sweep::layout::{CellBlock, ColumnLink, ROW_MOVE, Shape, cells_of, cells_of_mut};

const LANES: usize = 16;

/// Zeros and then ones, so that a vector from the right place has ones from any lane on.
static STEP: [[u32; LANES]; 2] = [[0; LANES], [u32::MAX; LANES]];

thread_local! {
    /// The joins of a column, and of one of its rows.
    static JOINS: RefCell<[Vec<u32>; 2]> = const { RefCell::new([Vec::new(), Vec::new()]) };
}

/// The block must not have the end.
pub fn solve<T: Cell>(fold: &NumberFold, block: CellBlock, own: &mut [T], level: Level, counts: &mut [u64]) {
    let shape = &block.geometry.shape;
    let widths = [shape.column_positions[block.r], shape.row_positions(block.r)].map(|cells| cells + LANES);
    JOINS.with_borrow_mut(|joins| {
        for (joins, width) in joins.iter_mut().zip(widths) {
            joins.resize(joins.len().max((fold.planes * width * size_of::<T>()).div_ceil(size_of::<u32>())), 0);
        }
        let [of_column, of_row] = joins.each_mut().map(|joins| cells_of_mut(joins));
        let solver = &mut BlockSolver { fold, block, own, counts, of_column, of_row, widths };
        // Each usual fold is compiled by itself, so that the cells of a position stay in registers.
        match (fold.quantity, fold.planes) {
            (Quantity::Grundy, 1) => dispatch!(level, simd => solver.solve::<_, 1>(simd, Quantity::Grundy, [T::ZERO])),
            (Quantity::Depth, 1) => dispatch!(level, simd => solver.solve::<_, 1>(simd, Quantity::Depth, [T::ZERO])),
            (Quantity::Distances, 3) => {
                dispatch!(level, simd => solver.solve::<_, 3>(simd, Quantity::Distances, [T::ZERO; 3]))
            }
            (Quantity::Accelerated, 1) => {
                dispatch!(level, simd => solver.solve::<_, 1>(simd, Quantity::Accelerated, [T::ZERO]))
            }
            (quantity, planes) => dispatch!(level, simd => solver.solve::<_, 1>(simd, quantity, vec![T::ZERO; planes])),
        }
    });
}

struct BlockSolver<'a, T> {
    fold: &'a NumberFold,
    block: CellBlock<'a>,
    own: &'a mut [T],
    counts: &'a mut [u64],
    of_column: &'a mut [T],
    of_row: &'a mut [T],
    /// The cells that each plane has in those two.
    widths: [usize; 2],
}

impl<T: Cell> BlockSolver<'_, T> {
    /// `cells` has room for those of one position. The rows of `P` planes are joined together.
    #[inline(always)]
    fn solve<S: Simd, const P: usize>(&mut self, simd: S, quantity: Quantity, mut cells: impl AsMut<[T]>) {
        let Self { fold, block, widths: [column_width, row_width], .. } = *self;
        let (own, counts) = (&mut *self.own, &mut *self.counts);
        let (of_column, of_row) = (&mut *self.of_column, &mut *self.of_row);
        let cells = cells.as_mut();
        let planes = cells.len();
        let shape = &block.geometry.shape;
        let plane_cells = own.len() / planes;
        let mut links: Vec<ColumnLink<T>> = Vec::with_capacity(block.geometry.steps.len());
        for column in block.columns() {
            let column_cells = shape.column_cells(column);
            block.link(column, planes, plane_cells, &mut links);
            prefetch_children(&links, shape, planes);
            for plane in 0..planes {
                let joins = &mut of_column[plane * column_width..][..column_cells.len()];
                joins.fill(T::ZERO);
                for link in links.iter().filter(|link| link.is_aligned()) {
                    let children = &link.source.unwrap_or(own)[plane * link.plane_cells..][link.column(shape)];
                    let mask: T = mask_of(fold, quantity, link.played, plane, planes);
                    for (join, &child) in joins.iter_mut().zip(children) {
                        *join = quantity.join(*join, child & mask);
                    }
                }
            }
            links.retain(|link| !link.is_aligned());

            for row in block.rows(column) {
                let row_cells = shape.row_cells(row);
                let len = row_cells.len();
                for first in (0..planes / P).map(|together| together * P) {
                    let mut j = 0;
                    while j < len {
                        let mut joins = [T::Vector::splat(simd, T::ZERO); P];
                        for (plane, joins) in (first..).zip(&mut joins) {
                            *joins = lanes_at(simd, &of_column[plane * column_width + row_cells.start + j..]);
                        }
                        for link in &links {
                            let Some(row) = link.row(shape, row) else { continue };
                            let at = row.start.wrapping_add_signed(j as isize + link.s2_change);
                            let legal = legal_lanes::<T, S>(simd, &row, j as isize + link.s2_change);
                            let source = link.source.unwrap_or(own);
                            for (plane, joins) in (first..).zip(&mut joins) {
                                let children = lanes_within(simd, source, at.wrapping_add(plane * link.plane_cells));
                                let children =
                                    children & legal & mask_of::<T>(fold, quantity, link.played, plane, planes);
                                *joins =
                                    if quantity.is_joined_by_or() { *joins | children } else { joins.max(children) };
                            }
                        }
                        for (plane, joins) in (first..).zip(&joins) {
                            joins.store_slice(&mut of_row[plane * row_width + j..][..LANES]);
                        }
                        j += LANES;
                    }
                }

                let start = column_cells.start + row_cells.start;
                let row = Row { joins: of_row, joins_width: row_width, own: &mut own[start..], plane_cells, len };
                if shape.reversed {
                    row.settle(fold, quantity, 0..len, cells);
                } else {
                    row.settle(fold, quantity, (0..len).rev(), cells);
                }
            }
        }
        if fold.classes > 0 {
            count(fold, quantity, own, shape.positions[block.r] as usize, cells, counts);
        }
    }
}

/// Counts the classes of the `positions` of a block.
#[inline(always)]
fn count<T: Cell>(
    fold: &NumberFold,
    quantity: Quantity,
    own: &[T],
    positions: usize,
    cells: &mut [T],
    counts: &mut [u64],
) {
    /// So many cells stay in the nearest cache, and their count fits a narrow lane.
    const AT_ONCE: usize = 1 << 12;
    if cells.len() > 1 || quantity == Quantity::Depth {
        let plane_cells = own.len() / cells.len();
        for place in 0..positions {
            cells.iter_mut().enumerate().for_each(|(plane, cell)| *cell = own[plane * plane_cells + place]);
            fold.count(quantity, cells, place, counts);
        }
        return;
    }
    // The classes are few, so a pass of vectors for each is quicker than a count for each cell. The padding is 0, and
    // so in no class that is sought.
    for first in (0..positions).step_by(AT_ONCE) {
        let len = AT_ONCE.min(positions - first);
        let vectors = &own[first..][..len.next_multiple_of(LANES)];
        let mut left = len as u64;
        if quantity == Quantity::Accelerated {
            let set = occurrences(vectors, T::max_value());
            counts[2] += set;
            counts[0] += left - set;
            continue;
        }
        let mut value = 0;
        while left > 0 && value + 1 < fold.classes {
            let found = occurrences(vectors, T::ONE << value);
            counts[2 * value] += found;
            left -= found;
            value += 1;
        }
        counts[2 * value] += left;
    }
}

#[inline(always)]
fn occurrences<T: Cell>(cells: &[T], wanted: T) -> u64 {
    let mut sum = T::ZERO;
    for &cell in cells {
        sum = sum.wrapping_add(&T::cut((cell == wanted).into()));
    }
    u64::from(sum.into())
}

/// The bits that the move `played` takes from a child, in one of so many `planes`.
#[inline(always)]
fn mask_of<T: Cell>(fold: &NumberFold, quantity: Quantity, played: usize, plane: usize, planes: usize) -> T {
    if quantity == Quantity::Accelerated { T::cut(fold.masks[played * planes + plane]) } else { T::max_value() }
}

/// A row of `len` positions, whose children in other rows have been joined.
struct Row<'a, T> {
    joins: &'a [T],
    joins_width: usize,
    /// The block, from the row's first cell on.
    own: &'a mut [T],
    plane_cells: usize,
    len: usize,
}

impl<T: Cell> Row<'_, T> {
    /// Solves the positions with these `counts_of_s2` in turn.
    #[inline(always)]
    fn settle(self, fold: &NumberFold, quantity: Quantity, counts_of_s2: impl Iterator<Item = usize>, cells: &mut [T]) {
        let Self { joins, joins_width, own, plane_cells, len } = self;
        let planes = cells.len();
        let first_mask: T = mask_of(fold, quantity, ROW_MOVE, 0, planes);
        cells.fill(T::ZERO);
        for j in counts_of_s2 {
            for (plane, cell) in cells.iter_mut().enumerate() {
                let mask = if plane == 0 { first_mask } else { mask_of(fold, quantity, ROW_MOVE, plane, planes) };
                *cell = quantity.join(joins[plane * joins_width..][..len][j], *cell & mask);
            }
            fold.settle(quantity, cells);
            for (plane, &cell) in cells.iter().enumerate() {
                own[plane * plane_cells..][..len][j] = cell;
            }
        }
    }
}

/// Asks for the beginning of each column that `links` lead to. A column is too short for a CPU to guess that.
#[inline(always)]
fn prefetch_children<T>(links: &[ColumnLink<T>], shape: &Shape, planes: usize) {
    const LINE_BYTES: usize = 64;
    const MOST_LINES: usize = 16;
    for link in links {
        let Some(source) = link.source else { continue };
        for plane in 0..planes {
            for at in link.column(shape).step_by(LINE_BYTES / size_of::<T>()).take(MOST_LINES) {
                prefetch::to_first_level(source.as_ptr().wrapping_add(plane * link.plane_cells + at));
            }
        }
    }
}

#[inline(always)]
fn lanes_at<T: Cell, S: Simd>(simd: S, cells: &[T]) -> T::Vector<S> {
    T::Vector::from_slice(simd, &cells[..LANES])
}

/// The cells of a block from `at` on. Those that lie outside it, as where `at` has wrapped round, are 0.
#[inline(always)]
fn lanes_within<T: Cell, S: Simd>(simd: S, block: &[T], at: usize) -> T::Vector<S> {
    if let Some(cells) = block.get(at..).filter(|cells| cells.len() >= LANES) {
        return lanes_at(simd, cells);
    }
    std::hint::cold_path();
    lanes_at(simd, &from_fn::<T, LANES, _>(|lane| block.get(at.wrapping_add(lane)).copied().unwrap_or(T::ZERO)))
}

/// Ones for those of the counts from `first` on that a `row` has, and zeros for the others.
#[inline(always)]
fn legal_lanes<T: Cell, S: Simd>(simd: S, row: &Range<usize>, first: isize) -> T::Vector<S> {
    let step = cells_of::<T>(STEP.as_flattened());
    let ones_from = |lane: usize| &step[step.len() / 2 - lane.min(LANES)..];
    let before_end = !lanes_at(simd, ones_from((row.end - row.start).saturating_add_signed(-first)));
    if first >= 0 { before_end } else { before_end & lanes_at(simd, ones_from(first.unsigned_abs())) }
}
