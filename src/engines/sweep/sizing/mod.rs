//! Which order a sweep takes and what memory it needs, decided before it starts.
//!
//! Nearly all of that memory is the window, and three ways to size it follow each other:
//!
//! | Where | Gives | For |
//! |---|---|---|
//! | [`size_estimate`] | a rough figure, in a pass over the values up to n | ranking the orders |
//! | its envelope | a close figure, in a dozen such passes | the need of a large sweep |
//! | [`schedule`](super::schedule) | the exact figure, in a pass over all groups | the need of any other |
//!
//! Which of the last two applies depends on the sweep alone, so one order of one game has one need. [`candidates`]
//! lists the orders, and adds the tables and the scratch memory to each. [`SweepSizing`] tries them until one fits.

pub(super) mod candidates;
pub(super) mod size_estimate;
#[cfg(test)]
mod tests;

use self::candidates::{Candidate, Footprint, OrderCandidates, rough_bytes};
use self::size_estimate::SizeEstimate;
use super::cache::{GeometryCache, SHARED_BYTES};
use super::kernel::gpu::Bindings;
use super::kernel::{KernelKind, arena};
use super::layout::{BlockSize, Board, Geometry, Order, WORD_BYTES};
use super::timing;
use crate::error::{Error, Result};
use crate::game::{Contest, GameSize, MAX_COUNTED, Rules};
use crate::gpu::Gpu;
use crate::run::{Need, Run};

pub use size_estimate::table_cells;

/// A schedule is worked out if it should take at most so many nanoseconds...
const SCHEDULE_NANOSECONDS: f64 = 1.5e7;
/// ...or for a cluster so many times that, since formulas know little of how ranks share a window.
const PATIENCE_OF_RANKS: f64 = 40.0;
/// About what it takes for a cell and high term, and for a group.
const ENTRY_NANOSECONDS: f64 = 1.5;
const GROUP_NANOSECONDS: f64 = 40.0;

/// How many of the largest blocks a window may have beyond its envelope, which is smooth where they are not.
const SPARE_BLOCKS: f64 = 4.0;
/// An order is not sized closely if it would not fit in this share of its rough figure.
const LEAST_SHARE_OF_ROUGH: f64 = 0.55;
/// What holes may waste beyond the plan on a GPU, which does not close them, where that is not rehearsed.
const HOLES_MARGIN: f64 = 1.1;

/// What a thread holds of a table while it is written: a batch of blocks, both plain and compressed.
const TABLE_BATCH_BYTES: f64 = 6e6;
/// What a table and its scratch file take on disk, for each byte of the scratch file.
const DISK_PER_STORED_BYTE: f64 = 1.6;

/// A sweep to be sized. Its game must be complete.
#[derive(Clone, Copy)]
pub struct SweepSizing<'a> {
    pub rules: &'a Rules,
    /// The contest to size. Where a seating has several, the one with the longest period needs most.
    pub contest: &'a Contest,
    pub ranks: usize,
    /// The threads of one rank.
    pub threads: usize,
    /// What sizing works out is kept here for the job.
    pub geometries: &'a GeometryCache,
    /// The largest n that should be able to share the geometry. It changes no need.
    pub top: u64,
    /// None for a CPU.
    pub gpu: Option<Bindings>,
    pub saves_table: bool,
}

/// The best order that fits, or else the one of least need.
#[derive(Clone, Copy, Debug)]
pub struct ChosenOrder {
    pub order: Order,
    /// The need of one rank.
    pub need: Need,
    pub fits: bool,
    /// Whether there was no room even to size the sweep, which needs more than `need`.
    pub is_lower_bound: bool,
    /// If memory forces a much slower order, what a fast one needs.
    pub need_for_speed: Option<Need>,
}

