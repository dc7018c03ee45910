//! Adds bands on all cores. A task is one page of one channel.
//!
//! Residues are added 16 at a time. Two residues are below p < 2^31, so their sum s fits 32 bits. If s ≥ p, then s - p
//! is smaller than s; if not, it wraps round to more than 2^31. So the smaller of s and s - p is s modulo p.
//!
//! The sums lie on the vector grid of the band being made, and the parents are read off that grid: an unaligned load is
//! cheap, but one that overlaps a recent store must wait for it. Lanes outside the parent are masked off.
//!
//! ```text
//! sums      |................|................|................|
//! parent     -----###########|################|####------------
//!            early
//! ```

use fearless_simd::{Level, dispatch, prelude::*, u32x16};
use rayon::prelude::*;

use super::chunk::{BandSum, NodeRun, PageWork};
use super::kernel::{BandKernel, CellKind, CellSize};
use super::pages::{Band, Paging};
use crate::error::Result;
use crate::lengths::floats::{self, Reciprocal};
use crate::lengths::grain::least_share;
use crate::prefetch;

const LANES: usize = 16;
/// Spare cells before and after those of a page of residues. A vector overhangs a band by fewer.
const MARGIN: usize = LANES;
/// How many vectors ahead a parent is fetched: 1 KiB, which is the next band or two.
const VECTORS_AHEAD: usize = 16;

/// Ones and then zeros, so that a window of it is a mask of the first lanes.
const SLIDING_MASK: [u32; 2 * LANES] = {
    let mut mask = [0; 2 * LANES];
    let mut lane = 0;
    while lane < LANES {
        mask[lane] = !0;
        lane += 1;
    }
    mask
};

/// Each word is one float, or two residues.
type CellPage = Vec<u64>;

/// The bytes of one page, with room for margins.
pub fn page_bytes(paging: Paging, cell: CellSize) -> usize {
    ((paging.page_cells + 2 * MARGIN) * cell.bytes()).next_multiple_of(size_of::<u64>())
}

pub struct CpuBands<'a> {
    kind: CellKind<'a>,
    paging: Paging,
    /// The pages of each.
    channels: Vec<Vec<CellPage>>,
}

impl<'a> CpuBands<'a> {
    pub fn new(kind: CellKind<'a>, paging: Paging) -> Self {
        Self { kind, paging, channels: vec![Vec::new(); kind.channels()] }
    }

    fn grow(&mut self, pages: usize) {
        let words = page_bytes(self.paging, self.kind.size()) / size_of::<u64>();
        for channel in &mut self.channels {
            channel.resize_with(pages, || vec![0; words]);
        }
    }
}

impl BandKernel for CpuBands<'_> {
    fn host_bytes(&self, pages: usize) -> u64 {
        (self.channels.len() * pages * page_bytes(self.paging, self.kind.size())) as u64
    }

    fn seed(&mut self, cell: u64) -> Result<()> {
        self.grow(1);
        for pages in &mut self.channels {
            match self.kind {
                CellKind::Residues(_) => bytemuck::cast_slice_mut(&mut pages[0])[MARGIN] = cell as u32,
                CellKind::Floats => pages[0][0] = cell,
            }
        }
        Ok(())
    }

    fn add(&mut self, work: &[PageWork], pages: usize) -> Result<()> {
        self.grow(pages);
        let kind = self.kind;
        let cells: usize = work.iter().map(PageWork::cells).sum();
        let share = least_share((kind.channels() * cells).div_ceil(self.paging.page_cells));
        self.channels.par_iter_mut().enumerate().with_min_len(share).for_each(|(channel, pages)| {
            // The layer's own pages are taken out, so that they can be written while all the others are read.
            let mut written: Vec<CellPage> = work.iter().map(|work| std::mem::take(&mut pages[work.page])).collect();
            written.par_iter_mut().zip(work).with_min_len(share).for_each(|(out, work)| {
                dispatch!(Level::new(), simd => match kind {
                    CellKind::Residues(primes) => add_residues(simd, work, pages, primes[channel], out),
                    CellKind::Floats => add_floats(work, pages, out),
                });
            });
            for (work, page) in work.iter().zip(written) {
                pages[work.page] = page;
            }
        });
        Ok(())
    }

    fn read(&mut self, band: Band) -> Result<Vec<Vec<u64>>> {
        let cells_in = |pages: &Vec<CellPage>| match self.kind {
            CellKind::Residues(_) => {
                let page = &residues(&pages[band.page as usize])[MARGIN..];
                page[band.cells()].iter().map(|&cell| cell.into()).collect()
            }
            CellKind::Floats => float_cells(pages, &band).to_vec(),
        };
        Ok(self.channels.iter().map(cells_in).collect())
    }
}

