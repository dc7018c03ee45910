//! The GPU's kernel, with the window in as many buffers as it needs.
//!
//! A group is held by plane, then word, then block, so that neighbouring threads do the same thing to neighbouring
//! words. Three shaders solve it: `link` finds each block's children, `gather` ORs those in, a few rows to a thread,
//! and `settle` plays the moves within the block. The host only places groups and lists their child groups. If those
//! lie in more buffers than one dispatch binds, gathering takes several passes. Layers queue up without waiting, and
//! only two counts come back, with the samples for the CPU to check.
//!
//! A fold has its own shaders for gathering and settling, and also sends back the counts of its classes.
//!
//! # The check
//!
//! Of every layer, the CPU solves a few blocks again, from the children that the GPU holds.
//!
//! If the children are right and the block follows from them, the block is right. So a fault shows in the layer where
//! it strikes, and only there. The CPU finds the children for itself, which checks the links too.

mod round;
mod shader_structs;
mod stages;

use fastrand::Rng;

use self::round::{CHILD_WORDS, JOB_WORDS, ListEnds, ListSizes, Round, strips};
use self::shader_structs::RoundArgs;
use self::stages::{GATHER_TABLES, Stages};
use super::arena::{Arena, planned_words};
use super::interface::{ChunkSizes, KernelTally, SweepKernel, TransferBuffer, portions};
use super::scalar::{self, ChildBlock, RankedBlock};
use crate::engines::sweep::layout::{Board, CellBlock, ChildCells, Group, WORD_BYTES};
use crate::engines::sweep::schedule::Load;
use crate::error::Result;
use crate::gpu::{Batch, Buffer, Dispatch, Gpu, Sampler, SamplerSize, Span, WordRun};
use crate::run::Run;

pub use round::{largest_buffer_words, scratch_bytes};
pub use stages::Bindings;

/// The most pages in one dispatch; each makes the shader longer.
const MAX_BOUND_PAGES: usize = 16;
/// Submissions between waits: few enough to answer Ctrl-C.
const SUBMISSIONS_AHEAD: usize = 8;
/// Loop iterations that a thread may take before and after its real work.
const SPARE_ITERATIONS: usize = 128;
/// About the loads for one link, and for a word when it is gathered and when it is settled.
const LINK_WORK: usize = 16;
const GATHER_WORK: usize = 16;
const SETTLE_WORK: usize = 8;

/// One in so many of a layer's words is solved again, and so many more. About ten times as many are read back.
const WORDS_PER_CHECKED: usize = 1 << 14;
const LEAST_CHECKED_WORDS: usize = 1 << 10;

/// Places the groups of a layer, cuts them into rounds, and queues the three stages of each.
pub struct GpuKernel<'a> {
    board: &'a Board,
    gpu: &'a Gpu,
    batch: Batch,
    stages: Stages,
    arena: Arena<'a, Buffer>,
    lists: ListSizes,
    jobs: Buffer,
    children: Buffer,
    links: Buffer,
    /// How much of the buffers of jobs and children the dispatches not yet submitted read.
    queued: ListEnds,
    round_words: usize,
    sampler: Sampler<RankedBlock>,
    /// The positions that were queued since the last check; None if nothing was, not even an upload.
    unchecked: Option<u64>,
    tally: KernelTally,
    /// The counts of a fold's classes, as they were at the last tally.
    tallied_classes: Vec<u64>,
}

