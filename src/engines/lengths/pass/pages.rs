//! Where bands lie: in pages of one size, which are reused as the window moves on.
//!
//! A layer fills pages of its own one after another, and starts another when the next band does not fit. If no band is
//! wider than B, a page of P cells is thus left with more than P - B in use, unless it is the last of its layer. So a
//! window of C cells in L layers takes at most C / (P - B) + L pages. A page is made only when none is free, so a whole
//! pass makes no more than its largest window takes.

use std::ops::Range;

use super::shader_structs::{ADDRESS_BITS, MAX_WIDTH};
use crate::engines::lengths::forecast::Peaks;
use crate::engines::lengths::view::ChunkSizes;
use crate::error::{Error, Result, refuse};

/// Spare cells before and after those of a page on the CPU, whose vectors overhang a band by no more.
pub const MARGIN: usize = 64;
/// A page holds at least this many of the widest band, so at most a quarter of it is wasted.
const BANDS_PER_PAGE: usize = 4;
/// Larger pages are faster, and may take this much more memory than the most frugal ones.
const ROOM_FOR_SPEED: f64 = 1.04;

/// The cells of one node.
#[derive(Clone, Copy, Default)]
pub struct Band {
    /// The address of the band's first cell.
    pub address: u64,
    /// The length that its first cell counts.
    pub shortest: u32,
    /// 0 for a ray node that is not in use.
    pub width: u32,
}

/// The nodes of a layer whose bands lie in one page.
pub struct PageWork {
    pub page: usize,
    pub nodes: Range<usize>,
}

/// The pages of one channel.
#[derive(Clone, Copy, Debug)]
pub struct Paging {
    /// A page has 2 to this power of cells.
    pub page_bits: u32,
    /// A pass makes no more pages than this.
    pub pages: f64,
}

impl Paging {
    /// The largest pages that stay within [`Paging::most_cells`].
    pub fn new(peaks: &Peaks, chunk_sizes: ChunkSizes) -> Self {
        let most_cells = Self::most_cells(peaks, chunk_sizes);
        Self::choices(peaks, chunk_sizes).rfind(|paging| paging.cells() <= most_cells).expect("the most frugal does")
    }

    /// A bound on the cells of all pages, which rises with every peak.
    pub fn most_cells(peaks: &Peaks, chunk_sizes: ChunkSizes) -> f64 {
        ROOM_FOR_SPEED * Self::choices(peaks, chunk_sizes).map(Self::cells).fold(f64::INFINITY, f64::min)
    }

    fn choices(peaks: &Peaks, chunk_sizes: ChunkSizes) -> impl DoubleEndedIterator<Item = Self> {
        // A pass ends at any band that is wider.
        let band = peaks.band.min(MAX_WIDTH.into());
        let least_bits = (BANDS_PER_PAGE * band as usize).next_power_of_two().ilog2();
        (least_bits..=least_bits.max(chunk_sizes.page_bits)).map(move |page_bits| {
            let full_pages = peaks.window_cells / (f64::from(1 << page_bits) - band);
            Self { page_bits, pages: full_pages + peaks.window_layers }
        })
    }

    #[inline(always)]
    pub fn page_cells(self) -> usize {
        1 << self.page_bits
    }

    /// The cells of all pages, with their margins.
    fn cells(self) -> f64 {
        self.pages * (self.page_cells() + 2 * MARGIN) as f64
    }

    #[inline(always)]
    pub fn page_of(self, address: usize) -> usize {
        address >> self.page_bits
    }

    #[inline(always)]
    pub fn place_in_page(self, address: usize) -> usize {
        address & (self.page_cells() - 1)
    }
}

/// Knows which pages are in use.
pub struct PagePool {
    paging: Paging,
    /// How many pages there are, in use or free.
    pub made: usize,
    free: Vec<usize>,
}

impl PagePool {
    pub fn new(paging: Paging) -> Self {
        Self { paging, made: 0, free: Vec::new() }
    }

    /// Gives each band of a layer its address. Returns the pages, whose nodes are counted without the empty bands.
    pub fn place<'a>(&mut self, bands: impl Iterator<Item = &'a mut Band>) -> Result<Vec<PageWork>> {
        let mut pages: Vec<PageWork> = Vec::new();
        let mut address = 0;
        let mut page_end = 0;
        for (node, band) in bands.filter(|band| band.width > 0).enumerate() {
            if band.width > MAX_WIDTH {
                refuse!("some position is reached at more than {MAX_WIDTH} different lengths; use `method = moments`");
            }
            if address + u64::from(band.width) > page_end {
                let page = self.take();
                pages.push(PageWork { page, nodes: node..node });
                address = (page as u64) << self.paging.page_bits;
                page_end = address + self.paging.page_cells() as u64;
                if page_end > 1 << ADDRESS_BITS {
                    let message = format!("the window has more than 2^{ADDRESS_BITS} cells; use `method = moments`");
                    return Err(Error::TooBig(message));
                }
            }
            pages.last_mut().expect("the first band has begun a page").nodes.end += 1;
            band.address = address;
            address += u64::from(band.width);
        }
        pages.shrink_to_fit();
        Ok(pages)
    }

    /// The page that was freed last, which is the likeliest to be in a cache.
    fn take(&mut self) -> usize {
        if let Some(page) = self.free.pop() {
            return page;
        }
        self.made += 1;
        self.made - 1
    }

    /// Frees the pages of a layer, each of which one of its `bands` starts.
    pub fn release<'a>(&mut self, bands: impl Iterator<Item = &'a Band>) {
        for band in bands {
            if band.width > 0 && self.paging.place_in_page(band.address as usize) == 0 {
                self.free.push(self.paging.page_of(band.address as usize));
            }
        }
    }
}
