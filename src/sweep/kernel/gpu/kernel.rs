//! Places the groups of a layer, cuts them into rounds, and queues the three stages of each.

use super::bindings::Bindings;
use super::lists::{CHILD_WORDS, JOB_WORDS, ListSizes};
use super::round::{ListEnds, Round, strips};
use super::stages::{GATHER_TABLES, Stages};
use super::twins::RoundArgs;
use crate::error::Result;
use crate::gpu::{Batch, Buffer, Gpu, Pipeline, Span};
use crate::run::Run;
use crate::sweep::kernel::arena::{Arena, planned_words};
use crate::sweep::kernel::grain::Grain;
use crate::sweep::kernel::interface::{KernelTally, SweepKernel};
use crate::sweep::kernel::parcel::{Parcel, portions};
use crate::sweep::layout::{Board, Group, WORD_BYTES};
use crate::sweep::schedule::Load;

/// The most pages in one dispatch; each makes the shader longer.
const MAX_BOUND_PAGES: usize = 16;
/// Submissions between waits: few enough to answer Ctrl-C.
const SUBMISSIONS_AHEAD: usize = 8;
/// Loop iterations that a thread may take before and after its real work.
const SPARE_ITERATIONS: usize = 64;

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
    tally: KernelTally,
}

impl<'a> GpuKernel<'a> {
    pub fn new(board: &'a Board, load: &Load, gpu: &'a Gpu, grain: Grain) -> Result<Self> {
        // A group gets a page of its own if need be, which the device may still refuse.
        let bindings = Bindings { words: Bindings::WIDEST.words, ..Bindings::of(gpu) };
        bindings.check((WORD_BYTES * load.largest_group) as f64)?;
        let pages = planned_words(load).div_ceil(gpu.binding_words()) + 1;
        let slots = pages.min(gpu.limits.buffers - GATHER_TABLES).min(MAX_BOUND_PAGES);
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
            tally: KernelTally::default(),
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
        self.tally += KernelTally { positions, set_bits };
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
            let args = RoundArgs { first_page: first_page as u32, ..round.args };
            dispatch(&mut self.batch, gather, round.strips, args, &buffers)?;
        }
        Ok(())
    }

    fn settle(&mut self, round: &Round) -> Result<()> {
        let Stages { settle, starts, parities, .. } = &self.stages;
        let buffers = [&self.jobs, starts, &self.arena.pages[round.pages[0]], parities];
        for stint in round.stints((self.gpu.limits.iterations as usize).saturating_sub(SPARE_ITERATIONS)) {
            dispatch(&mut self.batch, settle, stint.threads, stint.args, &buffers)?;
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

fn dispatch(batch: &mut Batch, stage: &Pipeline, threads: usize, args: RoundArgs, buffers: &[&Buffer]) -> Result<()> {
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
        Ok(())
    }

    fn tally(&mut self) -> Result<KernelTally> {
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
