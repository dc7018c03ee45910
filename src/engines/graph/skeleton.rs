//! The layers of a whole game: the name of each position, and where each move leads.

use std::ops::Index;
use std::sync::Arc;

use crate::engines::layers::{FedLayer, Layer, Stream};
use crate::error::Result;
use crate::game::Rules;
use crate::run::Run;

/// A list's own fields, and the allocator's header and rounding.
const LIST_HEADER_BYTES: f64 = 56.0;

pub struct Skeleton {
    /// In ascending order of level.
    pub layers: Vec<Arc<Layer>>,
    pub positions: u64,
    /// Single moves, also in accelerated play.
    pub edges: u64,
    /// By move, the levels that it goes down.
    pub drops: Vec<u64>,
    pub accelerated: bool,
    /// The bytes of the layers.
    pub bytes: u64,
}

impl Skeleton {
    /// Keeps every layer of `stream`.
    pub fn build(rules: &Rules, mut stream: Stream, run: &Run) -> Result<Self> {
        let mut layers = Vec::new();
        let mut bytes = 0;
        while let Some(FedLayer { layer, .. }) = stream.advance(run)? {
            bytes += layer.bytes();
            layers.push(layer);
            run.hold(bytes + stream.bytes_beside_layers())?;
            run.step("expanding", stream.positions, stream.expected())?;
        }
        Ok(Self {
            layers,
            positions: stream.positions,
            edges: stream.edges,
            drops: rules.drops.clone(),
            accelerated: rules.accelerated,
            bytes,
        })
    }

    /// The layer that a move leads to from the layer `from`, in which it is legal somewhere.
    pub fn layer_after(&self, from: usize, played: usize) -> usize {
        let level = self.layers[from].level + self.drops[played];
        self.layers.binary_search_by_key(&level, |layer| layer.level).expect("a legal move leads to a layer")
    }

    /// Where a move leads from a position, if it is legal there.
    pub fn child(&self, node: NodeId, played: usize) -> Option<NodeId> {
        let departures = &self.layers[node.layer].departures;
        if !departures.get(played, node.index) {
            return None;
        }
        let layer = self.layer_after(node.layer, played);
        let partners = departures.partners(&self.layers[layer].arrivals, played, std::iter::once(node.index));
        Some(NodeId { layer, index: partners[0] })
    }
}

/// A position, by its place in the stream of layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId {
    /// How many layers come before its own. That is not its level, since a level may have no layer.
    pub layer: usize,
    /// How many positions of its layer have smaller keys.
    pub index: usize,
}

impl NodeId {
    pub const START: Self = Self { layer: 0, index: 0 };
}

/// A value for every position.
pub struct NodeValues<V> {
    pub(super) by_layer: Vec<Vec<V>>,
}

impl<V> NodeValues<V> {
    pub fn bytes(&self) -> u64 {
        let values: usize = self.by_layer.iter().map(Vec::len).sum();
        lists_bytes(self.by_layer.len() as f64, values as f64, size_of::<V>()) as u64
    }
}

impl<V> Index<NodeId> for NodeValues<V> {
    type Output = V;

    fn index(&self, node: NodeId) -> &V {
        &self.by_layer[node.layer][node.index]
    }
}

/// The bytes of `lists` lists that hold `values` values in all.
pub fn lists_bytes(lists: f64, values: f64, value_bytes: usize) -> f64 {
    lists * LIST_HEADER_BYTES + values * value_bytes as f64
}
