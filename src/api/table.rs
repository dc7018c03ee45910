//! Solved games on disk.

use std::fs::File;
use std::path::Path;

use super::strategy::{Analysis, Oracle};
use crate::error::AtPath;
use crate::table::TableFile;
use crate::{Game, Position, Request, Result, Seating, Solver};

/// A file that [`Request::save`] wrote: the value of every position of one game, and so its winning strategy.
///
/// Opening it reads the header and the index. Each question then reads only the blocks that it needs.
pub struct Table(pub(super) TableFile);

impl Table {
    /// Opens a table.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        TableFile::open(File::open(path).at(path)?, path).map(Self)
    }

    /// The game that was solved.
    pub fn game(&self) -> &Game {
        &self.0.header.game
    }

    /// The seating that it was solved for.
    pub fn seating(&self) -> &Seating {
        &self.0.header.seating
    }

    /// The position that it was solved from.
    pub fn start(&self) -> &Position {
        &self.0.header.start
    }

    /// How many positions it holds.
    pub fn positions(&self) -> u64 {
        self.0.header.positions
    }

    /// Whether the side of seat `to_move` (from 1), which is to move at `position`, can force a win.
    pub fn mover_wins(&self, position: &Position, to_move: usize) -> Result<bool> {
        let mut oracle = Oracle::of_table(self);
        let state = oracle.state(position, to_move)?;
        oracle.mover_wins(&state)
    }

    /// Every move from `position` with its outcome, and a line of best play.
    pub fn analyze(&self, position: &Position, to_move: usize) -> Result<Analysis> {
        let mut oracle = Oracle::of_table(self);
        let state = oracle.state(position, to_move)?;
        oracle.analyze(&state)
    }
}

impl Solver {
    /// Solves `request` into a table in a temporary file, which is gone when the table is dropped.
    pub fn table(&self, request: &Request) -> Result<Table> {
        let (rules, directory) = (request.rules()?, std::env::temp_dir());
        let (file, name) = (tempfile::tempfile_in(&directory).at(&directory)?, directory.join("(temporary table)"));
        let request = Request { save: Some(name.clone()), stats: false, ..request.clone() };
        let route = self.route(&request, &rules, 0)?;
        self.check_disk(&request, &rules, route, &name)?;
        self.pool
            .install(|| self.follow(&request, &rules, route, Some((&file, &name)), "first", &self.run(route.gpu)))?;
        TableFile::open(file, &name).map(Table)
    }
}
