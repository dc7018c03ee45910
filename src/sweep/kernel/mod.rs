//! The kernels, which solve groups and hold them. Each keeps its words in the order that suits it, and all give
//! identical words in the stored layout.
//!
//! A word of a block is solved in two stages. *Gathering* ORs together the words of its children by every step, each
//! shifted by the step's change in the count of S2. *Settling* then plays the move inside the row ([`carry`]).

pub mod arena;
mod carry;
pub mod gpu;
mod parcel;
#[cfg(test)]
mod scalar;
pub mod vector;

use std::ops::AddAssign;

pub use parcel::{Parcel, portions};

use super::layout::{Board, Group};
use super::schedule::Load;
use crate::Result;
use crate::gpu::Gpu;
use crate::run::Run;

/// What a kernel has solved.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub positions: u64,
    /// The bits of G that are set.
    pub set_bits: u64,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.positions += other.positions;
        self.set_bits += other.set_bits;
    }
}

pub trait Kernel: Send {
    /// Solves groups of one layer, given with the largest blocks first. The work may still be under way on return.
    fn solve(&mut self, groups: &[Group], run: &Run) -> Result<()>;
    /// What was solved since the last call.
    fn tally(&mut self) -> Result<Tally>;
    /// Fills the parcel with the words of its groups.
    fn read(&mut self, parcel: &mut Parcel) -> Result<()>;
    /// Takes in groups that were solved elsewhere.
    fn write(&mut self, parcel: &Parcel, run: &Run) -> Result<()>;
    /// Gives up a group that no parent needs any more.
    fn release(&mut self, group: Group);
}

/// The sizes by which work is cut up. They change no result, and the tests vary them from tiny up to these defaults.
#[derive(Clone, Copy, Debug)]
pub struct Grain {
    /// Words that go into or out of a kernel at once.
    pub parcel_words: usize,
    /// Words of a layer that make it worth waking another thread.
    pub thread_words: usize,
    /// Lines of a block that a CPU gathers before it needs them, so that memory is read in streams.
    pub lines_ahead: usize,
    /// Words in one submission to a GPU: few enough for watchdogs, and for Ctrl-C.
    pub submission_words: usize,
}

impl Grain {
    pub const DEFAULT: Self =
        Self { parcel_words: 1 << 19, thread_words: 1 << 14, lines_ahead: 256, submission_words: 1 << 28 };
}

/// Which kernel runs, and on what.
#[derive(Clone, Copy)]
pub enum Processor<'a> {
    #[cfg(test)]
    Scalar,
    Cpu(fearless_simd::Level),
    Gpu(&'a Gpu),
}

impl<'a> Processor<'a> {
    pub fn kernel(self, board: &'a Board, load: &Load, grain: Grain) -> Result<Box<dyn Kernel + 'a>> {
        Ok(match self {
            #[cfg(test)]
            Self::Scalar => Box::new(scalar::ScalarKernel::new(board)),
            Self::Cpu(level) => Box::new(vector::VectorKernel::new(board, load, level, grain)?),
            Self::Gpu(gpu) => Box::new(gpu::GpuKernel::new(board, load, gpu, grain)?),
        })
    }
}
