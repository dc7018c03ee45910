//! Who solves each group, who holds it, and until when.
//!
//! A single process holds a group until its last parent is solved. Several *ranks* cut each layer into ranges of r
//! of equal work. Work drifts across r, so the cuts move, and a group is handed on just before another rank needs
//! it, or sooner if its holders are done with it. Every rank works out the same schedule, so none has to ask.
//!
//! The time that a CPU's thread takes is only modelled. That ranks orders and paces the progress bar, and changes no
//! result.

use std::cmp::Reverse;

use super::layout::{Board, Group, SweepStep};

/// The seconds for a word, and for one move of a block. These and the next two were fitted to the times of 27 games and
/// seatings, each with both sizes of block.
pub const WORD_SECONDS: f64 = 3e-9;
pub const LINK_SECONDS: f64 = 30e-9;
/// For a word of a tile that is nearly empty, and each shifted step: the seconds to follow its instruction, and to
/// write it.
pub const FOLLOW_SECONDS: f64 = 1.2e-9;
pub const WRITE_SECONDS: f64 = 2.1e-9;

/// A rank has a group from the end of layer `from` to the end of layer `until`.
#[derive(Clone, Copy)]
pub struct Residency {
    pub rank: usize,
    /// The rank that hands it over; the same rank where it solves it.
    pub sender: usize,
    pub from: usize,
    pub until: usize,
}

impl Residency {
    pub fn is_handed_over(&self) -> bool {
        self.sender != self.rank
    }
}

/// What a sweep asks of one rank.
#[derive(Clone, Copy, Default)]
pub struct Load {
    /// The most words that it holds at once.
    pub peak_words: usize,
    /// The most words in one group.
    pub largest_group: usize,
    /// The most words that it solves in one layer.
    pub most_words_in_layer: usize,
    /// The most blocks in one group, and the most that it solves in one layer.
    pub most_blocks_in_group: usize,
    pub most_blocks_in_layer: usize,
    /// The words that other ranks send it.
    pub received_words: usize,
    /// About how long one thread would take over its groups.
    pub thread_seconds: f64,
}

pub struct Schedule<'a> {
    board: &'a Board,
    ranks: usize,
    /// By layer: the first value of each rank after the first. Empty for a single rank.
    cuts: Vec<Vec<i64>>,
    /// The steps that leave their block, longest reach first.
    leaving: Vec<&'a SweepStep>,
}

/// Gives each group of a layer to the rank in whose share of the words its middle lies.
fn cut_layer(board: &Board, layer: usize, ranks: usize) -> Vec<i64> {
    let groups = board.groups(layer);
    let total: usize = groups.iter().map(|&group| board.words(group)).sum();
    let mut cuts = Vec::new();
    let mut before = 0;
    for group in groups {
        let middle = before + board.words(group) / 2;
        let rank = middle as u128 * ranks as u128 / total as u128;
        cuts.resize(rank as usize, group.grade.value);
        before += board.words(group);
    }
    cuts
}

impl<'a> Schedule<'a> {
    pub fn new(board: &'a Board, ranks: usize) -> Self {
        let mut leaving: Vec<&SweepStep> = board.geometry.steps.iter().filter(|step| step.leaves_block()).collect();
        leaving.sort_by_key(|step| Reverse(step.reach()));
        let cuts = match ranks {
            1 => Vec::new(),
            _ => (0..board.layers).map(|layer| cut_layer(board, layer, ranks)).collect(),
        };
        Self { board, ranks, cuts, leaving }
    }

    /// How many layers later a group may still be needed.
    pub fn reach(&self) -> usize {
        self.leaving.first().map_or(0, |step| step.reach())
    }

    /// The rank that solves `group`, for the layer in which it does.
    fn solving(&self, group: Group) -> Residency {
        let layer = self.board.layer_of(group);
        let rank = self.cuts.get(layer).map_or(0, |cuts| cuts.partition_point(|&cut| cut <= group.grade.value));
        Residency { rank, sender: rank, from: layer, until: layer }
    }

    /// Replaces `residencies` by those of `group`, in the order in which they begin; the first is the solver's.
    pub fn route(&self, group: Group, residencies: &mut Vec<Residency>) {
        residencies.clear();
        residencies.push(self.solving(group));
        let mut parents = self.leaving.iter().filter_map(|step| self.board.parent(group, step));
        if self.ranks == 1 {
            if let Some(last) = parents.next() {
                residencies[0].until = self.board.layer_of(last);
            }
            return;
        }
        for parent in parents {
            let need = self.solving(parent);
            match residencies.iter_mut().find(|residency| residency.rank == need.rank) {
                Some(residency) => {
                    residency.from = residency.from.min(need.from);
                    residency.until = residency.until.max(need.until);
                }
                None => residencies.push(need),
            }
        }
        residencies.sort_by_key(|residency| residency.from);
        for next in 1..residencies.len() {
            let last_held = residencies[..next].iter().map(|held| held.until).max().expect("the solver holds it");
            let from = last_held.min(residencies[next].from - 1);
            // The earliest holder, since a later one may itself receive the group only now.
            let holder = residencies.iter().find(|held| held.until >= from).expect("someone holds it until then");
            residencies[next] = Residency { sender: holder.rank, from, ..residencies[next] };
        }
    }

    /// The load of each rank.
    pub fn loads(&self) -> Vec<Load> {
        let board = self.board;
        let mut loads = vec![Load::default(); self.ranks];
        // By rank and layer.
        let mut flows = vec![vec![LayerFlow::default(); board.layers]; self.ranks];
        let mut residencies = Vec::new();
        for layer in 0..board.layers {
            for group in board.groups(layer) {
                self.route(group, &mut residencies);
                let words = board.words(group);
                let solver = residencies[0].rank;
                flows[solver][layer].solved_words += words;
                flows[solver][layer].solved_blocks += group.blocks;
                loads[solver].thread_seconds += group_seconds(board, group);
                for residency in &residencies {
                    flows[residency.rank][residency.from].coming_words += words;
                    flows[residency.rank][residency.until].going_words += words;
                    let load = &mut loads[residency.rank];
                    load.largest_group = load.largest_group.max(words);
                    load.most_blocks_in_group = load.most_blocks_in_group.max(group.blocks);
                    if residency.is_handed_over() {
                        load.received_words += words;
                    }
                }
            }
        }
        for (load, flows) in loads.iter_mut().zip(&flows) {
            load.include_layers(flows);
        }
        loads
    }
}

/// What one layer means for one rank.
#[derive(Clone, Copy, Default)]
struct LayerFlow {
    solved_words: usize,
    solved_blocks: usize,
    /// The words that come by the end of the layer, and those that go after it.
    coming_words: usize,
    going_words: usize,
}

impl Load {
    fn include_layers(&mut self, flows: &[LayerFlow]) {
        let mut held_words = 0;
        for flow in flows {
            held_words += flow.coming_words;
            self.peak_words = self.peak_words.max(held_words);
            held_words -= flow.going_words;
            self.most_words_in_layer = self.most_words_in_layer.max(flow.solved_words);
            self.most_blocks_in_layer = self.most_blocks_in_layer.max(flow.solved_blocks);
        }
    }
}

/// The seconds for a group, with all lanes busy. The first layers have the smallest blocks, so they take several times
/// as long for a position as the last.
pub fn group_seconds(board: &Board, group: Group) -> f64 {
    WORD_SECONDS * board.words(group) as f64 + LINK_SECONDS * (group.blocks * board.geometry.moves.len()) as f64
}
