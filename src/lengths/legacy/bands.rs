//! One pass that pushes whole histograms forward: the driver of `exact` and `float`.
//!
//! A node keeps one cell for each length in its *band*, from its shortest to its longest way in, and is the sum of its
//! parents' bands. Bands lie in pages of one size, which are reused as the window moves on. A pass has one or more
//! *channels* (one for each prime, or one of floats), which share the pages' layout and the lists of parents.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::moments::Survey;
use super::walk::{Nodes, Step, Visitor, walk};
use super::{Measure, cpu, float, gpu};
use crate::Result;
use crate::error::refuse;
use crate::game::Rules;
use crate::gpu::Gpu;
use crate::layers::{Extent, Stream};
use crate::run::Run;

/// The most lengths in a band; the GPU packs two such numbers and a buffer's into one word.
const MAX_BAND: u32 = (1 << 14) - 1;
/// Cells in a page: one task's worth.
const PAGE: usize = if cfg!(test) { 1 } else { 1 << 15 };

/// What the cells are.
#[derive(Clone, Copy)]
pub enum Cells<'a> {
    /// Counts modulo each of these primes, all below 2^31.
    Residues(&'a [u32]),
    /// The numbers of [`float`].
    Floats,
}

impl Cells<'_> {
    pub fn channels(self) -> usize {
        match self {
            Self::Residues(primes) => primes.len(),
            Self::Floats => 1,
        }
    }

    /// 32-bit words in a cell.
    pub fn words(self) -> usize {
        1 + usize::from(matches!(self, Self::Floats))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Band {
    pub page: u32,
    pub at: u16,
    pub len: u16,
    pub shortest: u32,
}

/// A chunk's nodes with their parents' bands, and their own.
pub struct Chunk {
    nodes: Nodes,
    bands: Vec<Band>,
    /// Where each node's parents start, and after the last node's, where they end.
    starts: Vec<u32>,
    parents: Vec<Band>,
}

/// A node to compute.
pub struct Sum<'a> {
    pub band: Band,
    pub parents: &'a [Band],
    /// The length of a parent's game that lands in the band's first cell.
    pub first: u32,
    pub divisor: u32,
}

/// The nodes of one page: chunk by chunk, a range of each in which no band is empty.
pub struct PageWork<'a> {
    pub page: usize,
    pub parts: Vec<(&'a Chunk, Range<usize>)>,
}

impl<'a> PageWork<'a> {
    #[inline(always)]
    pub fn sums(
        &(Chunk { nodes, bands, starts, parents }, ref range): &(&'a Chunk, Range<usize>),
    ) -> impl Iterator<Item = Sum<'a>> {
        range.clone().map(
            #[inline(always)]
            |node| Sum {
                band: bands[node],
                parents: &parents[starts[node] as usize..starts[node + 1] as usize],
                first: bands[node].shortest - nodes.turns(node),
                divisor: nodes.divisor(node),
            },
        )
    }
}

/// Holds the pages of every channel and adds bands. The CPU and the GPU give identical cells.
pub trait Kernel: Send + Sync {
    /// The host bytes in use once there are `pages`.
    fn bytes(&self, pages: usize) -> u64;
    /// Sets the first cell of page 0 in every channel.
    fn seed(&mut self, cell: u64) -> Result<()>;
    fn add(&mut self, work: &[PageWork], pages: usize) -> Result<()>;
    fn read(&mut self, channel: usize, band: Band) -> Result<Vec<u64>>;
}

/// The memory of a pass.
#[derive(Clone, Copy)]
pub struct PassSize {
    /// Cells in a page, and pages at the peak.
    pub page: usize,
    pub pages: f64,
    /// Host bytes that do not depend on the channels.
    pub fixed: f64,
}

impl PassSize {
    fn new(band: f64, cells: f64, layers: f64, nodes: f64, parents: f64, stream: f64) -> Self {
        let page = PAGE.max(4 * band.min(MAX_BAND.into()) as usize);
        let filled = page as f64 - band.min(MAX_BAND.into());
        Self {
            page,
            pages: (cells / filled + layers).ceil(),
            fixed: stream + size_of::<Band>() as f64 * (nodes + 2.0 * parents),
        }
    }

