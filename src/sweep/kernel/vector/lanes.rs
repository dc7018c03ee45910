//! The blocks of a tile, and their children.

use std::ops::Range;

use super::line::{CacheLine, LANES, LINE_WORDS};
use super::links::{Links, SolvedBlocks};
use super::plan::StepPlan;
use crate::sweep::layout::{Board, Group};

/// A block that is being solved.
pub struct Lane {
    pub r: usize,
    /// Whether it has the position with no move.
    pub has_end: bool,
    /// Its children by aligned steps, in [`Lanes::aligned`].
    pub aligned: Range<usize>,
}

/// A source's children for all lanes.
#[derive(Clone)]
pub struct SourceLanes<'w> {
    /// By plane and lane. There are no lines where the move is illegal.
    pub planes: Vec<[&'w [CacheLine]; LANES]>,
    pub is_needed: bool,
}

pub struct Lanes<'w> {
    /// By falling r.
    pub blocks: Vec<Lane>,
    /// By plane and lane. A lane without a block has no lines.
    pub own: Vec<[&'w mut [CacheLine]; LANES]>,
    pub aligned: Vec<SolvedBlocks<'w>>,
    pub sources: Vec<SourceLanes<'w>>,
}

impl<'w> Lanes<'w> {
    pub fn new(plan: &StepPlan) -> Self {
        let planes = plan.board.planes;
        let source = SourceLanes { planes: vec![Default::default(); planes], is_needed: false };
        Self {
            blocks: Vec::with_capacity(LANES),
            own: std::iter::repeat_with(Default::default).take(planes).collect(),
            aligned: Vec::with_capacity(LANES * plan.aligned.len()),
            sources: vec![source; plan.sources.len()],
        }
    }

    pub fn clear(&mut self) {
        self.blocks.clear();
        self.own.fill_with(Default::default);
        self.aligned.clear();
        for source in &mut self.sources {
            source.planes.fill(Default::default());
            source.is_needed = false;
        }
    }

    /// Puts a block, with its `lines`, in the next lane.
    pub fn add(&mut self, board: &Board, group: Group, rank: usize, links: &Links<'w>, mut lines: &'w mut [CacheLine]) {
        let lane = self.blocks.len();
        let plane_lines = board.stored_plane_words(group) / LINE_WORDS;
        for own in &mut self.own {
            own[lane] = lines.split_off_mut(..plane_lines).expect("a block has all its planes");
        }

        let first_aligned = self.aligned.len();
        for (child, source) in links.children(rank) {
            let Some(source) = source else {
                self.aligned.push(child);
                continue;
            };
            let source = &mut self.sources[source];
            source.is_needed = true;
            for (plane, children) in source.planes.iter_mut().enumerate() {
                children[lane] = child.plane(plane);
            }
        }
        let has_end = group.cell == board.end.group.cell && rank == board.end.block;
        self.blocks.push(Lane { r: group.r, has_end, aligned: first_aligned..self.aligned.len() });
    }
}
