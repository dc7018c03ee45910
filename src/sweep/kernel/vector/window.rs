//! The window in host memory, with every group in its stored layout.

use memmap2::{MmapMut, MmapRaw};

use super::line::{LINE_WORDS, Line};
use crate::run::{Run, size};
use crate::sweep::kernel::arena::Arena;
use crate::sweep::layout::{Board, Group};
use crate::sweep::schedule::Load;
use crate::{Error, Result};

const WORD_BYTES: usize = size_of::<u32>();

pub struct HostWindow<'a> {
    board: &'a Board,
    arena: Arena<'a, MmapRaw>,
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
        Self { board, arena: Arena::new(board, load, usize::MAX), other_bytes }
    }

    pub fn allocate(&mut self, group: Group, run: &Run) -> Result<()> {
        let held = self.other_bytes + WORD_BYTES * self.arena.words;
        let new_page = |words: usize| {
            run.hold((held + WORD_BYTES * words) as u64)?;
            map_page(WORD_BYTES * words)
        };
        self.arena.allocate(group, new_page).map(drop)
    }

    pub fn release(&mut self, group: Group) {
        self.arena.release(group);
    }

    /// The first line of a group that is in the window. The arena keeps the places of groups apart and within their
    /// pages, and since every group is whole lines, aligned.
    fn start_of(&self, group: Group) -> *mut Line {
        let place = self.arena.place(group);
        self.arena.pages[place.page].as_mut_ptr().cast::<Line>().wrapping_add(place.at / LINE_WORDS)
    }

    pub fn words_mut(&mut self, group: Group) -> &mut [u32] {
        let place = self.arena.place(group);
        assert!(WORD_BYTES * (place.at + self.board.words(group)) <= self.arena.pages[place.page].len());
        // SAFETY: the place lies within a page, and the whole window is borrowed, so nothing else refers to it.
        unsafe { std::slice::from_raw_parts_mut(self.start_of(group).cast(), self.board.words(group)) }
    }

    /// # Safety
    /// The group must be in the window, and nothing may write to it while the result lives.
    pub unsafe fn solved(&self, group: Group) -> &[Line] {
        // SAFETY: the place lies within a page, and the caller rules out writers.
        unsafe { std::slice::from_raw_parts(self.start_of(group), self.board.words(group) / LINE_WORDS) }
    }

    /// # Safety
    /// The group must be in the window, and nothing else may refer to this block while the result lives.
    #[expect(clippy::mut_from_ref, reason = "threads share the window, and each writes its own blocks")]
    pub unsafe fn block_mut(&self, group: Group, rank: usize) -> &mut [Line] {
        assert!(rank < group.blocks);
        let lines = self.board.stored_block_words(group) / LINE_WORDS;
        // SAFETY: the block lies within the group's place, and the caller rules out other references.
        unsafe { std::slice::from_raw_parts_mut(self.start_of(group).add(rank * lines), lines) }
    }
}
