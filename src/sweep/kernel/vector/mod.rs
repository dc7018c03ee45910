//! The CPU's kernel: 16 blocks at once, a block to a lane, with the widest vectors that this CPU has.
//!
//! Rows are short and each needs the one before, so vectors along a row or a column would idle. But the blocks of a
//! layer do not depend on each other, and many have their rows in the same places ([`tiling`]). Each column of such a
//! tile goes through these stages, which a [`worker`] drives:
//!
//! 1. The children by aligned steps are ORed into the blocks, as they lie ([`gather`]).
//! 2. The result is transposed into a [`sheet`] by [`square`]s, and so are the few children whose rows are shifted.
//! 3. One [`walk`] over the words of the [`column`](mod@column) settles all lanes ([`settling`]).
//! 4. The sheet is transposed back.
//!
//! This file finds the [`links`] of a layer, and shares its tiles among threads.

mod column;
mod gather;
mod inlet;
mod lanes;
mod line;
mod links;
mod plan;
mod settling;
mod sheet;
mod square;
mod tiling;
mod transpose;
mod walk;
mod window;
mod worker;

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::{Level, dispatch};
use lanes::Lanes;
use links::Links;
use plan::Plan;
use rayon::prelude::*;
use sheet::MAX_SHEET_LINES;
use tiling::{Tile, Tiling};
use window::HostWindow;
use worker::Worker;

use super::{Grain, Kernel, Parcel, Tally};
use crate::game::MoveVector;
use crate::run::Run;
use crate::sweep::layout::{BlockSize, Board, Group, NameCursor, Shape};
use crate::sweep::schedule::Load;
use crate::{Error, Result};

pub struct VectorKernel<'a> {
    plan: Plan<'a>,
    window: HostWindow<'a>,
    level: Level,
    workers: usize,
    grain: Grain,
    idle_workers: Mutex<Vec<Worker>>,
    /// For layers too small to be worth a new one.
    cursor: Mutex<NameCursor<'a>>,
    tally: Tally,
}

/// The threads' scratch memory may always be this large, and beyond that as large as the window. Where c is large, one
/// thread's is hundreds of megabytes.
const ALWAYS_AFFORDABLE_BYTES: usize = 1 << 31;

/// The bytes of one thread's scratch memory.
pub fn worker_bytes(moves: &[MoveVector], shape: &Shape, block: BlockSize, n: usize, planes: usize) -> usize {
    let low = block.low_terms();
    let changes = |played: &MoveVector, mut terms: Range<usize>| terms.any(|term| played.change(term) != 0);
    let is_into_source = |played: &&MoveVector| changes(played, 0..low - 1) && changes(played, low..played.take.len());
    Worker::bytes(shape, block, n, planes, moves.iter().filter(is_into_source).count())
}

/// How many of the `threads` take tiles.
fn workers(worker_bytes: usize, load: &Load, threads: usize) -> usize {
    let affordable = ALWAYS_AFFORDABLE_BYTES.max(size_of::<u32>() * load.peak_words) / worker_bytes;
    threads.min(affordable).min(load.most_blocks_in_layer).max(1)
}

/// The bytes that the kernel needs besides the window and the geometry.
pub fn scratch_bytes(worker_bytes: usize, steps: usize, n: usize, load: &Load, threads: usize) -> usize {
    // A layer has at most one group for each r.
    let blocks = load.most_blocks_in_layer;
    let for_a_layer = Links::bytes(steps, blocks.min(n + 1), blocks) + size_of::<Tile>() * blocks;
    workers(worker_bytes, load, threads) * worker_bytes + for_a_layer
}

impl<'a> VectorKernel<'a> {
    pub fn new(board: &'a Board, load: &Load, level: Level, grain: Grain) -> Result<Self> {
        let plan = Plan::new(board);
        if plan.frame.sheet_lines() > MAX_SHEET_LINES {
            return Err(Error::TooBig(format!("at n = {} one block of this game is too large to solve", board.n)));
        }
        let geometry = &*board.geometry;
        let threads = rayon::current_num_threads();
        let worker_bytes = worker_bytes(&geometry.moves, &geometry.shape, geometry.order.block, board.n, board.planes);
        let other_bytes = geometry.bytes() + scratch_bytes(worker_bytes, geometry.steps.len(), board.n, load, threads);
        Ok(Self {
            plan,
            window: HostWindow::new(board, load, other_bytes),
            level,
            workers: workers(worker_bytes, load, threads),
            grain,
            idle_workers: Mutex::default(),
            cursor: Mutex::new(NameCursor::new(&board.geometry)),
            tally: Tally::default(),
        })
    }

