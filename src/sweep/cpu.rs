//! The window in host memory, and the sharing of a layer among threads.

use std::borrow::Cow;
use std::sync::Mutex;

use fearless_simd::{Level, dispatch};
use memmap2::{MmapMut, MmapRaw};

use super::arena::{Arena, Place};
use super::schedule::Load;
use super::shape::LINE;
use super::tile::{Children, LANES, Lane, Line, Program, Rings};
use super::{Board, Fill, Group, Kernel};
use crate::run::{Run, size};
use crate::{Error, Result};

/// Layers with fewer words than this are not worth waking other threads for.
const SHARED_WORDS: usize = if cfg!(test) { 1 } else { 1 << 14 };

/// The bytes that the kernel needs besides the window.
pub fn scratch_bytes(board: &Board, load: &Load, threads: usize) -> usize {
    threads * Program::new(board).ring_bytes() + load.blocks * size_of::<Lane>()
}

pub struct Window<'a> {
    board: &'a Board,
    program: Program<'a>,
    level: Level,
    arena: Arena<MmapRaw>,
    rings: Mutex<Vec<Rings>>,
    other_bytes: u64,
    tally: [u64; 2],
}

/// The lines of a group. The arena keeps the places of groups apart, and within their pages.
fn lines(arena: &Arena<MmapRaw>, group: Group) -> *mut [Line] {
    let Place { page, at, len } = arena.place(group);
    std::ptr::slice_from_raw_parts_mut(
        arena.pages[page].as_mut_ptr().cast::<Line>().wrapping_add(at / LINE),
        len / LINE,
    )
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
            Ok(page.into())
        })
    }
}

impl Kernel for Window<'_> {
    fn solve(&mut self, groups: &[Group], run: &Run) -> Result<()> {
        groups.iter().try_for_each(|&group| self.allocate(group, run).map(drop))?;
        let (board, shape) = (self.board, &self.board.geometry.shape);
        let arena = &self.arena;
        // SAFETY: each of these groups was given a place of its own just now, and nothing else refers to it.
        let mut outputs: Vec<_> = groups.iter().map(|&group| (group, unsafe { &mut *lines(arena, group) })).collect();
        let solved = |child: Group| {
            assert_ne!(child.sum.1, groups[0].sum.1, "a child is in an earlier layer");
            // SAFETY: only this layer's places are written during this call, and the child is not among them.
            unsafe { &*lines(arena, child) }
        };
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
            let (mut children, mut sums) = (Children::default(), [0; 2]);
            for tile in std::iter::from_fn(|| queue.lock().expect("no worker panics").next()) {
                self.program.find_children(tile, &solved, &mut children);
                sums[0] += tile.iter().map(|lane| shape.positions[lane.group.r]).sum::<u64>();
                sums[1] += dispatch!(self.level, simd => self.program.solve(simd, tile, &children, &mut rings));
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
        // SAFETY: the result borrows the whole window, so nothing can write to it meanwhile.
        Ok(Cow::Borrowed(bytemuck::cast_slice(unsafe { &*lines(&self.arena, group) })))
    }

    fn write(&mut self, group: Group, run: &Run, fill: Fill) -> Result<()> {
        self.allocate(group, run)?;
        // SAFETY: the whole window is borrowed mutably, so nothing else refers to this place.
        fill(bytemuck::cast_slice_mut(unsafe { &mut *lines(&self.arena, group) }))
    }

    fn release(&mut self, group: Group) {
        self.arena.release(group);
    }
}
