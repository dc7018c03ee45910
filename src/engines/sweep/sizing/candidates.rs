//! The orders worth trying for a sweep, and all the memory that one takes: from the load of each rank, which is that of
//! its schedule or one made up from formulas.
//!
//! # The orders
//!
//! More stretch gives a thinner window, but more and smaller layers. On a CPU their tiles are less full, and on a GPU
//! each is a few dispatches that wait for each other. Single columns give a thinner window too, and fill the tiles of
//! a game with few pyramids; but every block must find its children.
//!
//! So each device has a *usual* order, which it takes where there is room, and below it *fallbacks* that need less
//! memory and more time.

use super::size_estimate::SizeEstimate;
use crate::engines::sweep::cache::SHARED_BYTES;
use crate::engines::sweep::kernel::{ChunkSizes, arena, gpu};
use crate::engines::sweep::layout::{BlockSize, Names, Order, WORD_BYTES};
use crate::engines::sweep::schedule::Load;
use crate::game::Rules;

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
    /// One transfer buffer of groups, on its way into or out of the kernel.
    pub transfer: f64,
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
    pub fn of_loads(estimate: &SizeEstimate, steps: usize, threads: usize, loads: &[Load]) -> Self {
        let most = |of: &dyn Fn(&Load) -> usize| loads.iter().map(of).max().unwrap_or(0) as f64;
        let entries = estimate.high_terms * estimate.cells;
        let sampler = |load: &Load| gpu::sampler_size(steps, estimate.block_words, load);
        Self {
            window: most(&|load| WORD_BYTES * arena::planned_words(load)),
            reserve: most(&|load| WORD_BYTES * (arena::words_with_reserve(load) - arena::planned_words(load))),
            // The geometry may be that of a larger n, if it is small.
            tables: estimate.table_bytes().max(SHARED_BYTES) as f64,
            transfer: most(&transfer_bytes),
            cpu_scratch: most(&|load| estimate.cpu_scratch.bytes(load, 1, threads)),
            gpu_scratch: most(&|load| gpu::scratch_bytes(steps, estimate.n, load) + sampler(load).device_bytes()),
            samples: most(&|load| sampler(load).host_bytes()),
            largest_buffer: most(&|load| {
                WORD_BYTES * gpu::largest_buffer_words(steps, entries, load).max(sampler(load).words)
            }),
            traffic: Some(most(&|load| WORD_BYTES * load.received_words)),
        }
    }

    /// The same from the words of the window over all `ranks`.
    pub fn of_window(estimate: &SizeEstimate, steps: usize, threads: usize, ranks: usize, window_words: f64) -> Self {
        let mut load = supposed_load(estimate, ranks, window_words);
        // Where blocks are few, a layer may have far more than its share, and give every thread one.
        load.most_blocks_in_layer = load.most_blocks_in_layer.max(threads.min(estimate.blocks as usize));
        let window = window_bytes(estimate, ranks, window_words);
        Self { window, traffic: None, ..Self::of_loads(estimate, steps, threads, &[load]) }
    }
}

/// About the bytes by which the orders of a game differ.
pub fn rough_bytes(estimate: &SizeEstimate, ranks: usize) -> f64 {
    window_bytes(estimate, ranks, estimate.rough_window_words) + estimate.table_bytes() as f64
}

fn share_of_a_rank(ranks: usize) -> f64 {
    if ranks <= 1 {
        return 1.0;
    }
    let even_share = (ranks as f64).recip();
    (RANK_MARGIN * even_share).max(even_share + BORDERS_SHARE)
}

fn window_bytes(estimate: &SizeEstimate, ranks: usize, window_words: f64) -> f64 {
    let load = supposed_load(estimate, ranks, window_words);
    let spare_words = arena::planned_words(&load) - load.peak_words;
    WORD_BYTES as f64 * (share_of_a_rank(ranks) * window_words + spare_words as f64)
}

fn supposed_load(estimate: &SizeEstimate, ranks: usize, window_words: f64) -> Load {
    let count = |amount: f64| amount.min(COUNTABLE_WORDS).ceil() as usize;
    let blocks_in = |words: f64| count(BLOCKS_MARGIN * estimate.blocks * (words / estimate.words));
    let largest_group = (estimate.layer_words / GROUPS_IN_LAYER).max(estimate.block_words as f64);
    Load {
        peak_words: count(share_of_a_rank(ranks) * window_words),
        largest_group: count(largest_group),
        // A stretched order's layers differ much from their neighbours, so only this is sure.
        most_words_in_layer: count(window_words),
        most_blocks_in_group: blocks_in(largest_group),
        most_blocks_in_layer: blocks_in(estimate.layer_words),
        ..Load::default()
    }
}

