//! The script of a pass, which says for each node where its band goes and which bands it is the sum of; and what the
//! device that performs it is asked.

use super::pages::{Band, PageWork};
use super::shader_structs::{ListedBand, ListedNode};
use crate::engines::lengths::floats;
use crate::error::Result;
use crate::run::Run;

/// A layer's own fields, its list of pages while that is short, and the allocator's headers.
const LAYER_HEADER_BYTES: f64 = 256.0;
/// A page has at least four bands, among which its entry in the list of pages is shared.
const PAGE_BYTES_PER_NODE: usize = size_of::<PageWork>() / 4;

/// The bytes of the script of so many layers, nodes and edges.
pub fn script_bytes(layers: f64, nodes: f64, edges: f64) -> f64 {
    let node_bytes = size_of::<ListedNode>() + PAGE_BYTES_PER_NODE;
    layers * LAYER_HEADER_BYTES + nodes * node_bytes as f64 + edges * size_of::<ListedBand>() as f64
}

/// No node of a layer is the parent of another, and no page of it holds a parent.
pub struct LayerScript {
    /// The nodes that are in use, in the order of their places. The start is not computed, and so not listed.
    pub nodes: Vec<ListedNode>,
    pub parents: Vec<ListedBand>,
    pub pages: Vec<PageWork>,
    /// The bands of the positions where games end.
    pub ends: Vec<Band>,
}

/// Consecutive layers.
pub struct ScriptPart {
    pub layers: Vec<LayerScript>,
    /// All bands so far lie in the first so many pages.
    pub pages: usize,
}

/// What the cells of a pass are.
#[derive(Clone, Copy)]
pub enum CellKind<'a> {
    /// Counts of games, in one channel for each of these primes, which are below 2^31. Nothing is divided.
    Residues(&'a [u32]),
    /// The numbers of [`floats`], in one channel.
    Floats,
}

#[derive(Clone, Copy)]
pub struct CellSize {
    /// The 32-bit words of a cell.
    pub words: usize,
}

impl CellSize {
    pub const RESIDUE: Self = Self { words: 1 };
    pub const FLOAT: Self = Self { words: 2 };

    pub fn bytes(self) -> usize {
        self.words * size_of::<u32>()
    }
}

/// The games of one channel that have ended.
pub struct EndedGames {
    /// `None` for floats.
    prime: Option<u32>,
    /// By length, from 0 to the longest.
    pub cells: Vec<u64>,
}

impl EndedGames {
    pub fn new(prime: Option<u32>) -> Self {
        Self { prime, cells: Vec::new() }
    }

    /// Adds the `cells` of the `band` of a position with no move.
    pub fn add(&mut self, band: Band, cells: impl Iterator<Item = u64>) {
        let lengths = band.shortest as usize..(band.shortest + band.width) as usize;
        self.cells.resize(self.cells.len().max(lengths.end), 0);
        for (total, cell) in self.cells[lengths].iter_mut().zip(cells) {
            *total = match self.prime {
                Some(prime) => (*total + cell) % u64::from(prime),
                None => floats::add(*total, cell),
            };
        }
    }
}

/// Holds the pages of every channel, and adds bands. The CPU and the GPU give identical cells.
///
/// A kernel is made with the band of the start in place: one cell, at address 0.
pub trait BandKernel: Send {
    /// Computes the next layers in every channel. It may stop part-way if `run` is cancelled.
    fn perform(&mut self, part: &ScriptPart, run: &Run) -> Result<()>;

    /// By channel.
    fn finish(self: Box<Self>) -> Vec<EndedGames>;
}