impl<'a> GpuKernel<'a> {
    pub fn new(board: &'a Board, load: &Load, gpu: &'a Gpu, chunk_sizes: ChunkSizes) -> Result<Self> {
        // A group gets a page of its own if need be, which the device may still refuse.
        let bindings = Bindings { words: Bindings::WIDEST.words, ..Bindings::of(gpu) };
        bindings.check((WORD_BYTES * load.largest_group) as f64)?;
        let pages = planned_words(load).div_ceil(gpu.binding_words()) + 1;
        let slots = pages.min(gpu.limits.buffers - GATHER_TABLES).min(MAX_BOUND_PAGES);
        let steps = board.geometry.steps.len();
        let block_words = board.planes * board.geometry.shape.plane_words_with(board.cell_bytes, board.n);
        let lists = ListSizes::new(steps, board.n, load, gpu.binding_words());
        let mut batch = gpu.batch()?;
        let stages = Stages::new(board, gpu, slots)?;
        // Without their tables the shaders might never end, so a trip first shows that those have arrived.
        batch.finish()?;
        Ok(Self {
            board,
            gpu,
            batch,
            stages,
            arena: Arena::new(board, load, gpu.binding_words()),
            jobs: gpu.buffer(lists.jobs * JOB_WORDS)?,
            children: gpu.buffer(lists.children * CHILD_WORDS)?,
            links: gpu.buffer(lists.links)?,
            lists,
            queued: ListEnds::default(),
            round_words: chunk_sizes.round_words,
            sampler: Sampler::new(gpu, sampler_size(steps, block_words, load))?,
            unchecked: None,
            tally: KernelTally::default(),
            tallied_classes: Vec::new(),
        })
    }

    fn allocate(&mut self, group: Group, run: &Run) -> Result<()> {
        while !self.arena.fit(group) {
            let words = self.arena.next_page_words(group);
            let on_host = if self.gpu.info.shares_memory { WORD_BYTES * words } else { 0 };
            run.hold(self.gpu.host_bytes() + (self.board.geometry.bytes() + on_host) as u64)?;
            self.arena.add_page(self.gpu.buffer(words)?, words);
        }
        Ok(())
    }

    /// Sends the queued dispatches, and now and then waits for them.
    fn submit(&mut self) -> Result<()> {
        if self.batch.submissions() + 1 >= SUBMISSIONS_AHEAD {
            return self.check();
        }
        self.queued = ListEnds::default();
        self.batch.submit()
    }

    /// Sends the queued dispatches, waits for all so far, and checks their samples and their counts.
    fn check(&mut self) -> Result<()> {
        let board = self.board;
        self.queued = ListEnds::default();
        let positions = self.unchecked.take().unwrap_or(0);
        let [clear_bits, set_bits] =
            self.sampler.check(&mut self.batch, |&block, words| is_right(board, block, words))?;
        // The samples say nothing of the counting.
        if clear_bits.wrapping_add(set_bits) != positions * board.planes as u64 {
            return Err(self.gpu.failed("its counts of winning and of losing positions do not add up"));
        }
        self.tally.positions += positions;
        self.tally.set_bits += set_bits;
        Ok(())
    }

    /// Has some blocks of a layer copied, with their children, before any of them can be overwritten.
    fn sample(&mut self, groups: &[Group]) -> Result<()> {
        for block in choose(self.board, groups) {
            if self.sampler.is_half_full() {
                self.copy_samples()?;
                self.check()?;
            }
            let has_room = self.sampler.add(block, &runs(self.board, &self.arena, block));
            assert!(has_room, "a sampler that is half empty has room for any block");
        }
        self.copy_samples()
    }

    fn copy_samples(&mut self) -> Result<()> {
        self.unchecked.get_or_insert(0);
        self.sampler.copy(&mut self.batch, &Vec::from_iter(&self.arena.pages))
    }

