//! The kernel's unit of memory.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{prelude::*, u32x16};

pub use crate::sweep::layout::LINE_WORDS;

/// The blocks that are solved at once. A square of lines turns into a square of the same size.
pub const LANES: usize = LINE_WORDS;

/// A cache line. In the window it is 16 words of one block; once transposed, the same word of 16 blocks.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct CacheLine(pub [u32; LINE_WORDS]);

impl CacheLine {
    pub const ZERO: Self = Self([0; LINE_WORDS]);

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> u32x16<S> {
        u32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, vector: u32x16<S>) {
        vector.store_array(&mut self.0);
    }
}

impl<S: Simd> From<u32x16<S>> for CacheLine {
    #[inline(always)]
    fn from(vector: u32x16<S>) -> Self {
        let mut line = Self::ZERO;
        line.store(vector);
        line
    }
}

/// Asks for a line to be brought near, without waiting for it.
#[inline(always)]
pub fn prefetch(line: &CacheLine) {
    crate::prefetch::to_second_level(line);
}
