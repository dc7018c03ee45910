//! What the processes of one job can ask of each other, and how they come to one outcome.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::error::{Error, Result};
use crate::run::Run;

/// The most bytes of an error message that go to the other ranks.
const MESSAGE_BYTES: usize = 512;

/// The processes that share a job, its *ranks*, seen from one of them.
///
/// Every rank must make the same requests in the same order. A *collective* method returns only when all ranks have
/// called it. A rank that cannot go on ends them all, so no method returns an error.
pub trait Peers: Send + Sync {
    /// This rank's number, from 0. Rank 0 leads: it alone records results in a checkpoint.
    fn rank(&self) -> usize;

    /// How many ranks there are.
    fn ranks(&self) -> usize;

    /// This rank's number, from 0, among those on its machine. By default all ranks are on one.
    fn local_rank(&self) -> usize {
        self.rank()
    }

    /// How many ranks are on this rank's machine, and so share its memory, cores and GPUs.
    fn local_ranks(&self) -> usize {
        self.ranks()
    }

    /// A number that the ranks of one machine share, and no others have.
    fn machine(&self) -> usize {
        0
    }

    /// Sends `words` to another rank. It may wait until that rank receives them.
    fn send(&self, to: usize, words: &[u32]);

    /// Fills `words` with the next message of the rank `from`, which must have that length.
    fn receive(&self, from: usize, words: &mut [u32]);

    /// Replaces each of `values` by its sum over all ranks. Collective.
    fn sum(&self, values: &mut [u64]);

    /// Ends every rank of an MPI job with the exit `status`, so that none waits for this one for ever.
    #[cfg(feature = "mpi")]
    fn abort(&self, _status: u8) {}

    /// Waits until every rank has come this far. Collective.
    fn barrier(&self) {
        self.sum(&mut [0]);
    }

    /// Whether `flag` is true on some rank. Collective.
    fn any(&self, flag: bool) -> bool {
        let mut count = [u64::from(flag)];
        self.sum(&mut count);
        count[0] > 0
    }

    /// Whether all ranks have the same `value`. Collective.
    fn agree(&self, value: u64) -> bool {
        self.gather(value).iter().all(|&other| other == value)
    }

    /// How many ranks on this machine have the same `value` as this one, itself among them. Collective.
    fn neighbours_with(&self, value: &str) -> usize {
        let mut hasher = DefaultHasher::new();
        (self.machine(), value).hash(&mut hasher);
        let own = hasher.finish();
        self.gather(own).into_iter().filter(|&other| other == own).count()
    }

    /// Every rank's `value`, in the order of the ranks. Collective.
    fn gather(&self, value: u64) -> Vec<u64> {
        let mut values = vec![0; self.ranks()];
        values[self.rank()] = value;
        self.sum(&mut values);
        values
    }
}

/// A process on its own: the one rank of its job.
#[derive(Clone, Copy, Debug, Default)]
pub struct Alone;

impl Peers for Alone {
    fn rank(&self) -> usize {
        0
    }

    fn ranks(&self) -> usize {
        1
    }

    fn send(&self, _: usize, _: &[u32]) {
        unreachable!("a lone process has nobody to send to")
    }

    fn receive(&self, _: usize, _: &mut [u32]) {
        unreachable!("a lone process has nobody to receive from")
    }

    fn sum(&self, _: &mut [u64]) {}
}

/// Makes all ranks stop if one was told to, and fail if one did and the run [shares failures](Run::shares_failures).
/// Any other failure waits for nobody, since it ends all ranks. Collective.
pub fn end_together<T>(peers: &dyn Peers, run: &Run, result: Result<T>) -> Result<T> {
    let is_cancelled = matches!(result, Err(Error::Cancelled));
    let has_failed = result.is_err() && !is_cancelled;
    if has_failed && !run.shares_failures {
        return result;
    }
    if run.shares_failures
        && let Some(failed) = peers.gather(has_failed.into()).into_iter().position(|has_failed| has_failed > 0)
    {
        let mut message = [0; MESSAGE_BYTES];
        if let Err(error) = &result
            && failed == peers.rank()
        {
            message.iter_mut().zip(error.to_string().bytes()).for_each(|(sum, byte)| *sum = byte.into());
        }
        peers.sum(&mut message);
        let message: Vec<u8> = message.into_iter().take_while(|&sum| sum > 0).map(|sum| sum as u8).collect();
        return Err(Error::Device(format!("rank {failed}: {}", String::from_utf8_lossy(&message))));
    }
    if peers.any(is_cancelled) { Err(Error::Cancelled) } else { result }
}
