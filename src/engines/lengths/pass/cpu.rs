//! Adds bands on all cores.
//!
//! The work is bound by memory. So a thread takes one channel through many layers before it turns to another, and
//! finds the parents of a node in the layers that it has just read or written. Threads that have no channel of their
//! own help with the pages of a layer.
//!
//! A band is summed a *block* of up to four vectors at a time, in registers. The parents are read off the grid of the
//! vectors, and their lanes outside the parent are masked off:
//!
//! ```text
//! block     |................|................|................|................|
//! parent     -----###########|################|################|####------------
//!            offset
//! ```

use bytemuck::Pod;
use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd, dispatch, mask32x16, mask64x8, u32x16, u64x8};
use rayon::prelude::*;

use super::pages::{MARGIN, PageWork, Paging};
use super::script::{BandKernel, CellKind, EndedGames, LayerScript, ScriptPart};
use crate::engines::lengths::floats::{self, Reciprocal};
use crate::engines::lengths::view::least_share;
use crate::engines::prefetch;
use crate::error::{Error, Result};
use crate::run::Run;

/// A layer with fewer edges than this is not shared among threads.
const EDGES_PER_TASK: usize = 512;
/// The bytes of a vector, which are those of a cache line.
const VECTOR_BYTES: usize = 64;
/// How far ahead a parent is asked for: the next band or two. The bands that one move reads follow each other, but with
/// more streams and gaps than a CPU predicts.
const READ_AHEAD_BYTES: usize = 1024;

pub fn kernel(kind: CellKind, start_cell: u64, paging: Paging) -> Box<dyn BandKernel> {
    match kind {
        CellKind::Residues(primes) => {
            let channel = |&prime| CpuChannel::new(ResidueAdder { prime }, Some(prime), start_cell as u32, paging);
            Box::new(CpuBands(primes.iter().map(channel).collect()))
        }
        CellKind::Floats => Box::new(CpuBands(vec![CpuChannel::new(FloatAdder, None, start_cell, paging)])),
    }
}

struct CpuBands<A: Adder>(Vec<CpuChannel<A>>);

impl<A: Adder> BandKernel for CpuBands<A> {
    fn perform(&mut self, part: &ScriptPart, run: &Run) -> Result<()> {
        self.0.par_iter_mut().with_max_len(1).try_for_each(|channel| channel.perform(part, run))
    }

    fn finish(self: Box<Self>) -> Vec<EndedGames> {
        self.0.into_iter().map(|channel| channel.ended).collect()
    }
}

struct CpuChannel<A: Adder> {
    adder: A,
    paging: Paging,
    /// Each has its margins.
    pages: Vec<Vec<A::Cell>>,
    ended: EndedGames,
}

impl<A: Adder> CpuChannel<A> {
    fn new(adder: A, prime: Option<u32>, start_cell: A::Cell, paging: Paging) -> Self {
        let mut channel = Self { adder, paging, pages: Vec::new(), ended: EndedGames::new(prime) };
        channel.grow(1);
        channel.pages[0][MARGIN] = start_cell;
        channel
    }

    fn grow(&mut self, pages: usize) {
        let cells = self.paging.page_cells() + 2 * MARGIN;
        self.pages.resize_with(pages, || bytemuck::zeroed_vec(cells));
    }

    fn perform(&mut self, part: &ScriptPart, run: &Run) -> Result<()> {
        self.grow(part.pages);
        for layer in &part.layers {
            if run.observer.cancelled() {
                return Err(Error::Cancelled);
            }
            self.add_layer(layer);
            for &band in &layer.ends {
                let address = band.address as usize;
                let cells = &self.pages[self.paging.page_of(address)][MARGIN + self.paging.place_in_page(address)..];
                self.ended.add(band, cells.iter().map(|&cell| cell.into()));
            }
        }
        Ok(())
    }

