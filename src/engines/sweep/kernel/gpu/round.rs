//! A *round*: groups of one layer and one page that go through the three stages together.

use super::shader_structs::{BlockShift, Child, GroupJob, NONE, RoundArgs};
use super::stages::{SETTLED_WORDS, STRIP_ROWS};
use crate::engines::sweep::kernel::arena::Arena;
use crate::engines::sweep::layout::{Board, Geometry, Group, WORD_BYTES};
use crate::engines::sweep::schedule::Load;
use crate::gpu::Buffer;

/// The most jobs in one submission.
const MAX_JOBS: usize = 1 << 11;
/// The most links in one round, unless one group has more.
const MAX_LINKS: usize = 1 << 27;

pub const JOB_WORDS: usize = size_of::<GroupJob>() / WORD_BYTES;
pub const CHILD_WORDS: usize = size_of::<Child>() / WORD_BYTES;

pub struct Round<'a> {
    board: &'a Board,
    /// Largest blocks first.
    groups: &'a [Group],
    pub jobs: Vec<GroupJob>,
    pub children: Vec<Child>,
    /// The page that it writes, and then the others that it reads.
    pub pages: Vec<usize>,
    pub blocks: usize,
    pub strips: usize,
    pub words: usize,
    /// What all its dispatches are told.
    pub args: RoundArgs,
}

/// Where a round's jobs and children will start in their buffers.
#[derive(Clone, Copy, Default)]
pub struct ListEnds {
    pub jobs: usize,
    pub children: usize,
}

/// The indices of the steps that leave their block, by how their children are read.
#[derive(Default)]
struct LeavingSteps {
    /// Aligned, into a block that has all places of the parent.
    whole: Vec<usize>,
    /// Aligned, into a block that lacks the last of them.
    smaller: Vec<usize>,
    shifted: Vec<usize>,
}

impl LeavingSteps {
    fn of(geometry: &Geometry) -> Self {
        let mut steps = Self::default();
        for (index, step) in geometry.steps.iter().enumerate().filter(|(_, step)| step.leaves_block()) {
            if !step.is_aligned {
                steps.shifted.push(index);
            } else if step.grade_change.value <= 0 {
                steps.whole.push(index);
            } else {
                steps.smaller.push(index);
            }
        }
        steps
    }
}

/// The threads that gather a group, as `strip_of` in `gather.wgsl` numbers them. Of cells, each takes one word.
pub fn strips(board: &Board, group: Group) -> usize {
    if board.fold.is_some() {
        return group.blocks * board.planes * board.plane_words(group);
    }
    let shape = &board.geometry.shape;
    let columns = group.r / shape.s4 + 1;
    let strips = group.r / shape.s3 / STRIP_ROWS + 1;
    group.blocks * board.planes * columns * strips
}

impl<'a> Round<'a> {
    pub fn new(board: &'a Board, arena: &Arena<Buffer>, groups: &'a [Group], ends: ListEnds) -> Self {
        let steps = LeavingSteps::of(&board.geometry);
        let mut round = Self {
            board,
            groups,
            jobs: Vec::with_capacity(groups.len()),
            children: Vec::with_capacity(groups.len() * board.geometry.steps.len()),
            pages: vec![arena.place(groups[0]).page],
            blocks: 0,
            strips: 0,
            words: 0,
            args: common_args(board, groups, ends),
        };
        let mut links = 0;
        for &group in groups {
            let first_child = round.children.len();
            round.add_children(arena, group, &steps.whole);
            let whole_children = round.children.len() - first_child;
            round.add_children(arena, group, &steps.smaller);
            let aligned_children = round.children.len() - first_child;
            round.add_children(arena, group, &steps.shifted);
            let children = round.children.len() - first_child;
            round.jobs.push(GroupJob {
                first_block: round.blocks as u32,
                first_strip: round.strips as u32,
                value: group.grade.value as u32,
                r: group.r as u32,
                at: arena.place(group).at as u32,
                blocks: group.blocks as u32,
                plane_words: board.plane_words(group) as u32,
                first_link: links as u32,
                first_child: (ends.children + first_child) as u32,
                whole_children: whole_children as u32,
                aligned_children: aligned_children as u32,
                children: children as u32,
            });
            round.blocks += group.blocks;
            round.words += board.words(group);
            round.strips += strips(board, group);
            links += group.blocks * children;
        }
        round
    }

    fn add_children(&mut self, arena: &Arena<Buffer>, group: Group, steps: &[usize]) {
        for &index in steps {
            let step = &self.board.geometry.steps[index];
            let Some(child) = self.board.child(group, step) else { continue };
            let place = arena.place(child);
            let page = self.pages.iter().position(|&page| page == place.page).unwrap_or(self.pages.len());
            if page == self.pages.len() {
                self.pages.push(place.page);
            }
            self.children.push(Child {
                page: page as u32,
                at: place.at as u32,
                blocks: child.blocks as u32,
                plane_words: self.board.plane_words(child) as u32,
                r: child.r as u32,
                step: index as u32,
                shift: BlockShift::of(self.board, step),
            });
        }
    }

