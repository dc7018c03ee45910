//! Finds the children of every block of a group.
//!
//! A whole layer is linked before any of it is solved. Solving streams so much memory through the caches that every
//! lookup among the names would miss.

use super::line::{CacheLine, LINE_WORDS};
use super::plan::StepPlan;
use super::window::HostWindow;
use crate::sweep::layout::{Group, NameCursor};

/// In place of a rank, where a name lacks the pieces for a step.
const ILLEGAL: u32 = u32::MAX;

/// Blocks of one shape that were solved before: a group, or one of it.
#[derive(Clone, Copy, Default)]
pub struct SolvedBlocks<'w> {
    lines: &'w [CacheLine],
    plane_lines: usize,
}

impl<'w> SolvedBlocks<'w> {
    /// A plane of the first block.
    #[inline(always)]
    pub fn plane(self, plane: usize) -> &'w [CacheLine] {
        &self.lines[plane * self.plane_lines..][..self.plane_lines]
    }
}

/// A group that a step leads to.
struct ChildGroup<'w> {
    step: usize,
    blocks: SolvedBlocks<'w>,
    /// The source that it is; none if the step is aligned.
    source: Option<usize>,
}

pub struct Links<'w> {
    planes: usize,
    groups: Vec<ChildGroup<'w>>,
    /// By block and child group.
    ranks: Vec<u32>,
}

impl<'w> Links<'w> {
    /// The most bytes for so many groups, with so many blocks in all.
    pub fn bytes(steps: usize, groups: usize, blocks: usize) -> usize {
        groups * (size_of::<Self>() + steps * size_of::<ChildGroup>()) + blocks * steps * size_of::<u32>()
    }

    /// # Safety
    /// The children of `group` must be in the window, and stay unwritten while the result lives.
    pub unsafe fn new(plan: &StepPlan, window: &'w HostWindow, cursor: &mut NameCursor, group: Group) -> Self {
        let board = plan.board;
        let aligned = plan.aligned.iter().map(|&step| (step, None));
        let sources = plan.sources.iter().enumerate().map(|(source, &step)| (step, Some(source)));
        let mut groups = Vec::with_capacity(board.geometry.steps.len());
        for (step, source) in aligned.chain(sources) {
            let Some(child) = board.child(group, &board.geometry.steps[step]) else { continue };
            // SAFETY: the caller vouches for the children.
            let lines = unsafe { window.solved(child) };
            let plane_lines = board.stored_plane_words(child) / LINE_WORDS;
            groups.push(ChildGroup { step, blocks: SolvedBlocks { lines, plane_lines }, source });
        }

        let mut ranks = Vec::with_capacity(group.blocks * groups.len());
        for rank in 0..group.blocks {
            cursor.seek(group.grade, group.blocks, rank);
            ranks.extend(groups.iter().map(|child| cursor.child_rank(child.step).unwrap_or(ILLEGAL)));
        }
        Self { planes: board.planes, groups, ranks }
    }

    /// The children of the block of this rank, each with the source that it is.
    #[inline(always)]
    pub fn children(&self, rank: usize) -> impl Iterator<Item = (SolvedBlocks<'w>, Option<usize>)> {
        let ranks = &self.ranks[rank * self.groups.len()..];
        self.groups.iter().zip(ranks).filter(|&(_, &rank)| rank != ILLEGAL).map(|(group, &rank)| {
            let SolvedBlocks { lines, plane_lines } = group.blocks;
            (SolvedBlocks { lines: &lines[rank as usize * self.planes * plane_lines..], plane_lines }, group.source)
        })
    }
}
