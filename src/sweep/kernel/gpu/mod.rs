//! The GPU's kernel, with the window in as many buffers as it needs.
//!
//! A group is held by plane, then word, then block, so that neighbouring threads do the same thing to neighbouring
//! words. Three shaders solve it: `link` finds each block's children, `gather` ORs those in, a few rows to a thread,
//! and `settle` plays the moves within the block. The host only places groups and lists their child groups. If those
//! lie in more buffers than one dispatch binds, gathering takes several passes. Layers queue up without waiting, and
//! only two counts come back.

mod round;
mod stages;
mod twins;

use round::{ListEnds, Round, strips};
use stages::{GATHER_TABLES, Stages};
use twins::{Args, Child, Job};

use super::arena::{Arena, planned_words};
use super::{Grain, Kernel, Parcel, Tally, portions};
use crate::gpu::{Batch, Buffer, Gpu, Pipeline, Span};
use crate::run::Run;
use crate::sweep::layout::{Board, Group};
use crate::sweep::schedule::Load;
use crate::{Error, Result};

/// The most pages in one dispatch; each makes the shader longer.
const MAX_SLOTS: usize = 16;
/// Submissions between waits: few enough to answer Ctrl-C.
const SUBMISSIONS_AHEAD: usize = 8;
/// The most jobs in one submission.
const MAX_JOBS: usize = 1 << 11;
/// The most links in one round, unless one group has more.
const MAX_LINKS: usize = 1 << 27;
/// Loop iterations that a thread may take before and after its real work.
const SPARE_ITERATIONS: usize = 64;

const WORD_BYTES: usize = size_of::<u32>();
const JOB_WORDS: usize = size_of::<Job>() / WORD_BYTES;
const CHILD_WORDS: usize = size_of::<Child>() / WORD_BYTES;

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
    queued_words: usize,
    submission_words: usize,
    /// Submissions since the last wait.
    submissions: usize,
    tally: Tally,
}

/// How many entries the lists on the device have.
struct ListSizes {
    jobs: usize,
    children: usize,
    /// Gathering loads one list of links beyond the last that a round uses.
    links: usize,
    links_in_round: usize,
}

impl ListSizes {
    fn new(steps: usize, n: usize, load: &Load, binding_words: usize) -> Self {
        let jobs = MAX_JOBS.min(4 * n);
        let most_links = MAX_LINKS.min(binding_words.saturating_sub(load.most_blocks_in_group));
        let wanted_links = (load.most_blocks_in_layer * steps).min(load.peak_words / 8).min(most_links);
        let links = wanted_links.max(load.most_blocks_in_group * steps);
        Self { jobs, children: jobs * steps, links: links + load.most_blocks_in_group, links_in_round: links }
    }
}

/// The bytes that the kernel needs on the device, besides the window and the geometry.
pub fn scratch_bytes(steps: usize, n: usize, load: &Load) -> usize {
    let lists = ListSizes::new(steps, n, load, usize::MAX);
    WORD_BYTES * (lists.jobs * JOB_WORDS + lists.children * CHILD_WORDS + lists.links)
}

impl<'a> GpuKernel<'a> {
    pub fn new(board: &'a Board, load: &Load, gpu: &'a Gpu, grain: Grain) -> Result<Self> {
        if load.largest_group > i32::MAX as usize {
            return Err(Error::TooBig("one group of this game is too large for a GPU; use --device cpu".into()));
        }
        let pages = planned_words(load).div_ceil(gpu.binding_words()) + 1;
        let slots = pages.min(gpu.limits.buffers - GATHER_TABLES).min(MAX_SLOTS);
        let lists = ListSizes::new(board.geometry.steps.len(), board.n, load, gpu.binding_words());
        Ok(Self {
            board,
            gpu,
            batch: Batch::new(gpu)?,
            stages: Stages::new(board, gpu, slots)?,
            arena: Arena::new(board, load, gpu.binding_words()),
            jobs: gpu.buffer(lists.jobs * JOB_WORDS)?,
            children: gpu.buffer(lists.children * CHILD_WORDS)?,
            links: gpu.buffer(lists.links)?,
            lists,
            queued: ListEnds::default(),
            queued_words: 0,
            submission_words: grain.submission_words,
            submissions: 0,
            tally: Tally::default(),
        })
    }

    fn allocate(&mut self, group: Group, run: &Run) -> Result<()> {
        let gpu = self.gpu;
        let held = self.board.geometry.bytes() as u64 + gpu.host_bytes();
        let new_page = |words: usize| {
            let on_host = if gpu.info.shares_memory { WORD_BYTES * words } else { 0 };
            run.hold(held + on_host as u64)?;
            gpu.buffer(words)
        };
        self.arena.allocate(group, new_page).map(drop)
    }

