//! Moments in the sweep. A position's cell sums up the games that go on from there, and so is the mixture
//! of those of its children.
//!
//! The origin of a [mixture](super::mixture) is the mean of one of its heaviest parts. Let x be the vector (d, m2, m3, m4) of a
//! part, and w its weight. The sums of w x, w d x, w d² x and w d³ x take a few operations on vectors, and their lanes
//! hold every product that the moments about the origin have.

use std::array::from_fn;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4, i32x4};

use super::mixture::{OUTWEIGHS, Summary, Weight, about, central, total, two_to};
use super::statistics::{Lengths, Measure};
use crate::engines::prefetch;
use crate::engines::sweep::{CellBlock, Fold, ROW_MOVE, cells_of_mut};
use crate::game::CountedMoves;

/// The fold of the moments, for any number of seats.
pub trait MomentsFold: Fold {
    /// The distribution that the cell of the start stands for.
    fn lengths(&self, cell: &[u32]) -> Lengths;
}

pub fn moments_fold(counted: CountedMoves, seats: usize, measure: Measure) -> Arc<dyn MomentsFold> {
    match seats {
        2 => Arc::new(Moments::<2> { counted, seats, measure }),
        3..=6 => Arc::new(Moments::<6> { counted, seats, measure }),
        _ => Arc::new(Moments::<26> { counted, seats, measure }),
    }
}

/// It has room for `R` seats.
struct Moments<const R: usize> {
    counted: CountedMoves,
    seats: usize,
    measure: Measure,
}

/// With two seats, it is the size of a cache line.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
struct Cell<const R: usize> {
    /// The mean, and then m2, m3 and m4.
    moments: [f64; 4],
    /// By the number of turns modulo the seats, in units of 2 to the exponent. They add up to between 1 and 2, and in
    /// random play to 1.
    weights: [f64; R],
    /// Minus the least length and the greatest, so that one maximum serves both; and then the exponent.
    bounds: [i32; 4],
}

// SAFETY: its fields are arrays of numbers, each a multiple of 8 bytes long, so it has no padding.
unsafe impl<const R: usize> Pod for Cell<R> {}

/// The place of the exponent among the bounds.
const EXPONENT: usize = 2;

/// The children of a row by one move. That of the count j is at j + `shift`, if the move is legal there.
#[derive(Clone, Copy)]
struct ChildRow<'a, const R: usize> {
    cells: &'a [Cell<R>],
    shift: isize,
}

impl<'a, const R: usize> ChildRow<'a, R> {
    #[inline(always)]
    fn of(&self, j: usize) -> Option<&'a Cell<R>> {
        self.cells.get(j.wrapping_add_signed(self.shift))
    }
}

/// The sums over the children of a position. Unless they `ARE_WEIGHED`, each has the weight 1.
struct Sums<S: Simd, const R: usize, const ARE_WEIGHED: bool> {
    simd: S,
    /// The origin, less what the move to the next child adds to the length; and then zeros.
    origin: f64x4<S>,
    /// Weights count in units of 2 to this power.
    exponent: i32,
    /// By the power of d.
    powers: [f64x4<S>; 4],
    weights: [f64; R],
    /// They lack what the move to the next child adds.
    bounds: i32x4<S>,
}

impl<S: Simd, const R: usize, const ARE_WEIGHED: bool> Sums<S, R, ARE_WEIGHED> {
    /// It is ready for the children by moves that do not count.
    #[inline(always)]
    fn new(simd: S, origin: f64, exponent: i32) -> Self {
        Self {
            simd,
            origin: f64x4::load_array_ref(simd, &[origin, 0.0, 0.0, 0.0]),
            exponent,
            powers: [f64x4::splat(simd, 0.0); 4],
            weights: [0.0; R],
            bounds: i32x4::splat(simd, i32::MIN / 2),
        }
    }

    /// Makes it ready for the children by moves that count.
    #[inline(always)]
    fn count_a_move(&mut self) {
        self.origin -= f64x4::load_array_ref(self.simd, &[1.0, 0.0, 0.0, 0.0]);
        self.bounds -= self.lengthening(1);
    }