    fn add_layer(&mut self, layer: &LayerScript) {
        // The layer's own pages are taken out, so that they can be written while all the others are read.
        let mut written: Vec<_> = layer.pages.iter().map(|work| std::mem::take(&mut self.pages[work.page])).collect();
        let share = least_share(layer.parents.len() / EDGES_PER_TASK);
        written.par_iter_mut().zip(&layer.pages).with_min_len(share).for_each(|(out, work)| {
            dispatch!(Level::new(), simd => self.add_page(simd, layer, work, out));
        });
        for (work, page) in layer.pages.iter().zip(written) {
            self.pages[work.page] = page;
        }
    }

    /// The last vector of a band overhangs into the margin, or into bands that are written later.
    #[inline(always)]
    fn add_page<S: Simd>(&self, simd: S, layer: &LayerScript, work: &PageWork, out: &mut [A::Cell]) {
        let Self { adder, paging, .. } = *self;
        let mut parents = Vec::new();
        let scratch = &mut Vec::new();
        for node in &layer.nodes[work.nodes.clone()] {
            parents.clear();
            parents.extend(layer.parents[node.parents()].iter().map(|parent| ParentCells {
                surroundings: &self.pages[paging.page_of(parent.address())][paging.place_in_page(parent.address())..],
                offset: parent.offset() as isize,
                width: parent.width() as isize,
            }));
            let factor = Reciprocal { mantissa: node.factor_mantissa, shift: node.factor_shift };
            let band = &mut out[MARGIN + paging.place_in_page(node.band.address())..];
            let width = node.band.width();
            for first in (0..width).step_by(4 * A::LANES) {
                let out = &mut band[first..];
                match (width - first).div_ceil(A::LANES) {
                    1 => adder.add_block::<S, 1>(simd, &parents, first, factor, scratch, out),
                    2 => adder.add_block::<S, 2>(simd, &parents, first, factor, scratch, out),
                    3 => adder.add_block::<S, 3>(simd, &parents, first, factor, scratch, out),
                    _ => adder.add_block::<S, 4>(simd, &parents, first, factor, scratch, out),
                }
            }
        }
    }
}

/// The band of a parent.
#[derive(Clone, Copy)]
struct ParentCells<'a, C> {
    /// From [`MARGIN`] cells before its first, to at least as many after its last.
    surroundings: &'a [C],
    /// The cell of the node's band to which its first is added.
    offset: isize,
    width: isize,
}

/// What one parent adds to a block.
struct Overlap<'a, C> {
    cells: &'a [C],
    /// Bit i: whether `cells[i]` is of the parent.
    mask: u64,
}

impl<'a, C> ParentCells<'a, C> {
    /// For the `len` cells of the node's band from `first` on, which are at most [`MARGIN`]. There is no branch.
    #[inline(always)]
    fn overlap(&self, first: usize, len: usize) -> Overlap<'a, C> {
        const BITS: isize = u64::BITS as isize;
        let start = (first as isize - self.offset).max(-BITS).min(self.width);
        let lowest = |count: isize| ((1u128 << count.clamp(0, BITS)) - 1) as u64;
        let mask = lowest(self.width - start) & !lowest(-start);
        Overlap { cells: &self.surroundings[(start + MARGIN as isize) as usize..][..len], mask }
    }
}

impl<C> Overlap<'_, C> {
    #[inline(always)]
    fn prefetch_beyond(&self, vector: usize) {
        prefetch::to_first_level(self.cells.as_ptr().wrapping_byte_add(vector * VECTOR_BYTES + READ_AHEAD_BYTES));
    }
}

/// The arithmetic of one channel.
trait Adder: Copy + Send + Sync {
    type Cell: Pod + Into<u64> + Send + Sync;
    const LANES: usize = VECTOR_BYTES / size_of::<Self::Cell>();

    /// Writes `VECTORS` vectors to the start of `out`: the sums for the cells of a band from `first` on.
    ///
    /// `scratch` is the adder's own from one call to the next.
    fn add_block<S: Simd, const VECTORS: usize>(
        self,
        simd: S,
        parents: &[ParentCells<Self::Cell>],
        first: usize,
        factor: Reciprocal,
        scratch: &mut Vec<Self::Cell>,
        out: &mut [Self::Cell],
    );
}

