//! All the memory of a sweep, from the load of each rank: that of its schedule, or one made up from formulas.

use super::outline::Outline;
use crate::sweep::cache::SHARED_BYTES;
use crate::sweep::kernel::{Grain, arena, gpu};
use crate::sweep::layout::WORD_BYTES;
use crate::sweep::schedule::Load;

/// What a rank holds beyond its share, since the borders of its range are held twice.
const RANK_MARGIN: f64 = 1.35;
/// Borders do not shrink with the range, so among many ranks they are most of it. In the schedules of Fibonacci at
/// n = 1600, on 4 to 256 ranks, they come to 3 to 5% of the whole window.
const BORDERS_SHARE: f64 = 0.05;
/// The values in a large layer spread so widely that it has at least so many times the words of any group, unless
/// that is a single block.
const GROUPS_IN_LAYER: f64 = 50.0;
/// How many times as many blocks a word may have in some layer as in the whole sweep.
const BLOCKS_MARGIN: f64 = 2.0;
/// Beyond so many words, which no machine has, all but the window itself is of no account.
const COUNTABLE_WORDS: f64 = 1e15;

/// Bytes, for the rank that needs most.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    /// The groups that are held at once with their holes, on whichever device solves them.
    pub window: f64,
    /// What a CPU may take besides, for more holes.
    pub reserve: f64,
    /// The tables of shapes, names and places.
    pub tables: f64,
    /// One parcel of groups, on its way into or out of the kernel.
    pub parcel: f64,
    /// What each kernel needs besides, on its own device.
    pub cpu_scratch: f64,
    pub gpu_scratch: f64,
    /// What the host needs to check a GPU's samples.
    pub samples: f64,
    /// The most that a GPU must keep in one buffer.
    pub largest_buffer: f64,
    /// Received from other ranks over the whole sweep; known only from the schedule.
    pub traffic: Option<f64>,
}

impl Footprint {
    /// For a game with so many `steps`, from the load of each rank.
    pub fn of_loads(outline: &Outline, steps: usize, threads: usize, loads: &[Load]) -> Self {
        let most = |of: &dyn Fn(&Load) -> usize| loads.iter().map(of).max().unwrap_or(0) as f64;
        let entries = outline.high_terms * outline.cells;
        let sampler = |load: &Load| gpu::sampler_size(steps, outline.block_words, load);
        Self {
            window: most(&|load| WORD_BYTES * arena::planned_words(load)),
            reserve: most(&|load| WORD_BYTES * (arena::words_with_reserve(load) - arena::planned_words(load))),
            // The geometry may be that of a larger n, if it is small.
            tables: outline.table_bytes().max(SHARED_BYTES) as f64,
            parcel: most(&parcel_bytes),
            cpu_scratch: most(&|load| outline.cpu_scratch.bytes(load, 1, threads)),
            gpu_scratch: most(&|load| gpu::scratch_bytes(steps, outline.n, load) + sampler(load).device_bytes()),
            samples: most(&|load| sampler(load).host_bytes()),
            largest_buffer: most(&|load| {
                WORD_BYTES * gpu::largest_buffer_words(steps, entries, load).max(sampler(load).words)
            }),
            traffic: Some(most(&|load| WORD_BYTES * load.received_words)),
        }
    }

    /// The same from the words of the window over all `ranks`.
    pub fn of_window(outline: &Outline, steps: usize, threads: usize, ranks: usize, window_words: f64) -> Self {
        let mut load = supposed_load(outline, ranks, window_words);
        // Where blocks are few, a layer may have far more than its share, and give every thread one.
        load.most_blocks_in_layer = load.most_blocks_in_layer.max(threads.min(outline.blocks as usize));
        let window = window_bytes(outline, ranks, window_words);
        Self { window, traffic: None, ..Self::of_loads(outline, steps, threads, &[load]) }
    }
}

/// About the bytes by which the orders of a game differ.
pub fn rough_bytes(outline: &Outline, ranks: usize) -> f64 {
    window_bytes(outline, ranks, outline.rough_window_words) + outline.table_bytes() as f64
}

fn share_of_a_rank(ranks: usize) -> f64 {
    if ranks <= 1 {
        return 1.0;
    }
    let even_share = (ranks as f64).recip();
    (RANK_MARGIN * even_share).max(even_share + BORDERS_SHARE)
}

fn window_bytes(outline: &Outline, ranks: usize, window_words: f64) -> f64 {
    let load = supposed_load(outline, ranks, window_words);
    let spare_words = arena::planned_words(&load) - load.peak_words;
    WORD_BYTES as f64 * (share_of_a_rank(ranks) * window_words + spare_words as f64)
}

fn supposed_load(outline: &Outline, ranks: usize, window_words: f64) -> Load {
    let count = |amount: f64| amount.min(COUNTABLE_WORDS).ceil() as usize;
    let blocks_in = |words: f64| count(BLOCKS_MARGIN * outline.blocks * (words / outline.words));
    let largest_group = (outline.layer_words / GROUPS_IN_LAYER).max(outline.block_words as f64);
    Load {
        peak_words: count(share_of_a_rank(ranks) * window_words),
        largest_group: count(largest_group),
        // A stretched order's layers differ much from their neighbours, so only this is sure.
        most_words_in_layer: count(window_words),
        most_blocks_in_group: blocks_in(largest_group),
        most_blocks_in_layer: blocks_in(outline.layer_words),
        ..Load::default()
    }
}

fn parcel_bytes(load: &Load) -> usize {
    WORD_BYTES * Grain::DEFAULT.parcel_words.min(load.peak_words).max(load.largest_group)
}
