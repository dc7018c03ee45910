//! What a solver may use.

use crate::device::Device;
use crate::store::Shard;

/// The resources of a [`Solver`](crate::Solver). Start from `Options::default()` and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Where the kernels run.
    pub device: Device,
    /// CPU threads; by default one for each core. No more than four for each core are started.
    pub threads: Option<usize>,
    /// Bytes of host memory; by default most of what is free, within the limits of the container and the process.
    pub memory: Option<u64>,
    /// Bytes of GPU memory; by default most of what is free on the card under Vulkan, and 4 GiB elsewhere.
    pub gpu_memory: Option<u64>,
    /// This process's place among several that run side by side on this machine without MPI. They take its cards in
    /// turn, and by default an equal part of its memory.
    pub machine_share: Option<Shard>,
}
