//! Adds bands on a GPU. The pages stay on the device, and a layer's script goes up once for all channels.
//!
//! Up to four channels of residues form a *bundle*, whose cells are vectors. A thread then finds each parent once for
//! four primes. A bundle may exceed one binding, so its pages lie in several buffers, which the shader knows by their
//! *slots*.
//!
//! The CPU checks the work: it adds a sample of the bands again, a cell at a time, from the parents that the GPU read.

use std::ops::Range;

use super::pages::{Band, Paging};
use super::script::{BandKernel, CellKind, CellSize, EndedGames, LayerScript, ScriptPart};
use super::shader_structs::{BandArgs, ListedBand, ListedNode, MAX_PRIMES_PER_CELL, WIDTH_BITS};
use crate::engines::lengths::floats::{self, Reciprocal};
use crate::engines::lengths::view::ChunkSizes;
use crate::error::{Error, Result};
use crate::game::MAX_MOVES;
use crate::gpu::{
    Access, Batch, Buffer, Dispatch, Gpu, Pipeline, SCRATCH_ROOM, Sampler, SamplerSize, SwitchedBuffers,
    SwitchedFunction, WIDE, WordRun, buffer_switch, constant,
};
use crate::run::{Need, Run};

const BANDS: &str = include_str!("../../../../shaders/lengths/bands.wgsl");
const ADD_RESIDUES: &str = include_str!("../../../../shaders/lengths/add_residues.wgsl");
const ADD_FLOATS: &str = include_str!("../../../../shaders/lengths/add_floats.wgsl");

/// Threads that share a band: one warp, on most GPUs.
const TEAM: usize = 32;
/// The buffers of nodes and of parents, which are bound before those of the cells.
const LIST_BUFFERS: usize = 2;
/// After the launch, the tally and the lists.
const FIRST_CELL_BINDING: usize = 2 + LIST_BUFFERS;
const WORD_BYTES: usize = size_of::<u32>();
/// One in so many of the words that a layer reads is read again, and so many more.
const WORDS_PER_CHECKED: usize = 1 << 11;
const LEAST_CHECKED_WORDS: usize = 1 << 12;
/// The most cells of one band in a sample.
const SAMPLED_CELLS: usize = 64;

/// The memory of the lists and the samples, for a script whose parts and layers have at most so many bytes.
pub fn list_bytes(part_bytes: f64, layer_bytes: f64, chunk_sizes: ChunkSizes) -> Need {
    let submission = layer_bytes.min((chunk_sizes.list_words * WORD_BYTES) as f64);
    let samples = sampler_size();
    // The driver stages a whole part. Either buffer may have to hold nearly all of a submission.
    Need {
        host: part_bytes + samples.host_bytes() as f64,
        kernel: LIST_BUFFERS as f64 * SCRATCH_ROOM * submission + samples.device_bytes() as f64,
    }
}

/// A buffer has 2 to this power of cells, and so whole pages.
fn buffer_bits(gpu: &Gpu, paging: Paging, cell: CellSize) -> u32 {
    (gpu.binding_words() / cell.words).max(paging.page_cells()).ilog2()
}

fn all_cells(paging: Paging) -> usize {
    (paging.pages as usize).saturating_mul(paging.page_cells())
}

/// The buffers that cells of this size take, unless a dispatch cannot bind them all.
pub fn slots(gpu: &Gpu, paging: Paging, cell: CellSize) -> Result<usize> {
    let slots = all_cells(paging).div_ceil(1 << buffer_bits(gpu, paging, cell));
    if slots > gpu.limits.buffers - LIST_BUFFERS {
        let name = &gpu.info.name;
        return Err(Error::TooBig(format!(
            "the window needs more buffers than {name} binds at once; use `device = cpu`"
        )));
    }
    Ok(slots)
}

