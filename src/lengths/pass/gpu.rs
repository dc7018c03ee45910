//! Adds bands on a GPU. The pages stay on the device, and a layer's lists of nodes and parents go up once for all
//! channels.
//!
//! A channel may exceed one binding, so its pages lie in several buffers, which the shader knows by their *slots*.

use rayon::prelude::*;

use super::chunk::{NodeRun, PageWork};
use super::kernel::{BandKernel, CellKind, CellSize};
use super::pages::{Band, Paging, WIDTH_BITS};
use super::twins::{BandArgs, ListedNode, ListedParent, SLOT_BITS};
use crate::error::{Error, Result};
use crate::gpu::{
    Access, Batch, Buffer, Gpu, Pipeline, SwitchedBuffers, SwitchedFunction, WIDE, buffer_switch, constant,
};
use crate::lengths::floats::Reciprocal;
use crate::lengths::grain::{LengthsGrain, least_share};
use crate::lengths::peaks::Peaks;
use crate::run::Need;

const BANDS: &str = include_str!("../../../shaders/lengths/bands.wgsl");
const ADD_RESIDUES: &str = include_str!("../../../shaders/lengths/add_residues.wgsl");
const ADD_FLOATS: &str = include_str!("../../../shaders/lengths/add_floats.wgsl");

/// Threads that share a band: one warp, on most cards.
const TEAM: usize = 32;
/// The buffers of nodes and of parents, which are bound before those of the cells.
const LIST_BUFFERS: usize = 2;
/// After the launch, the tally and the lists.
const FIRST_CELL_BINDING: usize = 2 + LIST_BUFFERS;
const WORD_BYTES: usize = size_of::<u32>();

/// The memory of the lists.
pub fn list_bytes(peaks: &Peaks, grain: LengthsGrain) -> Need {
    let layer =
        peaks.layer_nodes * size_of::<ListedNode>() as f64 + peaks.layer_edges * size_of::<ListedParent>() as f64;
    let submission = layer.min((grain.list_words * WORD_BYTES) as f64);
    // Either buffer may have to hold nearly all of a submission, and keeps a quarter more to grow into.
    Need { host: layer + submission, kernel: LIST_BUFFERS as f64 * 1.25 * submission }
}

fn pages_per_buffer(gpu: &Gpu, paging: Paging, cell: CellSize) -> usize {
    (gpu.binding_words() / (paging.page_cells * cell.words)).max(1)
}

/// The buffers that one channel takes, unless a dispatch cannot bind them all.
pub fn slots(gpu: &Gpu, paging: Paging, cell: CellSize) -> Result<usize> {
    let slots = (paging.pages as usize).div_ceil(pages_per_buffer(gpu, paging, cell));
    if slots > (gpu.limits.buffers - LIST_BUFFERS).min(1 << SLOT_BITS) {
        let name = &gpu.info.name;
        return Err(Error::TooBig(format!(
            "the window needs more buffers than {name} binds at once; use `device = cpu`"
        )));
    }
    Ok(slots)
}

fn shader(kind: CellKind, slots: usize) -> String {
    let (cell_type, adder) = match kind {
        CellKind::Residues(_) => ("u32", ADD_RESIDUES),
        CellKind::Floats => ("vec2<u32>", ADD_FLOATS),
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
    let header = [
        constant("TEAM", TEAM),
        constant("WIDTH_BITS", WIDTH_BITS),
        format!("alias Cell = {cell_type};\n"),
        buffer_switch(&buffers, &[load, store]),
    ];
    [&header.concat(), WIDE, BANDS, adder].join("\n")
}

/// Where a cell lies on the device.
#[derive(Clone, Copy)]
struct CellAddress {
    slot: u32,
    at: u32,
}

/// Some nodes and their parents, as the shader reads them.
#[derive(Default)]
struct NodeLists {
    nodes: Vec<ListedNode>,
    parents: Vec<ListedParent>,
}

impl NodeLists {
    fn words(&self) -> usize {
        (size_of_val(self.nodes.as_slice()) + size_of_val(self.parents.as_slice())) / WORD_BYTES
    }

    fn append(&mut self, more: Self) {
        let earlier = self.parents.len() as u32;
        let renumbered = |node: ListedNode| ListedNode { first_parent: earlier + node.first_parent, ..node };
        self.nodes.extend(more.nodes.into_iter().map(renumbered));
        self.parents.extend(more.parents);
    }
}

pub struct GpuBands<'a> {
    gpu: &'a Gpu,
    kind: CellKind<'a>,
    /// The most words of lists in one submission, unless a single page has more.
    list_words: usize,
    batch: Batch,
    pipeline: Pipeline,
    /// By channel and slot.
    cells: Vec<Vec<Buffer>>,
    /// The first cell of each page.
    page_starts: Vec<CellAddress>,
    nodes: Option<Buffer>,
    parents: Option<Buffer>,
}

