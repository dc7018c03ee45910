//! The vector kernel: 16 blocks of one class at once, a block to a lane.
//!
//! Rows are short and each depends on the last, so vectors along a row or a column would idle. But blocks of one
//! class have the same rows in the same places, and those of one layer do not depend on each other. So aligned
//! children are ORed block by block as they lie in memory; the result and the few *border* children, which need
//! shifts, are transposed into rings ([`ring`]); and there one scalar walk over the rows ([`rows`]) drives all lanes.

mod ring;
mod rows;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{prelude::*, u32x16};

use super::shape::LINE;
use super::{Board, Group};
use ring::Ring;
pub use ring::Rings;
use rows::{Column, Reading};

pub const LANES: usize = 16;

/// Lines brought into a ring at once: enough for the prefetcher to see a stream in each block.
const BATCH: usize = if cfg!(test) { 1 } else { 64 };

/// A cache line: 16 words of a block, or in a ring the same word of 16 blocks.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line([u32; LINE]);

impl Line {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> u32x16<S> {
        u32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, vector: u32x16<S>) {
        vector.store_array(&mut self.0);
    }
}

/// A block to be solved.
pub struct Lane<'a> {
    pub group: &'a Group,
    pub rank: usize,
    pub out: &'a mut [Line],
}

/// The child blocks of a tile; empty where the move is illegal.
#[derive(Default)]
pub struct Children<'a> {
    /// By lane and aligned step; then by lane and border.
    aligned: Vec<&'a [Line]>,
    borders: Vec<[&'a [Line]; LANES]>,
    name: Vec<i64>,
}

/// The shifted steps that lead to one block, and so share a ring. The first is the lane's own block.
struct Border {
    step: Option<usize>,
    /// The least and greatest change in the value of the column.
    columns: (isize, isize),
    /// The change in the value of the block.
    block: isize,
}

pub struct Program<'a> {
    board: &'a Board,
    borders: Vec<Border>,
    /// Each shifted step with its border and its turn of planes.
    shifted: Vec<(usize, usize, usize)>,
}

impl<'a> Program<'a> {
    pub fn new(board: &'a Board) -> Self {
        let steps = &board.geometry.steps;
        let (mut borders, mut shifted) = (vec![Border { step: None, columns: (0, 0), block: 0 }], Vec::new());
        for (s, step) in steps.iter().enumerate().skip(board.geometry.aligned) {
            let shares = |border: &Border| border.step.map_or(!step.leaves(), |other| steps[other].name == step.name);
            let border = borders.iter().position(shares).unwrap_or_else(|| {
                borders.push(Border {
                    step: Some(s),
                    columns: (step.column, step.column),
                    block: -step.change.0 as isize,
                });
                borders.len() - 1
            });
            let (least, greatest) = borders[border].columns;
            borders[border].columns = (least.min(step.column), greatest.max(step.column));
            shifted.push((s, border, board.turn(step)));
        }
        Self { board, borders, shifted }
    }

    /// The words of a ring for blocks of value `r`: the columns that one column reads, and a batch.
    fn ring_words(&self, r: usize) -> usize {
        let shape = &self.board.geometry.shape;
        let need = |border: &Border| {
            let largest = r.saturating_add_signed(border.block).min(self.board.n);
            let columns =
                if shape.low == 4 { (border.columns.1 - border.columns.0) as usize / shape.s4 + 1 } else { 1 };
            (columns * shape.column[largest] + BATCH * LINE).min(shape.block[largest]) + 2 * LINE
        };
        self.borders.iter().map(need).max().unwrap_or(0).next_power_of_two()
    }

    pub fn ring_bytes(&self) -> usize {
        self.ring_words(self.board.n) * self.borders.len() * self.board.planes * size_of::<Line>()
    }

