//! The peaks of a complete game's stream, known without a search.

use super::memory::StreamMemory;
use super::sizes::LayerSizes;
use crate::error::Result;
use crate::game::Rules;

/// On the CPU, [`Stream::bytes`](super::stream::Stream::bytes) never passes `kernel_bytes + host_bytes`.
#[derive(Clone, Copy)]
pub struct Extent {
    /// Positions in the largest layer.
    pub layer: f64,
    /// Positions in the largest window, with the layer that has just been made.
    pub window: f64,
    /// The most layers in a window.
    pub window_layers: f64,
    /// Bytes of keys and scratch space, wherever the kernel keeps them.
    pub kernel_bytes: f64,
    /// Bytes that the host holds besides: the layers of the window, and the driver's lists.
    pub host_bytes: f64,
}

impl Extent {
    pub fn of(rules: &Rules, sizes: &LayerSizes, on_gpu: bool) -> Result<Self> {
        let memory = StreamMemory::new(rules, on_gpu)?;
        let mut extent = Self { layer: 0.0, window: 0.0, window_layers: 0.0, kernel_bytes: 0.0, host_bytes: 0.0 };
        for load in sizes.window_loads() {
            let beside_layers = memory.beside_layers(&load);
            extent.layer = load.widest;
            extent.window = extent.window.max(load.positions.min(sizes.positions));
            extent.window_layers = extent.window_layers.max(load.layers);
            extent.kernel_bytes = extent.kernel_bytes.max(beside_layers.kernel);
            extent.host_bytes = extent.host_bytes.max(beside_layers.host + load.layer_bytes);
        }
        Ok(extent)
    }
}
