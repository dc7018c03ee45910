//! The window on a GPU, in as many buffers as it needs.
//!
//! A thread solves one block, and works out its name and its children's ranks itself. A group is stored by plane,
//! then word, then block, so neighbouring threads touch neighbouring words. The host only places groups, and lists
//! for each where its child groups are. If those lie in more buffers than one dispatch binds, earlier passes OR in
//! the rest. Layers queue up without waiting, and only two counts come back.

use std::borrow::Cow;
use std::fmt::Write;

use super::arena::{self, Arena, Place};
use super::schedule::Load;
use super::{Board, Fill, Group, Kernel};
use crate::gpu::{Access, Batch, Buffer, Gpu, Pipeline, constant, constant_array};
use crate::run::Run;
use crate::{Error, Result};

const NAMES: &str = include_str!("../../shaders/names.wgsl");
const SWEEP: &str = include_str!("../../shaders/sweep.wgsl");

const NONE: u32 = u32::MAX;
/// The most pages in one dispatch; each costs the shader one more case in every load.
const MAX_SLOTS: usize = 16;
/// Words solved in one submission, and submissions between waits: short for watchdogs, and for Ctrl-C.
const SUBMISSION_WORDS: usize = 1 << 27;
const SUBMISSIONS_AHEAD: usize = 8;

pub struct Window<'a> {
    board: &'a Board,
    gpu: Gpu,
    batch: Batch,
    pipeline: Pipeline,
    slots: usize,
    arena: Arena<Buffer>,
    tables: Buffer,
    /// Where the parities, the steps' names, the shapes, the bands and N start in `tables`.
    offsets: Vec<u32>,
    jobs: Buffer,
    /// The jobs of the dispatches not yet submitted, and the words they solve.
    queued: Vec<u32>,
    queued_words: usize,
    submissions: usize,
    tally: [u64; 2],
}

impl<'a> Window<'a> {
    pub fn new(board: &'a Board, load: &Load, gpu: &Gpu) -> Result<Self> {
        let (geometry, shape, names) = (&*board.geometry, &board.geometry.shape, &board.geometry.names);
        if shape.block[board.n] > u32::MAX as usize / board.planes {
            return Err(Error::TooBig("one block of this game is too large for a GPU; use --device cpu".into()));
        }
        let parts: [Vec<u32>; 6] = [
            board.end_bits.clone(),
            (0..shape.rows[board.n].len).flat_map(|word| board.parity.iter().map(move |plane| plane[word])).collect(),
            geometry.steps.iter().flat_map(|step| &step.name).map(|&change| change as u32).collect(),
            (0..=board.n).flat_map(|value| [shape.column[value] as u32, shape.block[value] as u32]).collect(),
            names.bands.iter().flat_map(|band| [band.cell, band.first, band.len]).collect(),
            names.ways.clone(),
        ];
        let slots = (arena::planned(load).div_ceil(gpu.binding_words()) + 1).min(gpu.limits.buffers - 2).min(MAX_SLOTS);
        let access = [vec![Access::Read, Access::Read, Access::Write], vec![Access::Read; slots - 1]].concat();
        let job_words = 4 * (1 + geometry.steps.len());
        Ok(Self {
            board,
            batch: Batch::new(gpu)?,
            pipeline: gpu.pipeline("sweep", &[&header(board, slots), NAMES, SWEEP], &access)?,
            slots,
            arena: Arena::new(names.cells(), load, gpu.binding_words()),
            tables: gpu.upload(&parts.concat())?,
            offsets: (1..parts.len()).map(|part| parts[..part].iter().map(Vec::len).sum::<usize>() as u32).collect(),
            jobs: gpu.buffer((job_words * 16 * board.n).min(gpu.binding_words()).min(1 << 18).max(job_words))?,
            gpu: gpu.clone(),
            queued: Vec::new(),
            queued_words: 0,
            submissions: 0,
            tally: [0; 2],
        })
    }

    /// The words of one plane of one block.
    fn plane_words(&self, group: Group) -> usize {
        self.board.geometry.shape.block[group.r]
    }

    fn allocate(&mut self, group: Group, run: &Run) -> Result<Place> {
        let (len, gpu) = (group.blocks * self.board.planes * self.plane_words(group), &self.gpu);
        let tables = self.board.geometry.bytes();
        self.arena.allocate(group, len, |words| {
            run.hold(tables + gpu.host_bytes() + if gpu.info.shares_memory { 4 * words as u64 } else { 0 })?;
            gpu.buffer(words)
        })
    }

