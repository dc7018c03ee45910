//! The kernel's unit of memory.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m128i, _mm_sfence, _mm_stream_si128};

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