fn transfer_bytes(load: &Load) -> usize {
    WORD_BYTES * ChunkSizes::DEFAULT.transfer_words.min(load.peak_words).max(load.largest_group)
}

const STRETCHES: [u16; 8] = [2, 4, 8, 12, 16, 24, 32, 64];
/// A further stretch must leave no more than this share of the memory, or it is not worth trying.
const WORTHWHILE: f64 = 0.98;

/// A CPU thins a window that is larger than this, since other programs want memory too...
const MODEST_BYTES: f64 = 3e9;
/// ...as long as it takes at most so many times as long.
const AFFORDABLE: f64 = 1.15;
/// An order that takes so many times as long as the fastest is slow enough to tell the user.
const SLOW: f64 = 2.0;

pub struct OrderCandidates<'a> {
    pub rules: &'a Rules,
    pub planes: usize,
    pub ranks: usize,
}

/// An order to fall back on.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub estimate: SizeEstimate,
    /// Whether a CPU takes over [`SLOW`] times as long in it as in the fastest.
    pub is_slow: bool,
}

impl OrderCandidates<'_> {
    fn unstretched(&self, block: BlockSize) -> SizeEstimate {
        SizeEstimate::new(self.rules, self.planes, Order { block, stretch: 0 })
    }

    fn bytes(&self, estimate: &SizeEstimate) -> f64 {
        rough_bytes(estimate, self.ranks)
    }

    /// The next stretch after that of `last`, if it is worth trying.
    fn thinner(&self, last: &SizeEstimate) -> Option<SizeEstimate> {
        let stretch = STRETCHES.into_iter().find(|&stretch| stretch > last.order.stretch)?;
        let order = Order { stretch, ..last.order };
        let cells = Names::count_cells(&order.high_terms(self.rules), last.n);
        // With a single high term, a stretch only puts empty layers between the others.
        if last.high_terms < 2 || last.is_hopeless() || !Names::can_number(last.high_terms, cells) {
            return None;
        }
        let next = SizeEstimate::new(self.rules, self.planes, order);
        (self.bytes(&next) <= WORTHWHILE * self.bytes(last)).then_some(next)
    }

    /// `first`, and then its stretches for as long as the memory falls.
    fn stretches(&self, first: SizeEstimate) -> impl Iterator<Item = SizeEstimate> {
        std::iter::successors(Some(first), |last| self.thinner(last))
    }

    pub fn usual_on_cpu(&self) -> SizeEstimate {
        let columns = self.unstretched(BlockSize::Column);
        if columns.is_hopeless() {
            return columns;
        }
        let pyramids = self.unstretched(BlockSize::Pyramid);
        let mut usual = if columns.thread_seconds() < pyramids.thread_seconds() { columns } else { pyramids };
        let most_seconds = AFFORDABLE * usual.thread_seconds();
        while self.bytes(&usual) > MODEST_BYTES
            && let Some(thinner) = self.thinner(&usual)
            && thinner.thread_seconds() <= most_seconds
        {
            usual = thinner;
        }
        usual
    }

    /// The orders that are smaller than `usual`, fastest first.
    pub fn smaller_on_cpu(&self, usual: &SizeEstimate) -> Vec<Candidate> {
        let mut outlines = Vec::new();
        for block in [BlockSize::Pyramid, BlockSize::Column] {
            outlines.extend(self.stretches(self.unstretched(block)));
        }
        outlines.sort_by(|one, other| one.thread_seconds().total_cmp(&other.thread_seconds()));
        let slow_seconds = SLOW * outlines[0].thread_seconds();
        outlines.retain(|estimate| self.bytes(estimate) < self.bytes(usual));
        outlines
            .into_iter()
            .map(|estimate| Candidate { estimate, is_slow: estimate.thread_seconds() > slow_seconds })
            .collect()
    }

    /// A GPU wants many threads and few layers.
    pub fn usual_on_gpu(&self) -> SizeEstimate {
        self.unstretched(BlockSize::Column)
    }

    /// The orders that are smaller than `usual`, fastest first.
    pub fn smaller_on_gpu(&self, usual: &SizeEstimate) -> Vec<Candidate> {
        self.stretches(*usual).skip(1).map(|estimate| Candidate { estimate, is_slow: false }).collect()
    }
}
