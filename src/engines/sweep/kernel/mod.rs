//! The kernels, which solve groups and hold them. Each keeps its words in the order that suits it, and all give
//! identical words in the stored layout.
//!
//! A word of a block is solved in two stages. *Gathering* ORs together the words of its children by every step, each
//! shifted by the step's change in the count of S2. *Settling* then plays the move inside the row ([`carry`]).
//!
//! A [fold](super::layout::Fold) has the same two stages, with its own way to join and to settle. On a CPU it has the
//! kernel of [`cells`].
//!
//! # Failures among ranks
//!
//! Ranks wait for each other's groups, so one that fails cannot just stop if the others are to go on without their
//! GPUs. Its [`PatientKernel`] does no more work, passes on zeros, and reports the failure when all ranks next take
//! their totals. Nothing is saved or shown before they have.

pub mod arena;
mod carry;
pub mod cells;
pub mod gpu;
mod interface;
mod scalar;
pub mod vector;
mod window;

use self::cells::CellKernel;
use self::gpu::GpuKernel;
use self::interface::KernelTally;
use self::vector::VectorKernel;
use super::layout::{Board, Group};
use super::schedule::Load;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::run::Run;

pub use interface::{ChunkSizes, SweepKernel, TransferBuffer, portions};

/// Which kernel runs, and on what.
#[derive(Clone, Copy)]
pub enum KernelKind<'a> {
    #[cfg(test)]
    Scalar,
    Cpu(fearless_simd::Level),
    Gpu(&'a Gpu),
}

impl<'a> KernelKind<'a> {
    /// The kernel of `gpu`, or else the one for the widest vectors of this CPU.
    pub fn on(gpu: Option<&'a Gpu>) -> Self {
        gpu.map_or_else(|| Self::Cpu(fearless_simd::Level::new()), Self::Gpu)
    }

    pub fn kernel(self, board: &'a Board, load: &Load, chunk_sizes: ChunkSizes) -> Result<Box<dyn SweepKernel + 'a>> {
        Ok(match (self, board.fold.as_deref()) {
            #[cfg(test)]
            (Self::Scalar, None) => Box::new(scalar::ScalarKernel::new(board)),
            #[cfg(test)]
            (Self::Scalar, Some(fold)) => Box::new(CellKernel::new(board, fold, load, None, chunk_sizes)),
            (Self::Cpu(level), None) => Box::new(VectorKernel::new(board, load, level, chunk_sizes)?),
            (Self::Cpu(level), Some(fold)) => Box::new(CellKernel::new(board, fold, load, Some(level), chunk_sizes)),
            (Self::Gpu(gpu), _) => Box::new(GpuKernel::new(board, load, gpu, chunk_sizes)?),
        })
    }
}

pub struct PatientKernel<'a>(pub Result<Box<dyn SweepKernel + 'a>>);

impl PatientKernel<'_> {
    fn attempt(&mut self, work: impl FnOnce(&mut dyn SweepKernel) -> Result<()>) -> Result<()> {
        if let Ok(kernel) = &mut self.0
            && let Err(failure) = work(&mut **kernel)
        {
            self.0 = Err(failure);
        }
        Ok(())
    }
}

impl SweepKernel for PatientKernel<'_> {
    fn solve(&mut self, groups: &[Group], run: &Run) -> Result<()> {
        self.attempt(|kernel| kernel.solve(groups, run))
    }

    fn tally(&mut self) -> Result<Vec<KernelTally>> {
        match &mut self.0 {
            Ok(kernel) => kernel.tally(),
            Err(failure) => Err(std::mem::replace(failure, Error::Cancelled)),
        }
    }

    fn read(&mut self, transfer: &mut TransferBuffer) -> Result<()> {
        self.attempt(|kernel| kernel.read(transfer))
    }

    fn write(&mut self, transfer: &TransferBuffer, run: &Run) -> Result<()> {
        self.attempt(|kernel| kernel.write(transfer, run))
    }

    fn invent(&mut self, group: Group, run: &Run) -> Result<()> {
        self.attempt(|kernel| kernel.invent(group, run))
    }

    fn release(&mut self, group: Group) {
        if let Ok(kernel) = &mut self.0 {
            kernel.release(group);
        }
    }

    fn has_failed(&self) -> bool {
        self.0.is_err()
    }
}
