//! Places for groups in a few large pages: host mappings, or device buffers of one binding each.
//!
//! Groups go in nearly the order in which they came. So taking the next hole that fits, round and round, works like
//! a ring, keeps a layer together, and wastes little.

use std::collections::BTreeMap;

use crate::Result;
use crate::sweep::layout::{Board, Group};
use crate::sweep::schedule::{Load, Schedule};

/// A word of a page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub page: usize,
    pub at: usize,
}

pub struct Arena<'a, Page> {
    board: &'a Board,
    pub pages: Vec<Page>,
    /// The words of all pages.
    pub words: usize,
    planned_words: usize,
    page_limit: usize,
    /// The length of each hole, by its end; so filling one from the front changes only its length.
    holes: BTreeMap<Place, usize>,
    /// The end of the hole that was last used.
    cursor: Place,
    /// Where each group starts, by its cell.
    places: Vec<Place>,
}

/// The words to set aside for `load`: its peak, and what holes waste.
pub fn planned_words(load: &Load) -> usize {
    load.peak_words + load.peak_words / 32 + load.largest_group.min(load.peak_words / 4)
}

/// The words that a single process will really take, found by placing all its groups. Holes can waste more than was
/// planned, most of all where a few groups fill the window.
pub fn rehearse(board: &Board, load: &Load) -> Result<usize> {
    let schedule = Schedule::new(board, 1);
    let mut arena = Arena::new(board, load, usize::MAX);
    let mut releases: BTreeMap<usize, Vec<Group>> = BTreeMap::new();
    let mut stays = Vec::new();
    for layer in 0..board.layers {
        for group in board.groups(layer) {
            arena.allocate(group, |_| Ok(()))?;
            schedule.route(group, &mut stays);
            releases.entry(stays[0].until).or_default().push(group);
        }
        for group in releases.remove(&layer).unwrap_or_default() {
            arena.release(group);
        }
    }
    Ok(arena.words)
}

impl<'a, Page> Arena<'a, Page> {
    pub fn new(board: &'a Board, load: &Load, page_limit: usize) -> Self {
        Self {
            board,
            pages: Vec::new(),
            words: 0,
            planned_words: planned_words(load),
            page_limit,
            holes: BTreeMap::new(),
            cursor: Place::default(),
            places: vec![Place::default(); board.geometry.names.cells()],
        }
    }

    /// Puts `group` in the next hole that fits, or else in a page from `new_page(words)`.
    pub fn allocate(&mut self, group: Group, new_page: impl FnOnce(usize) -> Result<Page>) -> Result<Place> {
        let len = self.board.words(group);
        let end = match self.next_hole(len) {
            Some(end) => end,
            None => self.add_page(len, new_page)?,
        };
        let hole = self.holes.get_mut(&end).expect("the hole was just found");
        let place = Place { page: end.page, at: end.at - *hole };
        *hole -= len;
        if *hole == 0 {
            self.holes.remove(&end);
        }
        self.cursor = end;
        self.places[group.cell] = place;
        Ok(place)
    }

    fn next_hole(&self, len: usize) -> Option<Place> {
        let mut round = self.holes.range(self.cursor..).chain(self.holes.range(..self.cursor));
        round.find(|&(_, &hole)| hole >= len).map(|(&end, _)| end)
    }

    /// Returns the end of a new page of at least `len` words.
    fn add_page(&mut self, len: usize, new_page: impl FnOnce(usize) -> Result<Page>) -> Result<Place> {
        let still_planned = self.planned_words.saturating_sub(self.words);
        let words = still_planned.max(self.planned_words / 64).min(self.page_limit).max(len);
        let end = Place { page: self.pages.len(), at: words };
        self.pages.push(new_page(words)?);
        self.words += words;
        self.holes.insert(end, words);
        Ok(end)
    }

    pub fn place(&self, group: Group) -> Place {
        self.places[group.cell]
    }

    /// Makes a hole of the group's place, joined to any hole on either side.
    pub fn release(&mut self, group: Group) {
        let start = self.place(group);
        let end = Place { at: start.at + self.board.words(group), ..start };
        let len = self.board.words(group) + self.holes.remove(&start).unwrap_or(0);
        match self.holes.range_mut(end..).next() {
            Some((next_end, hole)) if next_end.page == end.page && next_end.at - *hole == end.at => *hole += len,
            _ => drop(self.holes.insert(end, len)),
        }
    }
}
