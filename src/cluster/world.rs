//! The ranks that an MPI launcher started.

use std::sync::Mutex;

use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};

use super::Peers;
use crate::{Error, Result};

/// Words in one message; MPI counts in 31 bits.
const MESSAGE: usize = 1 << 28;

/// MPI's world communicator.
pub struct World {
    rank: usize,
    ranks: usize,
    local: (usize, usize),
    /// The first rank on this machine.
    machine: usize,
    /// MPI is started for calls from any thread, but one at a time.
    turn: Mutex<()>,
}

impl World {
    /// Starts MPI, runs `job`, and shuts MPI down, which waits for every rank.
    pub fn enter<T>(job: impl FnOnce(Self) -> T) -> Result<T> {
        let started = mpi::initialize_with_threading(mpi::Threading::Serialized);
        let Some((universe, _)) = started.filter(|(_, threading)| *threading >= mpi::Threading::Serialized) else {
            return Err(Error::Device("MPI could not be started with support for threads".into()));
        };
        let world = universe.world();
        let neighbours = world.split_shared(world.rank());
        let local = (neighbours.rank() as usize, neighbours.size() as usize);
        let mut first = 0;
        neighbours.all_reduce_into(&world.rank(), &mut first, SystemOperation::min());
        drop(neighbours);
        Ok(job(Self {
            rank: world.rank() as usize,
            ranks: world.size() as usize,
            local,
            machine: first as usize,
            turn: Mutex::new(()),
        }))
    }

    /// Ends every rank, so that none waits for this one for ever.
    pub fn abort(&self, status: u8) -> ! {
        SimpleCommunicator::world().abort(status.into())
    }

    fn call(&self, call: impl FnOnce(SimpleCommunicator)) {
        let _turn = self.turn.lock().expect("nothing panics while holding the lock");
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

    fn on_this_machine(&self) -> (usize, usize) {
        self.local
    }

    fn machine(&self) -> usize {
        self.machine
    }

    fn send(&self, to: usize, words: &[u32]) {
        self.call(|world| words.chunks(MESSAGE).for_each(|part| world.process_at_rank(to as i32).send(part)));
    }

    fn receive(&self, from: usize, words: &mut [u32]) {
        self.call(|world| {
            for part in words.chunks_mut(MESSAGE) {
                world.process_at_rank(from as i32).receive_into(part);
            }
        });
    }

    fn sum(&self, values: &mut [u64]) {
        let own = values.to_vec();
        self.call(|world| world.all_reduce_into(&own[..], values, SystemOperation::sum()));
    }
}
