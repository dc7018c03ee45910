//! The layers of a whole game, and where each move leads.

use std::sync::Arc;

use super::node::NodeId;
use crate::error::Result;
use crate::game::Rules;
use crate::layers::{FedLayer, Layer, Stream};
use crate::run::Run;

pub struct Skeleton {
    /// In ascending order of level.
    pub layers: Vec<Arc<Layer>>,
    pub positions: u64,
    /// Single moves, also in accelerated play.
    pub edges: u64,
    /// By move, the levels that it goes down.
    pub drops: Vec<u64>,
    pub accelerated: bool,
    /// Of the layers.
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