    /// Cuts groups of one page into rounds that fit the lists and a dispatch.
    fn rounds<'g>(&self, groups: &'g [Group]) -> Vec<&'g [Group]> {
        let board = self.board;
        let links = |group: &Group| group.blocks * board.geometry.steps.len();
        let work = |&group: &Group| board.words(group).max(strips(board, group));
        let rounds =
            groups.chunks(self.lists.jobs).flat_map(|groups| portions(groups, self.lists.links_in_round, links));
        rounds.flat_map(|groups| portions(groups, self.round_words, work)).collect()
    }

    fn solve_round(&mut self, groups: &[Group]) -> Result<()> {
        if self.queued.jobs + groups.len() > self.lists.jobs || self.batch.submissions() >= SUBMISSIONS_AHEAD {
            self.submit()?;
        }
        let round = Round::new(self.board, &self.arena, groups, self.queued);
        self.gpu.write(&self.jobs, self.queued.jobs * JOB_WORDS, bytemuck::cast_slice(&round.jobs))?;
        self.gpu.write(&self.children, self.queued.children * CHILD_WORDS, bytemuck::cast_slice(&round.children))?;
        self.queued.jobs += round.jobs.len();
        self.queued.children += round.children.len();
        *self.unchecked.get_or_insert(0) += groups.iter().map(|&group| self.board.positions(group)).sum::<u64>();

        self.link(&round)?;
        self.gather(&round)?;
        self.settle(&round)
    }

    fn link(&mut self, round: &Round) -> Result<()> {
        let Stages { link, ranges, ways, name_changes, .. } = &self.stages;
        self.batch.dispatch(Dispatch {
            pipeline: link,
            threads: round.blocks,
            work: (LINK_WORK * round.blocks * self.board.geometry.steps.len()) as u64,
            args: &round.args,
            buffers: &[&self.jobs, &self.children, &self.links, ranges, ways, name_changes],
        })
    }

    fn gather(&mut self, round: &Round) -> Result<()> {
        let Stages { gather, slots, starts, .. } = &self.stages;
        let own_page = &self.arena.pages[round.pages[0]];
        let other_pages = round.pages.len() - 1;
        for first_page in (0..other_pages.max(1)).step_by(slots - 1) {
            let mut buffers = vec![&self.jobs, starts, own_page, &self.children, &self.links];
            for slot in 1..*slots {
                // A slot that is not needed must still be bound to something.
                buffers.push(round.pages.get(first_page + slot).map_or(starts, |&page| &self.arena.pages[page]));
            }
            let args = &RoundArgs { first_page: first_page as u32, ..round.args };
            let work = (GATHER_WORK * round.words) as u64;
            self.batch.dispatch(Dispatch { pipeline: gather, threads: round.strips, work, args, buffers: &buffers })?;
        }
        Ok(())
    }

    fn settle(&mut self, round: &Round) -> Result<()> {
        let Stages { settle, starts, for_settling, .. } = &self.stages;
        let buffers = [&self.jobs, starts, &self.arena.pages[round.pages[0]], for_settling];
        let slices = round.slices((self.gpu.limits.iterations as usize).saturating_sub(SPARE_ITERATIONS));
        let work = (SETTLE_WORK * round.words / slices.len()) as u64;
        for (threads, args) in slices {
            self.batch.dispatch(Dispatch { pipeline: settle, threads, work, args: &args, buffers: &buffers })?;
        }
        Ok(())
    }

    /// The words of a group, which here are not padded.
    fn span(&self, group: Group) -> Span<'_> {
        let place = self.arena.place(group);
        let words = group.blocks * self.board.planes * self.board.plane_words(group);
        Span { buffer: &self.arena.pages[place.page], at: place.at, words }
    }
}

/// Calls `copy(stored, held)` with the two places of every word of `group`.
fn for_each_word(board: &Board, group: Group, mut copy: impl FnMut(usize, usize)) {
    let plane_words = board.plane_words(group);
    for block in 0..group.blocks {
        for plane in 0..board.planes {
            let stored_start = (block * board.planes + plane) * board.stored_plane_words(group);
            for word in 0..plane_words {
                copy(stored_start + word, (plane * plane_words + word) * group.blocks + block);
            }
        }
    }
}

