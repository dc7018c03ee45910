//! Finds the children of every block of a group.
//!
//! A whole layer is linked before any of it is solved. Solving streams so much memory through the caches that every
//! lookup among the names would miss.

use std::ops::Range;

use super::line::{CacheLine, LINE_WORDS};
use super::plan::StepPlan;
use super::window::HostWindow;
use crate::sweep::layout::{Group, NameCursor};

/// In place of a rank, where a name lacks the pieces for a step.
const ILLEGAL: u32 = u32::MAX;

/// Blocks of one shape that were solved before: a part of a group, or one of it. There may be none.
#[derive(Clone, Copy, Default)]
pub struct SolvedBlocks<'w> {
    lines: &'w [CacheLine],
    pub plane_lines: usize,
}

impl<'w> SolvedBlocks<'w> {
    /// A plane of the first block.
    #[inline(always)]
    pub fn plane(self, plane: usize) -> &'w [CacheLine] {
        &self.lines[plane * self.plane_lines..][..self.plane_lines]
    }
}

/// A step that leads to a group.
struct LinkedStep {
    index: usize,
    /// The source that it leads to; none if it is aligned.
    source: Option<usize>,
    /// Where the parts of that group are in [`Links::parts`].
    parts: Range<usize>,
}

pub struct Links<'w> {
    planes: usize,
    steps: Vec<LinkedStep>,
    parts: Vec<SolvedBlocks<'w>>,
    /// By block and step.
    ranks: Vec<u32>,
}

impl<'w> Links<'w> {
    /// The most bytes for so many groups of so many `members`, with so many blocks in all.
    pub fn bytes(steps: usize, members: usize, groups: usize, blocks: usize) -> usize {
        let for_a_step = size_of::<LinkedStep>() + members * size_of::<SolvedBlocks>();
        groups * (size_of::<Self>() + steps * for_a_step) + blocks * steps * size_of::<u32>()
    }

    /// # Safety
    /// The children of `group` must be in the window, and stay unwritten while the result lives.
    pub unsafe fn new(plan: &StepPlan, window: &'w HostWindow, cursor: &mut NameCursor, group: Group) -> Self {
        let board = plan.board;
        let aligned = plan.aligned.iter().map(|&step| (step, None));
        let sources = plan.sources.iter().enumerate().map(|(source, &step)| (step, Some(source)));
        let mut steps = Vec::with_capacity(board.geometry.steps.len());
        let mut parts = Vec::with_capacity(board.geometry.steps.len() * board.members.len());
        for (index, source) in aligned.chain(sources) {
            let Some(child) = board.child(group, &board.geometry.steps[index]) else { continue };
            // SAFETY: the caller vouches for the children.
            let lines = unsafe { window.solved(child) };
            let first_part = parts.len();
            parts.extend(board.parts(child).map(|part| SolvedBlocks {
                lines: &lines[part.offset / LINE_WORDS..],
                plane_lines: board.stored_plane_words(part.group) / LINE_WORDS,
            }));
            steps.push(LinkedStep { index, source, parts: first_part..parts.len() });
        }

        let mut ranks = Vec::with_capacity(group.blocks * steps.len());
        for rank in 0..group.blocks {
            cursor.seek(group.grade, group.blocks, rank);
            ranks.extend(steps.iter().map(|step| cursor.child_rank(step.index).unwrap_or(ILLEGAL)));
        }
        Self { planes: board.planes, steps, parts, ranks }
    }

    /// The children of a `member`'s block of this rank, each with the source that it is.
    #[inline(always)]
    pub fn children(&self, member: usize, rank: usize) -> impl Iterator<Item = (SolvedBlocks<'w>, Option<usize>)> {
        let ranks = &self.ranks[rank * self.steps.len()..];
        self.steps.iter().zip(ranks).filter(|&(_, &rank)| rank != ILLEGAL).filter_map(move |(step, &rank)| {
            let SolvedBlocks { lines, plane_lines } = *self.parts[step.parts.clone()].get(member)?;
            Some((
                SolvedBlocks { lines: &lines[rank as usize * self.planes * plane_lines..], plane_lines },
                step.source,
            ))
        })
    }
}
