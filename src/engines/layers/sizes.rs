//! The layers of a complete game as they will come, known without a search.
//!
//! Their sizes are [counted](super::counting) exactly. Only a game beyond any machine, or with millions of levels, gets
//! a guess: the level is taken to be Gaussian, and a plateau of layers of the largest size stands in for all of them.
//!
//! The bytes that a stream takes are a function of what is in its window. A running stream declares its memory by the
//! formulas of [`StreamMemory`], from the layers that it has made. Sizing uses the same ones, on the layers that
//! [`LayerSizes`] foretells. They are in floats, since a game that is refused may pass 2^64 bytes.

use std::ops::Range;

use super::counting::LayerCounter;
use super::packing::Packing;
use super::planes::{PlaneLine, TILE};
use crate::error::Result;
use crate::game::{GameSize, MAX_COUNTED, MoveVector, Rules, greedy, heaviest_layer_of, value};
use crate::gpu::{MIN_BUFFER_BYTES, SCRATCH_ROOM};
use crate::run::Need;

/// The true largest layer is somewhat above the Gaussian's.
const GUESS_MARGIN: f64 = 1.1;
/// Keeps a plateau short. No game that is sized by its layers has a longer drop.
const MAX_GUESSED_DROP: u64 = 1 << 10;

/// Counting takes some tens of bytes for each level, and a model of a job's memory goes through a window at each.
const MAX_COUNTED_LEVELS: usize = 1 << 21;
const MAX_MODELLED_STEPS: u64 = 1 << 28;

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

/// The levels between which one move is played.
#[derive(Clone)]
pub struct MoveLevels {
    /// It departs from no other level.
    pub departures: Range<usize>,
    pub drop: usize,
}

impl MoveLevels {
    /// It arrives at no other level.
    pub fn arrivals(&self) -> Range<usize> {
        self.departures.start + self.drop..self.departures.end + self.drop
    }
}

pub struct LayerSizes {
    /// Whether the sizes are exact, and no plateau.
    pub is_counted: bool,
    /// The positions of the whole game.
    pub positions: f64,
    /// The number of layers of the whole game.
    pub layers: f64,
    /// The bytes of all [`Layer`](super::Layer)s of the game.
    pub layer_bytes: f64,
    /// The positions at each level, or at those of the plateau.
    pub by_level: Vec<f64>,
    pub moves: Vec<MoveLevels>,
}

impl LayerSizes {
    /// For a game that is not complete, this is no more than a guess. One that is must have been weighed term by term.
    pub fn of(rules: &Rules) -> Result<Self> {
        let no_pieces = vec![0; rules.terms.len()];
        let levels = levels_with(rules, &no_pieces).len();
        let counter = LayerCounter { rules, marks: &vec![0; rules.terms.len()], levels };
        let longest_drop = rules.drops.iter().copied().max().unwrap_or(0);
        if rules.is_complete()
            && rules.n <= MAX_COUNTED
            && levels <= MAX_COUNTED_LEVELS
            && levels as u64 * longest_drop <= MAX_MODELLED_STEPS
            && let Some(by_level) = counter.having(&no_pieces)
        {
            return Ok(Self::counted(rules, by_level.iter().map(|layer| layer.positions).collect()));
        }
        Self::guessed(rules, levels as f64)
    }

    fn counted(rules: &Rules, by_level: Vec<f64>) -> Self {
        let levels_of = |(played, &drop): (&MoveVector, &u64)| MoveLevels {
            departures: levels_with(rules, &played.take),
            drop: drop as usize,
        };
        let layers = by_level.iter().filter(|&&positions| positions > 0.0);
        Self {
            is_counted: true,
            positions: by_level.iter().sum(),
            layers: layers.clone().count() as f64,
            layer_bytes: layers.map(|&positions| layer_bytes(positions, rules.moves.len())).sum(),
            moves: rules.moves.iter().zip(&rules.drops).map(levels_of).collect(),
            by_level,
        }
    }

    fn guessed(rules: &Rules, levels: f64) -> Result<Self> {
        let positions = GameSize::of(rules)?.positions.as_f64();
        let share = heaviest_layer_of(rules);
        let widest = (GUESS_MARGIN * share * positions).clamp(1.0, positions);
        let drops = rules.drops.iter().map(|&drop| drop.min(MAX_GUESSED_DROP) as usize);
        // Long enough for a full window in which every move both departs and arrives.
        let plateau = 2 * drops.clone().max().unwrap_or(0) + 1;
        let layers = levels.clamp(1.0, positions);
        Ok(Self {
            is_counted: false,
            positions,
            layers,
            layer_bytes: layers * layer_bytes(positions / layers, rules.moves.len()),
            by_level: vec![widest; plateau],
            moves: drops.map(|drop| MoveLevels { departures: 0..plateau, drop }).collect(),
        })
    }

    pub fn longest_drop(&self) -> usize {
        self.moves.iter().map(|levels| levels.drop).max().unwrap_or(0)
    }

    /// For each level, what is in the window of a stream that has just made that layer.
    pub fn window_loads(&self) -> impl Iterator<Item = WindowLoad> {
        let mut load = WindowLoad::empty(self.moves.len());
        let mut window: Vec<HeldLayer> = Vec::new();
        self.by_level.iter().enumerate().map(move |(level, &positions)| {
            for expired in window.extract_if(.., |held| held.reach < level) {
                load.remove(expired.positions);
            }
            if positions > 0.0 {
                window.push(HeldLayer { reach: self.reach(level), positions });
                load.add(positions);
            }
            load
        })
    }

    /// The last level that a move from `level` may lead to.
    pub fn reach(&self, level: usize) -> usize {
        let departing = self.moves.iter().filter(|levels| levels.departures.contains(&level));
        level + departing.map(|levels| levels.drop).max().unwrap_or(0)
    }
}

struct HeldLayer {
    reach: usize,
    positions: f64,
}

/// The levels of the partitions of n that contain `pieces`.
///
/// What else such a partition holds is a position of the game of the remaining total. That game runs from all ones to
/// the greedy decomposition, or back, so those two have the extreme levels.
fn levels_with(rules: &Rules, pieces: &[u32]) -> Range<usize> {
    let Some(rest) = u128::from(rules.n).checked_sub(value(&rules.terms, pieces)) else {
        return 0..0;
    };
    let mut with_ones = pieces.to_vec();
    with_ones[0] += rest as u32;
    let mut with_greedy = greedy(&rules.terms, rest as u64);
    for (count, given) in with_greedy.iter_mut().zip(pieces) {
        *count += given;
    }
    let [one_end, other_end] = [with_ones, with_greedy].map(|counts| rules.level(&counts).max(0) as usize);
    one_end.min(other_end)..one_end.max(other_end).saturating_add(1)
}

/// The peaks of a complete game's stream, known without a search.
///
/// On the CPU, [`Stream::bytes`](super::Stream::bytes) never passes `kernel_bytes + host_bytes`.
#[derive(Clone, Copy, Default)]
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
        let mut extent = Self::default();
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

/// The keys for which the GPU is given room in a piece, if none so far has had more than the `widest`.
pub fn key_room(widest: f64) -> f64 {
    1.25 * widest + 4.0
}

/// The bytes of a [`Layer`](super::Layer) of `positions` positions.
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
    /// The bytes of a set of moves.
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

    /// The [`Keys`](super::Keys) of the largest layer so far.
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
