//! The bytes that a stream takes, as a function of what is in its window.
//!
//! A running stream declares its memory by these formulas, from the layers that it has made. Sizing uses the same
//! ones, on the layers that [`LayerSizes`](super::sizes::LayerSizes) foretells. They are in floats, since a game that
//! is refused may pass 2^64 bytes.

use super::packing::Packing;
use super::planes::{PlaneLine, TILE};
use crate::error::Result;
use crate::game::Rules;
use crate::gpu::{MIN_BUFFER_BYTES, SCRATCH_ROOM};
use crate::run::Need;

/// A layer's own fields, its place in a list, and the allocator's headers for its five blocks.
const LAYER_HEADER_BYTES: f64 = 256.0;
/// A layer's entries in the maps of the window, of the keys and of the pending layers.
const WINDOW_ENTRY_BYTES: f64 = 320.0;
/// A pending feeder, in a list that grows by doubling.
const FEEDER_BYTES: f64 = 32.0;

/// The CPU's list of a layer's keys has room for one more in this many, so that a somewhat larger layer can reuse it.
pub const KEYS_PER_SPARE_KEY: usize = 8;
/// The copies of a layer's keys and sets that the CPU holds, beside the window, while it makes the layer: the unions
/// of its pieces, and the lists from which those are merged. The allocator keeps that memory for the next layer.
const CPU_SCRATCH_COPIES: f64 = 3.0;

/// The most keys that the GPU reads for one piece: few enough for three rounds of `scan`, and for a watchdog.
pub const MAX_SLOTS: usize = 1 << 26;
/// For each move, at most: its entries in the tables of moves and ranges, and the slots that pad its range.
const GPU_BYTES_PER_MOVE: f64 = 512.0;
/// The binding that every GPU offers.
const LEAST_BINDING_BYTES: f64 = (128 << 20) as f64;
/// The GPU is so many layers ahead of the stream.
const LAYERS_AHEAD: f64 = 2.0;
/// The GPU's buffers besides the keys of each layer: its tables and its scratch space.
const OTHER_BUFFERS: f64 = 8.0;

/// The keys for which the GPU is given room in a piece, if none so far has had more than the `widest`.
pub fn key_room(widest: f64) -> f64 {
    1.25 * widest + 4.0
}

/// The bytes of a [`Layer`](super::layer::Layer) of `positions` positions.
pub fn layer_bytes(positions: f64, moves: usize) -> f64 {
    let tiles = (positions / TILE as f64).ceil();
    let plane_bytes = tiles * size_of::<PlaneLine>() as f64 + size_of::<u64>() as f64;
    2.0 * moves as f64 * plane_bytes + LAYER_HEADER_BYTES
}

/// What is in a window.
#[derive(Clone, Copy)]
pub struct WindowLoad {
    moves: usize,
    pub layers: f64,
    pub positions: f64,
    /// The bytes of those layers, without their keys.
    pub layer_bytes: f64,
    /// The positions of the largest layer so far, which the scratch space has grown to serve.
    pub widest: f64,
}

impl WindowLoad {
    pub(super) fn empty(moves: usize) -> Self {
        Self { moves, layers: 0.0, positions: 0.0, layer_bytes: 0.0, widest: 0.0 }
    }

    pub(super) fn add(&mut self, positions: f64) {
        self.layers += 1.0;
        self.positions += positions;
        self.layer_bytes += layer_bytes(positions, self.moves);
        self.widest = self.widest.max(positions);
    }

    pub(super) fn remove(&mut self, positions: f64) {
        self.layers -= 1.0;
        self.positions -= positions;
        self.layer_bytes -= layer_bytes(positions, self.moves);
    }

    /// The driver's maps and lists. Every pending feeder is a move out of a layer in the window.
    pub(super) fn bookkeeping_bytes(&self) -> f64 {
        self.layers * (WINDOW_ENTRY_BYTES + self.moves as f64 * FEEDER_BYTES)
    }
}

/// The formulas for the stream of one game, on the CPU or on a GPU.
#[derive(Clone, Copy)]
pub struct StreamMemory {
    on_gpu: bool,
    moves: f64,
    key_bytes: f64,
    /// Of a set of moves.
    set_bytes: f64,
}

impl StreamMemory {
    pub fn new(rules: &Rules, on_gpu: bool) -> Result<Self> {
        Ok(Self { on_gpu, ..Self::on_cpu(&Packing::new(rules)?) })
    }

    pub(super) fn on_cpu(packing: &Packing) -> Self {
        Self {
            on_gpu: false,
            moves: packing.moves.len() as f64,
            key_bytes: (packing.lanes * size_of::<u32>()) as f64,
            set_bytes: (packing.set_words * size_of::<u32>()) as f64,
        }
    }

    /// All that the stream holds but the layers of its window.
    pub fn beside_layers(&self, load: &WindowLoad) -> Need {
        if self.on_gpu {
            Need {
                host: load.bookkeeping_bytes() + self.key_copy_bytes(load) + self.staging_bytes(load),
                kernel: self.gpu_bytes(load),
            }
        } else {
            Need { host: load.bookkeeping_bytes(), kernel: self.cpu_bytes(load) }
        }
    }

    /// The [`Keys`](super::packing::Keys) of the largest layer so far.
    pub fn keys_bytes(&self, load: &WindowLoad) -> f64 {
        load.widest * self.key_bytes
    }

    /// The CPU's keys and scratch space.
    pub(super) fn cpu_bytes(&self, load: &WindowLoad) -> f64 {
        let keys = load.positions * self.key_bytes * (1.0 + 1.0 / KEYS_PER_SPARE_KEY as f64);
        keys + CPU_SCRATCH_COPIES * load.widest * (self.key_bytes + self.set_bytes)
    }

    /// The GPU's keys and scratch buffers.
    fn gpu_bytes(&self, load: &WindowLoad) -> f64 {
        // The feeders' keys are copied into one binding, each layer at most once.
        let feeder_keys = load.positions.min(MAX_SLOTS as f64) * self.key_bytes;
        // A slot has a set of moves, and two bits among the claims.
        let slots = (load.widest * self.moves).min(MAX_SLOTS as f64) * (self.set_bytes + 0.25);
        let room = key_room(load.widest);
        let piece = room * (self.key_bytes + self.set_bytes) + layer_bytes(room, self.moves as usize);
        let window = (load.positions + LAYERS_AHEAD * load.widest) * self.key_bytes;
        let rounding = (load.layers + LAYERS_AHEAD + OTHER_BUFFERS) * MIN_BUFFER_BYTES as f64;
        window + rounding + SCRATCH_ROOM * (feeder_keys + slots + piece) + GPU_BYTES_PER_MOVE * self.moves
    }

    /// The host reads the planes of one layer while those of the next arrive.
    fn staging_bytes(&self, load: &WindowLoad) -> f64 {
        2.0 * SCRATCH_ROOM * layer_bytes(load.widest, self.moves as usize)
    }

    /// The host's copies of the GPU's keys, with which it cuts up a layer that may not fit one binding.
    fn key_copy_bytes(&self, load: &WindowLoad) -> f64 {
        let slot_bytes = self.key_bytes.max(2.0 * self.set_bytes);
        let may_be_cut = load.widest * self.moves * slot_bytes > LEAST_BINDING_BYTES;
        if may_be_cut { load.positions * self.key_bytes } else { 0.0 }
    }
}
