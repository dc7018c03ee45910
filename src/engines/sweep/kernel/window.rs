//! The window in host memory, with every group in its stored layout.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m128i, _mm_sfence, _mm_stream_si128};

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use memmap2::{MmapMut, MmapRaw};

use super::arena::{Arena, planned_words, words_with_reserve};
use super::interface::TransferBuffer;
use crate::engines::sweep::layout::{Board, Group, GroupPart, LINE_WORDS, WORD_BYTES};
use crate::engines::sweep::schedule::Load;
use crate::error::{Error, Result};
use crate::run::Run;
use crate::text::size;

/// The page is lengthened by so small a part of the peak at a time.
const DRAWS_IN_PEAK: usize = 64;

/// The blocks that are solved at once. A square of lines turns into a square of the same size.
pub const LANES: usize = LINE_WORDS;

pub struct HostWindow<'a> {
    board: &'a Board,
    arena: Arena<'a, MmapRaw>,
    load: Load,
    /// What the job holds besides.
    other_bytes: usize,
}

fn map_page(bytes: usize) -> Result<MmapRaw> {
    let refused = |error| Error::TooBig(format!("the system refused {} of memory: {error}", size(bytes as f64)));
    let page = MmapMut::map_anon(bytes).map_err(refused)?;
    // Huge pages only spare page faults, so a refusal is no error.
    #[cfg(target_os = "linux")]
    let _ = page.advise(memmap2::Advice::HugePage);
    Ok(page.into())
}

impl<'a> HostWindow<'a> {
    pub fn new(board: &'a Board, load: &Load, other_bytes: usize) -> Self {
        Self { board, arena: Arena::new(board, load, usize::MAX), load: *load, other_bytes }
    }

    /// Makes room for `group`, which may move the others.
    pub fn allocate(&mut self, group: Group, run: &Run) -> Result<()> {
        if self.arena.pages.is_empty() {
            self.map(run)?;
        }
        if self.arena.fit(group) {
            return Ok(());
        }
        while self.draw_on_reserve(run) {
            if self.arena.fit(group) {
                return Ok(());
            }
        }
        self.close_holes();
        let has_room = self.arena.fit(group);
        assert!(has_room, "the page holds the peak of the schedule");
        Ok(())
    }

    fn hold(&self, words: usize, run: &Run) -> Result<()> {
        run.hold((self.other_bytes + WORD_BYTES * words) as u64)
    }

    /// Maps the page with its reserve, which takes no memory until it is written. A sweep fails for want of memory
    /// here or never, since it can do with its peak.
    fn map(&mut self, run: &Run) -> Result<()> {
        let mut words = planned_words(&self.load);
        if self.hold(words, run).is_err() {
            words = self.load.peak_words;
            self.hold(words, run)?;
        }
        self.arena.add_page(map_page(WORD_BYTES * words_with_reserve(&self.load))?, words);
        Ok(())
    }

    /// Lengthens the page a little, and says whether the reserve and the limit allowed that.
    fn draw_on_reserve(&mut self, run: &Run) -> bool {
        let left = words_with_reserve(&self.load) - self.arena.words;
        let words = left.min(self.load.peak_words.div_ceil(DRAWS_IN_PEAK));
        if words == 0 || self.hold(self.arena.words + words, run).is_err() {
            return false;
        }
        self.arena.lengthen(words);
        true
    }

    #[cold]
    fn close_holes(&mut self) {
        let slides = self.arena.close_holes();
        let page = &self.arena.pages[0];
        // SAFETY: the arena never outgrows the page, and the whole window is borrowed, so nothing else refers to it.
        let words: &mut [u32] = unsafe { std::slice::from_raw_parts_mut(page.as_mut_ptr().cast(), self.arena.words) };
        for slide in slides {
            words.copy_within(slide.from, slide.to);
        }
    }

    pub fn read(&mut self, transfer: &mut TransferBuffer) {
        for (group, stored) in transfer.groups_mut() {
            stored.copy_from_slice(self.words_mut(group));
        }
    }

