//! Adds bands on a GPU. The pages stay on the device; a layer's lists of parents go up once for all channels.

use std::fmt::Write;

use rayon::prelude::*;

use super::bands::{Band, Cells, Kernel, PageWork, PassSize};
use super::float::Factor;
use crate::gpu::{Access, Batch, Buffer, Gpu, Pipeline, WIDE, constant};
use crate::{Error, Result};

const BANDS: &str = include_str!("bands.wgsl");
const RESIDUES: &str = include_str!("add_residues.wgsl");
const FLOATS: &str = include_str!("add_floats.wgsl");

/// Threads that share a band, as in `shaders/bands.wgsl`.
const TEAM: usize = 32;
const NODE_WORDS: usize = 8;
const MAX_SLOTS: usize = 16;
/// Words of lists in one submission, which keeps it short.
const LIST_WORDS: usize = 1 << 22;

/// The device bytes of a pass besides its channels.
pub const LIST_BYTES: f64 = (12 * LIST_WORDS) as f64;

/// The buffers that one channel may take, with one to spare, unless a dispatch cannot bind them all.
pub fn slots(gpu: &Gpu, words: usize, size: PassSize) -> Result<usize> {
    let per_buffer = (gpu.binding_words() / (size.page * words)).max(1);
    let slots = (size.pages as usize).div_ceil(per_buffer).saturating_add(1);
    if slots > (gpu.limits.buffers - 1).min(MAX_SLOTS) {
        return Err(Error::TooBig(format!(
            "the window needs more buffers than {} binds at once; use --device cpu",
            gpu.info.name
        )));
    }
    Ok(slots)
}

pub struct Pages<'a> {
    gpu: Gpu,
    batch: Batch,
    pipeline: Pipeline,
    cells: Cells<'a>,
    size: PassSize,
    slots: usize,
    /// By channel and slot.
    buffers: Vec<Vec<Buffer>>,
    /// The slot and first cell of each page.
    places: Vec<(u32, u32)>,
    /// One for each slot, since a writable buffer may be bound only once.
    unused: Vec<Buffer>,
    lists: Option<Buffer>,
}

impl<'a> Pages<'a> {
    pub fn new(gpu: &Gpu, cells: Cells<'a>, size: PassSize) -> Result<Self> {
        let slots = slots(gpu, cells.words(), size)?;
        let (cell, shader) = if cells.words() == 1 { ("u32", RESIDUES) } else { ("vec2<u32>", FLOATS) };
        let (mut header, mut loads, mut stores) =
            (constant("TEAM", TEAM) + &format!("alias Cell = {cell};\n"), String::new(), String::new());
        for slot in 0..slots {
            let case = if slot == 0 { "default".into() } else { format!("case {slot}u") };
            let _ = writeln!(
                header,
                "@group(0) @binding({}) var<storage, read_write> cells_{slot}: array<Cell>;",
                3 + slot
            );
            let _ = write!(loads, "{case} {{ return cells_{slot}[at]; }} ");
            let _ = write!(stores, "{case} {{ cells_{slot}[at] = cell; }} ");
        }
        let _ = writeln!(header, "fn load(slot: u32, at: u32) -> Cell {{ switch slot {{ {loads}}} }}");
        let _ = writeln!(header, "fn store(slot: u32, at: u32, cell: Cell) {{ switch slot {{ {stores}}} }}");
        let access = [vec![Access::Read], vec![Access::Write; slots]].concat();
        Ok(Self {
            batch: Batch::new(gpu)?,
            pipeline: gpu.pipeline("bands", &[&header, WIDE, BANDS, shader], &access)?,
            buffers: (0..cells.channels()).map(|_| Vec::new()).collect(),
            places: Vec::new(),
            unused: (0..slots).map(|_| gpu.buffer(0)).collect::<Result<_>>()?,
            lists: None,
            gpu: gpu.clone(),
            cells,
            size,
            slots,
        })
    }

    fn grow(&mut self, pages: usize) -> Result<()> {
        let page_words = self.size.page * self.cells.words();
        while self.places.len() < pages {
            let slot = self.buffers[0].len();
            if slot == self.slots {
                return Err(Error::TooBig("the window outgrew the buffers planned for it; use --device cpu".into()));
            }
            let planned = self.size.pages as usize;
            let wanted = planned.saturating_sub(self.places.len()).max(planned / 16);
            let count = wanted.min(self.gpu.binding_words() / page_words).max(1);
            for buffers in &mut self.buffers {
                buffers.push(self.gpu.buffer(count * page_words)?);
            }
            self.places.extend((0..count).map(|page| (slot as u32, (page * self.size.page) as u32)));
        }
        Ok(())
    }

