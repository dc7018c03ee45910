//! Solves a layer: finds its links, and shares its tiles among as many threads as it has work for.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::Level;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::lanes::Lanes;
use super::links::Links;
use super::plan::StepPlan;
use super::program::Programs;
use super::scratch::Scratch;
use super::sheets::{RingSizes, SheetLayout};
use super::tiling::{LayerPart, Tiling};
use super::window::HostWindow;
use super::worker::{NextTile, Routine, Spans, Worker};
use crate::error::{Error, Result};
use crate::run::Run;
use crate::sweep::kernel::grain::Grain;
use crate::sweep::kernel::interface::{KernelTally, SweepKernel};
use crate::sweep::kernel::parcel::Parcel;
use crate::sweep::layout::{Board, Geometry, Group, NameCursor};
use crate::sweep::schedule::Load;

pub struct VectorKernel<'a> {
    routine: Routine<'a>,
    window: HostWindow<'a>,
    workers: usize,
    grain: Grain,
    idle_workers: Mutex<Vec<Worker>>,
    /// It links the layers that are too small to be worth a new cursor.
    cursor: Mutex<NameCursor<'a>>,
    /// What was solved of each member of the board.
    tally: Mutex<Vec<KernelTally>>,
}

impl<'a> VectorKernel<'a> {
    pub fn new(board: &'a Board, load: &Load, level: Level, grain: Grain) -> Result<Self> {
        let Board { geometry, n, planes, .. } = board;
        let Geometry { moves, shape, order, .. } = &**geometry;
        let sizes = RingSizes::new(moves, shape, order.block, *n, *planes, grain.chunk_words);
        let layout = SheetLayout::new(&sizes)
            .ok_or_else(|| Error::TooBig(format!("at n = {n} one block of this game is too large to solve")))?;
        let scratch = Scratch::new(moves, shape, order.block, *n, *planes, grain);
        let plan = StepPlan::new(board, &sizes.sheet_of_step);
        let routine = Routine {
            programs: Programs::new(plan, layout, level, sizes.chunk_words, scratch.kept_instructions(load.peak_words)),
            spans: Spans::new(shape, *n, *planes, grain),
            is_window_large: load.peak_words > grain.cached_words,
        };
        let threads = rayon::current_num_threads();
        let other_bytes = geometry.bytes() + scratch.bytes(load, board.members.len(), threads);
        Ok(Self {
            routine,
            window: HostWindow::new(board, load, other_bytes),
            workers: scratch.workers(load, threads),
            grain,
            idle_workers: Mutex::default(),
            cursor: Mutex::new(NameCursor::new(&board.geometry)),
            tally: Mutex::new(vec![KernelTally::default(); board.members.len()]),
        })
    }

    /// # Safety
    /// The children of the groups must be in the window, and stay unwritten while the result lives.
    unsafe fn link(&self, groups: &[Group], threads: usize) -> Vec<Links<'_>> {
        const SHARES_PER_THREAD: usize = 4;
        // SAFETY: the condition is the caller's.
        let link = |cursor: &mut NameCursor, &group| unsafe {
            Links::new(&self.routine.programs.plan, &self.window, cursor, group)
        };
        if threads == 1 {
            let mut cursor = self.cursor.lock();
            return groups.iter().map(|group| link(&mut cursor, group)).collect();
        }
        let shares = groups.par_iter().with_min_len(groups.len().div_ceil(SHARES_PER_THREAD * threads));
        shares.map_init(|| NameCursor::new(&self.routine.programs.plan.board.geometry), link).collect()
    }

    /// Takes tiles until there are none left.
    fn work(&self, mut next: TileTaker) {
        let plan = &self.routine.programs.plan;
        let idle = self.idle_workers.lock().pop();
        let mut worker = idle.unwrap_or_else(|| Worker::new(&self.routine));
        let mut tally = vec![KernelTally::default(); plan.board.members.len()];
        let mut lanes = Lanes::new(plan);
        while !next.take().blocks.is_empty() {
            std::mem::swap(&mut lanes, &mut next.lanes);
            next.lanes.clear();
            worker.solve(&self.routine, &mut lanes, &mut next);
            for lane in &lanes.blocks {
                let positions = plan.board.geometry.shape.positions[lane.r];
                tally[lane.member] += KernelTally { positions, set_bits: lane.set_bits };
            }
        }
        self.idle_workers.lock().push(worker);
        for (total, own) in self.tally.lock().iter_mut().zip(tally) {
            *total += own;
        }
    }
}

/// One thread's way to the tiles of a layer. All its groups are in the window with their children.
struct TileTaker<'w> {
    board: &'w Board,
    window: &'w HostWindow<'w>,
    tiling: &'w Tiling,
    links: &'w [Links<'w>],
    /// All threads share it.
    next_tile: &'w AtomicUsize,
    lanes: Lanes<'w>,
}

impl<'w> NextTile<'w> for TileTaker<'w> {
    fn take(&mut self) -> &mut Lanes<'w> {
        if self.lanes.blocks.is_empty()
            && let Some(&tile) = self.tiling.tiles.get(self.next_tile.fetch_add(1, Relaxed))
        {
            for (LayerPart { index, part, .. }, ranks) in self.tiling.blocks(tile) {
                for rank in ranks {
                    // SAFETY: the counter gives each tile to one thread, and links lead only to earlier layers.
                    let lines = unsafe { self.window.block_mut(part, rank) };
                    self.lanes.add(self.board, part, rank, &self.links[index], lines);
                }
            }
        }
        &mut self.lanes
    }
}

impl SweepKernel for VectorKernel<'_> {
    fn solve(&mut self, groups: &[Group], run: &Run) -> Result<()> {
        let board = self.routine.programs.plan.board;
        for &group in groups {
            self.window.allocate(group, run)?;
        }
        let tiling = Tiling::new(board, groups);
        let layer_words: usize = groups.iter().map(|&group| board.words(group)).sum();
        let threads = (layer_words / self.grain.thread_words).min(tiling.tiles.len()).clamp(1, self.workers);

        // SAFETY: the driver releases no group before its last parent, and only this layer is written.
        let links = unsafe { self.link(groups, threads) };
        let next_tile = AtomicUsize::new(0);
        let work = || {
            let lanes = Lanes::new(&self.routine.programs.plan);
            self.work(TileTaker {
                board,
                window: &self.window,
                tiling: &tiling,
                links: &links,
                next_tile: &next_tile,
                lanes,
            });
        };
        rayon::scope(|scope| {
            for _ in 1..threads {
                scope.spawn(|_| work());
            }
            work();
        });
        Ok(())
    }

    fn tally(&mut self) -> Result<Vec<KernelTally>> {
        Ok(self.tally.get_mut().iter_mut().map(std::mem::take).collect())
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

    fn invent(&mut self, group: Group, run: &Run) -> Result<()> {
        self.window.allocate(group, run)?;
        // Pages that were never written all read as one, which stays in the cache.
        self.window.words_mut(group).fill(0);
        Ok(())
    }

    fn release(&mut self, group: Group) {
        self.window.release(group);
    }
}
