//! Rings of transposed words: a moving part of 16 blocks, small enough to stay in cache.

use std::ops::Range;

use fearless_simd::{prelude::*, u32x16};

use super::{LANES, LINE, Lane, Line};

/// How far a pass over the lines of a block has come, in either direction.
pub struct Ring {
    descending: bool,
    batch: usize,
    /// The lines that the ring holds.
    capacity: usize,
    edge: usize,
}

impl Ring {
    pub fn new(descending: bool, batch: usize, capacity: usize) -> Self {
        Self { descending, batch, capacity, edge: if descending { usize::MAX } else { 0 } }
    }

    /// The lines, of `len` in all, to handle now so that `needed` is covered. Lines too far behind it to be
    /// held with it are passed over.
    #[inline(always)]
    pub fn extend(&mut self, needed: Range<usize>, len: usize) -> Range<usize> {
        let before = self.edge;
        if self.descending && needed.start < before {
            self.edge = needed.start.saturating_sub(self.batch);
            self.edge..before.min(len).min(self.edge + self.capacity)
        } else if !self.descending && needed.end > before {
            self.edge = (needed.end + self.batch).min(len);
            before.max(self.edge.saturating_sub(self.capacity))..self.edge
        } else {
            0..0
        }
    }
}

/// One ring for each border and plane. Word w of a block is at w modulo the ring's length.
#[derive(Default)]
pub struct Rings {
    pub words: Vec<Line>,
    pub len: usize,
    planes: usize,
}

#[inline(always)]
pub fn plane(block: &[Line], plane: usize, planes: usize) -> &[Line] {
    let len = if planes == 1 { block.len() } else { block.len() / planes };
    &block[plane * len..][..len]
}

/// Four perfect shuffles transpose 16 by 16.
#[inline(always)]
fn transpose<S: Simd>(mut rows: [u32x16<S>; 16]) -> [u32x16<S>; 16] {
    for _ in 0..4 {
        let before = rows;
        for i in 0..8 {
            (rows[2 * i], rows[2 * i + 1]) = before[i].interleave(before[i + 8]);
        }
    }
    rows
}

impl Rings {
    pub fn reset(&mut self, borders: usize, planes: usize, len: usize) {
        (self.len, self.planes) = (len, planes);
        if self.words.len() < borders * planes * len {
            self.words = Vec::new();
            self.words = vec![Line::default(); borders * planes * len];
        }
    }

    /// Where the ring of a border and plane starts.
    #[inline(always)]
    pub fn start(&self, border: usize, plane: usize) -> usize {
        (border * self.planes + plane) * self.len
    }

    #[inline(always)]
    fn tile(&mut self, border: usize, plane: usize, line: usize) -> &mut [Line; LINE] {
        let at = self.start(border, plane) + ((line * LINE) & (self.len - 1));
        self.words[at..].first_chunk_mut().expect("a ring is whole lines")
    }

    #[inline(always)]
    pub fn load_border<S: Simd>(&mut self, simd: S, border: usize, lines: Range<usize>, blocks: &[&[Line]; LANES]) {
        for p in 0..if lines.is_empty() { 0 } else { self.planes } {
            let blocks: [&[Line]; LANES] = std::array::from_fn(|l| plane(blocks[l], p, self.planes));
            for line in lines.clone() {
                let mut rows = [u32x16::splat(simd, 0); LANES];
                for l in 0..LANES {
                    if let Some(words) = blocks[l].get(line) {
                        rows[l] = words.load(simd);
                    }
                }
                let (rows, tile) = (transpose(rows), self.tile(border, p, line));
                for w in 0..LINE {
                    tile[w].store(rows[w]);
                }
            }
        }
    }

    /// ORs `len` words into a plane of the own ring from a plane of a border's, each from a word of its block on.
    #[inline(always)]
    pub fn join<S: Simd>(&mut self, simd: S, to: (usize, usize), from: (usize, usize, usize), len: usize) {
        let (own, border, wrap) = (self.start(0, to.0), self.start(from.0, from.1), self.len - 1);
        let words = &mut self.words[..];
        for w in 0..len {
            let child = words[border + ((from.2 + w) & wrap)].load(simd);
            let word = &mut words[own + ((to.1 + w) & wrap)];
            word.store(word.load(simd) | child);
        }
    }

    #[inline(always)]
    pub fn load_own<S: Simd>(&mut self, simd: S, lines: Range<usize>, tile: &[Lane]) {
        self.load_border(simd, 0, lines, &std::array::from_fn(|l| tile.get(l).map_or(&[][..], |lane| lane.out)));
    }

    /// Writes finished lines to their blocks, the largest of which has `words`. Returns the number of bits set.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, simd: S, lines: Range<usize>, words: usize, tile: &mut [Lane]) -> u64 {
        let (mut set, planes) = (0, self.planes);
        for p in 0..planes {
            let mut lanes = tile.iter_mut();
            let blocks: [&mut [Line]; LANES] = std::array::from_fn(|_| match lanes.next() {
                Some(lane) => {
                    let len = lane.out.len() / planes;
                    &mut lane.out[p * len..][..len]
                }
                None => &mut [],
            });
            for line in lines.clone() {
                let ring = self.tile(0, p, line);
                if let Some(padding) = ring.get_mut(words - line * LINE..) {
                    padding.fill(Line::default());
                }
                let (mut rows, mut ones) = ([u32x16::splat(simd, 0); LINE], u32x16::splat(simd, 0));
                for w in 0..LINE {
                    rows[w] = ring[w].load(simd);
                    ones += rows[w].count_ones();
                }
                set += u64::from(ones.reduce_sum());
                let rows = transpose(rows);
                for l in 0..LANES {
                    if let Some(out) = blocks[l].get_mut(line) {
                        out.store(rows[l]);
                    }
                }
            }
        }
        set
    }
}
