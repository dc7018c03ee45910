//! What the driver of a pass asks of the device that holds the cells.

use super::chunk::PageWork;
use super::pages::Band;
use crate::error::Result;

/// What the cells of a pass are.
#[derive(Clone, Copy)]
pub enum CellKind<'a> {
    /// Counts of games, in one channel for each of these primes, which are below 2^31. Nothing is divided.
    Residues(&'a [u32]),
    /// The numbers of [`floats`](crate::lengths::floats), in one channel.
    Floats,
}

impl CellKind<'_> {
    pub fn channels(self) -> usize {
        match self {
            Self::Residues(primes) => primes.len(),
            Self::Floats => 1,
        }
    }

    pub fn size(self) -> CellSize {
        match self {
            Self::Residues(_) => CellSize::RESIDUE,
            Self::Floats => CellSize::FLOAT,
        }
    }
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

/// Holds the pages of every channel, and adds bands. The CPU and the GPU give identical cells.
pub trait BandKernel: Send + Sync {
    /// The host bytes in use once each channel has so many `pages`.
    fn host_bytes(&self, pages: usize) -> u64;

    /// Sets the first cell of page 0 in every channel: the band of the start.
    fn seed(&mut self, cell: u64) -> Result<()>;

    /// Computes a layer in every channel. All its bands, and those of its parents, lie in the first `pages`.
    fn add(&mut self, work: &[PageWork], pages: usize) -> Result<()>;

    /// The cells of a band, by channel.
    fn read(&mut self, band: Band) -> Result<Vec<Vec<u64>>>;
}