    /// Sends the queued dispatches. With `wait`, also sees them finish.
    fn submit(&mut self, wait: bool) -> Result<()> {
        if !self.queued.is_empty() {
            self.gpu.write(&self.jobs, 0, &self.queued)?;
        }
        self.queued.clear();
        (self.queued_words, self.submissions) = (0, self.submissions + 1);
        if !wait && self.submissions < SUBMISSIONS_AHEAD {
            return self.batch.submit();
        }
        let [positions, set] = self.batch.finish()?;
        (self.tally, self.submissions) = ([self.tally[0] + positions, self.tally[1] + set], 0);
        Ok(())
    }

    /// Solves groups that lie in one page.
    fn solve_in_page(&mut self, groups: &[Group]) -> Result<()> {
        let (board, own) = (self.board, self.arena.place(groups[0]).page);
        let children = groups
            .iter()
            .flat_map(|&group| board.geometry.steps.iter().filter_map(move |step| board.child(group, step)));
        let mut others: Vec<usize> =
            children.map(|child| self.arena.place(child).page).filter(|&page| page != own).collect();
        others.sort_unstable();
        others.dedup();
        let passes = others.len().div_ceil(self.slots - 1).max(1);
        for pass in 0..passes {
            let others = others.iter().skip(pass * (self.slots - 1)).take(self.slots - 1);
            let pages: Vec<usize> = [own].iter().chain(others).copied().collect();
            self.pass(groups, &pages, pass == 0, pass + 1 == passes)?;
        }
        Ok(())
    }

    /// The `Job` structures of the shader: for each group, itself and then its child by each step.
    fn jobs(&self, groups: &[Group], pages: &[usize], last: bool) -> Vec<u32> {
        let (mut jobs, mut threads) = (Vec::new(), 0);
        for &group in groups {
            jobs.extend(
                [threads, self.arena.place(group).at, group.blocks, group.sum.0 as usize].map(|word| word as u32),
            );
            threads += group.blocks;
            for step in &self.board.geometry.steps {
                let bound = |child: Group| {
                    let place = self.arena.place(child);
                    // The page being written is read in the last pass only, when the block's earlier rows are final.
                    let slot = pages.iter().position(|&page| page == place.page).filter(|&slot| slot > 0 || last)?;
                    Some([slot, place.at, child.blocks, self.plane_words(child)].map(|word| word as u32))
                };
                jobs.extend(self.board.child(group, step).and_then(bound).unwrap_or([NONE, 0, 0, 0]));
            }
        }
        jobs
    }

    fn pass(&mut self, groups: &[Group], pages: &[usize], first: bool, last: bool) -> Result<()> {
        let (board, jobs) = (self.board, self.jobs(groups, pages, last));
        let (steps, terms) = (board.geometry.steps.len(), board.geometry.names.terms.len());
        let setup = 64
            + (2 * steps + 1) * terms
            + board.geometry.names.terms.get(1).map_or(0, |term| board.n / term.0 as usize);
        let stride =
            ((self.gpu.limits.iterations as usize).saturating_sub(setup) / (board.planes * (steps + 4) + 1)).max(1);
        let longest = groups.iter().map(|&group| self.plane_words(group)).max().unwrap_or(0);
        let mut at = None;
        for from in (0..longest).step_by(stride) {
            if self.batch.is_full() || (at.is_none() && self.queued.len() + jobs.len() > self.jobs.words()) {
                self.submit(false)?;
                at = None;
            }
            let at = *at.get_or_insert_with(|| {
                self.queued.extend(&jobs);
                (self.queued.len() - jobs.len()) / (4 * (1 + steps))
            });
            let busy = groups.iter().rposition(|&group| self.plane_words(group) > from).map_or(0, |last| last + 1);
            let threads: usize = groups[..busy].iter().map(|group| group.blocks).sum();
            let is_end = groups[0].sum.1 == board.end.group.sum.1;
            let end =
                [if is_end { board.end.group.sum.0 as usize } else { NONE as usize }, board.end.block, board.end.word];
            let scalars = [at, busy, groups[0].sum.1 as usize, board.n, from, from + stride, first.into(), last.into()];
            let arguments: Vec<u32> =
                scalars.into_iter().chain(end).map(|word| word as u32).chain(self.offsets.iter().copied()).collect();
            let mut buffers = vec![&self.tables, &self.jobs];
            buffers.extend(
                (0..self.slots).map(|slot| pages.get(slot).map_or(&self.tables, |&page| &self.arena.pages[page])),
            );
            self.batch.dispatch(&self.pipeline, threads, &arguments, &buffers)?;
        }
        self.queued_words += groups.iter().map(|&group| board.words(group)).sum::<usize>();
        if self.queued_words >= SUBMISSION_WORDS { self.submit(false) } else { Ok(()) }
    }

