//! The sweep engine: win and loss for a whole game, a machine word of positions at a time.
//!
//! A complete game reaches every partition of n, so a position needs no key, only one bit at a known place
//! ([`shape`], [`names`]). A move is legal exactly when no count goes negative, so with zeros beyond every row "has a
//! move to a losing position" is an OR of shifted child rows, and the one move inside a row is a carry chain
//! ([`board`]). This module is the driver: it walks the layers, and holds only those that still have parents to come.

mod arena;
mod board;
mod cpu;
mod footprint;
mod geometry;
mod gpu;
mod names;
mod schedule;
mod shape;
mod tile;
mod unpack;

use std::borrow::Cow;
use std::collections::BTreeMap;

pub use board::{Board, Group};
pub use footprint::{Footprint, preferred_low};
pub use geometry::Geometry;
use schedule::{Schedule, Stay};
pub use unpack::unpack;

use crate::Result;
use crate::cluster::Peers;
use crate::gpu::Gpu;
use crate::run::Run;

/// Solves groups and holds them. The CPU and the GPU give identical words.
trait Kernel: Send {
    /// Solves groups of one layer, largest blocks first. The work may still be under way on return.
    fn solve(&mut self, groups: &[Group], run: &Run) -> Result<()>;
    /// The positions solved and the bits set since the last call.
    fn tally(&mut self) -> Result<[u64; 2]>;
    /// A group's blocks in turn, each laid out as [`Board::block_words`] says.
    fn read(&mut self, group: Group) -> Result<Cow<'_, [u32]>>;
    /// Takes a group that was solved elsewhere, from `fill`.
    fn write(&mut self, group: Group, run: &Run, fill: Fill) -> Result<()>;
    fn release(&mut self, group: Group);
}

pub type Keep<'a> = &'a mut dyn FnMut(Group, &[u32]) -> Result<()>;
pub type Fill<'a> = &'a mut dyn FnMut(&mut [u32]) -> Result<()>;

/// Where the kernel runs.
#[derive(Clone, Copy)]
pub enum Processor<'a> {
    Cpu(fearless_simd::Level),
    Gpu(&'a Gpu),
}

impl<'a> Processor<'a> {
    pub fn new(gpu: Option<&'a Gpu>) -> Self {
        gpu.map_or_else(|| Self::Cpu(fearless_simd::Level::new()), Self::Gpu)
    }
}

/// What the layers solved so far add up to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub positions: u64,
    /// The bits of G that are set; for two players, the losing positions.
    pub set: u64,
    /// G of the start, once its layer is solved.
    pub start: u64,
}

pub struct Sweep<'a> {
    pub board: &'a Board,
    /// The layers solved so far.
    pub solved: usize,
    /// The positions in them, as planned.
    pub progress: u64,
    schedule: Schedule<'a>,
    kernel: Box<dyn Kernel + 'a>,
    pub peers: &'a dyn Peers,
    /// The most bytes that this rank holds at once.
    pub window_bytes: f64,
    /// This rank's part of the totals.
    own: Totals,
    /// By layer: the hand-overs that this rank has a part in, in the same order on every rank.
    transfers: BTreeMap<usize, Vec<(Group, Stay)>>,
    releases: BTreeMap<usize, Vec<Group>>,
}

impl<'a> Sweep<'a> {
    pub fn new(board: &'a Board, processor: Processor, peers: &'a dyn Peers) -> Result<Self> {
        let schedule = Schedule::new(board, peers.ranks());
        let load = schedule.loads()[peers.rank()];
        let kernel: Box<dyn Kernel> = match processor {
            Processor::Cpu(level) => Box::new(cpu::Window::new(board, &load, level)),
            Processor::Gpu(gpu) => Box::new(gpu::Window::new(board, &load, gpu)?),
        };
        let (own, transfers, releases) = Default::default();
        Ok(Self {
            board,
            solved: 0,
            progress: 0,
            schedule,
            kernel,
            peers,
            window_bytes: 4.0 * load.peak as f64,
            own,
            transfers,
            releases,
        })
    }

    pub fn finished(&self) -> bool {
        self.solved == self.board.layers
    }