/// Two residues are below p < 2^31, so their sum s fits 32 bits. If s ≥ p, then s - p is smaller than s; if not, it
/// wraps round to more than 2^31. So the smaller of s and s - p is s modulo p.
#[derive(Clone, Copy)]
struct ResidueAdder {
    prime: u32,
}

impl Adder for ResidueAdder {
    type Cell = u32;

    #[inline(always)]
    fn add_block<S: Simd, const VECTORS: usize>(
        self,
        simd: S,
        parents: &[ParentCells<u32>],
        first: usize,
        _factor: Reciprocal,
        _scratch: &mut Vec<u32>,
        out: &mut [u32],
    ) {
        let zero = u32x16::splat(simd, 0);
        let mut sums = [zero; VECTORS];
        for parent in parents {
            let overlap = parent.overlap(first, VECTORS * Self::LANES);
            for (vector, sum) in sums.iter_mut().enumerate() {
                overlap.prefetch_beyond(vector);
                let lane = vector * Self::LANES;
                let cells = u32x16::from_slice(simd, &overlap.cells[lane..lane + Self::LANES]);
                let unreduced = *sum + mask32x16::from_bitmask(simd, overlap.mask >> lane).select(cells, zero);
                *sum = unreduced.min(unreduced - self.prime);
            }
        }
        for (sum, out) in sums.iter().zip(out[..VECTORS * Self::LANES].chunks_exact_mut(Self::LANES)) {
            sum.store_slice(out);
        }
    }
}

/// The one operation of [`floats`], in each lane. A lane that is masked off has the cell 0.
#[derive(Clone, Copy)]
struct FloatAdder;

impl Adder for FloatAdder {
    type Cell = u64;

    #[inline(always)]
    fn add_block<S: Simd, const VECTORS: usize>(
        self,
        simd: S,
        parents: &[ParentCells<u64>],
        first: usize,
        factor: Reciprocal,
        scratch: &mut Vec<u64>,
        out: &mut [u64],
    ) {
        let block = VECTORS * Self::LANES;
        if scratch.len() < parents.len() * block {
            scratch.resize(parents.len() * block, 0);
        }
        // A block for each parent. Terms can be added only once the largest is known.
        let terms = &mut scratch[..parents.len() * block];
        let zero = u64x8::splat(simd, 0);
        let mut largest = [zero; VECTORS];
        for (parent, terms) in parents.iter().zip(terms.chunks_exact_mut(block)) {
            let overlap = parent.overlap(first, block);
            for (vector, largest) in largest.iter_mut().enumerate() {
                overlap.prefetch_beyond(vector);
                let lane = vector * Self::LANES;
                let cells = u64x8::from_slice(simd, &overlap.cells[lane..lane + Self::LANES]);
                let own_cells = mask64x8::from_bitmask(simd, overlap.mask >> lane).select(cells, zero);
                own_cells.store_slice(&mut terms[lane..lane + Self::LANES]);
                *largest = floats::larger_lanes(*largest, own_cells);
            }
        }

        let mut sums = [[0; Self::LANES]; VECTORS];
        for (vector, sums) in sums.iter_mut().enumerate() {
            let lane = vector * Self::LANES;
            let mut sum = zero;
            for terms in terms.chunks_exact(block) {
                let cells = u64x8::from_slice(simd, &terms[lane..lane + Self::LANES]);
                sum += floats::aligned_lanes(cells, largest[vector]);
            }
            *sums = sum.to_array();
        }

        let largest = largest.map(|lanes| lanes.to_array());
        for ((cell, &sum), &largest) in out[..block].iter_mut().zip(sums.as_flattened()).zip(largest.as_flattened()) {
            *cell = floats::packed(sum, largest, factor);
        }
    }
}