    #[inline(always)]
    fn add(&mut self, child: &Cell<R>) {
        let mut x = f64x4::load_array_ref(self.simd, &child.moments) - self.origin;
        let d = f64x4::splat(self.simd, x[0]);
        let scale = self.scale(child);
        if ARE_WEIGHED {
            x *= scale * total(&child.weights);
        }
        let d2 = d * d;
        let [of_x, of_dx, of_d2x, of_d3x] = &mut self.powers;
        *of_x += x;
        *of_dx += x * d;
        *of_d2x += x * d2;
        *of_d3x += x * d * d2;
        self.weights = from_fn(|remainder| self.weights[remainder] + scale * child.weights[remainder]);
        self.bounds = self.bounds.max(i32x4::load_array_ref(self.simd, &child.bounds));
    }

    /// The cell of the position, whose child by the move within its row is the `neighbour`, and longer by `gain`.
    ///
    /// That child was solved a moment ago. It joins last, and in no vector, so that little has to wait for it.
    #[inline(always)]
    fn cell(&self, neighbour: Option<Cell<R>>, gain: u32) -> Cell<R> {
        let origin = self.origin[0] + 1.0;
        let [[d, m2, m3, m4], [d2, d_m2, d_m3, _], [d3, d2_m2, ..], [d4, ..]] = self.powers.map(|sum| sum.to_array());
        let mut moments = [d, m2 + d2, m3 + 3.0 * d_m2 + d3, m4 + 4.0 * d_m3 + 6.0 * d2_m2 + d4];
        let (mut weights, mut bounds) = (self.weights, self.bounds + self.lengthening(1));
        if let Some(child) = neighbour {
            let scale = self.scale(&child);
            let weight = if ARE_WEIGHED { scale * total(&child.weights) } else { 1.0 };
            let own = about(origin, child.moments, gain);
            moments = from_fn(|k| moments[k] + weight * own[k]);
            weights = from_fn(|remainder| weights[remainder] + scale * child.weights[remainder]);
            bounds = bounds.max(i32x4::load_array_ref(self.simd, &child.bounds) + self.lengthening(gain));
        }

        let whole = total(&weights);
        let per_weight = whole.recip();
        let mut bounds = bounds.to_array();
        let mut unit = per_weight;
        if ARE_WEIGHED {
            let excess = Weight::new(whole, 0).exponent;
            bounds[EXPONENT] = self.exponent + excess as i32;
            unit = two_to(-excess);
        }
        let moments = central(origin, moments.map(|moment| moment * per_weight));
        Cell { moments, weights: weights.map(|weight| weight * unit), bounds }
    }

    #[inline(always)]
    fn scale(&self, child: &Cell<R>) -> f64 {
        if ARE_WEIGHED { two_to((child.bounds[EXPONENT] - self.exponent).into()) } else { 1.0 }
    }

    /// What `gain` adds to the bounds.
    #[inline(always)]
    fn lengthening(&self, gain: u32) -> i32x4<S> {
        i32x4::load_array_ref(self.simd, &[-(gain as i32), gain as i32, 0, 0])
    }
}

impl<const R: usize> Moments<R> {
    #[inline(always)]
    fn solve_block<S: Simd, const ARE_WEIGHED: bool>(&self, simd: S, block: CellBlock, own: &mut [Cell<R>]) {
        let shape = &block.geometry.shape;
        let row_gain = if block.r < shape.s2 { 0 } else { self.counted.of(ROW_MOVE) };
        let mut links = Vec::with_capacity(block.geometry.steps.len());
        let mut spare_rows = [Vec::new(), Vec::with_capacity(block.geometry.steps.len())];
        for column in block.columns() {
            block.link(column, 1, 0, &mut links);
            // Then the sums are rounded alike in every order of the sweep.
            links.sort_unstable_by_key(|link| link.played);
            for row in block.rows(column) {
                let start = shape.column_cells(column).start + shape.row_cells(row).start;
                let len = shape.row_cells(row).len();
                let (before, rest) = own.split_at_mut(start);
                let (cells, after) = rest.split_at_mut(len);
                // By what their move adds to the length.
                let mut child_rows = spare_rows.map(emptied);
                for link in &links {
                    let Some(row) = link.row(shape, row) else { continue };
                    let cells = match link.source {
                        Some(source) => &source[row],
                        None if row.start < start => &before[row],
                        None => &after[row.start - start - len..row.end - start - len],
                    };
                    child_rows[self.counted.of(link.played) as usize].push(ChildRow { cells, shift: link.s2_change });
                }
                // A row runs against the order of the rows, which misleads a CPU's own guess at what is read next.
                let cells_ahead = if shape.reversed { -(len as isize) } else { len as isize + 2 };
                let bytes_ahead = cells_ahead * size_of::<Cell<R>>() as isize;
                let mut neighbour = None;
                for solved in 0..len {
                    let j = if shape.reversed { solved } else { len - 1 - solved };
                    let cell = self.settle::<S, ARE_WEIGHED>(simd, &child_rows, j, neighbour, row_gain, bytes_ahead);
                    cells[j] = cell;
                    neighbour = Some(cell);
                }
                spare_rows = child_rows.map(emptied);
            }
        }
    }

