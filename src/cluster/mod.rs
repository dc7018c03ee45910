//! The processes that share one job. Nothing here knows of games.
//!
//! An engine sees them as [`Peers`]: a process that is [`Alone`], the ranks of MPI, or threads in a test.

mod peers;
#[cfg(test)]
pub mod testing;
#[cfg(feature = "mpi")]
mod world;

use std::sync::Arc;

pub use peers::{Alone, Peers, end_together};

/// The ranks of an MPI job, seen from one of them; or a process on its own.
///
/// Give it to [`Solver::in_cluster`](crate::Solver::in_cluster). All ranks must then make the same calls, and each gets
/// every answer. Only the sweep engine and exact lengths can be shared. A rank that meets an error other than
/// [`Error::Cancelled`](crate::Error::Cancelled) must abort the job, since the others may be waiting for it.
#[derive(Clone)]
pub struct Cluster {
    pub(crate) peers: Arc<dyn Peers>,
}

impl Cluster {
    /// This process alone.
    pub fn alone() -> Self {
        Self { peers: Arc::new(Alone) }
    }

    /// Starts MPI, runs `job`, and shuts MPI down, which waits for every rank. A process can do that only once, and
    /// nothing made from the cluster may be used afterwards.
    #[cfg(feature = "mpi")]
    pub fn join<T>(job: impl FnOnce(Self) -> T) -> crate::error::Result<T> {
        world::World::enter(|world| job(Self { peers: Arc::new(world) }))
    }

    /// Ends every rank of an MPI job with this exit status, this one too. For a process alone it does nothing.
    #[cfg(feature = "mpi")]
    pub fn abort(&self, status: u8) {
        self.peers.abort(status);
    }

    /// This rank's number, from 0. Rank 0 is the one that should write.
    pub fn rank(&self) -> usize {
        self.peers.rank()
    }

    /// How many ranks there are.
    pub fn ranks(&self) -> usize {
        self.peers.ranks()
    }

    /// Every rank's `value`. All ranks must call this together.
    pub fn gather(&self, value: u64) -> Vec<u64> {
        self.peers.gather(value)
    }
}