/// For a `kind` of one bundle.
fn shader(kind: CellKind, slots: usize) -> String {
    let arithmetic = match kind {
        CellKind::Residues(primes) => {
            let cell = if primes.len() == 1 { "u32".into() } else { format!("vec{}<u32>", primes.len()) };
            let lanes = &"xyzw"[..primes.len()];
            format!(
                "alias Cell = {cell};\nfn primes() -> Cell {{ return launch.args.primes.{lanes}; }}\n{ADD_RESIDUES}"
            )
        }
        CellKind::Floats => format!("alias Cell = vec2<u32>;\n{WIDE}{ADD_FLOATS}"),
    };
    let buffers = SwitchedBuffers {
        name: "cells",
        element: "Cell",
        access: Access::Write,
        bindings: FIRST_CELL_BINDING..FIRST_CELL_BINDING + slots,
        own: None,
    };
    let load = SwitchedFunction { signature: "fn load(slot: u32, at: u32) -> Cell", body: "return BUFFER[at];" };
    let store = SwitchedFunction { signature: "fn store(slot: u32, at: u32, cell: Cell)", body: "BUFFER[at] = cell;" };
    let header = [constant("TEAM", TEAM), constant("WIDTH_BITS", WIDTH_BITS), buffer_switch(&buffers, &[load, store])];
    [&header.concat(), BANDS, &arithmetic].join("\n")
}

/// The channels that share their cells.
struct Bundle {
    pipeline: Pipeline,
    cell: CellSize,
    args: BandArgs,
    /// By slot.
    buffers: Vec<Buffer>,
    /// By channel.
    ended: Vec<EndedGames>,
}

impl Bundle {
    /// A bundle of floats, or of 1, 2 or 4 primes.
    fn new(gpu: &Gpu, kind: CellKind, start_cell: u64, paging: Paging) -> Result<Self> {
        let mut args: BandArgs = bytemuck::Zeroable::zeroed();
        let start_words;
        let ended;
        match kind {
            CellKind::Residues(primes) => {
                args.primes[..primes.len()].copy_from_slice(primes);
                start_words = vec![start_cell as u32; primes.len()];
                ended = primes.iter().map(|&prime| EndedGames::new(Some(prime))).collect();
            }
            CellKind::Floats => {
                start_words = bytemuck::pod_collect_to_vec(&[start_cell]);
                ended = vec![EndedGames::new(None)];
            }
        }
        let cell = CellSize { words: start_words.len() };
        args.buffer_bits = buffer_bits(gpu, paging, cell);
        let slots = slots(gpu, paging, cell)?;
        let cells_in = |slot: usize| (all_cells(paging) - (slot << args.buffer_bits)).min(1 << args.buffer_bits);
        let buffers: Vec<Buffer> =
            (0..slots).map(|slot| gpu.buffer(cells_in(slot) * cell.words)).collect::<Result<_>>()?;
        gpu.write(&buffers[0], 0, &start_words)?;

        let access = [vec![Access::Read; LIST_BUFFERS], vec![Access::Write; slots]].concat();
        Ok(Self { pipeline: gpu.pipeline("bands", &[&shader(kind, slots)], &access)?, cell, args, buffers, ended })
    }

    /// The words of the band of `width` cells at `address`, in the buffer of its slot.
    fn words_of(&self, address: usize, width: usize) -> WordRun {
        let at = address % (1 << self.args.buffer_bits) * self.cell.words;
        WordRun { buffer: address >> self.args.buffer_bits, at, stride: 1, words: width * self.cell.words }
    }

    /// Reads the band of a position with no move.
    fn end_games_at(&mut self, gpu: &Gpu, band: Band) -> Result<()> {
        let run = self.words_of(band.address as usize, band.width as usize);
        let mut words = vec![0; run.words];
        gpu.read(&self.buffers[run.buffer], run.at, &mut words)?;

        let channel_words = self.cell.words / self.ended.len();
        for (channel, ended) in self.ended.iter_mut().enumerate() {
            let value = |cell: &[u32]| value_of(&cell[channel * channel_words..][..channel_words]);
            ended.add(band, words.chunks(self.cell.words).map(value));
        }
        Ok(())
    }
}

/// Cuts `primes` into the widest bundles that `gpu` can bind.
fn bundles<'a>(gpu: &Gpu, mut primes: &'a [u32], paging: Paging) -> Vec<CellKind<'a>> {
    let can_bind = |words: usize| {
        words * paging.page_cells() <= gpu.binding_words() && slots(gpu, paging, CellSize { words }).is_ok()
    };
    let mut width = MAX_PRIMES_PER_CELL;
    let mut bundles = Vec::new();
    while !primes.is_empty() {
        while width > 1 && (width > primes.len() || !can_bind(width)) {
            width /= 2;
        }
        bundles.push(CellKind::Residues(primes.split_off(..width).expect("so many are left")));
    }
    bundles
}

