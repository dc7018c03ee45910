//! The choice among the kernels.

use super::gpu::GpuKernel;
use super::grain::Grain;
use super::interface::SweepKernel;
#[cfg(test)]
use super::scalar::ScalarKernel;
use super::vector::VectorKernel;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::sweep::layout::Board;
use crate::sweep::schedule::Load;

/// Which kernel runs, and on what.
#[derive(Clone, Copy)]
pub enum KernelKind<'a> {
    #[cfg(test)]
    Scalar,
    Cpu(fearless_simd::Level),
    Gpu(&'a Gpu),
}

impl<'a> KernelKind<'a> {
    /// That of `gpu`, or else the one for the widest vectors of this CPU.
    pub fn on(gpu: Option<&'a Gpu>) -> Self {
        gpu.map_or_else(|| Self::Cpu(fearless_simd::Level::new()), Self::Gpu)
    }

    pub fn kernel(self, board: &'a Board, load: &Load, grain: Grain) -> Result<Box<dyn SweepKernel + 'a>> {
        Ok(match self {
            #[cfg(test)]
            Self::Scalar => Box::new(ScalarKernel::new(board)),
            Self::Cpu(level) => Box::new(VectorKernel::new(board, load, level, grain)?),
            Self::Gpu(gpu) => Box::new(GpuKernel::new(board, load, gpu, grain)?),
        })
    }
}
