//! The processes that share one job. Nothing here knows of games.
//!
//! An engine sees them as [`Peers`]: a process that is [`Alone`], the ranks of MPI, or threads in a test.

mod ending;
mod handle;
mod peers;
#[cfg(test)]
pub mod testing;
#[cfg(feature = "mpi")]
mod world;

pub use ending::end_together;
pub use handle::Cluster;
pub use peers::{Alone, Peers};