/// A page of residues, with its margins.
#[inline(always)]
fn residues(page: &[u64]) -> &[u32] {
    bytemuck::cast_slice(page)
}

#[inline(always)]
fn add_residues<S: Simd>(simd: S, work: &PageWork, pages: &[CellPage], prime: u32, out: &mut [u64]) {
    let out: &mut [u32] = bytemuck::cast_slice_mut(out);
    let prime = u32x16::splat(simd, prime);
    let zero = u32x16::splat(simd, 0);
    // All zero between one node and the next.
    let mut sums = Vec::new();
    for run in &work.runs {
        for sum in run.sums() {
            let vectors = usize::from(sum.band.width).div_ceil(LANES);
            if sums.len() < vectors {
                sums.resize(vectors, zero);
            }
            for parent in sum.parents {
                add_parent(simd, &mut sums, sum.offset(parent), parent, pages, prime);
            }
            // The last vector overhangs into the margin, or into bands that are written later.
            let (out, _) = out[MARGIN + usize::from(sum.band.at)..].as_chunks_mut::<LANES>();
            for (out, sum) in out.iter_mut().zip(&mut sums[..vectors]) {
                sum.store_array(out);
                *sum = zero;
            }
        }
    }
}

/// Adds the residues of `parent` to the lanes of `sums` from `offset` on.
#[inline(always)]
fn add_parent<S: Simd>(
    simd: S,
    sums: &mut [u32x16<S>],
    offset: usize,
    parent: &Band,
    pages: &[CellPage],
    prime: u32x16<S>,
) {
    let end = offset + usize::from(parent.width);
    let early = offset % LANES;
    let to = &mut sums[offset / LANES..end.div_ceil(LANES)];
    let from = &residues(&pages[parent.page as usize])[MARGIN + usize::from(parent.at) - early..];
    let (from, _) = from[..LANES * to.len()].as_chunks::<LANES>();

    let last = to.len() - 1;
    let mut add = |vector: usize, mask: u32x16<S>| {
        // The bands that one move reads follow each other, but with more streams and gaps than a CPU predicts.
        prefetch::to_first_level(from.as_ptr().wrapping_add(vector + VECTORS_AHEAD));
        let sum = to[vector] + (u32x16::load_array_ref(simd, &from[vector]) & mask);
        to[vector] = sum.min(sum - prime);
    };
    let mut mask = !first_lanes(simd, early);
    for vector in 0..last {
        add(vector, mask);
        mask = u32x16::splat(simd, !0);
    }
    add(last, mask & first_lanes(simd, (end - 1) % LANES + 1));
}

/// All ones in the first `count` lanes, and zero in the others.
#[inline(always)]
fn first_lanes<S: Simd>(simd: S, count: usize) -> u32x16<S> {
    u32x16::from_slice(simd, &SLIDING_MASK[LANES - count..][..LANES])
}

#[inline(always)]
fn float_cells<'a>(pages: &'a [CellPage], band: &Band) -> &'a [u64] {
    &pages[band.page as usize][band.cells()]
}

/// Each step is a plain loop over neighbouring cells, which the compiler vectorises.
#[inline(always)]
fn add_floats(work: &PageWork, pages: &[CellPage], out: &mut [u64]) {
    let mut mantissas = Vec::new();
    for sum in work.runs.iter().flat_map(NodeRun::sums) {
        let cells = &mut out[sum.band.cells()];
        find_largest_terms(&sum, pages, cells);
        mantissas.clear();
        mantissas.resize(cells.len(), 0);
        add_aligned_terms(&sum, pages, cells, &mut mantissas);
        let factor = Reciprocal::of(sum.divisor);
        for (cell, &mantissa) in cells.iter_mut().zip(&mantissas) {
            *cell = floats::packed(mantissa, *cell, factor);
        }
    }
}

#[inline(always)]
fn find_largest_terms(sum: &BandSum, pages: &[CellPage], largest: &mut [u64]) {
    largest.fill(0);
    for parent in sum.parents {
        for (largest, &term) in largest[sum.offset(parent)..].iter_mut().zip(float_cells(pages, parent)) {
            *largest = term.max(*largest);
        }
    }
}

#[inline(always)]
fn add_aligned_terms(sum: &BandSum, pages: &[CellPage], largest: &[u64], mantissas: &mut [u64]) {
    for parent in sum.parents {
        let offset = sum.offset(parent);
        let cells = mantissas[offset..].iter_mut().zip(&largest[offset..]);
        for ((mantissa, &largest), &term) in cells.zip(float_cells(pages, parent)) {
            *mantissa += floats::aligned(term, largest);
        }
    }
}
