//! What the driver of a pass asks of the device that holds the cells.

use super::pages::Band;
use super::script::ScriptPart;
use crate::error::Result;
use crate::lengths::floats;
use crate::run::Run;

/// What the cells of a pass are.
#[derive(Clone, Copy)]
pub enum CellKind<'a> {
    /// Counts of games, in one channel for each of these primes, which are below 2^31. Nothing is divided.
    Residues(&'a [u32]),
    /// The numbers of [`floats`], in one channel.
    Floats,
}

#[derive(Clone, Copy)]
pub struct CellSize {
    /// Of 32 bits.
    pub words: usize,
}

impl CellSize {
    pub const RESIDUE: Self = Self { words: 1 };
    pub const FLOAT: Self = Self { words: 2 };

    pub fn bytes(self) -> usize {
        self.words * size_of::<u32>()
    }
}

/// The games of one channel that have ended.
pub struct EndedGames {
    /// `None` for floats.
    prime: Option<u32>,
    /// By length, from 0 to the longest.
    pub cells: Vec<u64>,
}

impl EndedGames {
    pub fn new(prime: Option<u32>) -> Self {
        Self { prime, cells: Vec::new() }
    }

    /// Adds the `cells` of the `band` of a position with no move.
    pub fn add(&mut self, band: Band, cells: impl Iterator<Item = u64>) {
        let lengths = band.shortest as usize..(band.shortest + band.width) as usize;
        self.cells.resize(self.cells.len().max(lengths.end), 0);
        for (total, cell) in self.cells[lengths].iter_mut().zip(cells) {
            *total = match self.prime {
                Some(prime) => (*total + cell) % u64::from(prime),
                None => floats::add(*total, cell),
            };
        }
    }
}

/// Holds the pages of every channel, and adds bands. The CPU and the GPU give identical cells.
///
/// A kernel is made with the band of the start in place: one cell, at address 0.
pub trait BandKernel: Send {
    /// Computes the next layers in every channel. It may stop part-way if `run` is cancelled.
    fn perform(&mut self, part: &ScriptPart, run: &Run) -> Result<()>;

    /// By channel.
    fn finish(self: Box<Self>) -> Vec<EndedGames>;
}