    /// Sends the queued dispatches, and now and then waits for them.
    fn submit(&mut self) -> Result<()> {
        if self.submissions + 1 == SUBMISSIONS_AHEAD {
            return self.finish();
        }
        self.queued = ListEnds::default();
        self.queued_words = 0;
        self.submissions += 1;
        self.batch.submit()
    }

    /// Sends the queued dispatches, and sees that all so far ran to their end.
    fn finish(&mut self) -> Result<()> {
        self.queued = ListEnds::default();
        self.queued_words = 0;
        self.submissions = 0;
        let [positions, set_bits] = self.batch.finish()?;
        self.tally += Tally { positions, set_bits };
        Ok(())
    }

    /// Cuts groups of one page into rounds that fit the lists, a submission and a dispatch.
    fn rounds<'g>(&self, groups: &'g [Group]) -> Vec<&'g [Group]> {
        let board = self.board;
        let links = |group: &Group| group.blocks * board.geometry.steps.len();
        let work = |&group: &Group| board.words(group).max(strips(board, group));
        let rounds =
            groups.chunks(self.lists.jobs).flat_map(|groups| portions(groups, self.lists.links_in_round, links));
        rounds.flat_map(|groups| portions(groups, self.submission_words, work)).collect()
    }

    fn solve_round(&mut self, groups: &[Group]) -> Result<()> {
        let words: usize = groups.iter().map(|&group| self.board.words(group)).sum();
        let fits = self.queued.jobs + groups.len() <= self.lists.jobs;
        if self.queued.jobs > 0 && (!fits || self.queued_words + words > self.submission_words) {
            self.submit()?;
        }
        let round = Round::new(self.board, &self.arena, groups, self.queued);
        self.gpu.write(&self.jobs, self.queued.jobs * JOB_WORDS, bytemuck::cast_slice(&round.jobs))?;
        self.gpu.write(&self.children, self.queued.children * CHILD_WORDS, bytemuck::cast_slice(&round.children))?;
        self.queued.jobs += round.jobs.len();
        self.queued.children += round.children.len();
        self.queued_words += words;

        self.link(&round)?;
        self.gather(&round)?;
        self.settle(&round)
    }

    fn link(&mut self, round: &Round) -> Result<()> {
        let Stages { link, ranges, ways, name_changes, .. } = &self.stages;
        let buffers = [&self.jobs, &self.children, &self.links, ranges, ways, name_changes];
        dispatch(&mut self.batch, link, round.blocks, round.args, &buffers)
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
            let args = Args { first_page: first_page as u32, ..round.args };
            dispatch(&mut self.batch, gather, round.strips, args, &buffers)?;
        }
        Ok(())
    }

    fn settle(&mut self, round: &Round) -> Result<()> {
        let Stages { settle, starts, parities, .. } = &self.stages;
        let buffers = [&self.jobs, starts, &self.arena.pages[round.pages[0]], parities];
        for slice in round.slices((self.gpu.limits.iterations as usize).saturating_sub(SPARE_ITERATIONS)) {
            dispatch(&mut self.batch, settle, slice.threads, slice.args, &buffers)?;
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

fn dispatch(batch: &mut Batch, stage: &Pipeline, threads: usize, args: Args, buffers: &[&Buffer]) -> Result<()> {
    batch.dispatch(stage, threads, bytemuck::cast_slice(&[args]), buffers)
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

impl Kernel for GpuKernel<'_> {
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
        Ok(())
    }

    fn tally(&mut self) -> Result<Tally> {
        self.finish()?;
        Ok(std::mem::take(&mut self.tally))
    }

    fn read(&mut self, parcel: &mut Parcel) -> Result<()> {
        if self.queued.jobs > 0 || self.submissions > 0 {
            self.finish()?;
        }
        let spans: Vec<Span> = parcel.groups().map(|(group, _)| self.span(group)).collect();
        let mut words = vec![0; spans.iter().map(|span| span.words).sum()];
        self.gpu.read_spans(&spans, &mut words)?;
        let mut held = &words[..];
        for (group, stored) in parcel.groups_mut() {
            for_each_word(self.board, group, |to, from| stored[to] = held[from]);
            held = &held[self.span(group).words..];
        }
        Ok(())
    }

    fn write(&mut self, parcel: &Parcel, run: &Run) -> Result<()> {
        // Writes overtake what is queued, which may still have to read what was in these places.
        if self.queued.jobs > 0 {
            self.submit()?;
        }
        let mut held = Vec::new();
        for (group, stored) in parcel.groups() {
            self.allocate(group, run)?;
            let span = self.span(group);
            held.resize(span.words, 0);
            for_each_word(self.board, group, |from, to| held[to] = stored[from]);
            self.gpu.write(span.buffer, span.at, &held)?;
        }
        // Writes take host memory until they are submitted.
        self.submit()
    }

    fn release(&mut self, group: Group) {
        self.arena.release(group);
    }
}
