//! Ranks as threads. Their sends wait for the receiver, so a schedule that could deadlock under MPI does so here.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use parking_lot::Mutex;

use super::peers::Peers;

struct ThreadPeers {
    rank: usize,
    /// The channel to each rank.
    to: Vec<SyncSender<Vec<u32>>>,
    /// The channel from each rank.
    from: Vec<Mutex<Receiver<Vec<u32>>>>,
}

impl Peers for ThreadPeers {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.to.len()
    }

    fn send(&self, to: usize, words: &[u32]) {
        self.to[to].send(words.to_vec()).unwrap();
    }

    fn receive(&self, from: usize, words: &mut [u32]) {
        words.copy_from_slice(&self.from[from].lock().recv().unwrap());
    }

    /// Rank 0 adds up, and tells the others.
    fn sum(&self, values: &mut [u64]) {
        if self.rank > 0 {
            self.send(0, bytemuck::cast_slice(values));
            self.receive(0, bytemuck::cast_slice_mut(values));
            return;
        }
        for other in 1..self.ranks() {
            let mut addends = vec![0u64; values.len()];
            self.receive(other, bytemuck::cast_slice_mut(&mut addends));
            for (value, addend) in values.iter_mut().zip(addends) {
                *value += addend;
            }
        }
        for other in 1..self.ranks() {
            self.send(other, bytemuck::cast_slice(values));
        }
    }
}

/// All `ranks`, with a channel each way between every two.
fn connected(ranks: usize) -> Vec<ThreadPeers> {
    let mut all = Vec::from_iter((0..ranks).map(|rank| ThreadPeers { rank, to: Vec::new(), from: Vec::new() }));
    for from in 0..ranks {
        for to in 0..ranks {
            let (sender, receiver) = sync_channel(0);
            all[from].to.push(sender);
            all[to].from.push(Mutex::new(receiver));
        }
    }
    all
}

/// The result of `job` on each of `ranks` ranks.
pub fn together<T: Send>(ranks: usize, job: impl Fn(&dyn Peers) -> T + Sync) -> Vec<T> {
    together_sharing(ranks, |peers| job(&*peers))
}

/// As [`together`], for a job that keeps its peers.
pub fn together_sharing<T: Send>(ranks: usize, job: impl Fn(Arc<dyn Peers>) -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let job = &job;
        let threads: Vec<_> =
            connected(ranks).into_iter().map(|peers| scope.spawn(move || job(Arc::new(peers)))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
