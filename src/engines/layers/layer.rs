//! A layer without its keys, the moves that lead into one, and what the stream asks of the device that makes its
//! layers.

use std::ops::Range;
use std::sync::Arc;

use super::planes::Planes;
use super::sizes::{WindowLoad, layer_bytes};
use crate::error::Result;
use crate::run::Run;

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

/// Both ends of the edges at some consecutive positions.
pub struct EdgeEnds {
    pub arrivals: Planes,
    pub departures: Planes,
}

/// Makes layers and keeps their keys. The CPU and the GPU give identical results.
pub trait Expander: Send {
    /// Makes the layer at `level` from its feeders, which are ordered by move. With none, it holds the start.
    fn expand(&mut self, level: u64, feeders: &[Feeder], run: &Run) -> Result<EdgeEnds>;

    /// The lanes of the keys of a layer in the window, key after key.
    fn keys(&mut self, level: u64) -> Result<Vec<u32>>;

    /// Drops the keys of a layer.
    fn release(&mut self, level: u64);

    /// The host memory in use, given what is in the window.
    fn host_bytes(&self, load: &WindowLoad) -> u64;
}
