//! The name of a position in a DAG, and a value for each.

use std::ops::Index;

/// A list's own fields, and the allocator's header and rounding.
const LIST_HEADER_BYTES: f64 = 56.0;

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
