//! Checks a GPU's sweep: of every layer, the CPU solves a few blocks again, from the children that the GPU holds.
//!
//! If the children are right and the block follows from them, the block is right. So a fault shows in the layer where
//! it strikes, and only there. The CPU finds the children for itself, which checks the links too.

use fastrand::Rng;

use crate::gpu::{Buffer, SamplerSize, WordRun};
use crate::sweep::kernel::arena::Arena;
use crate::sweep::kernel::scalar::{self, RankedBlock};
use crate::sweep::layout::{Board, Group};
use crate::sweep::schedule::Load;

/// Of a layer's words, one in so many is solved again, and so many more. About ten times as many are read back.
const WORDS_PER_CHECKED: usize = 1 << 14;
const LEAST_CHECKED_WORDS: usize = 1 << 10;

/// The room for samples, in a game of so many `steps` whose blocks have at most `block_words`.
pub fn sampler_size(steps: usize, block_words: usize, load: &Load) -> SamplerSize {
    // With this much, a large sweep makes no trips for its samples alone.
    let usual_words = (load.peak_words / 256).clamp(1 << 16, 1 << 23);
    SamplerSize::new(usual_words, (steps + 1) * block_words, steps + 1)
}

/// The blocks of a layer that are checked, of which there is at least one. A small layer is checked whole.
pub fn choose(board: &Board, groups: &[Group]) -> Vec<RankedBlock> {
    let running_total = |size: &dyn Fn(Group) -> usize| -> Vec<usize> {
        let add = |total: &mut usize, &group: &Group| {
            *total += size(group);
            Some(*total)
        };
        groups.iter().scan(0, add).collect()
    };
    let by_words = running_total(&|group| board.words(group));
    let by_blocks = running_total(&|group| group.blocks);
    let layer_words = by_words[groups.len() - 1];
    let mut left = layer_words / WORDS_PER_CHECKED + LEAST_CHECKED_WORDS;
    if layer_words <= left {
        return groups
            .iter()
            .flat_map(|&group| (0..group.blocks).map(move |rank| RankedBlock { group, rank }))
            .collect();
    }

    // The end is solved like no other position, and the start is the answer.
    let special = [board.sole().end, board.sole().start].into_iter().filter(|spot| groups.contains(&spot.group));
    let mut chosen: Vec<_> = special.map(|spot| RankedBlock { group: spot.group, rank: spot.block }).collect();
    let mut random = Rng::with_seed(groups[0].cell as u64);
    // Most words are in large blocks, and most names are those of small ones.
    for totals in [&by_words, &by_blocks].into_iter().cycle() {
        let drawn = random.usize(..totals[groups.len() - 1]);
        let group = groups[totals.partition_point(|&total| total <= drawn)];
        chosen.push(RankedBlock { group, rank: random.usize(..group.blocks) });
        left = left.saturating_sub(board.stored_block_words(group));
        if left == 0 {
            break;
        }
    }
    chosen
}

/// Where the words of `block` are, and then those of its children.
pub fn runs(board: &Board, arena: &Arena<Buffer>, block: RankedBlock) -> Vec<WordRun> {
    let run = |RankedBlock { group, rank }| {
        let place = arena.place(group);
        let words = board.planes * board.plane_words(group);
        WordRun { buffer: place.page, at: place.at + rank, stride: group.blocks, words }
    };
    let children = scalar::children(board, block).into_iter().map(|child| child.block);
    [block].into_iter().chain(children).map(run).collect()
}

/// Whether the words of the [`runs`] of `block` are as the CPU finds.
pub fn is_right(board: &Board, block: RankedBlock, runs: &[&[u32]]) -> bool {
    let (found, child_words) = runs.split_first().expect("a sample has its own block");
    let mut expected = vec![0; found.len()];
    scalar::solve_block(board, block, &scalar::children(board, block), child_words, &mut expected);
    expected == *found
}