    /// As measured by a pass of moments.
    pub fn of(survey: &Survey) -> Self {
        let band = survey.summary.longest - survey.summary.shortest + 1;
        // Every way into a position goes on to an end, so no band is wider than that of all games.
        let sizes = [survey.cells, survey.window_layers, survey.nodes, survey.parents, survey.stream_bytes]
            .map(|size| size as f64);
        Self::new(band.into(), sizes[0], sizes[1], sizes[2], sizes[3], sizes[4])
    }

    /// From formulas, for a complete game: the longest game visits about every layer, the shortest removes pieces
    /// about as fast as moves can, and a typical band is half as wide as the last.
    pub fn guess(rules: &Rules, extent: &Extent) -> Self {
        let (ones, greedy) = rules.extremes();
        let layers = (rules.level(&ones) - rules.level(&greedy)).abs() as f64;
        let removed =
            rules.moves.iter().map(|m| (0..m.take.len()).map(|i| m.change(i)).sum::<i64>().abs().max(1) as f64);
        let pace = (removed.clone().next().unwrap_or(1.0) + removed.fold(1.0, f64::max)) / 2.0;
        let band = (layers - if rules.accelerated { 0.0 } else { rules.n as f64 / pace }).max(1.0);
        let (nodes, parents) =
            (extent.window * super::walk::width(rules) as f64, extent.layer * extent.moves / extent.positions);
        let cells = 0.45
            * band
            * if rules.accelerated { extent.window * (1.0 + 0.5 * rules.moves.len() as f64) } else { nodes };
        Self::new(band, cells, (extent.window / extent.layer).ceil(), nodes, parents, extent.kernel_bytes)
    }

    /// The bytes of one channel with cells of `words` words.
    pub fn channel(&self, words: usize) -> f64 {
        self.pages * (4 * words * (self.page + 2 * cpu::MARGIN)) as f64
    }
}

struct Pass<'a> {
    kernel: Box<dyn Kernel + 'a>,
    cells: Cells<'a>,
    page: usize,
    pages: usize,
    free: Vec<u32>,
    nodes: usize,
    /// By channel and length.
    histograms: Vec<Vec<u64>>,
}

