//! Runs sweeps to their end, with their checkpoints and scratch files.

use std::fs::File;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::route::Route;
use super::solve::{Findings, Target};
use crate::error::AtPath;
use crate::game::census::Census;
use crate::game::{Contest, Rules};
use crate::run::Run;
use crate::store::{self, Checkpoint, WindowReader, WindowWriter};
use crate::sweep::{Board, Group, Processor, Sweep, Totals};
use crate::{Error, Request, Result, Solver};

/// A sweep at a layer boundary. Its window is in one file from each rank.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct State {
    low: usize,
    solved: usize,
    ranks: usize,
    positions: u64,
    set: u64,
    start: u64,
}

pub(super) fn key(group: Group) -> (u32, u32) {
    (group.sum.0 as u32, group.sum.1 as u32)
}

/// One sweep's place in a checkpoint.
struct Slot<'a> {
    checkpoint: &'a Checkpoint,
    name: String,
    saved: Option<State>,
}

impl Slot<'_> {
    fn window(&self, solved: usize, rank: usize) -> String {
        format!("{}.{solved}.{rank}.window", self.name)
    }

    fn resume(&self, sweep: &mut Sweep, run: &Run) -> Result<()> {
        let Some(State { solved, ranks, positions, set, start, .. }) = self.saved else { return Ok(()) };
        let mut windows = WindowReader::default();
        for path in (0..ranks).map(|rank| self.checkpoint.path(&self.window(solved, rank))) {
            windows.add(File::open(&path).at(&path)?, &path)?;
        }
        sweep.resume(solved, Totals { positions, set, start }, run, |group, words| windows.read(key(group), words))?;
        run.observer.note(&format!("resuming n = {} after layer {solved} of {}", sweep.board.n, sweep.board.layers));
        Ok(())
    }

    /// The old windows go only after the state names the new ones, so a crash at any point leaves a whole checkpoint.
    fn save(&mut self, sweep: &mut Sweep) -> Result<()> {
        if self.saved.map_or(0, |saved| saved.solved) == sweep.solved {
            return Ok(());
        }
        let (began, rank) = (Instant::now(), sweep.peers.rank());
        let path = self.checkpoint.path(&self.window(sweep.solved, rank));
        let mut window = WindowWriter::new(File::create(&path).at(&path)?, &path)?;
        sweep.export(|group, words| window.push(key(group), words))?;
        window.finish()?.sync_all().at(&path)?;
        // Summing the totals also waits until every rank has written.
        let Totals { positions, set, start } = sweep.totals()?;
        let state = State {
            low: sweep.board.geometry.shape.low,
            solved: sweep.solved,
            ranks: sweep.peers.ranks(),
            positions,
            set,
            start,
        };
        self.checkpoint.save(&self.name, &state, began)?;
        self.saved = Some(state);
        let (own, current) = (format!("{}.", self.name), format!("{}.{}.", self.name, state.solved));
        self.checkpoint.remove(|name| {
            rank == 0 && name.starts_with(&own) && name.ends_with(".window") && !name.starts_with(&current)
        })
    }
}

fn slot_name(request: &Request, pass: &str, contest: &Contest) -> String {
    format!("{}.{pass}-{}", request.key(), contest.side)
}

impl Solver {
    /// The block size of a sweep for `request` that the checkpoint holds.
    pub(super) fn saved_low(&self, request: &Request) -> Result<Option<usize>> {
        let Some(checkpoint) = &self.checkpoint else { return Ok(None) };
        let load = |contest: &Contest| checkpoint.load::<State>(&slot_name(request, "first", contest)).transpose();
        Ok(request.seating.contests().iter().find_map(load).transpose()?.map(|state| state.low))
    }

    pub(super) fn by_sweep(
        &self,
        request: &Request,
        rules: &Rules,
        route: Route,
        target: Option<Target>,
        pass: &str,
        run: &Run,
    ) -> Result<Findings> {
        let census = Census::of(rules)?;
        let too_many = |_| Error::TooBig(format!("n = {} has more than 2^64 moves", rules.n));
        let (positions, moves) =
            (census.positions.try_into().map_err(too_many)?, census.moves.try_into().map_err(too_many)?);
        if let Some((_, path)) = target {
            let each = self.footprint(rules, &request.seating, (route.low, route.top), 1)?.total;
            store::check_room(store::directory(path), 1.6 * each * request.seating.contests().len() as f64)?;
        }
        let mut solved = Vec::new();
        let findings = Findings::decide(request, target.is_some(), |contest| {
            let name = slot_name(request, pass, contest);
            let slot =
                |checkpoint| Ok::<_, Error>(Slot { checkpoint, saved: Checkpoint::load(checkpoint, &name)?, name });
            let slot = self.checkpoint.as_ref().map(slot).transpose()?;
            let scratch =
                |(_, path): Target| WindowWriter::new(tempfile::tempfile_in(store::directory(path)).at(path)?, path);
            let mut scratch = target.map(scratch).transpose()?;
            let (board, totals) = self.sweep(rules, contest, (route, positions), slot, scratch.as_mut(), run)?;
            if totals.positions != positions {
                let seen = totals.positions;
                return Err(Error::Mismatch(format!(
                    "internal check failed: the sweep solved {seen} positions, and the formula gives {positions}"
                )));
            }
            if let Some((scratch, (_, path))) = scratch.zip(target) {
                let mut groups = WindowReader::default();
                groups.add(scratch.finish()?, path)?;
                solved.push((board, groups));
            }
            Ok((totals.start as u32, totals.set))
        })?;
        if let Some(target) = target {
            super::save::from_sweeps(request, rules, &solved, target, run)?;
        }
        Ok(Findings { positions, moves, ..findings })
    }

    fn sweep(
        &self,
        rules: &Rules,
        contest: &Contest,
        (route, positions): (Route, u64),
        mut slot: Option<Slot>,
        mut scratch: Option<&mut WindowWriter>,
        run: &Run,
    ) -> Result<(Board, Totals)> {
        let low = slot.as_ref().and_then(|slot| slot.saved).map_or(route.low, |saved| saved.low);
        let board = Board::new(self.geometry(rules, low, route.top)?, rules, contest);
        let (mut sweep, began) = (Sweep::new(&board, Processor::new(route.gpu), &*self.peers)?, Instant::now());
        slot.as_ref().map(|slot| slot.resume(&mut sweep, run)).transpose()?;
        while !sweep.finished() {
            let cancelled = run.step("sweeping", sweep.progress, Some(positions)).is_err();
            let due = slot.as_ref().is_some_and(|slot| slot.checkpoint.due(sweep.window_bytes));
            let mut flags = [cancelled.into(), due.into()];
            self.peers.sum(&mut flags);
            if let Some(slot) = slot.as_mut().filter(|_| flags != [0, 0]) {
                slot.save(&mut sweep)?;
            }
            if flags[0] > 0 {
                return Err(Error::Cancelled);
            }
            match &mut scratch {
                Some(scratch) => sweep.advance(run, Some(&mut |group, words| scratch.push(key(group), words)))?,
                None => sweep.advance(run, None)?,
            }
        }
        // Another contest or route may follow, and this one should not be lost with it.
        if let Some(slot) =
            slot.as_mut().filter(|slot| self.peers.any(slot.saved.is_some() || began.elapsed().as_secs() > 0))
        {
            slot.save(&mut sweep)?;
        }
        let totals = run.timed("sweep", || sweep.totals())?;
        drop(sweep);
        Ok((board, totals))
    }
}
