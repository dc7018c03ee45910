//! Where bands lie: in pages of one size, which are reused as the window moves on.
//!
//! A layer fills pages of its own one after another, and starts another when the next band does not fit. If no band is
//! wider than B, a page of P cells is thus left with more than P - B in use, unless it is the last of its layer. So a
//! window of C cells in L layers takes at most C / (P - B) + L pages. A page is made only when none is free, so a whole
//! pass makes no more than its largest window takes.

use std::ops::Range;

use crate::error::{Result, refuse};
use crate::lengths::grain::LengthsGrain;
use crate::lengths::peaks::Peaks;

/// The bits of a band's width, and so of an offset within a band.
pub const WIDTH_BITS: u32 = 14;
pub const MAX_WIDTH: u32 = (1 << WIDTH_BITS) - 1;
/// A page holds at least this many of the widest band, so at most a quarter of it is wasted. Its cells can still be
/// numbered in 16 bits.
const BANDS_PER_PAGE: usize = 4;
/// Each layer leaves its last page partly empty, so a small window gets small pages: about so many.
const LEAST_PAGES: f64 = 32.0;

/// The cells of one node.
#[derive(Clone, Copy, Default)]
pub struct Band {
    pub page: u32,
    /// Its first cell in the page.
    pub at: u16,
    /// 0 for a ray node that is not in use.
    pub width: u16,
    /// The length that its first cell counts.
    pub shortest: u32,
}

impl Band {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.width == 0
    }

    /// Its cells in the page.
    #[inline(always)]
    pub fn cells(&self) -> Range<usize> {
        usize::from(self.at)..usize::from(self.at) + usize::from(self.width)
    }

    #[inline(always)]
    pub fn lengths(&self) -> Range<u32> {
        self.shortest..self.shortest + u32::from(self.width)
    }
}

/// The pages of one channel.
#[derive(Clone, Copy, Debug)]
pub struct Paging {
    pub page_cells: usize,
    /// A pass makes no more pages than this.
    pub pages: f64,
}

impl Paging {
    pub fn new(peaks: &Peaks, grain: LengthsGrain) -> Self {
        // A pass ends at any band that is wider.
        let band = peaks.band.min(MAX_WIDTH.into());
        let usual_cells = grain.page_cells.min((peaks.window_cells / LEAST_PAGES) as usize);
        let page_cells = usual_cells.max(BANDS_PER_PAGE * band as usize);
        let full_pages = peaks.window_cells / (page_cells as f64 - band);
        Self { page_cells, pages: full_pages + peaks.window_layers }
    }
}

/// Knows which pages are in use.
pub struct PagePool {
    page_cells: usize,
    made: u32,
    free: Vec<u32>,
}

impl PagePool {
    pub fn new(paging: Paging) -> Self {
        Self { page_cells: paging.page_cells, made: 0, free: Vec::new() }
    }

    /// How many pages there are, in use or free.
    pub fn made(&self) -> usize {
        self.made as usize
    }

    /// Gives each band of a layer its `page` and `at`.
    pub fn place<'a>(&mut self, bands: impl Iterator<Item = &'a mut Band>) -> Result<()> {
        let mut page = 0;
        // As if after a full page, so that the first band takes one.
        let mut at = self.page_cells;
        for band in bands.filter(|band| !band.is_empty()) {
            if u32::from(band.width) > MAX_WIDTH {
                refuse!("some position is reached at more than {MAX_WIDTH} different lengths; use `method = moments`");
            }
            if at + usize::from(band.width) > self.page_cells {
                page = self.take();
                at = 0;
            }
            band.page = page;
            band.at = at as u16;
            at += usize::from(band.width);
        }
        Ok(())
    }

    fn take(&mut self) -> u32 {
        if let Some(page) = self.free.pop() {
            return page;
        }
        self.made += 1;
        self.made - 1
    }

    /// Frees the pages of a layer, given its bands in the order in which they were placed.
    pub fn release<'a>(&mut self, bands: impl Iterator<Item = &'a Band>) {
        let mut last_page = None;
        for band in bands.filter(|band| !band.is_empty()) {
            if last_page != Some(band.page) {
                self.free.push(band.page);
                last_page = Some(band.page);
            }
        }
    }
}