    #[inline(always)]
    fn settle<S: Simd, const ARE_WEIGHED: bool>(
        &self,
        simd: S,
        child_rows: &[Vec<ChildRow<R>>; 2],
        j: usize,
        neighbour: Option<Cell<R>>,
        row_gain: u32,
        bytes_ahead: isize,
    ) -> Cell<R> {
        let children = || child_rows.iter().flatten().filter_map(|row| row.of(j).copied()).chain(neighbour);
        let origin_of = |child: Cell<R>| (child.moments[0], child.bounds[EXPONENT]);
        let usual = child_rows[1].first().and_then(|row| row.of(j)).map(|&child| origin_of(child));
        let Some((mut origin, mut exponent)) = usual.or_else(|| children().next().map(origin_of)) else {
            return Cell { weights: from_fn(|remainder| f64::from(remainder == 0)), ..Cell::zeroed() };
        };
        let mut cell = loop {
            let mut sums = Sums::<S, R, ARE_WEIGHED>::new(simd, origin, exponent);
            for (gain, rows) in (0..).zip(child_rows) {
                if gain == 1 {
                    sums.count_a_move();
                }
                for row in rows {
                    if let Some(child) = row.of(j) {
                        prefetch::to_first_level(std::ptr::from_ref(child).wrapping_byte_offset(bytes_ahead));
                        sums.add(child);
                    }
                }
            }
            let greatest = sums.bounds[EXPONENT].max(neighbour.map_or(exponent, |child| child.bounds[EXPONENT]));
            if !ARE_WEIGHED || i64::from(greatest - exponent) <= OUTWEIGHS {
                break sums.cell(neighbour, row_gain);
            }
            // The first child is seldom too light, so it is quicker to start again than to look first.
            std::hint::cold_path();
            let heaviest = children().find(|child| child.bounds[EXPONENT] == greatest).expect("some child has it");
            (origin, exponent) = origin_of(heaviest);
        };
        // Every game is a turn longer. A constant lets the usual case stay in registers.
        for remainder in 1..if R == 2 { R } else { self.seats } {
            cell.weights.swap(0, remainder);
        }
        cell
    }
}

/// The memory of `rows`, for rows that borrow anew.
#[inline(always)]
fn emptied<'a, const R: usize>(mut rows: Vec<ChildRow<R>>) -> Vec<ChildRow<'a, R>> {
    rows.clear();
    rows.into_iter().map(|_| unreachable!("there are none")).collect()
}

impl<const R: usize> Fold for Moments<R> {
    fn name(&self) -> String {
        "moments".into()
    }

    fn cell_bytes(&self) -> usize {
        size_of::<Cell<R>>()
    }

    fn solve(&self, block: CellBlock, own: &mut [u32], vectors: Option<Level>, _: &mut [u64]) {
        let (level, own) = (vectors.unwrap_or(Level::baseline()), cells_of_mut(own));
        match self.measure {
            Measure::Games => dispatch!(level, simd => self.solve_block::<_, true>(simd, block, own)),
            Measure::Random => dispatch!(level, simd => self.solve_block::<_, false>(simd, block, own)),
        }
    }
}

impl<const R: usize> MomentsFold for Moments<R> {
    fn lengths(&self, cell: &[u32]) -> Lengths {
        let Cell::<R> { moments: [mean, m2, m3, m4], weights, bounds } =
            bytemuck::pod_read_unaligned(bytemuck::cast_slice(cell));
        let weight = Weight::new(total(&weights), bounds[EXPONENT].into());
        let summary = Summary { weight, mean, m2, m3, m4, shortest: -bounds[0] as u32, longest: bounds[1] as u32 };
        Lengths::from_summary(&summary, weights[..self.seats].iter().map(|share| share / total(&weights)).collect())
    }
}
