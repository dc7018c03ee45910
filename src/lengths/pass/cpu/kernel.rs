//! The pages of each channel in host memory, and the threads that fill them.

use fearless_simd::{Level, Simd, dispatch};
use rayon::prelude::*;

use super::adders::{Adder, FloatAdder, ParentCells, ResidueAdder};
use crate::error::{Error, Result};
use crate::lengths::floats::Reciprocal;
use crate::lengths::grain::least_share;
use crate::lengths::pass::kernel::{BandKernel, CellKind, EndedGames};
use crate::lengths::pass::pages::{MARGIN, PageWork, Paging};
use crate::lengths::pass::script::{LayerScript, ScriptPart};
use crate::run::Run;

/// A layer with fewer edges than this is not shared among threads.
const EDGES_PER_TASK: usize = 512;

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