    /// # Safety
    /// The children of the groups must be in the window, and stay unwritten while the result lives.
    unsafe fn link(&self, groups: &[Group], threads: usize) -> Vec<Links<'_>> {
        const SHARES_PER_THREAD: usize = 4;
        // SAFETY: the condition is the caller's.
        let link = |cursor: &mut NameCursor, &group| unsafe { Links::new(&self.plan, &self.window, cursor, group) };
        if threads == 1 {
            let mut cursor = self.cursor.lock().expect("no worker panics");
            return groups.iter().map(|group| link(&mut cursor, group)).collect();
        }
        let shares = groups.par_iter().with_min_len(groups.len().div_ceil(SHARES_PER_THREAD * threads));
        shares.map_init(|| NameCursor::new(&self.plan.board.geometry), link).collect()
    }

    /// Takes tiles until there are none left.
    ///
    /// # Safety
    /// The tiles must be of one layer, all in the window with their children, and every thread that works on them must
    /// use the same counter.
    unsafe fn work(&self, tiling: &Tiling, links: &[Links], next_tile: &AtomicUsize) -> Tally {
        let plan = &self.plan;
        let idle = self.idle_workers.lock().expect("no worker panics").pop();
        let mut worker = idle.unwrap_or_else(|| Worker::new(plan));
        let mut lanes = Lanes::new(plan);
        let mut tally = Tally::default();
        while let Some(&tile) = tiling.tiles.get(next_tile.fetch_add(1, Relaxed)) {
            lanes.clear();
            for (index, ranks) in tiling.blocks(tile) {
                let group = tiling.groups[index];
                for rank in ranks {
                    // SAFETY: the counter gives each tile to one thread, and links lead only to earlier layers.
                    let lines = unsafe { self.window.block_mut(group, rank) };
                    lanes.add(plan.board, group, rank, &links[index], lines);
                }
            }
            let lines_ahead = self.grain.lines_ahead;
            tally.set_bits += match plan.board.geometry.shape.reversed {
                true => dispatch!(self.level, simd => worker.solve::<_, true>(simd, plan, &mut lanes, lines_ahead)),
                false => dispatch!(self.level, simd => worker.solve::<_, false>(simd, plan, &mut lanes, lines_ahead)),
            };
            let positions = &plan.board.geometry.shape.positions;
            tally.positions += lanes.blocks.iter().map(|lane| positions[lane.r]).sum::<u64>();
        }
        self.idle_workers.lock().expect("no worker panics").push(worker);
        tally
    }
}

impl Kernel for VectorKernel<'_> {
    fn solve(&mut self, groups: &[Group], run: &Run) -> Result<()> {
        let board = self.plan.board;
        for &group in groups {
            self.window.allocate(group, run)?;
        }
        let tiling = Tiling::new(board, groups);
        let layer_words: usize = groups.iter().map(|&group| board.words(group)).sum();
        let threads = (layer_words / self.grain.thread_words).clamp(1, self.workers);

        // SAFETY: the driver releases no group before its last parent, and only this layer is written.
        let links = unsafe { self.link(&tiling.groups, threads) };
        let next_tile = AtomicUsize::new(0);
        let total = Mutex::new(self.tally);
        let work = || {
            // SAFETY: the driver gives the groups of one layer, each once.
            let tally = unsafe { self.work(&tiling, &links, &next_tile) };
            *total.lock().expect("no worker panics") += tally;
        };
        rayon::scope(|scope| {
            for _ in 1..threads.min(tiling.tiles.len()) {
                scope.spawn(|_| work());
            }
            work();
        });
        self.tally = total.into_inner().expect("no worker panics");
        Ok(())
    }

    fn tally(&mut self) -> Result<Tally> {
        Ok(std::mem::take(&mut self.tally))
    }

    fn read(&mut self, parcel: &mut Parcel) -> Result<()> {
        for (group, stored) in parcel.groups_mut() {
            stored.copy_from_slice(self.window.words_mut(group));
        }
        Ok(())
    }

    fn write(&mut self, parcel: &Parcel, run: &Run) -> Result<()> {
        for (group, stored) in parcel.groups() {
            self.window.allocate(group, run)?;
            self.window.words_mut(group).copy_from_slice(stored);
        }
        Ok(())
    }

    fn release(&mut self, group: Group) {
        self.window.release(group);
    }
}