    pub fn write(&mut self, transfer: &TransferBuffer, run: &Run) -> Result<()> {
        for (group, stored) in transfer.groups() {
            self.allocate(group, run)?;
            self.words_mut(group).copy_from_slice(stored);
        }
        Ok(())
    }

    pub fn invent(&mut self, group: Group, run: &Run) -> Result<()> {
        self.allocate(group, run)?;
        // Pages that were never written all read as one, which stays in the cache.
        self.words_mut(group).fill(0);
        Ok(())
    }

    pub fn release(&mut self, group: Group) {
        self.arena.release(group);
    }

    /// The first line of a group that is in the window. The arena keeps the places of groups apart and within their
    /// pages, and since every group is whole lines, aligned.
    fn start_of(&self, group: Group) -> *mut CacheLine {
        let place = self.arena.place(group);
        self.arena.pages[place.page].as_mut_ptr().cast::<CacheLine>().wrapping_add(place.at / LINE_WORDS)
    }

    fn words_mut(&mut self, group: Group) -> &mut [u32] {
        let place = self.arena.place(group);
        assert!(WORD_BYTES * (place.at + self.board.words(group)) <= self.arena.pages[place.page].len());
        // SAFETY: the place lies within a page, and the whole window is borrowed, so nothing else refers to it.
        unsafe { std::slice::from_raw_parts_mut(self.start_of(group).cast(), self.board.words(group)) }
    }

    /// # Safety
    /// The group must be in the window, and nothing may write to it while the result lives.
    pub unsafe fn solved(&self, group: Group) -> &[CacheLine] {
        // SAFETY: the place lies within a page, and the caller rules out writers.
        unsafe { std::slice::from_raw_parts(self.start_of(group), self.board.words(group) / LINE_WORDS) }
    }

    /// # Safety
    /// The part must be of a group in the window, and nothing else may refer to this block while the result lives.
    #[expect(clippy::mut_from_ref, reason = "threads share the window, and each writes its own blocks")]
    pub unsafe fn block_mut(&self, part: GroupPart, rank: usize) -> &mut [CacheLine] {
        assert!(rank < part.group.blocks);
        let lines = self.board.stored_block_words(part.group) / LINE_WORDS;
        let first = part.offset / LINE_WORDS + rank * lines;
        // SAFETY: the block lies within the group's place, and the caller rules out other references.
        unsafe { std::slice::from_raw_parts_mut(self.start_of(part.group).add(first), lines) }
    }
}

/// A cache line. In the window it is 16 words of one block; once transposed, the same word of 16 blocks.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct CacheLine(pub [u32; LINE_WORDS]);

impl CacheLine {
    pub const ZERO: Self = Self([0; LINE_WORDS]);

    /// Half 0 is the first eight words.
    #[inline(always)]
    pub fn half(&self, half: usize) -> &[u32; LINE_WORDS / 2] {
        &self.0.as_chunks().0[half]
    }

    #[inline(always)]
    pub fn half_mut(&mut self, half: usize) -> &mut [u32; LINE_WORDS / 2] {
        &mut self.0.as_chunks_mut().0[half]
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> u32x16<S> {
        u32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, vector: u32x16<S>) {
        vector.store_array(&mut self.0);
    }

    /// Stores without first fetching the line, and without keeping it in the caches.
    ///
    /// # Safety
    /// This thread must call [`end_streaming`] before anything else touches the line.
    #[inline(always)]
    pub unsafe fn stream<S: Simd>(&mut self, vector: u32x16<S>) {
        #[cfg(target_arch = "x86_64")]
        {
            let quarters: &mut [__m128i; 4] = bytemuck::cast_mut(self);
            for (to, quarter) in quarters.iter_mut().zip(bytemuck::cast::<_, [__m128i; 4]>(vector.to_array())) {
                // SAFETY: every x86-64 CPU has this instruction, and the caller sees to the fence.
                unsafe { _mm_stream_si128(to, quarter) };
            }
        }
        #[cfg(not(target_arch = "x86_64"))]
        self.store(vector);
    }
}

/// Waits until the lines that this thread has streamed are like any others.
#[inline(always)]
pub fn end_streaming() {
    // SAFETY: every x86-64 CPU has this instruction.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        _mm_sfence();
    }
}