    #[inline(always)]
    pub fn find_children<'s>(&self, tile: &[Lane], solved: &impl Fn(Group) -> &'s [Line], children: &mut Children<'s>) {
        let (board, geometry) = (self.board, &*self.board.geometry);
        children.name.resize(geometry.names.terms.len(), 0);
        children.aligned.clear();
        children.borders.clear();
        children.borders.resize(self.borders.len(), [&[]; LANES]);
        for (l, lane) in tile.iter().enumerate() {
            geometry.names.unrank(lane.group.sum, lane.rank as u32, &mut children.name);
            let name = &children.name;
            let block = |s: usize| -> &'s [Line] {
                let step = &geometry.steps[s];
                if step.taken.0 > lane.group.sum.0 || step.needs.iter().any(|&(term, count)| name[term] < count) {
                    return &[];
                }
                let Some(child) = board.group(step.after(lane.group.sum)) else { return &[] };
                let lines = board.block_words(child) / LINE;
                let rank = if child.blocks > 1 { geometry.names.rank(|i| name[i] + step.name[i]) } else { 0 };
                &solved(child)[rank as usize * lines..][..lines]
            };
            children.aligned.extend((0..geometry.aligned).map(block));
            for (border, blocks) in self.borders.iter().zip(&mut children.borders) {
                blocks[l] = border.step.map_or(&[], block);
            }
        }
    }

    /// Solves a tile whose first lane is its largest. Returns the number of bits set.
    #[inline(always)]
    pub fn solve<S: Simd>(&self, simd: S, tile: &mut [Lane], children: &Children, rings: &mut Rings) -> u64 {
        let (board, shape, r) = (self.board, &self.board.geometry.shape, tile[0].group.r);
        rings.reset(self.borders.len(), board.planes, self.ring_words(r));
        let values =
            u32x16::load_array(simd, std::array::from_fn(|l| tile.get(l).map_or(0, |lane| lane.group.r as u32 + 1)));
        let mut states: Vec<Ring> =
            self.borders.iter().map(|_| Ring::new(shape.reversed, BATCH, rings.len / LINE)).collect();
        let (mut stored, mut set) = (Ring::new(shape.reversed, 0, rings.len / LINE), 0);
        let mut readings = vec![Vec::new(); board.planes];

        let columns = r / shape.s4;
        for index in 0..=columns {
            let value = r - shape.s4 * if shape.reversed { index } else { columns - index };
            let lines = self.lines(value);
            let fresh = states[0].extend(lines.clone(), shape.lines(r));
            if !fresh.is_empty() {
                // What is finished must leave the ring before more comes in.
                let finished = if shape.reversed { lines.end..shape.lines(r) } else { 0..lines.start };
                set += rings.store(simd, stored.extend(finished, shape.lines(r)), shape.block[r], tile);
                self.join_aligned(simd, fresh.clone(), tile, children);
                rings.load_own(simd, fresh, tile);
            }
            readings.iter_mut().for_each(Vec::clear);
            for &(s, b, turn) in &self.shifted {
                let step = &board.geometry.steps[s];
                let Some((column, lines)) = self.child_column(r, value, step.column, &self.borders[b]) else {
                    continue;
                };
                if b > 0 {
                    rings.load_border(simd, b, states[b].extend(self.lines(column), lines), &children.borders[b]);
                }
                for (plane, readings) in readings.iter_mut().enumerate() {
                    let turned = plane + turn - if plane + turn >= board.planes { board.planes } else { 0 };
                    if (step.row, step.shift) == (0, 0) {
                        // The rows stay as they are, so the columns are ORed as they lie.
                        let [to, from] = [value, column].map(|column| shape.column_start(column));
                        rings.join(simd, (plane, to), (b, turned, from), shape.column[value.min(column)]);
                    } else {
                        readings.push(Reading::new(board, step, (value, column), rings.start(b, turned)));
                    }
                }
            }
            Column { board, value, readings: &readings }.solve(simd, rings, values);
        }
        set + rings.store(simd, stored.extend(0..shape.lines(r), shape.lines(r)), shape.block[r], tile)
    }

    /// The column that a step leads to from column `value`, and the lines of the largest block it can be in.
    #[inline(always)]
    fn child_column(&self, r: usize, value: usize, change: isize, border: &Border) -> Option<(usize, usize)> {
        let (shape, n) = (&self.board.geometry.shape, self.board.n);
        let (mut column, block) = (value.checked_add_signed(change)?, r.checked_add_signed(border.block)?);
        if shape.low == 3 {
            // A block is one column, so the smaller lanes read a prefix even where the largest has no child.
            column = if border.step.is_none() {
                r
            } else {
                column.checked_sub(column.saturating_sub(n).next_multiple_of(shape.s3))?
            };
            return Some((column, shape.lines(column)));
        }
        (column <= block.min(n)).then(|| (column, shape.lines(block.min(n)).max(self.lines(column).end)))
    }

    #[inline(always)]
    fn lines(&self, column: usize) -> Range<usize> {
        let shape = &self.board.geometry.shape;
        shape.column_start(column) / LINE..shape.lines(column)
    }

    /// Sets `lines` of each block to the OR of its aligned children.
    #[inline(always)]
    fn join_aligned<S: Simd>(&self, simd: S, lines: Range<usize>, tile: &mut [Lane], children: &Children) {
        let (board, steps) = (self.board, self.board.geometry.aligned);
        let mut sources: Vec<&[Line]> = Vec::with_capacity(steps);
        for (l, lane) in tile.iter_mut().enumerate() {
            let (len, is_end) =
                (lane.out.len() / board.planes, (*lane.group, lane.rank) == (board.end.group, board.end.block));
            let range = lines.start.min(len)..lines.end.min(len);
            for (plane, out) in lane.out.chunks_exact_mut(len).enumerate().filter(|_| !range.is_empty()) {
                sources.clear();
                for child in children.aligned[l * steps..][..steps].iter().filter(|child| !child.is_empty()) {
                    sources.extend(ring::plane(child, (plane + 1) % board.planes, board.planes).get(range.start..));
                }
                for (at, line) in out[range.clone()].iter_mut().enumerate() {
                    let mut any = u32x16::splat(simd, 0);
                    for source in &sources {
                        if let Some(line) = source.get(at) {
                            any |= line.load(simd);
                        }
                    }
                    line.store(any);
                }
                if is_end && range.contains(&(board.end.word / LINE)) {
                    out[board.end.word / LINE].0[board.end.word % LINE] |= board.end_bits[plane];
                }
            }
        }
    }
}
