//! The sum of one block of a band, in residues and in floats.

use bytemuck::Pod;
use fearless_simd::{mask32x16, mask64x8, prelude::*, u32x16, u64x8};

use crate::lengths::floats::{self, Reciprocal};
use crate::lengths::pass::pages::MARGIN;
use crate::prefetch;

/// The bytes of a vector, which are those of a cache line.
const VECTOR_BYTES: usize = 64;
/// How far ahead a parent is asked for: the next band or two. The bands that one move reads follow each other, but with
/// more streams and gaps than a CPU predicts.
const READ_AHEAD_BYTES: usize = 1024;

/// The band of a parent.
#[derive(Clone, Copy)]
pub struct ParentCells<'a, C> {
    /// From [`MARGIN`] cells before its first, to at least as many after its last.
    pub surroundings: &'a [C],
    /// The cell of the node's band to which its first is added.
    pub offset: isize,
    pub width: isize,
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
pub trait Adder: Copy + Send + Sync {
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
pub struct ResidueAdder {
    pub prime: u32,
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
pub struct FloatAdder;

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