    /// Cuts the settling up so that no thread loops more than about `iterations` times: into whole columns if they
    /// fit, and else into parts of one. Returns the threads and the arguments of each dispatch.
    pub fn slices(&self, iterations: usize) -> Vec<(usize, RoundArgs)> {
        if self.board.fold.is_some() {
            return self.slices_of_cells(iterations);
        }
        let shape = &self.board.geometry.shape;
        let largest_r = self.groups[0].r;
        let columns = largest_r / shape.s4 + 1;
        let rows = largest_r / shape.s3 + 1;
        // Each loop also counts the test that ends it.
        let for_a_row = 2 + self.board.planes * (2 + shape.row_words(largest_r).div_ceil(SETTLED_WORDS));
        let rows_at_once = (iterations / for_a_row).max(1);
        let columns_at_once = (rows_at_once / (rows + 1)).max(1);

        let mut slices = Vec::new();
        for first_column in (0..columns).step_by(columns_at_once) {
            for first_row in (0..rows).step_by(rows_at_once) {
                let is_busy = |group: &&Group| group.r / shape.s4 >= first_column && group.r / shape.s3 >= first_row;
                let threads = self.groups.iter().take_while(is_busy).map(|group| group.blocks).sum();
                let args = RoundArgs {
                    first_column: first_column as u32,
                    end_column: (first_column + columns_at_once) as u32,
                    first_row: first_row as u32,
                    end_row: (first_row + rows_at_once) as u32,
                    ..self.args
                };
                slices.push((threads, args));
            }
        }
        slices
    }

    fn slices_of_cells(&self, iterations: usize) -> Vec<(usize, RoundArgs)> {
        // A position takes so many loops over its planes.
        const LOOPS: usize = 7;
        let positions = |group: &Group| self.board.geometry.shape.positions[group.r] as usize;
        let at_once = (iterations / (1 + LOOPS * (self.board.planes + 1))).max(1);
        let slice = |first: usize| {
            let threads =
                self.groups.iter().take_while(|group| positions(group) > first).map(|group| group.blocks).sum();
            (threads, RoundArgs { first_row: first as u32, end_row: (first + at_once) as u32, ..self.args })
        };
        (0..positions(&self.groups[0])).step_by(at_once).map(slice).collect()
    }
}

fn common_args(board: &Board, groups: &[Group], ends: ListEnds) -> RoundArgs {
    let level = groups[0].grade.level;
    let end = board.sole().end;
    let end_bit = board.geometry.shape.bit(end.j);
    RoundArgs {
        first_job: ends.jobs as u32,
        jobs: groups.len() as u32,
        level: level as u32,
        cells: board.geometry.names.cells as u32,
        end_r: if level == end.group.grade.level { end.group.r as u32 } else { NONE },
        end_block: end.block as u32,
        end_word: if board.fold.is_some() { end.place } else { end.word } as u32,
        end_bit: end_bit as u32,
        end_planes: board.sole().end_bits.iter().enumerate().map(|(plane, bits)| bits >> end_bit << plane).sum(),
        ..RoundArgs::default()
    }
}

/// The sizes of the lists on the device: of jobs, of their child groups, and of each block's links to its children.
pub struct ListSizes {
    pub jobs: usize,
    pub children: usize,
    /// Gathering loads one list of links beyond the last that a round uses.
    pub links: usize,
    pub links_in_round: usize,
}

impl ListSizes {
    pub fn new(steps: usize, n: usize, load: &Load, binding_words: usize) -> Self {
        // A layer has about n groups at most, and a few layers should fit one submission.
        let jobs = MAX_JOBS.min(4 * n);
        let spare_links = load.most_blocks_in_group;
        let most_links = MAX_LINKS.min(binding_words.saturating_sub(spare_links));
        // A round should take a whole layer, unless its links would be large beside the window.
        let wanted_links = (load.most_blocks_in_layer * steps).min(load.peak_words / 8).min(most_links);
        let links_in_round = wanted_links.max(load.most_blocks_in_group * steps);
        Self { jobs, children: jobs * steps, links: links_in_round + spare_links, links_in_round }
    }
}

/// The bytes that the kernel needs on the device, besides the window and the geometry.
pub fn scratch_bytes(steps: usize, n: usize, load: &Load) -> usize {
    let lists = ListSizes::new(steps, n, load, usize::MAX);
    WORD_BYTES * (lists.jobs * JOB_WORDS + lists.children * CHILD_WORDS + lists.links)
}

/// The most words that cannot be spread over several buffers: a group, its links, or the `entries` of the table N.
pub fn largest_buffer_words(steps: usize, entries: usize, load: &Load) -> usize {
    load.largest_group.max(load.most_blocks_in_group * (steps + 1)).max(entries)
}
