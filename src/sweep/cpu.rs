//! The window in host memory, and the sharing of a layer among threads.

use std::borrow::Cow;
use std::sync::Mutex;

use fearless_simd::{Level, dispatch};
use memmap2::MmapMut;

use super::arena::{Arena, Place};
use super::schedule::Load;
use super::shape::LINE;
use super::tile::{LANES, Lane, Line, Program, Rings};
use super::{Board, Fill, Group, Kernel};
use crate::run::{Run, size};
use crate::{Error, Result};

/// Layers with fewer words than this are not worth waking other threads for.
const SHARED_WORDS: usize = if cfg!(test) { 0 } else { 1 << 14 };

/// The bytes that the kernel needs besides the window.
pub fn scratch_bytes(board: &Board, load: &Load, threads: usize) -> usize {
    threads * Program::new(board).ring_bytes() + load.blocks * size_of::<Lane>()
}

pub struct Window<'a> {
    board: &'a Board,
    program: Program<'a>,
    level: Level,
    arena: Arena<MmapMut>,
    rings: Mutex<Vec<Rings>>,
    other_bytes: u64,
    tally: [u64; 2],
}

/// The parts of the pages that the current layer does not write, in order of address.
struct Solved<'a> {
    gaps: Vec<((usize, usize), &'a [Line])>,
    places: &'a [Place],
}

impl<'a> Solved<'a> {
    fn group(&self, group: Group) -> &'a [Line] {
        let place = self.places[group.cell];
        let ((_, at), gap) = self.gaps[self.gaps.partition_point(|(start, _)| *start <= (place.page, place.at)) - 1];
        &gap[(place.at - at) / LINE..][..place.len / LINE]
    }
}

impl<'a> Window<'a> {
    pub fn new(board: &'a Board, load: &Load, level: Level) -> Self {
        Self {
            board,
            program: Program::new(board),
            level,
            arena: Arena::new(board.geometry.names.cells(), load, usize::MAX),
            rings: Mutex::default(),
            other_bytes: board.geometry.bytes() + scratch_bytes(board, load, rayon::current_num_threads()) as u64,
            tally: [0; 2],
        }
    }

    fn allocate(&mut self, group: Group, run: &Run) -> Result<Place> {
        let held = self.other_bytes + 4 * self.arena.words as u64;
        self.arena.allocate(group, self.board.words(group), |words| {
            run.hold(held + 4 * words as u64)?;
            let page = MmapMut::map_anon(4 * words.next_multiple_of(LINE)).map_err(|error| {
                Error::TooBig(format!("the system refused {} of memory: {error}", size(4.0 * words as f64)))
            })?;
            // Huge pages only spare page faults, so a refusal is no error.
            #[cfg(target_os = "linux")]
            let _ = page.advise(memmap2::Advice::HugePage);
            Ok(page)
        })
    }
}

/// Borrows the places of `groups` for writing, and all the rest for reading.
fn split<'a>(arena: &'a mut Arena<MmapMut>, groups: &[Group]) -> (Vec<(Group, &'a mut [Line])>, Solved<'a>) {
    let (pages, places) = arena.parts();
    let mut order = groups.to_vec();
    order.sort_unstable_by_key(|group| places[group.cell]);
    let (mut order, mut outputs, mut gaps) = (order.into_iter().peekable(), Vec::new(), Vec::new());
    for (page, memory) in pages.iter_mut().enumerate() {
        let (mut rest, mut at): (&mut [Line], _) = (bytemuck::cast_slice_mut(memory), 0);
        while let Some(group) = order.next_if(|group| places[group.cell].page == page) {
            let place = places[group.cell];
            let (gap, after) = rest.split_at_mut((place.at - at) / LINE);
            let (output, after) = after.split_at_mut(place.len / LINE);
            gaps.extend((!gap.is_empty()).then_some(((page, at), &*gap)));
            outputs.push((group, output));
            (rest, at) = (after, place.at + place.len);
        }
        gaps.push(((page, at), &*rest));
    }
    (outputs, Solved { gaps, places })
}

impl Kernel for Window<'_> {
    fn solve(&mut self, groups: &[Group], run: &Run) -> Result<()> {
        groups.iter().try_for_each(|&group| self.allocate(group, run).map(drop))?;
        let (board, shape) = (self.board, &self.board.geometry.shape);
        let (mut outputs, solved) = split(&mut self.arena, groups);
        outputs.sort_unstable_by_key(|(group, _)| (shape.class(group.r), group.sum));
        let mut lanes = Vec::with_capacity(groups.iter().map(|group| group.blocks).sum());
        for (group, lines) in &mut outputs {
            let (group, blocks) = (&*group, lines.chunks_exact_mut(board.block_words(*group) / LINE));
            lanes.extend(blocks.enumerate().map(|(rank, out)| Lane { group, rank, out }));
        }
        let classes = lanes
            .chunk_by_mut(|a, b| std::ptr::eq(a.group, b.group) || shape.class(a.group.r) == shape.class(b.group.r));
        let mut tiles: Vec<&mut [Lane]> = classes.flat_map(|class| class.chunks_mut(LANES)).collect();
        // Largest first balances the threads, and neighbours in r share their children.
        tiles.sort_by_key(|tile| tile[0].group.sum);

        let (queue, tally) = (Mutex::new(tiles.into_iter()), Mutex::new(&mut self.tally));
        let work = || {
            let mut rings = self.rings.lock().expect("no worker panics").pop().unwrap_or_default();
            let (mut children, mut sums) = (Default::default(), [0; 2]);
            while let Some(tile) = { queue.lock().expect("no worker panics").next() } {
                sums[0] += tile.iter().map(|lane| shape.positions[lane.group.r]).sum::<u64>();
                sums[1] += dispatch!(self.level, simd => {
                    self.program.find_children(tile, &|group| solved.group(group), &mut children);
                    self.program.solve(simd, tile, &children, &mut rings)
                });
            }
            self.rings.lock().expect("no worker panics").push(rings);
            tally.lock().expect("no worker panics").iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
        };
        let shared = groups.iter().map(|&group| board.words(group)).sum::<usize>() >= SHARED_WORDS;
        rayon::scope(|scope| {
            (1..if shared { rayon::current_num_threads() } else { 1 }).for_each(|_| scope.spawn(|_| work()));
            work();
        });
        Ok(())
    }

    fn tally(&mut self) -> Result<[u64; 2]> {
        Ok(std::mem::take(&mut self.tally))
    }

    fn read(&mut self, group: Group) -> Result<Cow<'_, [u32]>> {
        let place = self.arena.place(group);
        Ok(Cow::Borrowed(&bytemuck::cast_slice(&self.arena.pages[place.page])[place.at..][..place.len]))
    }

    fn write(&mut self, group: Group, run: &Run, fill: Fill) -> Result<()> {
        let place = self.allocate(group, run)?;
        fill(&mut bytemuck::cast_slice_mut(&mut self.arena.pages[place.page])[place.at..][..place.len])
    }

    fn release(&mut self, group: Group) {
        self.arena.release(group);
    }
}
