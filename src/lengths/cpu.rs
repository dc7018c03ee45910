//! Adds bands on all cores, 16 cells at a time.

use fearless_simd::{Level, dispatch, prelude::*, u32x16};
use rayon::prelude::*;

use super::bands::{Band, Cells, Kernel, PageWork};
use super::float;
use crate::Result;

/// Cells after the end of a page, so that a last vector may overhang.
pub const SLACK: usize = 16;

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
            page_words: ((page + SLACK) * cells.words()).div_ceil(2),
            pages: vec![Vec::new(); cells.channels()],
        }
    }

    fn grow(&mut self, pages: usize) {
        self.pages.iter_mut().for_each(|channel| channel.resize_with(pages, || vec![0; self.page_words]));
    }
}

#[inline(always)]
fn add_residues<S: Simd>(simd: S, work: &PageWork, pages: &[Page], prime: u32, out: &mut [u32]) {
    let prime = u32x16::splat(simd, prime);
    for sum in work.sums() {
        // What overhangs belongs to the next band, which clears it in its turn.
        let out = &mut out[sum.band.at.into()..];
        out[..usize::from(sum.band.len).next_multiple_of(16)]
            .as_chunks_mut::<16>()
            .0
            .iter_mut()
            .for_each(|cells| *cells = [0; 16]);
        for parent in sum.parents {
            let (len, cells) =
                (usize::from(parent.len), bytemuck::cast_slice::<u64, u32>(&pages[parent.page as usize]));
            let from = cells[parent.at.into()..][..len.next_multiple_of(16)].as_chunks::<16>().0;
            let to = out[(parent.shortest - sum.first) as usize..][..16 * from.len()].as_chunks_mut::<16>().0;
            let add = |to: &mut [u32; 16], from: u32x16<S>| {
                let sum = u32x16::load_array_ref(simd, to) + from;
                sum.min(sum - prime).store_array(to);
            };
            let last = from.len() - 1;
            for vector in 0..last {
                add(&mut to[vector], u32x16::load_array_ref(simd, &from[vector]));
            }
            let used = u32x16::from_slice(simd, &FIRST_LANES[16 * from.len() - len..][..16]);
            add(&mut to[last], u32x16::load_array_ref(simd, &from[last]) & used);
        }
    }
}

#[inline(always)]
fn add_floats(work: &PageWork, pages: &[Page], out: &mut [u64]) {
    let mut mantissas = Vec::new();
    for sum in work.sums() {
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
        self.pages.iter_mut().for_each(|channel| channel[0][0] = cell);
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
                bytemuck::cast_slice::<u64, u32>(page)[cells].iter().map(|&cell| cell.into()).collect()
            }
            Cells::Floats => page[cells].to_vec(),
        })
    }
}
