//! Takes a pass through the layers: plans each, has the kernel add it, and collects the games that end in it.

use fearless_simd::{Level, dispatch};

use super::chunk::{PlannedChunk, by_page, kept_bytes, planning_bytes};
use super::cpu::CpuBands;
use super::gpu::GpuBands;
use super::kernel::{BandKernel, CellKind};
use super::pages::{Band, PagePool, Paging};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::layers::Stream;
use crate::lengths::floats;
use crate::lengths::view::{LayerView, WeighedGame};
use crate::lengths::walk::{LayerVisitor, walk};
use crate::run::Run;

/// What all passes over one game share.
#[derive(Clone, Copy)]
pub struct PassPlan<'a> {
    pub game: WeighedGame<'a>,
    pub paging: Paging,
    /// Where the bands are added. The layers are made on the CPU in any case, since they are planned there.
    pub gpu: Option<&'a Gpu>,
}

impl PassPlan<'_> {
    /// Makes one pass. Returns the cells of the complete games, by channel and by length from 0 to the longest.
    pub fn histograms(&self, kind: CellKind, stage: &str, run: &Run) -> Result<Vec<Vec<u64>>> {
        let kernel: Box<dyn BandKernel> = match self.gpu {
            Some(gpu) => Box::new(GpuBands::new(gpu, kind, self.paging, self.game.grain)?),
            None => Box::new(CpuBands::new(kind, self.paging)),
        };
        let mut pass = BandPass {
            kernel,
            kind,
            pool: PagePool::new(self.paging),
            window_nodes: 0,
            histograms: vec![Vec::new(); kind.channels()],
        };
        walk(self.game, Stream::new(self.game.rules, None)?, &mut pass, stage, run)?;
        Ok(pass.histograms)
    }
}

struct BandPass<'a> {
    kernel: Box<dyn BandKernel + 'a>,
    kind: CellKind<'a>,
    pool: PagePool,
    window_nodes: usize,
    /// By channel and length.
    histograms: Vec<Vec<u64>>,
}

impl BandPass<'_> {
    /// The host bytes of the pass once this layer is added.
    fn bytes_with(&self, layer: &[PlannedChunk]) -> u64 {
        let nodes: usize = layer.iter().map(|chunk| chunk.nodes.len()).sum();
        let edges: usize = layer.iter().map(PlannedChunk::edges).sum();
        let lists = kept_bytes(self.window_nodes as f64) + planning_bytes(nodes as f64, edges as f64);
        lists as u64 + self.kernel.host_bytes(self.pool.made())
    }

    /// The one way into the start has the weight 1, before it is shared out.
    fn seed(&mut self, divisor: u32) -> Result<()> {
        match self.kind {
            CellKind::Residues(_) => self.kernel.seed(1),
            CellKind::Floats => self.kernel.seed(floats::one_over(divisor)),
        }
    }

    /// Adds the band of a position with no move to the histograms.
    fn end_games_at(&mut self, band: Band) -> Result<()> {
        let lengths = band.lengths().start as usize..band.lengths().end as usize;
        for (channel, cells) in self.kernel.read(band)?.into_iter().enumerate() {
            let histogram = &mut self.histograms[channel];
            histogram.resize(histogram.len().max(lengths.end), 0);
            for (total, cell) in histogram[lengths.clone()].iter_mut().zip(cells) {
                *total = match self.kind {
                    CellKind::Residues(primes) => (*total + cell) % u64::from(primes[channel]),
                    CellKind::Floats => floats::add(*total, cell),
                };
            }
        }
        Ok(())
    }
}

impl LayerVisitor for BandPass<'_> {
    type Kept = Vec<Band>;

    fn visit(&mut self, view: &LayerView<Vec<Band>>, stream_bytes: u64, run: &Run) -> Result<Vec<Vec<Band>>> {
        let plan = |chunk| dispatch!(Level::new(), _ => PlannedChunk::new(view, chunk));
        let mut chunks = run.timed("plan", || view.map_chunks(plan));
        self.pool.place(chunks.iter_mut().flat_map(|chunk| &mut chunk.bands))?;
        self.window_nodes += view.node_count();
        run.hold(stream_bytes + self.bytes_with(&chunks))?;

        if view.is_start() {
            self.seed(chunks[0].nodes.divisor(0))?;
        } else {
            run.timed("add", || self.kernel.add(&by_page(&chunks), self.pool.made()))?;
        }
        for chunk in &chunks {
            for end in chunk.nodes.ends() {
                self.end_games_at(chunk.bands[end])?;
            }
        }
        Ok(chunks.into_iter().map(|chunk| chunk.bands).collect())
    }

    fn release(&mut self, chunks: Vec<Vec<Band>>) {
        self.pool.release(chunks.iter().flatten());
        self.window_nodes -= chunks.iter().map(Vec::len).sum::<usize>();
    }
}