    /// Notes what this rank must do about `group` from layer `self.solved` on.
    fn enter(&mut self, group: Group, stays: &[Stay]) {
        let rank = self.peers.rank();
        for &stay in stays {
            if stay.from >= self.solved && stay.sender != stay.rank && (stay.rank == rank || stay.sender == rank) {
                self.transfers.entry(stay.from).or_default().push((group, stay));
            }
            if stay.until >= self.solved && stay.rank == rank {
                self.releases.entry(stay.until).or_default().push(group);
            }
        }
    }

    /// Solves the next layer. `keep` is shown each group that this rank solved.
    pub fn advance(&mut self, run: &Run, keep: Option<Keep>) -> Result<()> {
        let (mut own, mut stays) = (Vec::new(), Vec::new());
        for group in self.board.groups(self.solved) {
            self.schedule.route(group, &mut stays);
            self.enter(group, &stays);
            self.progress += self.board.positions(group);
            own.extend((stays[0].rank == self.peers.rank()).then_some(group));
        }
        run.timed("sweep", || self.kernel.solve(&own, run))?;
        if own.contains(&self.board.start.group) {
            let words = run.timed("sweep", || self.kernel.read(self.board.start.group))?;
            self.own.start = self.board.value(self.board.start, &words).into();
        }
        if let Some(keep) = keep {
            own.iter().try_for_each(|&group| keep(group, &self.kernel.read(group)?))?;
        }
        // One order on all ranks means that blocking hand-overs cannot deadlock.
        for (group, stay) in self.transfers.remove(&self.solved).unwrap_or_default() {
            if stay.sender == self.peers.rank() {
                self.peers.send(stay.rank, &self.kernel.read(group)?);
            } else {
                self.kernel.write(group, run, &mut |words| {
                    self.peers.receive(stay.sender, words);
                    Ok(())
                })?;
            }
        }
        self.releases.remove(&self.solved).into_iter().flatten().for_each(|group| self.kernel.release(group));
        self.solved += 1;
        Ok(())
    }

    /// The totals of all ranks, which must all call this together.
    pub fn totals(&mut self) -> Result<Totals> {
        let [positions, set] = self.kernel.tally()?;
        self.own.positions += positions;
        self.own.set += set;
        let mut sums = [self.own.positions, self.own.set, self.own.start];
        self.peers.sum(&mut sums);
        Ok(Totals { positions: sums[0], set: sums[1], start: sums[2] })
    }

    /// Visits the groups that later layers still need, each with its stays and the ranks that hold it now.
    fn window(&mut self, mut visit: impl FnMut(&mut Self, Group, &[Stay], &[usize]) -> Result<()>) -> Result<()> {
        let (solved, mut stays) = (self.solved, Vec::new());
        for group in (solved.saturating_sub(self.schedule.reach())..solved).flat_map(|layer| self.board.groups(layer)) {
            self.schedule.route(group, &mut stays);
            let holders: Vec<usize> =
                stays.iter().filter(|stay| stay.from < solved && stay.until >= solved).map(|stay| stay.rank).collect();
            if !holders.is_empty() {
                visit(self, group, &stays, &holders)?;
            }
        }
        Ok(())
    }

    /// Shows `save` this rank's share of the window. The shares of all ranks hold each group once.
    pub fn export(&mut self, mut save: impl FnMut(Group, &[u32]) -> Result<()>) -> Result<()> {
        self.window(|sweep, group, _, holders| match holders[0] == sweep.peers.rank() {
            true => save(group, &sweep.kernel.read(group)?),
            false => Ok(()),
        })
    }

    /// Makes a new sweep go on from one that had `solved` layers, on any device and number of ranks.
    pub fn resume(
        &mut self,
        solved: usize,
        totals: Totals,
        run: &Run,
        mut load: impl FnMut(Group, &mut [u32]) -> Result<()>,
    ) -> Result<()> {
        (self.solved, self.progress) = (solved, totals.positions);
        if self.peers.rank() == 0 {
            self.own = totals;
        }
        self.window(|sweep, group, stays, holders| {
            sweep.enter(group, stays);
            match holders.contains(&sweep.peers.rank()) {
                true => sweep.kernel.write(group, run, &mut |words| load(group, words)),
                false => Ok(()),
            }
        })
    }
}

#[cfg(test)]
mod tests;
