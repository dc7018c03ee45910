//! A layer without its keys, and the moves that lead into one.

use std::ops::Range;
use std::sync::Arc;

use super::memory::layer_bytes;
use super::planes::Planes;

/// The positions of one level, in the order of their keys.
#[derive(Debug, PartialEq)]
pub struct Layer {
    /// How far below the start it lies.
    pub level: u64,
    /// The level of the last layer that one of its moves leads to; its own if it has no move.
    pub reach: u64,
    /// For each move, the positions of this layer at which it arrives.
    pub arrivals: Planes,
    /// For each move, the positions where it is legal.
    pub departures: Planes,
}

impl Layer {
    /// The number of its positions.
    pub fn len(&self) -> usize {
        self.departures.len()
    }

    pub fn bytes(&self) -> u64 {
        layer_bytes(self.len() as f64, self.departures.moves()) as u64
    }
}

/// A move, and the earlier layer from which it leads into the one being made.
#[derive(Clone)]
pub struct Feeder {
    /// The index of the move.
    pub played: usize,
    pub layer: Arc<Layer>,
}

impl Feeder {
    /// `range` of its layer, less the positions at either end where its move is not legal.
    pub(super) fn trim(&self, range: Range<usize>) -> Range<usize> {
        self.layer.departures.trim(self.played, range)
    }
}
