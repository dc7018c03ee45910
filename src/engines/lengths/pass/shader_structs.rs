//! The structures of a script, which the host shares with `shaders/lengths/`.
//!
//! The cells of a channel are numbered page after page, and that number is a cell's *address*.

use bytemuck::{Pod, Zeroable};

/// The bits of a band's width, and so of an offset within a band.
pub const WIDTH_BITS: u32 = 14;
pub const MAX_WIDTH: u32 = (1 << WIDTH_BITS) - 1;
/// The bits of an address: a word, and what [`ListedBand::packed`] has left.
pub const ADDRESS_BITS: u32 = 2 * u32::BITS - 2 * WIDTH_BITS;

/// The most primes that share a cell on a GPU.
pub const MAX_PRIMES_PER_CELL: usize = 4;

/// The parameters of one dispatch.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BandArgs {
    /// The primes of a cell, and then zeros.
    pub primes: [u32; MAX_PRIMES_PER_CELL],
    /// The parents of the layer that come before those that are bound.
    pub parents_before: u32,
    /// A buffer has 2 to this power of cells.
    pub buffer_bits: u32,
    pub padding: [u32; 2],
}

/// A node to be computed: the sum of its parents, times a factor.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ListedNode {
    /// The node's band. In place of an offset it has the number of parents.
    pub band: ListedBand,
    /// Where those start in the layer's list.
    pub first_parent: u32,
    /// The [`Reciprocal`](crate::engines::lengths::floats::Reciprocal) of its divisor.
    pub factor_shift: u32,
    pub factor_mantissa: u64,
}

impl ListedNode {
    #[inline(always)]
    pub fn parents(&self) -> std::ops::Range<usize> {
        self.first_parent as usize..self.first_parent as usize + self.band.offset()
    }
}

/// Where a band lies and, for a parent, the cell of the node's band to which its first is added. There is one for each
/// edge, so it is kept to two words.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ListedBand {
    /// The low bits of the address of the band's first cell.
    pub low_address: u32,
    /// From the top: the rest of that address, the offset, and the width.
    pub packed: u32,
}

impl ListedBand {
    /// An `offset` or a `width` over [`MAX_WIDTH`] makes nonsense, so the planner refuses a layer that has one.
    #[inline(always)]
    pub fn new(address: u64, offset: u32, width: u32) -> Self {
        let high_address = (address >> u32::BITS) as u32;
        Self { low_address: address as u32, packed: high_address << (2 * WIDTH_BITS) | offset << WIDTH_BITS | width }
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        ((self.packed >> (2 * WIDTH_BITS)) as usize) << u32::BITS | self.low_address as usize
    }

    #[inline(always)]
    pub fn offset(self) -> usize {
        (self.packed >> WIDTH_BITS & MAX_WIDTH) as usize
    }

    #[inline(always)]
    pub fn width(self) -> usize {
        (self.packed & MAX_WIDTH) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_band_keeps_the_largest_address_offset_and_width_apart() {
        let last_address = (1 << ADDRESS_BITS) - 1;
        for (address, offset, width) in [(last_address, 0, 0), (0, MAX_WIDTH, 0), (1 << 32, 1, MAX_WIDTH)] {
            let band = ListedBand::new(address, offset, width);
            assert_eq!((band.address() as u64, band.offset() as u32, band.width() as u32), (address, offset, width));
        }
    }
}
