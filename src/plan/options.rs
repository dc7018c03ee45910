//! What a solver may use.

use crate::device::Device;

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
    /// The other shards that run on this machine.
    pub neighbours: Neighbours,
}

/// Shards that run beside this process without MPI, as far as they want the same resources. By default there are none.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Neighbours {
    /// The bytes that are resident of each one that has no limit of its own on its memory. Without
    /// [`Options::memory`], this process and these get equal parts.
    pub resident_bytes: Vec<u64>,
    /// The number of this process's shard. Shards take the cards in turn, by their numbers.
    pub own_shard: usize,
    /// The numbers of the shards that choose among the same cards. Those that take one card share its memory.
    pub shards_on_cards: Vec<usize>,
}