impl<'a> GpuBands<'a> {
    pub fn new(gpu: &'a Gpu, kind: CellKind<'a>, paging: Paging, grain: LengthsGrain) -> Result<Self> {
        let slots = slots(gpu, paging, kind.size())?;
        let pages = paging.pages as usize;
        let per_buffer = pages_per_buffer(gpu, paging, kind.size());
        let mut cells: Vec<Vec<Buffer>> = (0..kind.channels()).map(|_| Vec::new()).collect();
        let mut page_starts = Vec::new();
        for slot in 0..slots as u32 {
            let pages_here = per_buffer.min(pages - page_starts.len());
            for buffers in &mut cells {
                buffers.push(gpu.buffer(pages_here * paging.page_cells * kind.size().words)?);
            }
            page_starts.extend((0..pages_here).map(|page| CellAddress { slot, at: (page * paging.page_cells) as u32 }));
        }
        let access = [vec![Access::Read; LIST_BUFFERS], vec![Access::Write; slots]].concat();
        Ok(Self {
            gpu,
            kind,
            list_words: grain.list_words.min(gpu.binding_words()),
            batch: Batch::new(gpu)?,
            pipeline: gpu.pipeline("bands", &[&shader(kind, slots)], &access)?,
            cells,
            page_starts,
            nodes: None,
            parents: None,
        })
    }

    fn address(&self, band: &Band) -> CellAddress {
        let page = self.page_starts[band.page as usize];
        CellAddress { slot: page.slot, at: page.at + u32::from(band.at) }
    }

    fn lists(&self, work: &PageWork) -> NodeLists {
        let mut lists = NodeLists::default();
        for sum in work.runs.iter().flat_map(NodeRun::sums) {
            let CellAddress { slot, at } = self.address(&sum.band);
            let factor = Reciprocal::of(sum.divisor);
            lists.nodes.push(ListedNode {
                first_parent: lists.parents.len() as u32,
                parents: sum.parents.len() as u32,
                slot,
                at,
                width: sum.band.width.into(),
                factor_shift: factor.shift,
                factor_mantissa: factor.mantissa,
            });
            lists.parents.extend(sum.parents.iter().map(|parent| {
                let CellAddress { slot, at } = self.address(parent);
                ListedParent::new(slot, at, sum.offset(parent) as u32, parent.width.into())
            }));
        }
        lists
    }

    /// Has these nodes computed in every channel, and does not wait.
    fn submit(&mut self, lists: &NodeLists) -> Result<()> {
        let nodes = send(self.gpu, &mut self.nodes, bytemuck::cast_slice(&lists.nodes))?;
        let parents = send(self.gpu, &mut self.parents, bytemuck::cast_slice(&lists.parents))?;
        for (channel, cells) in self.cells.iter().enumerate() {
            let args = match self.kind {
                CellKind::Residues(primes) => BandArgs { prime: primes[channel] },
                CellKind::Floats => BandArgs { prime: 0 },
            };
            let buffers: Vec<&Buffer> = [nodes, parents].into_iter().chain(cells).collect();
            self.batch.dispatch(&self.pipeline, lists.nodes.len() * TEAM, bytemuck::cast_slice(&[args]), &buffers)?;
            self.batch.submit()?;
        }
        Ok(())
    }
}

/// Writes `words` to the start of `scratch`, which grows if it must.
fn send<'a>(gpu: &Gpu, scratch: &'a mut Option<Buffer>, words: &[u32]) -> Result<&'a Buffer> {
    let buffer = gpu.reserve(scratch, words.len())?;
    gpu.write(buffer, 0, words)?;
    Ok(buffer)
}

impl BandKernel for GpuBands<'_> {
    fn host_bytes(&self, _pages: usize) -> u64 {
        self.gpu.host_bytes()
    }

    fn seed(&mut self, cell: u64) -> Result<()> {
        let words: [u32; 2] = bytemuck::cast(cell);
        for buffers in &self.cells {
            self.gpu.write(&buffers[0], 0, &words[..self.kind.size().words])?;
        }
        Ok(())
    }

    fn add(&mut self, work: &[PageWork], pages: usize) -> Result<()> {
        if pages > self.page_starts.len() {
            return Err(Error::TooBig("the window outgrew the buffers planned for it; use `device = cpu`".into()));
        }
        let by_page: Vec<NodeLists> =
            work.par_iter().with_min_len(least_share(work.len())).map(|work| self.lists(work)).collect();
        // The layer before has been running while this one was planned.
        self.batch.finish()?;
        let mut submission = NodeLists::default();
        for lists in by_page {
            if !submission.nodes.is_empty() && submission.words() + lists.words() > self.list_words {
                self.submit(&std::mem::take(&mut submission))?;
            }
            submission.append(lists);
        }
        self.submit(&submission)
    }

    fn read(&mut self, band: Band) -> Result<Vec<Vec<u64>>> {
        self.batch.finish()?;
        let CellAddress { slot, at } = self.address(&band);
        let cell_words = self.kind.size().words;
        let mut channels = Vec::new();
        for buffers in &self.cells {
            let mut words = vec![0; usize::from(band.width) * cell_words];
            self.gpu.read(&buffers[slot as usize], at as usize * cell_words, &mut words)?;
            channels.push(match self.kind {
                CellKind::Residues(_) => words.into_iter().map(u64::from).collect(),
                CellKind::Floats => bytemuck::pod_collect_to_vec(&words),
            });
        }
        Ok(channels)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::testing::assert_twin;

    #[test]
    fn every_field_is_where_the_shaders_have_it() {
        let source = shader(CellKind::Floats, 2);
        assert_twin!(&source, BandArgs { prime });
        assert_twin!(&source, ListedNode { first_parent, parents, slot, at, width, factor_shift, factor_mantissa });
        assert_twin!(&source, ListedParent { at, packed });
    }
}
