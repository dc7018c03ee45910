//! The memory of a sweep, before it starts: from its schedule where that is quick to work out, and else from formulas.

use super::cache::GeometryCache;
use super::kernel::{Grain, arena, gpu, vector};
use super::layout::{Board, Geometry, Grade, Names, Order, Shape};
use super::schedule::{Load, Schedule};
use crate::Result;
use crate::game::census::{heaviest_layer, partitions};
use crate::game::{Contest, Rules};

/// The schedule is worked out if the names have at most this many cells, which takes a tenth of a second.
const EXACT_CELLS: usize = 1 << 19;
/// For a cluster it is worth this many times as much, since only the schedule tells its traffic.
const EXACT_CELLS_FOR_RANKS: usize = 24;
/// What the formula for the window adds, for a layer that is heavier than the Gaussian says.
const WINDOW_MARGIN: f64 = 1.08;
/// What holes may waste beyond the plan, where that is not rehearsed.
const HOLES_MARGIN: f64 = 1.1;
/// What a rank holds beyond its share, since the borders of its range are held twice.
const RANK_MARGIN: f64 = 1.35;

const WORD_BYTES: usize = size_of::<u32>();

/// A sweep to be sized.
#[derive(Clone, Copy)]
pub struct Sizing<'a> {
    pub rules: &'a Rules,
    pub contest: &'a Contest,
    pub ranks: usize,
    pub threads: usize,
}

/// Bytes, for the rank that needs most.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// The groups that are held at once, on whichever device solves them.
    pub window: f64,
    /// The tables of names and places.
    pub tables: f64,
    /// One parcel of groups, on its way into or out of the kernel.
    pub parcel: f64,
    /// What each kernel needs besides, on its own device.
    pub cpu_scratch: f64,
    pub gpu_scratch: f64,
    /// Received from other ranks over the whole sweep; known only from the schedule.
    pub traffic: Option<f64>,
}

/// What formulas tell of a sweep in one order.
pub(super) struct Outline {
    pub order: Order,
    pub cells: usize,
    pub high_terms: usize,
    pub blocks: f64,
    pub layers: usize,
    /// The classes of blocks, of which only one can be in a tile.
    pub classes: usize,
    /// One CPU thread's scratch memory.
    worker_bytes: usize,
    /// The words of the largest block.
    pub block_words: usize,
    /// Of all ranks together: the words of all groups, of the heaviest layer and of the window.
    pub words: f64,
    layer_words: f64,
    pub window_words: f64,
}

/// For each value up to n, the number of names that have it.
fn names_by_value(high_terms: &[Grade], n: usize) -> Vec<f64> {
    let terms: Vec<u64> = [1].into_iter().chain(high_terms.iter().map(|term| term.value as u64)).collect();
    let mut empty_name = vec![0.0; n + 1];
    empty_name[0] = 1.0;
    partitions(&terms, empty_name)
}

