//! Places for groups in a few large pages: host mappings, or device buffers of one binding each.
//!
//! Groups go in nearly the order in which they came. So taking the next hole that fits, round and round, works like
//! a ring, keeps a layer together, and wastes little.
//!
//! Still, the room that is left may lie in holes that are all too small. A GPU then adds a page. A CPU has one page,
//! which it lengthens into a *reserve*. When that is used up it moves its groups together, which always makes room:
//! the groups that it holds, with the one to be placed, are at most the peak of its schedule.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::engines::sweep::layout::{Board, Group};
use crate::engines::sweep::schedule::{Load, Schedule};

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

/// Words that must move towards the start of their page.
pub struct Slide {
    pub from: Range<usize>,
    pub to: usize,
}

/// The words to set aside for `load`: its peak, and enough more that holes seldom stand in the way.
pub fn planned_words(load: &Load) -> usize {
    load.peak_words + load.peak_words / 32 + load.largest_group.min(load.peak_words / 4)
}

/// The most words that a CPU takes for `load`. The reserve is only touched where holes make it necessary.
pub fn words_with_reserve(load: &Load) -> usize {
    planned_words(load) + load.peak_words / 16
}

/// The words that a single process takes if it adds pages, found by placing all its groups. Holes can waste more than
/// was planned, most of all where a few groups fill the window.
pub fn rehearse(board: &Board, load: &Load, page_limit: usize) -> usize {
    let schedule = Schedule::new(board, 1);
    let mut arena = Arena::new(board, load, page_limit);
    let mut releases: BTreeMap<usize, Vec<Group>> = BTreeMap::new();
    let mut residencies = Vec::new();
    for layer in 0..board.layers {
        for group in board.groups(layer) {
            while !arena.fit(group) {
                arena.add_page((), arena.next_page_words(group));
            }
            schedule.route(group, &mut residencies);
            releases.entry(residencies[0].until).or_default().push(group);
        }
        for group in releases.remove(&layer).unwrap_or_default() {
            arena.release(group);
        }
    }
    arena.words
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
            places: vec![Place::default(); board.geometry.names.cells],
        }
    }

    /// Puts `group` in the next hole that is large enough, and says whether there was one.
    pub fn fit(&mut self, group: Group) -> bool {
        let len = self.board.words(group);
        let Some(end) = self.next_hole(len) else { return false };
        let hole = self.holes.get_mut(&end).expect("the hole was just found");
        self.places[group.cell] = Place { page: end.page, at: end.at - *hole };
        *hole -= len;
        if *hole == 0 {
            self.holes.remove(&end);
        }
        self.cursor = end;
        true
    }

    fn next_hole(&self, len: usize) -> Option<Place> {
        let mut round = self.holes.range(self.cursor..).chain(self.holes.range(..self.cursor));
        round.find(|&(_, &hole)| hole >= len).map(|(&end, _)| end)
    }

    /// The size of a page to add for `group`: what is left of the plan, and beyond that a little at a time.
    pub fn next_page_words(&self, group: Group) -> usize {
        let still_planned = self.planned_words.saturating_sub(self.words);
        let wanted = still_planned.max(self.planned_words / 64);
        wanted.min(self.page_limit).max(self.board.words(group))
    }

    pub fn add_page(&mut self, page: Page, words: usize) {
        self.holes.insert(Place { page: self.pages.len(), at: words }, words);
        self.pages.push(page);
        self.words += words;
    }

    /// Adds `words` to the end of the only page.
    pub fn lengthen(&mut self, words: usize) {
        assert_eq!(self.pages.len(), 1);
        let last_hole = self.holes.remove(&Place { page: 0, at: self.words }).unwrap_or(0);
        self.words += words;
        self.holes.insert(Place { page: 0, at: self.words }, last_hole + words);
    }

    /// Leaves one hole, at the end of the only page. The caller must then make the slides, in their order.
    pub fn close_holes(&mut self) -> Vec<Slide> {
        assert_eq!(self.pages.len(), 1);
        let mut slides: Vec<Slide> = Vec::new();
        let mut free_words = 0;
        for (end, len) in std::mem::take(&mut self.holes) {
            if let Some(before) = slides.last_mut() {
                before.from.end = end.at - len;
            }
            free_words += len;
            slides.push(Slide { from: end.at..self.words, to: end.at - free_words });
        }
        // The places of groups that are not held move too, and are never read.
        for place in &mut self.places {
            let begun = slides.partition_point(|slide| slide.from.start <= place.at);
            if let Some(slide) = slides[..begun].last() {
                place.at -= slide.from.start - slide.to;
            }
        }
        if free_words > 0 {
            self.holes.insert(Place { page: 0, at: self.words }, free_words);
        }
        slides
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
            _ => {
                self.holes.insert(end, len);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engines::sweep::layout::PYRAMIDS;
    use crate::engines::sweep::tests::fibonacci;

    /// Each word holds the cell of its group, so one that is overwritten or slides wrongly shows.
    #[test]
    fn a_page_of_just_the_peak_is_enough_if_its_holes_are_closed() {
        let board = fibonacci(150, PYRAMIDS).board;
        let schedule = Schedule::new(&board, 1);
        let load = schedule.loads()[0];
        let mut page = vec![0; load.peak_words];
        let mut arena = Arena::new(&board, &load, usize::MAX);
        arena.add_page((), page.len() - 1);
        arena.lengthen(1);

        let mut releases = vec![Vec::new(); board.layers];
        let mut residencies = Vec::new();
        let mut closings = 0;
        for layer in 0..board.layers {
            for group in board.groups(layer) {
                if !arena.fit(group) {
                    closings += 1;
                    for slide in arena.close_holes() {
                        page.copy_within(slide.from, slide.to);
                    }
                    assert!(arena.fit(group));
                }
                page[arena.place(group).at..][..board.words(group)].fill(group.cell);
                schedule.route(group, &mut residencies);
                releases[residencies[0].until].push(group);
            }
            for &group in &releases[layer] {
                assert!(page[arena.place(group).at..][..board.words(group)].iter().all(|&cell| cell == group.cell));
                arena.release(group);
            }
        }
        assert!(closings > 0);
    }
}
