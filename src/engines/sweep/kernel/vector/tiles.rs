//! *Tiles*: up to 16 blocks of one class, which are solved together, a block to a lane. Here a layer is cut into tiles,
//! and the children of each block are found and fetched.
//!
//! # Links
//!
//! [`Links`] are the children of every block of a group. A whole layer is linked before any of it is solved. Solving
//! streams so much memory through the caches that every lookup among the names would miss.
//!
//! # Lookahead
//!
//! The children of the next span are fetched from memory while a thread works on the present one.
//!
//! A core takes about as long to fetch its children as to do all the rest, and can wait for only so many lines at once.
//! So the requests are listed in advance, and every stage makes a few of them now and then.

use std::cmp::Reverse;
use std::ops::Range;

use super::plan::StepPlan;
use crate::engines::prefetch::to_second_level;
use crate::engines::sweep::kernel::window::{CacheLine, HostWindow, LANES};
use crate::engines::sweep::layout::{Board, Group, GroupPart, LINE_WORDS, NameCursor};

/// In place of a rank, where a name lacks the pieces for a step.
const ILLEGAL: u32 = u32::MAX;

/// The lines that are asked for together.
const PIECE: usize = 4;

/// The first and largest block of a tile.
#[derive(Clone, Copy)]
pub struct Tile {
    /// The index of its part.
    part: usize,
    rank: usize,
}

/// A part of a group of the layer.
#[derive(Clone, Copy)]
pub struct LayerPart {
    /// The index of its group in the layer.
    pub index: usize,
    pub part: GroupPart,
    class: usize,
}

pub struct Tiling {
    /// By class, and then by falling r.
    parts: Vec<LayerPart>,
    /// The largest first, so that threads finish together.
    pub tiles: Vec<Tile>,
}

impl Tiling {
    pub fn new(board: &Board, layer: &[Group]) -> Self {
        let modulus = board.geometry.shape.class_modulus(board.geometry.order.block);
        let mut parts = Vec::with_capacity(layer.len() * board.members.len());
        for (index, &group) in layer.iter().enumerate() {
            parts.extend(board.parts(group).map(|part| LayerPart { index, part, class: part.group.r % modulus }));
        }
        parts.sort_by_cached_key(|part| (part.class as u32, Reverse(part.part.group.r as u32)));

        let mut tiles = Vec::new();
        let mut free_lanes = 0;
        for (index, LayerPart { part, class, .. }) in parts.iter().enumerate() {
            if index > 0 && parts[index - 1].class != *class {
                free_lanes = 0;
            }
            tiles.extend((free_lanes..part.group.blocks).step_by(LANES).map(|rank| Tile { part: index, rank }));
            free_lanes = (free_lanes + LANES - part.group.blocks % LANES) % LANES;
        }
        tiles.sort_by_key(|tile| Reverse(parts[tile.part].part.group.r));
        Self { parts, tiles }
    }

    /// The blocks of a tile: each of its parts, with their ranks there.
    pub fn blocks(&self, tile: Tile) -> impl Iterator<Item = (LayerPart, Range<usize>)> {
        let class = self.parts[tile.part].class;
        let mut first_rank = tile.rank;
        let mut free_lanes = LANES;
        self.parts[tile.part..].iter().map_while(move |&part| {
            if free_lanes == 0 || part.class != class {
                return None;
            }
            let ranks = first_rank..part.part.group.blocks.min(first_rank + free_lanes);
            free_lanes -= ranks.len();
            first_rank = 0;
            Some((part, ranks))
        })
    }
}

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
            let lines = &lines[rank as usize * self.planes * plane_lines..];
            Some((SolvedBlocks { lines, plane_lines }, step.source))
        })
    }
}

/// A block that is being solved.
pub struct Lane<'w> {
    pub member: usize,
    pub r: usize,
    lines: &'w mut [CacheLine],
    pub plane_lines: usize,
    /// Whether it has the position with no move.
    pub has_end: bool,
    /// The block's children by aligned steps, in [`Lanes::aligned`].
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

#[derive(Default)]
pub struct Lookahead {
    /// The address of each piece's first line.
    pieces: Vec<usize>,
    done: usize,
}

impl Lookahead {
    /// About the most bytes for a list of so many `lines`.
    pub fn bytes(lines: usize) -> usize {
        2 * size_of::<usize>() * lines.div_ceil(PIECE)
    }

    /// Asks for all that is left, and forgets it.
    pub fn finish(&mut self) {
        self.pieces[self.done..].iter().for_each(fetch);
        self.pieces.clear();
        self.done = 0;
    }

    /// Lists these `lines` of every plane of the `children`.
    #[inline]
    pub fn list(&mut self, children: &[SolvedBlocks], planes: usize, lines: Range<usize>) {
        for child in children.iter().filter(|child| lines.start < child.plane_lines) {
            let pieces = (lines.end.min(child.plane_lines) - lines.start).div_ceil(PIECE);
            for plane in 0..planes {
                let first = child.plane(plane)[lines.start..].as_ptr();
                self.pieces.extend((0..pieces).map(|piece| first.wrapping_add(PIECE * piece).addr()));
            }
        }
    }

    /// Something to call so many `times`, which asks for the next piece each time.
    #[inline(always)]
    pub fn requests(&mut self, times: usize) -> impl FnMut() {
        let first = self.done;
        self.done = self.pieces.len().min(first + times);
        let mut pieces = self.pieces[first..self.done].iter();
        move || pieces.next().into_iter().for_each(fetch)
    }
}

#[inline(always)]
fn fetch(&piece: &usize) {
    for line in 0..PIECE {
        to_second_level(std::ptr::without_provenance::<CacheLine>(piece).wrapping_add(line));
    }
}
