//! How long a sweep would take on a device, found by solving part of one layer there.
//!
//! The first layers are too small to tell, and to reach a large one takes a good part of the sweep. But a kernel takes
//! the same time whatever the children hold. So they are invented, and the result is thrown away.

use std::collections::BTreeMap;
use std::time::Instant;

use super::kernel::{ChunkSizes, KernelKind};
use super::layout::{Board, Group, WORD_BYTES};
use super::schedule::Load;
use crate::error::Result;
use crate::run::Run;

/// The words of the first trial, and how many times as many each further one has...
const FIRST_WORDS: usize = 1 << 19;
const GROWTH: usize = 8;
/// ...until one takes this long.
const ENOUGH_SECONDS: f64 = 0.004;

/// Some neighbouring groups of one layer, and their children.
struct TrialWork {
    groups: Vec<Group>,
    children: Vec<Group>,
    load: Load,
}

impl TrialWork {
    /// About so many `words` from the middle of a `layer`.
    fn new(board: &Board, layer: &[Group], words: usize) -> Self {
        let words_of = |groups: &[Group]| groups.iter().map(|&group| board.words(group)).sum::<usize>();
        let margin = words_of(layer).saturating_sub(words) / 2;
        let mut groups = Vec::new();
        let mut before = 0;
        for &group in layer {
            if before + board.words(group) > margin && before < margin + words {
                groups.push(group);
            }
            before += board.words(group);
        }
        let steps = || board.geometry.steps.iter().filter(|step| step.leaves_block());
        let children = groups.iter().flat_map(|&group| steps().filter_map(move |step| board.child(group, step)));
        let children = Vec::from_iter(BTreeMap::from_iter(children.map(|child| (child.cell, child))).into_values());

        let held = || groups.iter().chain(&children);
        let load = Load {
            peak_words: words_of(&groups) + words_of(&children),
            largest_group: held().map(|&group| board.words(group)).max().unwrap_or(0),
            most_words_in_layer: words_of(&groups),
            most_blocks_in_group: held().map(|group| group.blocks).max().unwrap_or(0),
            most_blocks_in_layer: groups.iter().map(|group| group.blocks).sum(),
            ..Load::default()
        };
        Self { groups, children, load }
    }

    /// The seconds that solving takes, once the memory has been touched and the shaders have run.
    fn seconds(&self, board: &Board, kind: KernelKind, run: &Run) -> Result<f64> {
        let mut kernel = kind.kernel(board, &self.load, ChunkSizes::DEFAULT)?;
        for &child in &self.children {
            kernel.invent(child, run)?;
        }
        let mut seconds = f64::INFINITY;
        for _ in 0..3 {
            let began = Instant::now();
            kernel.solve(&self.groups, run)?;
            kernel.tally()?;
            seconds = seconds.min(began.elapsed().as_secs_f64());
            self.groups.iter().for_each(|&group| kernel.release(group));
        }
        Ok(seconds)
    }
}

/// About the seconds for the whole sweep of `board`. The trials hold about `most_bytes` at most.
pub fn seconds(board: &Board, kind: KernelKind, most_bytes: u64, run: &Run) -> Result<f64> {
    let layer_words = |layer| board.groups(layer).into_iter().map(|group| board.words(group)).sum::<usize>();
    let by_layer: Vec<usize> = (0..board.layers).map(layer_words).collect();
    let heaviest = (0..board.layers).max_by_key(|&layer| by_layer[layer]).expect("a sweep has a layer");
    let layer = board.groups(heaviest);
    // A layer costs a device something however small it is. A trial of the mean size has that in its due proportion.
    let all_words: usize = by_layer.iter().sum();
    let mean_words = all_words.div_ceil(by_layer.iter().filter(|&&words| words > 0).count());

    let mut words = FIRST_WORDS.min(mean_words);
    loop {
        let work = TrialWork::new(board, &layer, words);
        let seconds = work.seconds(board, kind, run)?;
        let next_words = mean_words.min(GROWTH * words);
        let next_bytes = (WORD_BYTES * work.load.peak_words * next_words.div_ceil(words)) as u64;
        if seconds >= ENOUGH_SECONDS || words == mean_words || next_bytes > most_bytes {
            return Ok(seconds * all_words as f64 / work.load.most_words_in_layer as f64);
        }
        words = next_words;
    }
}