impl SweepSizing<'_> {
    /// Picks the order, given which needs the machine has room for. Sizing itself takes no more memory than `fits`.
    ///
    /// Fails if n is too large to count, or if memory would do but the GPU cannot bind what any order needs.
    pub fn choose(&self, fits: &dyn Fn(Need) -> bool) -> Result<ChosenOrder> {
        self.check_countable()?;
        let by_value = Geometry::bytes_for(self.rules.n as usize, 0, 0);
        let need = Need { host: by_value as f64, kernel: 0.0 };
        if by_value > SHARED_BYTES && !fits(need) {
            let order = Order { block: BlockSize::Column, stretch: 0 };
            return Ok(ChosenOrder { order, need, fits: false, is_lower_bound: true, need_for_speed: None });
        }

        let candidates = self.candidates();
        let usual = if self.gpu.is_some() { candidates.usual_on_gpu() } else { candidates.usual_on_cpu() };
        let mut obstacle = None;
        if let Some(chosen) = self.attempt(&usual, fits, &mut obstacle)? {
            return Ok(chosen);
        }
        let mut fallbacks = vec![Candidate { estimate: usual, is_slow: false }];
        if !usual.is_hopeless() {
            fallbacks.extend(if self.gpu.is_some() {
                candidates.smaller_on_gpu(&usual)
            } else {
                candidates.smaller_on_cpu(&usual)
            });
        }
        for fallback in &fallbacks[1..] {
            let Some(mut chosen) = self.attempt(&fallback.estimate, fits, &mut obstacle)? else { continue };
            if fallback.is_slow {
                let fast = self.smallest(fallbacks.iter().filter(|fallback| !fallback.is_slow));
                chosen.need_for_speed = Some(self.need_of(fast, self.footprint_within(fast, fits)?));
            }
            return Ok(chosen);
        }
        if let Some(obstacle) = obstacle {
            return Err(obstacle);
        }
        let smallest = self.smallest(fallbacks.iter());
        let need = self.need_of(smallest, self.footprint_within(smallest, fits)?);
        Ok(ChosenOrder { order: smallest.order, need, fits: fits(need), is_lower_bound: false, need_for_speed: None })
    }

    /// The need of one order, such as that of a checkpoint. Fails if the GPU cannot bind what it needs.
    pub fn need(&self, order: Order) -> Result<Need> {
        self.check_countable()?;
        let estimate = self.estimate(order);
        let footprint = self.footprint(&estimate)?;
        self.check_bindings(footprint)?;
        Ok(self.need_of(&estimate, footprint))
    }

    /// The most bytes that one rank receives over the whole sweep, unless that would take too long to work out.
    pub fn traffic(&self, order: Order) -> Result<Option<f64>> {
        self.check_countable()?;
        Ok(self.footprint(&self.estimate(order))?.traffic)
    }

    /// What this contest takes on disk while a table is saved: its part of the table and of the scratch file.
    pub fn disk_bytes(&self, order: Order) -> f64 {
        DISK_PER_STORED_BYTE * WORD_BYTES as f64 * self.estimate(order).words
    }

    /// How long one thread of a CPU would take, in the given order or else in its usual one.
    pub fn thread_seconds(&self, order: Option<Order>) -> Result<f64> {
        self.check_countable()?;
        Ok(order.map_or_else(|| self.candidates().usual_on_cpu(), |order| self.estimate(order)).thread_seconds())
    }

    /// The words of all its groups.
    pub fn words(&self) -> f64 {
        self.estimate(Order { block: BlockSize::Pyramid, stretch: 0 }).words
    }

    /// How long one rank alone would take on `gpu`, or without one, by a trial in the given order. Without an order it
    /// takes the device's usual blocks and no stretch, whose tables are quick to make.
    pub fn measured_seconds(&self, order: Option<Order>, gpu: Option<&Gpu>, run: &Run) -> Result<f64> {
        let candidates = self.candidates();
        let usual = || if gpu.is_some() { candidates.usual_on_gpu() } else { candidates.usual_on_cpu() };
        let order = order.unwrap_or_else(|| Order { stretch: 0, ..usual().order });
        let board = Board::new(self.geometries.get(self.rules, order, self.top)?, self.rules, self.contest);
        let room = match gpu {
            Some(gpu) if gpu.info.shares_memory => gpu.limits.memory.min(run.memory),
            Some(gpu) => gpu.limits.memory,
            None => run.memory,
        };
        timing::seconds(&board, KernelKind::on(gpu), room / 2, run)
    }

    fn check_countable(&self) -> Result<()> {
        if self.rules.n > MAX_COUNTED {
            // The count words the refusal.
            GameSize::of(self.rules)?;
        }
        Ok(())
    }

    fn check_bindings(&self, footprint: Footprint) -> Result<()> {
        self.gpu.map_or(Ok(()), |bindings| bindings.check(footprint.largest_buffer))
    }

    fn candidates(&self) -> OrderCandidates<'_> {
        OrderCandidates { rules: self.rules, planes: self.contest.period, ranks: self.ranks }
    }

    fn estimate(&self, order: Order) -> SizeEstimate {
        SizeEstimate::new(self.rules, self.contest.period, order)
    }

    fn smallest<'r>(&self, fallbacks: impl Iterator<Item = &'r Candidate>) -> &'r SizeEstimate {
        let bytes = |estimate: &SizeEstimate| rough_bytes(estimate, self.ranks);
        let outlines = fallbacks.map(|fallback| &fallback.estimate);
        outlines.min_by(|one, other| bytes(one).total_cmp(&bytes(other))).expect("the usual order is among them")
    }

    /// The choice of this order, if it fits. If only the GPU's bindings stand in its way, `obstacle` says so.
    fn attempt(
        &self,
        estimate: &SizeEstimate,
        fits: &dyn Fn(Need) -> bool,
        obstacle: &mut Option<Error>,
    ) -> Result<Option<ChosenOrder>> {
        if !fits(self.need_at_best(estimate)) {
            return Ok(None);
        }
        let footprint = self.footprint(estimate)?;
        let need = self.need_of(estimate, footprint);
        if !fits(need) {
            return Ok(None);
        }
        if let Err(error) = self.check_bindings(footprint) {
            *obstacle = Some(error);
            return Ok(None);
        }
        Ok(Some(ChosenOrder { order: estimate.order, need, fits: true, is_lower_bound: false, need_for_speed: None }))
    }

    /// Less than an order needs, from its estimate alone. It includes the tables that closer sizing would make.
    fn need_at_best(&self, estimate: &SizeEstimate) -> Need {
        let window = LEAST_SHARE_OF_ROUGH * WORD_BYTES as f64 * estimate.rough_window_words / self.ranks as f64;
        let scratch = if self.gpu.is_some() { 0 } else { estimate.cpu_scratch.worker_bytes };
        Need { host: estimate.table_bytes() as f64, kernel: window + scratch as f64 }
    }

    /// Like [`Self::footprint`], but from formulas if the tables that a schedule reads do not fit.
    fn footprint_within(&self, estimate: &SizeEstimate, fits: &dyn Fn(Need) -> bool) -> Result<Footprint> {
        if fits(Need { host: estimate.table_bytes() as f64, kernel: 0.0 }) {
            self.footprint(estimate)
        } else {
            Ok(self.by_formula(estimate))
        }
    }

    pub(in crate::engines::sweep) fn footprint(&self, estimate: &SizeEstimate) -> Result<Footprint> {
        if self.is_quick_to_schedule(estimate) { self.by_schedule(estimate) } else { Ok(self.by_formula(estimate)) }
    }

    fn is_quick_to_schedule(&self, estimate: &SizeEstimate) -> bool {
        let cells = estimate.cells as f64;
        let groups = estimate.blocks.min(cells);
        let nanoseconds = ENTRY_NANOSECONDS * cells * (estimate.high_terms + 1) as f64 + GROUP_NANOSECONDS * groups;
        nanoseconds <= SCHEDULE_NANOSECONDS * if self.ranks > 1 { PATIENCE_OF_RANKS } else { 1.0 }
    }

    pub(super) fn by_schedule(&self, estimate: &SizeEstimate) -> Result<Footprint> {
        let geometry = self.geometries.get(self.rules, estimate.order, self.top)?;
        let board = Board::new(geometry, self.rules, self.contest);
        let loads = self.geometries.loads(&board, self.ranks);
        let mut footprint = Footprint::of_loads(estimate, board.geometry.steps.len(), self.threads, &loads);
        if let Some(bindings) = self.gpu {
            footprint.window = match self.ranks {
                1 => (WORD_BYTES * arena::rehearse(&board, &loads[0], bindings.words)) as f64,
                _ => HOLES_MARGIN * footprint.window,
            };
        }
        Ok(footprint)
    }

    pub(super) fn by_formula(&self, estimate: &SizeEstimate) -> Footprint {
        let window_words = if estimate.is_hopeless() {
            estimate.rough_window_words
        } else {
            let smooth = size_estimate::window_words(self.rules, self.contest.period, estimate);
            (smooth + SPARE_BLOCKS * estimate.block_words as f64).min(estimate.words)
        };
        let mut footprint =
            Footprint::of_window(estimate, self.rules.moves.len(), self.threads, self.ranks, window_words);
        if self.gpu.is_some() {
            footprint.window *= HOLES_MARGIN;
        }
        footprint
    }

    fn need_of(&self, estimate: &SizeEstimate, footprint: Footprint) -> Need {
        // Among ranks, one transfer buffer goes out while one comes in.
        let mut transfers = if self.ranks > 1 { 2.0 } else { 1.0 };
        let mut kernel = footprint.window;
        if self.gpu.is_some() {
            // A transfer buffer is copied twice more, to turn it round and to stage it.
            transfers += 2.0;
            kernel += footprint.tables + footprint.gpu_scratch;
        } else {
            kernel += footprint.reserve + footprint.cpu_scratch;
        }
        let mut host = footprint.tables + transfers * footprint.transfer;
        if self.gpu.is_some() {
            host += footprint.samples;
        }
        if self.saves_table {
            // The table is written after the sweep, in the memory that a CPU's kernel has given back.
            let given_back = if self.gpu.is_some() { 0.0 } else { kernel };
            // The index of the scratch file is about as large as the tables.
            host += footprint.tables + (self.writing_bytes(estimate) - given_back).max(0.0);
        }
        Need { host, kernel }
    }

    /// What writing a table takes: the ranking of positions, and for each thread a batch and one block of the sweep.
    fn writing_bytes(&self, estimate: &SizeEstimate) -> f64 {
        let ranking = (size_of::<u64>() * self.rules.terms.len() * (estimate.n + 1)) as f64;
        let for_a_thread = TABLE_BATCH_BYTES + (WORD_BYTES * estimate.block_words) as f64;
        // Nothing is held more than four times: stored, plain, laid end to end, and compressed.
        let whole_game = 4.0 * WORD_BYTES as f64 * estimate.words;
        ranking + (self.threads as f64 * for_a_thread).min(whole_game)
    }
}