    fn address(&self, band: Band) -> (u32, u32) {
        let (slot, first) = self.places[band.page as usize];
        (slot, first + u32::from(band.at))
    }

    /// The `Node` structures of a page, with their parents counted from the page's first, and those parents.
    fn lists(&self, work: &PageWork) -> (Vec<[u32; NODE_WORDS]>, Vec<[u32; 2]>) {
        let (mut nodes, mut parents) = (Vec::new(), Vec::new());
        for sum in work.parts.iter().flat_map(PageWork::sums) {
            let ((slot, at), Factor { mantissa, shift }) = (self.address(sum.band), Factor::reciprocal(sum.divisor));
            let (first, count) = (parents.len() as u32, sum.parents.len() as u32);
            nodes.push([first, count, slot, at, sum.band.len.into(), shift, mantissa as u32, (mantissa >> 32) as u32]);
            parents.extend(sum.parents.iter().map(|&parent| {
                let (slot, at) = self.address(parent);
                [at, slot << 28 | (parent.shortest - sum.first) << 14 | u32::from(parent.len)]
            }));
        }
        (nodes, parents)
    }

    fn dispatch(&mut self, nodes: &[[u32; NODE_WORDS]], parents: &[[u32; 2]]) -> Result<()> {
        let (node_words, parent_words) = (nodes.as_flattened(), parents.as_flattened());
        let lists = self.gpu.reserve(&mut self.lists, node_words.len() + parent_words.len())?;
        self.gpu.write(lists, 0, node_words)?;
        self.gpu.write(lists, node_words.len(), parent_words)?;
        for (channel, buffers) in self.buffers.iter().enumerate() {
            let prime = if let Cells::Residues(primes) = self.cells { primes[channel] } else { 0 };
            let bound: Vec<&Buffer> = [lists].into_iter().chain(buffers).chain(&self.unused[buffers.len()..]).collect();
            self.batch.dispatch(&self.pipeline, nodes.len() * TEAM, &[node_words.len() as u32 / 2, prime], &bound)?;
            self.batch.submit()?;
        }
        Ok(())
    }
}

impl Kernel for Pages<'_> {
    fn bytes(&self, _: usize) -> u64 {
        // The stream counts only its own kernel, which is the CPU's.
        self.gpu.host_bytes()
    }

    fn seed(&mut self, cell: u64) -> Result<()> {
        self.grow(1)?;
        let words = &[cell as u32, (cell >> 32) as u32][..self.cells.words()];
        self.buffers.iter().try_for_each(|buffers| self.gpu.write(&buffers[0], 0, words))
    }

    fn add(&mut self, work: &[PageWork], pages: usize) -> Result<()> {
        self.grow(pages)?;
        let lists: Vec<_> = work.par_iter().map(|work| self.lists(work)).collect();
        // The layer before has been running while this one was planned.
        self.batch.finish()?;
        let limit = LIST_WORDS.min(self.gpu.binding_words());
        let (mut nodes, mut parents): (Vec<[u32; NODE_WORDS]>, Vec<[u32; 2]>) = Default::default();
        for (more_nodes, more_parents) in lists {
            if !nodes.is_empty()
                && NODE_WORDS * (nodes.len() + more_nodes.len()) + 2 * (parents.len() + more_parents.len()) > limit
            {
                self.dispatch(&std::mem::take(&mut nodes), &std::mem::take(&mut parents))?;
            }
            nodes.extend(more_nodes.into_iter().map(|mut node| {
                node[0] += parents.len() as u32;
                node
            }));
            parents.extend(more_parents);
        }
        self.dispatch(&nodes, &parents)
    }

    fn read(&mut self, channel: usize, band: Band) -> Result<Vec<u64>> {
        if channel == 0 {
            self.batch.finish()?;
        }
        let ((slot, at), width) = (self.address(band), self.cells.words());
        let mut words = vec![0; width * usize::from(band.len)];
        self.gpu.read(&self.buffers[channel][slot as usize], width * at as usize, &mut words)?;
        Ok(words
            .chunks(width)
            .map(|cell| cell.iter().rev().fold(0, |high, &word| high << 32 | u64::from(word)))
            .collect())
    }
}
