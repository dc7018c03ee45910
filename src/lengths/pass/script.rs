//! The script of a pass: for each node, where its band goes and which bands it is the sum of.

use super::pages::{Band, PageWork};
use super::twins::{ListedBand, ListedNode};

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
#[derive(Default)]
pub struct LayerScript {
    /// Those that are in use, in the order of their places. The start is not computed, and so not listed.
    pub nodes: Vec<ListedNode>,
    pub parents: Vec<ListedBand>,
    pub pages: Vec<PageWork>,
    /// The bands of the positions where games end.
    pub ends: Vec<Band>,
}

impl LayerScript {
    pub fn bytes(&self) -> usize {
        script_bytes(1.0, self.nodes.len() as f64, self.parents.len() as f64) as usize
    }
}

/// Consecutive layers.
#[derive(Default)]
pub struct ScriptPart {
    pub layers: Vec<LayerScript>,
    /// All bands so far lie in the first so many pages.
    pub pages: usize,
}