impl SweepKernel for GpuKernel<'_> {
    fn solve(&mut self, groups: &[Group], run: &Run) -> Result<()> {
        for &group in groups {
            self.allocate(group, run)?;
        }
        let page = |&group: &Group| self.arena.place(group).page;
        let mut groups = groups.to_vec();
        groups.sort_by_key(page);
        let by_page = groups.chunk_by(|one, other| page(one) == page(other));
        let rounds: Vec<&[Group]> = by_page.flat_map(|groups| self.rounds(groups)).collect();
        for round in rounds {
            self.solve_round(round)?;
        }
        if groups.is_empty() { Ok(()) } else { self.sample(&groups) }
    }

    fn tally(&mut self) -> Result<Vec<KernelTally>> {
        self.check()?;
        if let Some(fold) = self.board.fold.as_ref().filter(|fold| fold.classes() > 0) {
            let mut halves = vec![[0; 2]; fold.classes()];
            self.gpu.read(&self.stages.for_settling, 0, halves.as_flattened_mut())?;
            // The device's counts are never cleared.
            let so_far = halves.into_iter().map(|[low, high]| u64::from(high) << 32 | u64::from(low));
            self.tallied_classes.resize(fold.classes(), 0);
            let more = |(count, before): (u64, &mut u64)| count.wrapping_sub(std::mem::replace(before, count));
            self.tally.classes = so_far.zip(&mut self.tallied_classes).map(more).collect();
            if self.tally.classes.iter().copied().reduce(u64::wrapping_add) != Some(self.tally.positions) {
                return Err(self.gpu.failed("its counts of the positions by value do not add up"));
            }
        }
        Ok(vec![std::mem::take(&mut self.tally)])
    }

    fn read(&mut self, transfer: &mut TransferBuffer) -> Result<()> {
        if self.unchecked.is_some() {
            self.check()?;
        }
        let spans: Vec<Span> = transfer.groups().map(|(group, _)| self.span(group)).collect();
        let mut words = vec![0; spans.iter().map(|span| span.words).sum()];
        self.gpu.read_spans(&spans, &mut words)?;
        let mut held = &words[..];
        for (group, stored) in transfer.groups_mut() {
            for_each_word(self.board, group, |to, from| stored[to] = held[from]);
            held = &held[self.span(group).words..];
        }
        Ok(())
    }

    fn write(&mut self, transfer: &TransferBuffer, run: &Run) -> Result<()> {
        // Writes overtake what is queued, which may still have to read what was in these places.
        if self.unchecked.is_some() {
            self.submit()?;
        }
        let mut held = Vec::new();
        for (group, stored) in transfer.groups() {
            self.allocate(group, run)?;
            let span = self.span(group);
            held.resize(span.words, 0);
            for_each_word(self.board, group, |from, to| held[to] = stored[from]);
            self.gpu.write(span.buffer, span.at, &held)?;
        }
        self.unchecked.get_or_insert(0);
        // Writes take host memory until they are submitted.
        self.submit()
    }

    fn invent(&mut self, group: Group, run: &Run) -> Result<()> {
        self.allocate(group, run)
    }

    fn release(&mut self, group: Group) {
        self.arena.release(group);
    }
}

/// The room for samples, in a game of so many `steps` whose blocks have at most `block_words`.
pub fn sampler_size(steps: usize, block_words: usize, load: &Load) -> SamplerSize {
    // With this much, a large sweep makes no trips for its samples alone.
    let usual_words = (load.peak_words / 256).clamp(1 << 16, 1 << 23);
    SamplerSize::new(usual_words, (steps + 1) * block_words, steps + 1)
}

/// The blocks of a layer that are checked, of which there is at least one. A small layer is checked whole.
fn choose(board: &Board, groups: &[Group]) -> Vec<RankedBlock> {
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
        let blocks = |&group: &Group| (0..group.blocks).map(move |rank| RankedBlock { group, rank });
        return groups.iter().flat_map(blocks).collect();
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
fn runs(board: &Board, arena: &Arena<Buffer>, block: RankedBlock) -> Vec<WordRun> {
    let run = |RankedBlock { group, rank }| {
        let place = arena.place(group);
        let words = board.planes * board.plane_words(group);
        WordRun { buffer: place.page, at: place.at + rank, stride: group.blocks, words }
    };
    let children = scalar::children(board, block).into_iter().map(|child| child.block);
    [block].into_iter().chain(children).map(run).collect()
}

/// Whether the words of the [`runs`] of `block` are as the CPU finds.
fn is_right(board: &Board, block: RankedBlock, runs: &[&[u32]]) -> bool {
    let (found, child_words) = runs.split_first().expect("a sample has its own block");
    let mut expected = vec![0; found.len()];
    let children = scalar::children(board, block);
    if let Some(fold) = &board.fold {
        let with_words =
            |(child, &words): (&ChildBlock, _)| ChildCells { step: child.step, r: child.block.group.r, words };
        let children = &Vec::from_iter(children.iter().zip(child_words).map(with_words));
        let has_end = board.has_end(block.group, block.rank);
        fold.solve(
            CellBlock { geometry: &board.geometry, r: block.group.r, children, has_end },
            &mut expected,
            None,
            &mut [],
        );
    } else {
        scalar::solve_block(board, block, &children, child_words, &mut expected);
    }
    expected == *found
}
