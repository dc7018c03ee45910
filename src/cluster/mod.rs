//! The processes that share one job. Nothing here knows of games.

#[cfg(feature = "mpi")]
mod world;

#[cfg(feature = "mpi")]
pub use world::World;

/// The ranks of a job, seen from one of them. A rank that fails ends them all, so no call returns an error.
pub trait Peers: Send + Sync {
    /// This rank's number, from 0.
    fn rank(&self) -> usize;
    /// How many there are.
    fn ranks(&self) -> usize;
    /// This rank's number among those on its machine, and how many they are.
    fn on_this_machine(&self) -> (usize, usize) {
        (self.rank(), self.ranks())
    }
    /// A number that the ranks of one machine share, and no others have.
    fn machine(&self) -> usize {
        0
    }
    /// May wait until rank `to` receives.
    fn send(&self, to: usize, words: &[u32]);
    /// Fills `words` with the next message of rank `from`.
    fn receive(&self, from: usize, words: &mut [u32]);
    /// Replaces `values` by their sums over all ranks, which must all call this together.
    fn sum(&self, values: &mut [u64]);

    /// Whether `flag` is true on some rank.
    fn any(&self, flag: bool) -> bool {
        let mut count = [flag.into()];
        self.sum(&mut count);
        count[0] > 0
    }

    /// Whether all ranks have the same `value`.
    fn agree(&self, value: u64) -> bool {
        self.gather(value).iter().all(|&other| other == value)
    }

    /// Every rank's `value`.
    fn gather(&self, value: u64) -> Vec<u64> {
        let mut values = vec![0; self.ranks()];
        values[self.rank()] = value;
        self.sum(&mut values);
        values
    }
}

/// A process on its own.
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

#[cfg(test)]
pub mod testing;