impl Pass<'_> {
    /// Gives each band a place, filling one page after another.
    fn place(&mut self, chunks: &mut [Chunk]) -> Result<()> {
        let (mut page, mut at) = (0, self.page);
        for band in chunks.iter_mut().flat_map(|chunk| &mut chunk.bands).filter(|band| band.len > 0) {
            if u32::from(band.len) > MAX_BAND {
                refuse!("some position is reached at more than {MAX_BAND} different lengths; use --method moments");
            }
            if at + usize::from(band.len) > self.page {
                (page, at) = (self.free.pop().unwrap_or(self.pages as u32), 0);
                self.pages = self.pages.max(page as usize + 1);
            }
            (band.page, band.at) = (page, at as u16);
            at += usize::from(band.len);
        }
        Ok(())
    }

    fn finish_games(&mut self, band: Band) -> Result<()> {
        for (channel, histogram) in self.histograms.iter_mut().enumerate() {
            histogram.resize(histogram.len().max(band.shortest as usize + usize::from(band.len)), 0);
            for (all, cell) in histogram[band.shortest as usize..].iter_mut().zip(self.kernel.read(channel, band)?) {
                *all = match self.cells {
                    Cells::Residues(primes) => (*all + cell) % u64::from(primes[channel]),
                    Cells::Floats => float::add(*all, cell),
                };
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn chunk(step: &Step<Vec<Band>>, index: usize) -> Chunk {
    let (nodes, mut edges) = (step.nodes(index), Vec::new());
    step.edges(index, |node, bands, parent, len| {
        edges.extend((node as u32..).zip(bands[parent..][..len].iter().copied()))
    });
    // A counting sort by node. Each start is first the cursor of the node before it.
    let (mut starts, mut parents) = (vec![0; nodes.len() + 2], vec![Band::default(); edges.len()]);
    edges.iter().for_each(|&(node, _)| starts[node as usize + 2] += 1);
    (2..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
    for (node, parent) in edges {
        let cursor = &mut starts[node as usize + 1];
        parents[*cursor as usize] = parent;
        *cursor += 1;
    }
    let band = |node: usize| {
        let span = |(low, end): (u32, u32), band: &Band| {
            (low.min(band.shortest), end.max(band.shortest + u32::from(band.len)))
        };
        match parents[starts[node] as usize..starts[node + 1] as usize].iter().fold((u32::MAX, 0), span) {
            (_, 0) => Band { len: (step.is_start() && node == 0).into(), ..Band::default() },
            (low, end) => {
                Band { page: 0, at: 0, len: (end - low).min(MAX_BAND + 1) as u16, shortest: low + nodes.turns(node) }
            }
        }
    };
    Chunk { bands: (0..nodes.len()).map(band).collect(), nodes, starts, parents }
}

fn by_page(chunks: &[Chunk]) -> Vec<PageWork<'_>> {
    let mut work: Vec<PageWork> = Vec::new();
    for chunk in chunks {
        let mut node = 0;
        for run in chunk.bands.chunk_by(|a, b| a.len > 0 && b.len > 0 && a.page == b.page) {
            let (page, range) = (run[0].page as usize, node..node + run.len());
            node = range.end;
            match work.last_mut() {
                _ if run[0].len == 0 => {}
                Some(last) if last.page == page => last.parts.push((chunk, range)),
                _ => work.push(PageWork { page, parts: vec![(chunk, range)] }),
            }
        }
    }
    work
}

impl Visitor for Pass<'_> {
    type Kept = Vec<Band>;

    fn visit(&mut self, step: &Step<Vec<Band>>, other_bytes: u64, run: &Run) -> Result<Vec<Vec<Band>>> {
        let chunks = (0..step.chunks()).into_par_iter().map(|index| dispatch!(Level::new(), _ => chunk(step, index)));
        let mut chunks: Vec<Chunk> = run.timed("plan", || chunks.collect());
        self.place(&mut chunks)?;
        self.nodes += chunks.iter().map(|chunk| chunk.bands.len()).sum::<usize>();
        let lists =
            self.nodes * size_of::<Band>() + chunks.iter().map(|chunk| size_of_val(&*chunk.parents)).sum::<usize>();
        run.hold(other_bytes + lists as u64 + self.kernel.bytes(self.pages))?;
        match self.cells {
            _ if !step.is_start() => run.timed("add", || self.kernel.add(&by_page(&chunks), self.pages))?,
            Cells::Residues(_) => self.kernel.seed(1)?,
            Cells::Floats => self.kernel.seed(float::reciprocal(chunks[0].nodes.divisor(0)))?,
        }
        for chunk in &chunks {
            chunk.nodes.ends().try_for_each(|end| self.finish_games(chunk.bands[end]))?;
        }
        Ok(chunks.into_iter().map(|chunk| chunk.bands).collect())
    }

    fn release(&mut self, kept: Vec<Vec<Band>>) {
        let mut pages: Vec<u32> = kept.iter().flatten().filter(|band| band.len > 0).map(|band| band.page).collect();
        pages.dedup();
        self.free.extend(pages);
        self.nodes -= kept.iter().map(Vec::len).sum::<usize>();
    }
}

/// The cells of the finished games, by channel and length. The layers are made on the CPU, where they are planned.
pub fn pass(
    rules: &Rules,
    measure: Measure,
    cells: Cells,
    size: PassSize,
    gpu: Option<&Gpu>,
    stage: &str,
    run: &Run,
) -> Result<Vec<Vec<u64>>> {
    let kernel: Box<dyn Kernel> = match gpu {
        Some(gpu) => Box::new(gpu::Pages::new(gpu, cells, size)?),
        None => Box::new(cpu::Pages::new(cells, size.page)),
    };
    let histograms = vec![Vec::new(); cells.channels()];
    let mut pass = Pass { kernel, cells, page: size.page, pages: 0, free: Vec::new(), nodes: 0, histograms };
    walk(rules, Stream::new(rules, None)?, measure, stage, &mut pass, run)?;
    Ok(pass.histograms)
}
