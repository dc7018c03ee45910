//! Places for groups in a few large pages: host mappings, or device buffers of one binding each.

use std::collections::BTreeMap;

use super::board::Group;
use super::schedule::Load;
use crate::Result;

/// A run of words in a page.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub page: usize,
    pub at: usize,
    pub len: usize,
}

pub struct Arena<P> {
    pub pages: Vec<P>,
    /// The words of all pages.
    pub words: usize,
    planned: usize,
    page_limit: usize,
    /// The length of each hole, by its page and its end.
    holes: BTreeMap<(usize, usize), usize>,
    /// Where the search for a hole goes on.
    cursor: (usize, usize),
    /// By the cell of a group.
    places: Vec<Place>,
}

/// The words to set aside for `load`: its peak, and what holes waste.
pub fn planned(load: &Load) -> usize {
    load.peak + load.peak / 32 + load.largest_group.min(load.peak / 4)
}

impl<P> Arena<P> {
    pub fn new(cells: usize, load: &Load, page_limit: usize) -> Self {
        let places = vec![Place::default(); cells];
        Self {
            pages: Vec::new(),
            words: 0,
            planned: planned(load),
            page_limit,
            holes: BTreeMap::new(),
            cursor: (0, 0),
            places,
        }
    }

    /// Puts `group` in the next hole of `len` words, or else in a page from `new_page`.
    pub fn allocate(&mut self, group: Group, len: usize, new_page: impl FnOnce(usize) -> Result<P>) -> Result<Place> {
        // Holes are known by their ends, so that filling one from the front changes only its length.
        let fits = |(&end, &hole): (&(usize, usize), &usize)| (hole >= len).then_some((end, hole));
        let ((page, end), hole) =
            match self.holes.range(self.cursor..).find_map(fits).or_else(|| self.holes.iter().find_map(fits)) {
                Some(found) => found,
                None => {
                    let wanted =
                        self.planned.saturating_sub(self.words).max(self.planned / 64).min(self.page_limit).max(len);
                    self.pages.push(new_page(wanted)?);
                    self.words += wanted;
                    ((self.pages.len() - 1, wanted), wanted)
                }
            };
        self.cursor = (page, end);
        if hole > len {
            self.holes.insert((page, end), hole - len)
        } else {
            self.holes.remove(&(page, end))
        };
        self.places[group.cell] = Place { page, at: end - hole, len };
        Ok(self.places[group.cell])
    }

    pub fn place(&self, group: Group) -> Place {
        self.places[group.cell]
    }

    pub fn release(&mut self, group: Group) {
        let Place { page, at, len } = std::mem::take(&mut self.places[group.cell]);
        let (end, len) = (at + len, len + self.holes.remove(&(page, at)).unwrap_or(0));
        match self.holes.range_mut((page, end)..(page + 1, 0)).next() {
            Some((&(_, next_end), hole)) if next_end - *hole == end => *hole += len,
            _ => drop(self.holes.insert((page, end), len)),
        }
    }
}