pub struct GpuBands {
    gpu: Gpu,
    /// The most words of lists in one submission, unless a single node has more.
    list_words: usize,
    /// The number of pages that the buffers hold.
    pages: usize,
    batch: Batch,
    bundles: Vec<Bundle>,
    sampler: Sampler<SampledBand>,
    random: fastrand::Rng,
    nodes: Option<Buffer>,
    parents: Option<Buffer>,
}

impl GpuBands {
    pub fn new(gpu: &Gpu, kind: CellKind, start_cell: u64, paging: Paging, chunk_sizes: ChunkSizes) -> Result<Self> {
        let kinds = match kind {
            CellKind::Residues(primes) => bundles(gpu, primes, paging),
            CellKind::Floats => vec![kind],
        };
        Ok(Self {
            gpu: gpu.clone(),
            list_words: chunk_sizes.list_words.min(gpu.binding_words()),
            pages: paging.pages as usize,
            batch: gpu.batch()?,
            bundles: kinds.into_iter().map(|kind| Bundle::new(gpu, kind, start_cell, paging)).collect::<Result<_>>()?,
            sampler: Sampler::new(gpu, sampler_size())?,
            random: fastrand::Rng::with_seed(0),
            nodes: None,
            parents: None,
        })
    }

    /// Has a layer computed in every channel, and does not wait.
    fn submit_layer(&mut self, layer: &LayerScript) -> Result<()> {
        let mut left = &layer.nodes[..];
        while let Some(first) = left.first() {
            // The nodes and the parents may each take half.
            let half_bytes = self.list_words * WORD_BYTES / 2;
            let last_parent = first.parents().start + half_bytes / size_of::<ListedBand>();
            let fitting = left.partition_point(|node| node.parents().end <= last_parent);
            let len = fitting.min(half_bytes / size_of::<ListedNode>()).max(1);
            let nodes = left.split_off(..len).expect("so many are left");
            self.submit(nodes, &layer.parents[first.parents().start..nodes[len - 1].parents().end])?;
        }
        Ok(())
    }

    fn submit(&mut self, nodes: &[ListedNode], parents: &[ListedBand]) -> Result<()> {
        let node_buffer = send(&self.gpu, &mut self.nodes, bytemuck::cast_slice(nodes))?;
        let parent_buffer = send(&self.gpu, &mut self.parents, bytemuck::cast_slice(parents))?;
        let threads = nodes.len() * TEAM;
        // Parents are about as wide as their node.
        let work = nodes.iter().map(|node| (node.band.width().max(TEAM) * node.parents().len()) as u64).sum();
        for bundle in &self.bundles {
            let args = &BandArgs { parents_before: nodes[0].first_parent, ..bundle.args };
            let buffers = &Vec::from_iter([node_buffer, parent_buffer].into_iter().chain(&bundle.buffers));
            self.batch.dispatch(Dispatch { pipeline: &bundle.pipeline, threads, work, args, buffers })?;
        }
        self.batch.submit()
    }

    /// Has some nodes of a layer copied, with their parents, in every bundle.
    fn sample(&mut self, layer: &LayerScript) -> Result<()> {
        let Some(middle) = layer.nodes.get(layer.nodes.len() / 2) else { return Ok(()) };
        for index in 0..self.bundles.len() {
            if self.sampler.is_half_full() {
                self.check()?;
            }
            let bundle = &self.bundles[index];
            let layer_words = layer.parents.len() * middle.band.width() * bundle.cell.words;
            let mut left = layer_words / WORDS_PER_CHECKED + LEAST_CHECKED_WORDS;
            let first = self.random.usize(..layer.nodes.len());
            for node in layer.nodes[first..].iter().chain(&layer.nodes[..first]) {
                let first_cell = SAMPLED_CELLS * self.random.usize(..node.band.width().div_ceil(SAMPLED_CELLS));
                let primes = bundle.args.primes.into_iter().filter(|&prime| prime > 0).collect();
                let sample = SampledBand::new(node, &layer.parents[node.parents()], first_cell, primes);
                let runs = Vec::from_iter(sample.cells.iter().map(|cells| bundle.words_of(cells.start, cells.len())));
                left = left.saturating_sub(runs.iter().map(|run| run.words).sum());
                if !self.sampler.add(sample, &runs) || left == 0 {
                    break;
                }
            }
            self.sampler.copy(&mut self.batch, &Vec::from_iter(&bundle.buffers))?;
        }
        Ok(())
    }

    /// Waits for all that was submitted, and checks its samples.
    fn check(&mut self) -> Result<()> {
        self.sampler.check(&mut self.batch, SampledBand::is_right).map(drop)
    }
}

