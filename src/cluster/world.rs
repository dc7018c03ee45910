//! The ranks that an MPI launcher started.

use mpi::Threading;
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};
use parking_lot::Mutex;

use super::peers::Peers;
use crate::error::{Error, Result};

/// The most words in one message; MPI counts in 31 bits.
const MESSAGE_WORDS: usize = 1 << 28;

/// The ranks that an MPI launcher started: MPI's world communicator, as [`Peers`].
#[derive(Debug)]
pub struct World {
    rank: usize,
    ranks: usize,
    local_rank: usize,
    local_ranks: usize,
    /// The first rank on this machine.
    machine: usize,
    /// MPI is started for calls from any thread, but one at a time.
    turn: Mutex<()>,
}

impl World {
    /// Starts MPI, runs `job`, and shuts MPI down, which waits for every rank. A process can do this only once, and
    /// must not use the world after `job` has returned.
    pub fn enter<T>(job: impl FnOnce(Self) -> T) -> Result<T> {
        // MPI is shut down when the universe is dropped.
        let universe = match mpi::initialize_with_threading(Threading::Serialized) {
            Some((universe, threading)) if threading >= Threading::Serialized => universe,
            _ => return Err(Error::Device("MPI could not be started with support for threads".into())),
        };
        let world = Self::of(&universe.world());
        Ok(job(world))
    }

    fn of(world: &SimpleCommunicator) -> Self {
        let neighbours = world.split_shared(world.rank());
        let mut first_neighbour = 0;
        neighbours.all_reduce_into(&world.rank(), &mut first_neighbour, SystemOperation::min());
        Self {
            rank: world.rank() as usize,
            ranks: world.size() as usize,
            local_rank: neighbours.rank() as usize,
            local_ranks: neighbours.size() as usize,
            machine: first_neighbour as usize,
            turn: Mutex::new(()),
        }
    }

    /// Makes a `call` to MPI when no other thread does.
    fn in_turn(&self, call: impl FnOnce(SimpleCommunicator)) {
        let _turn = self.turn.lock();
        call(SimpleCommunicator::world());
    }
}

impl Peers for World {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.ranks
    }

    fn local_rank(&self) -> usize {
        self.local_rank
    }

    fn local_ranks(&self) -> usize {
        self.local_ranks
    }

    fn machine(&self) -> usize {
        self.machine
    }

    fn send(&self, to: usize, words: &[u32]) {
        self.in_turn(|world| {
            for part in words.chunks(MESSAGE_WORDS) {
                world.process_at_rank(to as i32).send(part);
            }
        });
    }

    fn receive(&self, from: usize, words: &mut [u32]) {
        self.in_turn(|world| {
            for part in words.chunks_mut(MESSAGE_WORDS) {
                world.process_at_rank(from as i32).receive_into(part);
            }
        });
    }

    fn sum(&self, values: &mut [u64]) {
        let own = values.to_vec();
        self.in_turn(|world| world.all_reduce_into(&own[..], values, SystemOperation::sum()));
    }

    fn abort(&self, status: u8) {
        SimpleCommunicator::world().abort(status.into())
    }
}
