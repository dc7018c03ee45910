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
    /// The length of each hole, by page and offset.
    holes: BTreeMap<(usize, usize), usize>,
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
        Self { pages: Vec::new(), words: 0, planned: planned(load), page_limit, holes: BTreeMap::new(), places }
    }

    /// Puts `group` in the first hole of `len` words, or else in a page from `new_page`.
    pub fn allocate(&mut self, group: Group, len: usize, new_page: impl FnOnce(usize) -> Result<P>) -> Result<Place> {
        let ((page, at), hole) = match self.holes.iter().find(|(_, hole)| **hole >= len) {
            Some((&start, &hole)) => (start, hole),
            None => {
                let wanted =
                    self.planned.saturating_sub(self.words).max(self.planned / 64).min(self.page_limit).max(len);
                self.pages.push(new_page(wanted)?);
                self.words += wanted;
                ((self.pages.len() - 1, 0), wanted)
            }
        };
        self.holes.remove(&(page, at));
        if hole > len {
            self.holes.insert((page, at + len), hole - len);
        }
        self.places[group.cell] = Place { page, at, len };
        Ok(self.places[group.cell])
    }

    pub fn place(&self, group: Group) -> Place {
        self.places[group.cell]
    }

    pub fn release(&mut self, group: Group) {
        let Place { page, at, len } = std::mem::take(&mut self.places[group.cell]);
        let len = len + self.holes.remove(&(page, at + len)).unwrap_or(0);
        match self.holes.range_mut((page, 0)..(page, at)).next_back() {
            Some((&(_, start), hole)) if start + *hole == at => *hole += len,
            _ => drop(self.holes.insert((page, at), len)),
        }
    }
}
