//! How many threads take tiles, and the memory that the kernel needs besides the window and the geometry.

use std::ops::Range;

use super::links::Links;
use super::tiling::Tile;
use super::worker::Worker;
use crate::game::MoveVector;
use crate::sweep::kernel::grain::Grain;
use crate::sweep::layout::{BlockSize, Shape, WORD_BYTES};
use crate::sweep::schedule::Load;

/// The threads' scratch memory may always be this large, and beyond that as large as the window. Where c is large, one
/// thread's is hundreds of megabytes.
const ALWAYS_AFFORDABLE_BYTES: usize = 1 << 31;

/// The bytes of one thread's scratch memory.
pub fn worker_bytes(moves: &[MoveVector], shape: &Shape, block: BlockSize, n: usize, planes: usize) -> usize {
    let low = block.low_terms();
    let changes = |played: &MoveVector, mut terms: Range<usize>| terms.any(|term| played.change(term) != 0);
    let is_into_source = |played: &&MoveVector| changes(played, 0..low - 1) && changes(played, low..played.take.len());
    Worker::bytes(shape, block, n, planes, moves.iter().filter(is_into_source).count())
}

/// What the scratch memory depends on, in a game.
#[derive(Clone, Copy)]
pub struct Scratch {
    pub worker_bytes: usize,
    pub steps: usize,
    pub n: usize,
}

impl Scratch {
    /// How many of the `threads` ever take tiles: no more than some layer has work for.
    pub fn workers(self, load: &Load, threads: usize, grain: Grain) -> usize {
        let affordable = ALWAYS_AFFORDABLE_BYTES.max(WORD_BYTES * load.peak_words) / self.worker_bytes;
        let busy = (load.most_words_in_layer / grain.thread_words).min(load.most_blocks_in_layer);
        threads.min(affordable).min(busy).max(1)
    }

    pub fn bytes(self, load: &Load, threads: usize, grain: Grain) -> usize {
        let blocks = load.most_blocks_in_layer;
        // A layer has at most one group for each r, and at most one tile for each block.
        let groups = blocks.min(self.n + 1);
        let for_a_layer = Links::bytes(self.steps, groups, blocks) + size_of::<Tile>() * blocks;
        self.workers(load, threads, grain) * self.worker_bytes + for_a_layer
    }
}
