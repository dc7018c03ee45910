//! A sweep's part of a checkpoint: its state at a layer boundary, and its window in one file from each rank.

use std::fs::File;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::driver::{Sweep, Totals};
use super::layout::{BlockSize, Group, Order};
use crate::Result;
use crate::error::AtPath;
use crate::run::Run;
use crate::store::{Checkpoint, WindowReader, WindowWriter};

/// The content of a state file.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct SavedSweep {
    /// The low terms of a block.
    low: usize,
    /// Version 1 has none.
    #[serde(default)]
    stretch: u16,
    solved: usize,
    ranks: usize,
    positions: u64,
    set: u64,
    start: u32,
}

/// The key of a group in a file of words.
pub fn key(group: Group) -> (u32, u32) {
    (group.grade.value as u32, group.grade.level as u32)
}

/// One sweep's place in a checkpoint.
pub struct Slot<'a> {
    checkpoint: &'a Checkpoint,
    name: String,
    saved: Option<SavedSweep>,
}

impl<'a> Slot<'a> {
    pub fn open(checkpoint: &'a Checkpoint, name: String) -> Result<Self> {
        Ok(Self { checkpoint, saved: checkpoint.load(&name)?, name })
    }

    /// The order of the saved sweep, if there is one. It can go on in no other.
    pub fn order(&self) -> Option<Order> {
        let saved = self.saved?;
        let block = if saved.low == BlockSize::Column.low_terms() { BlockSize::Column } else { BlockSize::Pyramid };
        Some(Order { block, stretch: saved.stretch })
    }

    pub(super) fn is_due(&self, sweep: &Sweep) -> bool {
        self.checkpoint.due(sweep.window_bytes)
    }

    fn window_prefix(&self, solved: usize) -> String {
        format!("{}.{solved}.", self.name)
    }

    fn window_name(&self, solved: usize, rank: usize) -> String {
        format!("{}{rank}.window", self.window_prefix(solved))
    }

    pub(super) fn resume(&self, sweep: &mut Sweep, run: &Run) -> Result<()> {
        let Some(saved) = self.saved else { return Ok(()) };
        let mut windows = WindowReader::default();
        for rank in 0..saved.ranks {
            let path = self.checkpoint.path(&self.window_name(saved.solved, rank));
            windows.add(File::open(&path).at(&path)?, &path)?;
        }
        let totals = Totals { positions: saved.positions, set_bits: saved.set, start: saved.start };
        sweep.resume(saved.solved, totals, run, |group, words| windows.read(key(group), words))?;
        let board = sweep.board;
        run.observer.note(&format!("resuming n = {} after layer {} of {}", board.n, saved.solved, board.layers));
        Ok(())
    }

    /// The old windows go only after the state names the new ones, so a crash at any point leaves a whole checkpoint.
    pub(super) fn save(&mut self, sweep: &mut Sweep) -> Result<()> {
        if self.saved.map_or(0, |saved| saved.solved) == sweep.solved {
            return Ok(());
        }
        let began = Instant::now();
        let path = self.checkpoint.path(&self.window_name(sweep.solved, sweep.peers.rank()));
        let mut window = WindowWriter::new(File::create(&path).at(&path)?, &path)?;
        sweep.export(&mut |group, words| window.push(key(group), words))?;
        window.finish()?.sync_all().at(&path)?;

        // Summing the totals also waits until every rank has written.
        let totals = sweep.totals()?;
        let order = sweep.board.geometry.order;
        let saved = SavedSweep {
            low: order.block.low_terms(),
            stretch: order.stretch,
            solved: sweep.solved,
            ranks: sweep.peers.ranks(),
            positions: totals.positions,
            set: totals.set_bits,
            start: totals.start,
        };
        self.checkpoint.save(&self.name, &saved, began)?;
        self.saved = Some(saved);
        if sweep.peers.rank() == 0 { self.remove_windows_but(saved.solved) } else { Ok(()) }
    }

    fn remove_windows_but(&self, solved: usize) -> Result<()> {
        let own = format!("{}.", self.name);
        let current = self.window_prefix(solved);
        self.checkpoint
            .remove(|name| name.starts_with(&own) && name.ends_with(".window") && !name.starts_with(&current))
    }
}
