//! What the stream asks of the device that makes its layers.

use super::layer::Feeder;
use super::memory::WindowLoad;
use super::planes::Planes;
use crate::error::Result;
use crate::run::Run;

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