/// Writes `words` to the start of `scratch`, which grows if it must.
fn send<'a>(gpu: &Gpu, scratch: &'a mut Option<Buffer>, words: &[u32]) -> Result<&'a Buffer> {
    let buffer = gpu.reserve(scratch, words.len())?;
    gpu.write(buffer, 0, words)?;
    Ok(buffer)
}

impl BandKernel for GpuBands {
    fn perform(&mut self, part: &ScriptPart, _run: &Run) -> Result<()> {
        if part.pages > self.pages {
            return Err(Error::TooBig("the window outgrew the buffers planned for it; use `device = cpu`".into()));
        }
        // The part before has been running while this one was planned.
        self.check()?;
        for layer in &part.layers {
            self.submit_layer(layer)?;
            self.sample(layer)?;
            if !layer.ends.is_empty() {
                self.check()?;
            }
            for &band in &layer.ends {
                self.bundles.iter_mut().try_for_each(|bundle| bundle.end_games_at(&self.gpu, band))?;
            }
        }
        Ok(())
    }

    /// The last layer has only ends, so all that was submitted has been checked.
    fn finish(self: Box<Self>) -> Vec<EndedGames> {
        self.bundles.into_iter().flat_map(|bundle| bundle.ended).collect()
    }
}

fn sampler_size() -> SamplerSize {
    const USUAL_WORDS: usize = 1 << 17;
    const MOST_BANDS: usize = 2 * MAX_MOVES + 1;
    SamplerSize::new(USUAL_WORDS, MOST_BANDS * SAMPLED_CELLS * MAX_PRIMES_PER_CELL, MOST_BANDS)
}

/// Some cells of one node, in one bundle of channels.
struct SampledBand {
    /// The addresses of those cells, and then of the cells of each parent that adds to them.
    cells: Vec<Range<usize>>,
    /// By parent: the sampled cell to which its first is added.
    offsets: Vec<usize>,
    factor: Reciprocal,
    /// One for each word of a cell; none for floats.
    primes: Vec<u32>,
}

impl SampledBand {
    /// The cells of `node` from `first` on.
    fn new(node: &ListedNode, parents: &[ListedBand], first: usize, primes: Vec<u32>) -> Self {
        let end = node.band.width().min(first + SAMPLED_CELLS);
        let own = node.band.address() + first..node.band.address() + end;
        let mut cells = vec![own];
        let mut offsets = Vec::new();
        for parent in parents {
            let shared = first.max(parent.offset())..end.min(parent.offset() + parent.width());
            if !shared.is_empty() {
                let address = parent.address() + shared.start - parent.offset();
                cells.push(address..address + shared.len());
                offsets.push(shared.start - first);
            }
        }
        Self { cells, offsets, factor: Reciprocal { mantissa: node.factor_mantissa, shift: node.factor_shift }, primes }
    }

    /// Whether the `words` of its own cells are the sum of those of the parents.
    fn is_right(&self, words: &[&[u32]]) -> bool {
        let (own, parents) = words.split_first().expect("a sample has its own cells");
        let cell_words = own.len() / self.cells[0].len();
        own.chunks(cell_words).enumerate().all(|(cell, found)| {
            let by_parent = parents.iter().zip(&self.offsets);
            let terms =
                by_parent.filter_map(|(words, &offset)| words.chunks(cell_words).nth(cell.checked_sub(offset)?));
            if self.primes.is_empty() {
                return floats::sum(terms.map(value_of), self.factor) == value_of(found);
            }
            self.primes.iter().enumerate().all(|(word, &prime)| {
                let sum: u64 = terms.clone().map(|term| u64::from(term[word])).sum();
                sum % u64::from(prime) == u64::from(found[word])
            })
        })
    }
}

/// The number that one or two words hold, the lowest first.
fn value_of(words: &[u32]) -> u64 {
    words.iter().rev().fold(0, |higher, &word| higher << u32::BITS | u64::from(word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::testing::assert_twin;

    #[test]
    fn every_field_is_where_the_shaders_have_it() {
        let source = shader(CellKind::Floats, 2);
        assert_twin!(&source, BandArgs { primes, parents_before, buffer_bits });
        assert_twin!(&source, ListedNode { band, first_parent, factor_shift, factor_mantissa });
        assert_twin!(&source, ListedBand { low_address, packed });
    }
}
