//! Ranks as threads. Their sends wait for the receiver, so a schedule that could deadlock under MPI does so here.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use super::Peers;

struct Threads {
    rank: usize,
    to: Vec<SyncSender<Vec<u32>>>,
    from: Vec<Mutex<Receiver<Vec<u32>>>>,
}

impl Peers for Threads {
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
        words.copy_from_slice(&self.from[from].lock().unwrap().recv().unwrap());
    }

    fn sum(&self, values: &mut [u64]) {
        if self.rank > 0 {
            self.send(0, bytemuck::cast_slice(values));
            return self.receive(0, bytemuck::cast_slice_mut(values));
        }
        for other in 1..self.ranks() {
            let mut theirs = values.to_vec();
            self.receive(other, bytemuck::cast_slice_mut(&mut theirs));
            values.iter_mut().zip(theirs).for_each(|(value, theirs)| *value += theirs);
        }
        (1..self.ranks()).for_each(|other| self.send(other, bytemuck::cast_slice(values)));
    }
}

/// The result of `job` on each of `ranks` ranks.
pub fn together<T: Send>(ranks: usize, job: impl Fn(&dyn Peers) -> T + Sync) -> Vec<T> {
    let mut all: Vec<Threads> = (0..ranks).map(|rank| Threads { rank, to: Vec::new(), from: Vec::new() }).collect();
    for (from, to) in (0..ranks).flat_map(|from| (0..ranks).map(move |to| (from, to))) {
        let (sender, receiver) = sync_channel(0);
        all[from].to.push(sender);
        all[to].from.push(Mutex::new(receiver));
    }
    std::thread::scope(|scope| {
        let job = &job;
        let threads: Vec<_> = all.into_iter().map(|peers| scope.spawn(move || job(&peers))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
