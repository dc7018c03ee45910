//! How many threads take tiles, and the memory that the kernel needs besides the window and the geometry.

use super::line::CacheLine;
use super::links::Links;
use super::lookahead::Lookahead;
use super::plan::SPLIT_SLOTS;
use super::program::{Chunk, Instruction, WordPair};
use super::sheets::RingSizes;
use super::tiling::{LayerPart, Tile};
use super::worker::Spans;
use crate::game::MoveVector;
use crate::sweep::kernel::grain::Grain;
use crate::sweep::layout::{BlockSize, Shape, WORD_BYTES};
use crate::sweep::schedule::Load;

/// The threads' scratch memory may always be this large, and beyond that as large as the window.
const ALWAYS_AFFORDABLE_BYTES: usize = 1 << 31;
/// An instruction may be kept for so many words of the window, which is about an eighth of its memory.
const WINDOW_WORDS_PER_INSTRUCTION: usize = 128;
/// A game with long columns has a small window, and reuses its instructions most. It may keep so many times as many.
const KEPT_FOR_COLUMNS: usize = 8;

/// What the scratch memory depends on, in one order of one game.
#[derive(Clone, Copy)]
pub struct Scratch {
    /// For each thread.
    pub worker_bytes: usize,
    /// For the places of words in the sheets, and the list of classes.
    table_bytes: usize,
    /// The instructions of the whole programs of all classes, and the bytes for each.
    instructions: usize,
    instruction_bytes: usize,
    /// The instructions that may be kept however small the window is.
    least_kept: usize,
    pub moves: usize,
    pub shifted_steps: usize,
    n: usize,
    grain: Grain,
}

impl Scratch {
    pub fn new(moves: &[MoveVector], shape: &Shape, block: BlockSize, n: usize, planes: usize, grain: Grain) -> Self {
        let sizes = RingSizes::new(moves, shape, block, n, planes, grain.chunk_words);
        let shifted_steps = sizes.sheet_of_step.iter().flatten().count();
        // Whichever slots the others take, this is enough for the further steps, and for the lists of each chunk.
        let instruction_bytes =
            size_of::<Instruction>() + shifted_steps.saturating_sub(SPLIT_SLOTS).max(1) * size_of::<WordPair>();
        // A list may have room for twice what it holds.
        let chunk_bytes =
            2 * instruction_bytes * planes * (sizes.chunk_words + shape.row_words(n)).min(shape.plane_words[n]);
        let span_lines = Spans::new(shape, n, planes, grain).all_lines();
        let span_bytes = span_lines * size_of::<CacheLine>() + Lookahead::bytes(moves.len() * span_lines);
        let classes = shape.class_modulus(block).min(n + 1);
        let least_kept = grain.kept_instructions * if block == BlockSize::Column { KEPT_FOR_COLUMNS } else { 1 };
        Self {
            worker_bytes: sizes.sheet_bytes() + chunk_bytes + span_bytes,
            table_bytes: sizes.layout_bytes() + classes.min(least_kept) * 2 * size_of::<Chunk>(),
            instructions: shape.plane_words[n].saturating_mul(planes * classes),
            instruction_bytes,
            least_kept,
            moves: moves.len(),
            shifted_steps,
            n,
            grain,
        }
    }

    /// How many of the `threads` ever take tiles: no more than some layer has work for.
    pub fn workers(self, load: &Load, threads: usize) -> usize {
        let affordable = ALWAYS_AFFORDABLE_BYTES.max(WORD_BYTES * load.peak_words) / self.worker_bytes;
        let busy = (load.most_words_in_layer / self.grain.thread_words).min(load.most_blocks_in_layer);
        threads.min(affordable).min(busy).max(1)
    }

    /// The most instructions that are kept beside a window of so many words.
    pub fn kept_instructions(self, window_words: usize) -> usize {
        (window_words / WINDOW_WORDS_PER_INSTRUCTION).max(self.least_kept).min(self.instructions)
    }

    /// About the share of the largest tiles' instructions that are written anew each time.
    pub fn rewritten_share(self, window_words: usize) -> f64 {
        (1.0 - self.kept_instructions(window_words) as f64 / self.instructions as f64).powi(2)
    }

    /// For a board of so many `members`.
    pub fn bytes(self, load: &Load, members: usize, threads: usize) -> usize {
        let blocks = load.most_blocks_in_layer;
        // A layer has at most one group for each r, and at most one tile for each block.
        let groups = blocks.min(self.n + 1);
        let for_a_layer = Links::bytes(self.moves, members, groups, blocks)
            + members * (size_of::<Tile>() * blocks + 2 * size_of::<LayerPart>() * groups);
        let for_all_threads = self.table_bytes + self.kept_instructions(load.peak_words) * self.instruction_bytes;
        self.workers(load, threads) * self.worker_bytes + for_all_threads + for_a_layer
    }
}