    /// Calls `copy(host, device)` with the two indices of every word of `group`.
    fn transpose(&self, group: Group, mut copy: impl FnMut(usize, usize)) {
        let (planes, words) = (self.board.planes, self.plane_words(group));
        let padded = self.board.block_words(group) / planes;
        for (block, plane) in (0..group.blocks).flat_map(|block| (0..planes).map(move |plane| (block, plane))) {
            (0..words).for_each(|word| {
                copy((block * planes + plane) * padded + word, (plane * words + word) * group.blocks + block)
            });
        }
    }
}

/// What the shader is specialised by: the steps, the terms, and the pages it may bind.
fn header(board: &Board, slots: usize) -> String {
    let (geometry, shape) = (&*board.geometry, &board.geometry.shape);
    let (steps, terms) = (&geometry.steps, &geometry.names.terms);
    // A term that is out of play stands as a number that depends on n; one value for all spares recompiling.
    let term = |value: usize| if value > geometry.top { 1 << 30 } else { value };
    let counts = [
        ("S2", term(shape.s2)),
        ("S3", term(shape.s3)),
        ("S4", term(shape.s4)),
        ("PLANES", board.planes),
        ("STEPS", steps.len()),
        ("ALIGNED", geometry.aligned),
        ("TERMS", terms.len()),
    ];
    let mut header: String = counts.map(|(name, value)| constant(name, value)).concat();
    header += &format!("const REVERSED = {};\n", shape.reversed);
    header +=
        &constant_array("high_terms", "vec2<i32>", terms.iter().map(|(term, level)| format!("vec2({term}, {level})")));
    let shifts =
        steps.iter().map(|step| format!("vec4({}, {}, {}, {})", step.row, step.column, step.shift, board.turn(step)));
    header += &constant_array("steps", "vec4<i32>", shifts);
    let mut cases = String::new();
    for slot in 1..slots {
        let _ = writeln!(header, "@group(0) @binding({}) var<storage, read> page_{slot}: array<u32>;", 4 + slot);
        let _ = write!(cases, "case {slot}u {{ return page_{slot}[at]; }} ");
    }
    header
        + &format!(
            "fn load(slot: u32, at: u32) -> u32 {{ switch slot {{ {cases}default {{ return own_page[at]; }} }} }}\n"
        )
}

impl Kernel for Window<'_> {
    fn solve(&mut self, groups: &[Group], run: &Run) -> Result<()> {
        groups.iter().try_for_each(|&group| self.allocate(group, run).map(drop))?;
        let mut paged: Vec<(usize, Group)> =
            groups.iter().map(|&group| (self.arena.place(group).page, group)).collect();
        paged.sort_by_key(|&(page, _)| page);
        let most = self.jobs.words() / (4 * (1 + self.board.geometry.steps.len()));
        let (mut together, mut words) = (Vec::new(), 0);
        for (index, &(page, group)) in paged.iter().enumerate() {
            together.push(group);
            words += self.board.words(group);
            if together.len() == most
                || words >= SUBMISSION_WORDS
                || paged.get(index + 1).is_none_or(|next| next.0 != page)
            {
                self.solve_in_page(&std::mem::take(&mut together))?;
                words = 0;
            }
        }
        Ok(())
    }

    fn tally(&mut self) -> Result<[u64; 2]> {
        self.submit(true)?;
        Ok(std::mem::take(&mut self.tally))
    }

    fn read(&mut self, group: Group) -> Result<Cow<'_, [u32]>> {
        if !self.queued.is_empty() || self.submissions > 0 {
            self.submit(true)?;
        }
        let place = self.arena.place(group);
        let (mut device, mut host) = (vec![0; place.len], vec![0; self.board.words(group)]);
        self.gpu.read(&self.arena.pages[place.page], place.at, &mut device)?;
        self.transpose(group, |to, from| host[to] = device[from]);
        Ok(Cow::Owned(host))
    }

    fn write(&mut self, group: Group, run: &Run, fill: Fill) -> Result<()> {
        // A queued dispatch may still have to read what was in this place.
        if !self.queued.is_empty() {
            self.submit(false)?;
        }
        let place = self.allocate(group, run)?;
        let (mut device, mut host) = (vec![0; place.len], vec![0; self.board.words(group)]);
        fill(&mut host)?;
        self.transpose(group, |from, to| device[to] = host[from]);
        self.gpu.write(&self.arena.pages[place.page], place.at, &device)?;
        // Staged writes take host memory until they are submitted.
        self.submit(false)
    }

    fn release(&mut self, group: Group) {
        self.arena.release(group);
    }
}