impl Sizing<'_> {
    pub(super) fn outline(&self, order: Order) -> Outline {
        let n = self.rules.n as usize;
        let high_terms = order.high_terms(self.rules);
        let shape = Shape::new(self.rules, order.block, n);
        let block_words: Vec<f64> =
            (0..=n).map(|r| (shape.stored_plane_words(r) * self.contest.period) as f64).collect();
        let names = names_by_value(&high_terms, n);
        // The words of all blocks whose names are worth `least` or more.
        let words_from = |least: usize| (least..=n).map(|value| names[value] * block_words[n - value]).sum::<f64>();
        let words = words_from(0);

        // A block stays for its own layer, and then for the longest rise of a move that could have made one of its
        // pieces. Those are no larger than its value allows.
        let mut stay = 1.0;
        let mut longest_rise = 0;
        for (index, (term, rise)) in high_terms.iter().zip(order.rises(self.rules)).enumerate() {
            let share = if index == 0 { 1.0 } else { words_from(term.value as usize) / words };
            stay += share * (rise - longest_rise).max(0) as f64;
            longest_rise = longest_rise.max(rise);
        }
        let (values, levels): (Vec<u64>, Vec<i64>) =
            high_terms.iter().map(|term| (term.value as u64, term.level)).unzip();
        let layer_words = words * heaviest_layer(&values, &levels, block_words);
        let (_, greedy) = self.rules.extremes();
        let high_counts = greedy.iter().skip(order.block.low_terms());
        let top_level: i64 = levels.iter().zip(high_counts).map(|(level, &count)| level * i64::from(count)).sum();
        Outline {
            order,
            cells: Names::count_cells(&high_terms, n),
            high_terms: high_terms.len(),
            blocks: names.iter().sum(),
            layers: top_level as usize + 1,
            classes: shape.class_modulus(order.block),
            worker_bytes: self.worker_bytes(&shape, order),
            block_words: shape.plane_words[n] * self.contest.period,
            words,
            layer_words,
            window_words: (WINDOW_MARGIN * stay * layer_words).min(words),
        }
    }

    fn worker_bytes(&self, shape: &Shape, order: Order) -> usize {
        vector::worker_bytes(&self.rules.moves, shape, order.block, self.rules.n as usize, self.contest.period)
    }

    /// The bytes of all groups, as a table's scratch file holds them.
    pub fn stored_bytes(&self, order: Order) -> f64 {
        WORD_BYTES as f64 * self.outline(order).words
    }

    pub fn is_quick_to_schedule(&self, order: Order) -> bool {
        let cells = Names::count_cells(&order.high_terms(self.rules), self.rules.n as usize);
        cells <= EXACT_CELLS * if self.ranks > 1 { EXACT_CELLS_FOR_RANKS } else { 1 }
    }

    /// If the schedule is worked out, its geometry comes from `cache`, and serves every n up to `top`.
    pub fn footprint(&self, order: Order, cache: &GeometryCache, top: u64) -> Result<Footprint> {
        match self.is_quick_to_schedule(order) {
            true => self.scheduled(order, cache, top),
            false => Ok(self.estimated(&self.outline(order))),
        }
    }

    /// Always from the schedule, which for the largest sweeps takes a second or so.
    pub fn scheduled(&self, order: Order, cache: &GeometryCache, top: u64) -> Result<Footprint> {
        let board = Board::new(cache.get(self.rules, order, top)?, self.rules, self.contest);
        let loads = Schedule::new(&board, self.ranks).loads();
        let most = |of: &dyn Fn(&Load) -> usize| loads.iter().map(of).max().unwrap_or(0) as f64;
        let steps = board.geometry.steps.len();
        let worker_bytes = self.worker_bytes(&board.geometry.shape, order);
        let window_words = match self.ranks {
            1 => arena::rehearse(&board, &loads[0])? as f64,
            _ => HOLES_MARGIN * most(&arena::planned_words),
        };
        Ok(Footprint {
            window: WORD_BYTES as f64 * window_words,
            tables: board.geometry.bytes() as f64,
            parcel: most(&parcel_bytes),
            cpu_scratch: most(&|load| vector::scratch_bytes(worker_bytes, steps, board.n, load, self.threads)),
            gpu_scratch: most(&|load| gpu::scratch_bytes(steps, board.n, load)),
            traffic: Some(most(&|load| WORD_BYTES * load.received_words)),
        })
    }

    pub(super) fn estimated(&self, outline: &Outline) -> Footprint {
        let n = self.rules.n as usize;
        let share = if self.ranks > 1 { RANK_MARGIN / self.ranks as f64 } else { 1.0 };
        let window_words = share * outline.window_words;
        // The values in a layer spread so widely that no group has a fiftieth of it, unless it is a single block.
        let largest_group = (outline.layer_words / 50.0).max(outline.block_words as f64);
        let blocks_per_word = outline.blocks / outline.words;
        // Beyond any machine's memory, all but the window itself is of no account.
        let count = |words: f64| words.min(1e15) as usize;
        let load = Load {
            peak_words: count(window_words),
            largest_group: count(largest_group),
            most_blocks_in_group: count(2.0 * largest_group * blocks_per_word),
            most_blocks_in_layer: count(2.0 * outline.layer_words * blocks_per_word).max(self.threads),
            ..Load::default()
        };
        let steps = self.rules.moves.len();
        let waste = arena::planned_words(&load) - load.peak_words;
        Footprint {
            window: WORD_BYTES as f64 * (window_words + waste as f64),
            tables: Geometry::bytes_for(n, outline.high_terms, outline.cells) as f64,
            parcel: parcel_bytes(&load) as f64,
            cpu_scratch: vector::scratch_bytes(outline.worker_bytes, steps, n, &load, self.threads) as f64,
            gpu_scratch: gpu::scratch_bytes(steps, n, &load) as f64,
            traffic: None,
        }
    }
}

fn parcel_bytes(load: &Load) -> usize {
    WORD_BYTES * Grain::DEFAULT.parcel_words.min(load.peak_words).max(load.largest_group)
}
