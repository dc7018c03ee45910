//! The blocks of a tile, and their children.

use std::ops::Range;

use super::line::{CacheLine, LANES, LINE_WORDS};
use super::links::{Links, SolvedBlocks};
use super::plan::StepPlan;
use crate::sweep::layout::{Board, GroupPart};

/// A block that is being solved.
pub struct Lane<'w> {
    pub member: usize,
    pub r: usize,
    lines: &'w mut [CacheLine],
    pub plane_lines: usize,
    /// Whether it has the position with no move.
    pub has_end: bool,
    /// Its children by aligned steps, in [`Lanes::aligned`].
    pub aligned: Range<usize>,
    /// The bits set in the lines that have been stored so far.
    pub set_bits: u64,
}

impl Lane<'_> {
    #[inline(always)]
    pub fn plane_mut(&mut self, plane: usize) -> &mut [CacheLine] {
        &mut self.lines[plane * self.plane_lines..][..self.plane_lines]
    }
}

pub struct Lanes<'w> {
    /// By falling r.
    pub blocks: Vec<Lane<'w>>,
    pub aligned: Vec<SolvedBlocks<'w>>,
    /// By source and lane. There are no lines where the move is illegal.
    pub sources: Vec<[SolvedBlocks<'w>; LANES]>,
}

impl<'w> Lanes<'w> {
    pub fn new(plan: &StepPlan) -> Self {
        Self {
            blocks: Vec::with_capacity(LANES),
            aligned: Vec::with_capacity(LANES * plan.aligned.len()),
            sources: vec![Default::default(); plan.sources.len()],
        }
    }

    pub fn clear(&mut self) {
        self.blocks.clear();
        self.aligned.clear();
        self.sources.fill(Default::default());
    }

    /// Puts a block, with its `lines`, in the next lane.
    pub fn add(&mut self, board: &Board, part: GroupPart, rank: usize, links: &Links<'w>, lines: &'w mut [CacheLine]) {
        let GroupPart { member, group, .. } = part;
        let end = board.members[member].end;
        let first_aligned = self.aligned.len();
        for (child, source) in links.children(member, rank) {
            match source {
                Some(source) => self.sources[source][self.blocks.len()] = child,
                None => self.aligned.push(child),
            }
        }
        self.blocks.push(Lane {
            member,
            r: group.r,
            lines,
            plane_lines: board.stored_plane_words(group) / LINE_WORDS,
            has_end: group.cell == end.group.cell && rank == end.block,
            aligned: first_aligned..self.aligned.len(),
            set_bits: 0,
        });
    }
}
