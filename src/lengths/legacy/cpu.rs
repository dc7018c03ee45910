//! Adds bands on all cores, 16 cells at a time.

use fearless_simd::{Level, dispatch, prelude::*, u32x16};
use rayon::prelude::*;

use super::bands::{Band, Cells, Kernel, PageWork};
use super::float;
use crate::Result;

/// Cells before and after a page of residues, so that vectors may overhang.
pub const MARGIN: usize = 16;

/// How many vectors ahead a parent is fetched.
const AHEAD: usize = 16;

/// A sliding window of this keeps the first lanes of a vector.
const FIRST_LANES: [u32; 32] = {
    let (mut lanes, mut lane) = ([0; 32], 0);
    while lane < 16 {
        lanes[lane] = !0;
        lane += 1;
    }
    lanes
};

/// Stored as 64-bit words, which also serve as two residues each.
type Page = Vec<u64>;

pub struct Pages<'a> {
    cells: Cells<'a>,
    page_words: usize,
    /// By channel and page.
    pages: Vec<Vec<Page>>,
}

impl<'a> Pages<'a> {
    pub fn new(cells: Cells<'a>, page: usize) -> Self {
        Self {
            cells,
            page_words: ((page + 2 * MARGIN) * cells.words()).div_ceil(2),
            pages: vec![Vec::new(); cells.channels()],
        }
    }

    fn grow(&mut self, pages: usize) {
        self.pages.iter_mut().for_each(|channel| channel.resize_with(pages, || vec![0; self.page_words]));
    }
}

/// The bands that one move reads follow each other in memory, but with more streams and gaps than a CPU predicts.
#[inline(always)]
fn prefetch(_cells: *const [u32; 16]) {
    // SAFETY: a prefetch is a hint. It reads nothing, and cannot fault on any address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_cells.cast());
    }
}

/// The sums are kept on the vector grid of the new band, and the parents are read off it: an unaligned load is cheap,
/// but one that overlaps a recent store must wait for it.
#[inline(always)]
fn add_residues<S: Simd>(simd: S, work: &PageWork, pages: &[Page], prime: u32, out: &mut [u32]) {
    let (prime, zero, mut sums) = (u32x16::splat(simd, prime), u32x16::splat(simd, 0), Vec::new());
    let first_lanes = |count: usize| u32x16::from_slice(simd, &FIRST_LANES[16 - count..][..16]);
    for part in &work.parts {
        for sum in PageWork::sums(part) {
            let vectors = usize::from(sum.band.len).div_ceil(16);
            if sums.len() < vectors {
                sums.resize(vectors, zero);
            }
            for parent in sum.parents {
                let offset = (parent.shortest - sum.first) as usize;
                let (early, end) = (offset % 16, offset + usize::from(parent.len));
                let to = &mut sums[offset / 16..end.div_ceil(16)];
                let cells: &[u32] = bytemuck::cast_slice(&pages[parent.page as usize]);
                let from = cells[MARGIN + usize::from(parent.at) - early..][..16 * to.len()].as_chunks::<16>().0;
                let (last, mut used) = (to.len() - 1, !first_lanes(early));
                let mut add = |vector: usize, used: u32x16<S>| {
                    prefetch(from.as_ptr().wrapping_add(vector + AHEAD));
                    let sum = to[vector] + (u32x16::load_array_ref(simd, &from[vector]) & used);
                    to[vector] = sum.min(sum - prime);
                };
                for vector in 0..last {
                    add(vector, std::mem::replace(&mut used, !zero));
                }
                add(last, used & first_lanes((end - 1) % 16 + 1));
            }
            // What overhangs belongs to the next band, which is written later.
            let out = out[MARGIN + usize::from(sum.band.at)..].as_chunks_mut::<16>().0;
            for (out, sum) in out.iter_mut().zip(&mut sums[..vectors]) {
                std::mem::replace(sum, zero).store_array(out);
            }
        }
    }
}

#[inline(always)]
fn add_floats(work: &PageWork, pages: &[Page], out: &mut [u64]) {
    let mut mantissas = Vec::new();
    for sum in work.parts.iter().flat_map(PageWork::sums) {
        let largest = &mut out[sum.band.at.into()..][..sum.band.len.into()];
        let cells = |parent: &Band| &pages[parent.page as usize][parent.at.into()..][..parent.len.into()];
        largest.fill(0);
        for parent in sum.parents {
            for (largest, &cell) in largest[(parent.shortest - sum.first) as usize..].iter_mut().zip(cells(parent)) {
                *largest = cell.max(*largest);
            }
        }
        mantissas.clear();
        mantissas.resize(largest.len(), 0);
        for parent in sum.parents {
            let offset = (parent.shortest - sum.first) as usize;
            for ((mantissa, &largest), &cell) in
                mantissas[offset..].iter_mut().zip(&largest[offset..]).zip(cells(parent))
            {
                *mantissa += float::aligned(cell, largest);
            }
        }
        let factor = float::Factor::reciprocal(sum.divisor);
        for (cell, &mantissa) in largest.iter_mut().zip(&mantissas) {
            *cell = float::packed(mantissa, *cell, factor);
        }
    }
}

impl Kernel for Pages<'_> {
    fn bytes(&self, pages: usize) -> u64 {
        (8 * self.page_words * pages * self.pages.len()) as u64
    }

    fn seed(&mut self, cell: u64) -> Result<()> {
        self.grow(1);
        let first = if let Cells::Residues(_) = self.cells { MARGIN / 2 } else { 0 };
        self.pages.iter_mut().for_each(|channel| channel[0][first] = cell);
        Ok(())
    }

    fn add(&mut self, work: &[PageWork], pages: usize) -> Result<()> {
        self.grow(pages);
        self.pages.par_iter_mut().enumerate().for_each(|(channel, pages)| {
            let mut outs: Vec<Page> = work.iter().map(|work| std::mem::take(&mut pages[work.page])).collect();
            outs.par_iter_mut().zip(work).for_each(|(out, work)| {
                dispatch!(Level::new(), simd => match self.cells {
                    Cells::Residues(primes) => add_residues(simd, work, pages, primes[channel], bytemuck::cast_slice_mut(out)),
                    Cells::Floats => add_floats(work, pages, out),
                });
            });
            work.iter().zip(outs).for_each(|(work, out)| pages[work.page] = out);
        });
        Ok(())
    }

    fn read(&mut self, channel: usize, band: Band) -> Result<Vec<u64>> {
        let (page, cells) =
            (&self.pages[channel][band.page as usize], band.at.into()..usize::from(band.at) + usize::from(band.len));
        Ok(match self.cells {
            Cells::Residues(_) => {
                bytemuck::cast_slice::<u64, u32>(page)[MARGIN..][cells].iter().map(|&cell| cell.into()).collect()
            }
            Cells::Floats => page[cells].to_vec(),
        })
    }
}
