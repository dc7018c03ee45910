//! Who solves each group, who holds it, and until when.
//!
//! A single process holds a group until its last parent is solved. Several *ranks* cut each layer into ranges of r
//! of equal work. Work drifts across r, so the cuts move, and a group is handed on just before another rank needs
//! it, or sooner if its holders are done with it. Every rank works out the same schedule, so none has to ask.

use super::board::{Board, Group};

/// A rank has a group from the end of layer `from` to the end of layer `until`.
#[derive(Clone, Copy)]
pub struct Stay {
    pub rank: usize,
    /// The rank that hands it over; the same rank where it solves it.
    pub sender: usize,
    pub from: usize,
    pub until: usize,
}

pub struct Schedule<'a> {
    board: &'a Board,
    ranks: usize,
    /// By layer: the first value of each rank after the first.
    cuts: Vec<Vec<i64>>,
    /// The steps that leave their block, longest drop first.
    leaving: Vec<usize>,
}

/// What a sweep asks of one rank, in words.
#[derive(Clone, Copy, Default)]
pub struct Load {
    pub peak: usize,
    pub largest_group: usize,
    pub received: usize,
    /// Blocks in the fullest layer.
    pub blocks: usize,
}

impl<'a> Schedule<'a> {
    pub fn new(board: &'a Board, ranks: usize) -> Self {
        let cuts = |layer: usize| {
            let groups = board.groups(layer);
            let total: usize = groups.iter().map(|&group| board.words(group)).sum();
            let (mut cuts, mut before) = (Vec::new(), 0);
            for group in groups {
                let middle = (before + board.words(group) / 2) as u128;
                cuts.resize((middle * ranks as u128 / total as u128) as usize, group.sum.0);
                before += board.words(group);
            }
            cuts
        };
        let steps = &board.geometry.steps;
        let mut leaving: Vec<usize> = (0..steps.len()).filter(|&s| steps[s].leaves()).collect();
        leaving.sort_by_key(|&s| -steps[s].change.1.abs());
        Self { board, ranks, cuts: if ranks > 1 { (0..board.layers).map(cuts).collect() } else { Vec::new() }, leaving }
    }

    /// How many layers later a group may still be needed.
    pub fn reach(&self) -> usize {
        self.leaving.first().map_or(0, |&s| self.board.geometry.steps[s].change.1.unsigned_abs() as usize)
    }

    fn solved(&self, group: Group) -> Stay {
        let layer = self.board.layer(group.sum.1 as usize);
        let rank = self.cuts.get(layer).map_or(0, |cuts| cuts.partition_point(|&cut| cut <= group.sum.0));
        Stay { rank, sender: rank, from: layer, until: layer }
    }

    /// Replaces `stays` by those of `group`, in the order in which they begin; the first is the solver's.
    pub fn route(&self, group: Group, stays: &mut Vec<Stay>) {
        stays.clear();
        stays.push(self.solved(group));
        let steps = self.leaving.iter().map(|&s| &self.board.geometry.steps[s]);
        let parents = steps
            .filter(|step| step.taken.0 + step.change.0 <= group.sum.0)
            .filter_map(|step| self.board.parent(group, step));
        for parent in parents.take(if self.ranks == 1 { 1 } else { usize::MAX }) {
            let need = self.solved(parent);
            match stays.iter_mut().find(|stay| stay.rank == need.rank) {
                Some(stay) => (stay.from, stay.until) = (stay.from.min(need.from), stay.until.max(need.until)),
                None => stays.push(need),
            }
        }
        stays.sort_by_key(|stay| stay.from);
        for next in 1..stays.len() {
            let last_held = stays[..next].iter().map(|stay| stay.until).max().expect("the solver holds it");
            let from = last_held.min(stays[next].from - 1);
            // The earliest holder, since a later one may itself receive the group only now.
            let sender = stays.iter().find(|stay| stay.until >= from).expect("someone holds it until then").rank;
            stays[next] = Stay { sender, from, ..stays[next] };
        }
    }

    /// The load of each rank.
    pub fn loads(&self) -> Vec<Load> {
        let mut loads = vec![Load::default(); self.ranks];
        // By layer and rank: the words that come by the end of the layer, and those that go after it.
        let mut changes = vec![(0, 0); (self.reach() + 1) * self.ranks];
        let slot = |layer: usize, rank: usize| layer % (self.reach() + 1) * self.ranks + rank;
        let (mut held, mut stays) = (vec![0; self.ranks], Vec::new());
        for layer in 0..self.board.layers {
            let mut blocks = vec![0; self.ranks];
            for group in self.board.groups(layer) {
                self.route(group, &mut stays);
                blocks[stays[0].rank] += group.blocks;
                let words = self.board.words(group);
                for stay in &stays {
                    changes[slot(stay.from, stay.rank)].0 += words;
                    changes[slot(stay.until, stay.rank)].1 += words;
                    let load = &mut loads[stay.rank];
                    load.largest_group = load.largest_group.max(words);
                    load.received += if stay.sender == stay.rank { 0 } else { words };
                }
            }
            for (rank, load) in loads.iter_mut().enumerate() {
                let (come, go) = std::mem::take(&mut changes[slot(layer, rank)]);
                load.peak = load.peak.max(held[rank] + come);
                load.blocks = load.blocks.max(blocks[rank]);
                held[rank] = held[rank] + come - go;
            }
        }
        loads
    }
}
