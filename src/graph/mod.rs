//! The graph engine: the layers of a game kept as a DAG, and folds that run backward over it on all cores.

mod fold;
pub mod values;

use std::sync::Arc;

pub use fold::Fold;

use crate::Result;
use crate::game::Rules;
use crate::layers::{Extent, Layer, Stream};
use crate::run::Run;

/// A position: its layer, and its place there. The start is `(0, 0)`.
pub type Node = (usize, usize);

pub struct Dag {
    pub layers: Vec<Arc<Layer>>,
    pub positions: u64,
    /// Single moves, also in accelerated play.
    pub edges: u64,
    drops: Vec<u64>,
    accelerated: bool,
    bytes: u64,
}

impl Dag {
    /// About the bytes of a complete game's DAG with a fold of `value` bytes a position running over it.
    pub fn bytes_for(rules: &Rules, extent: &Extent, value: usize) -> f64 {
        let rays = if rules.accelerated { rules.moves.len() } else { 0 };
        extent.positions * rules.moves.len() as f64 / 4.0 + extent.window * (value * (1 + rays)) as f64
    }

    pub fn build(rules: &Rules, mut stream: Stream, run: &Run) -> Result<Self> {
        let (mut layers, mut bytes) = (Vec::new(), 0);
        while let Some((layer, _)) = stream.next(run)? {
            bytes += layer.bytes();
            layers.push(layer);
            run.hold(bytes + stream.bytes())?;
            run.step("expanding", stream.positions, stream.expected())?;
        }
        let (positions, edges) = (stream.positions, stream.edges);
        Ok(Self { layers, positions, edges, drops: rules.drops.clone(), accelerated: rules.accelerated, bytes })
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The layer that move `m` leads to from layer `from`, if it is legal anywhere there.
    fn target(&self, from: usize, m: usize) -> Option<usize> {
        let layer = &self.layers[from];
        let level = (layer.departures.count(m) > 0).then(|| layer.level + self.drops[m])?;
        self.layers.binary_search_by_key(&level, |layer| layer.level).ok()
    }

    /// Where move `m` leads from a position.
    pub fn child(&self, (layer, index): Node, m: usize) -> Option<Node> {
        let departures = &self.layers[layer].departures;
        let target = self.target(layer, m).filter(|_| departures.get(m, index))?;
        Some((target, departures.partners(&self.layers[target].arrivals, m, [index].into_iter())[0]))
    }
}

#[cfg(test)]
mod tests;
