//! What a GPU must be able to bind for a sweep, however much memory it has.

use super::stages::GATHER_TABLES;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::sweep::layout::WORD_BYTES;
use crate::text::size;

/// Gathering binds its tables, the page that it writes, and at least one other page.
const LEAST_BUFFERS: usize = GATHER_TABLES + 2;

/// What one dispatch can bind.
#[derive(Clone, Copy, Debug)]
pub struct Bindings {
    /// The most words in one buffer.
    pub words: usize,
    /// The most buffers.
    pub buffers: usize,
}

impl Bindings {
    /// Those of the best cards, for sizing a sweep when none is open.
    pub const WIDEST: Self = Self { words: i32::MAX as usize / WORD_BYTES, buffers: usize::MAX };

    /// Those of an open device.
    pub fn of(gpu: &Gpu) -> Self {
        Self { words: gpu.binding_words(), buffers: gpu.limits.buffers }
    }

    /// Fails unless the shaders can run with a buffer of `largest_bytes`.
    pub(in crate::sweep) fn check(self, largest_bytes: f64) -> Result<()> {
        if self.buffers < LEAST_BUFFERS {
            return Err(Error::Device(format!(
                "a sweep binds {LEAST_BUFFERS} buffers at once, and this GPU only {}; use `device = cpu`",
                self.buffers
            )));
        }
        let limit = (WORD_BYTES * self.words) as f64;
        if largest_bytes > limit {
            return Err(Error::TooBig(format!(
                "a sweep of this game needs one buffer of {}, and this GPU binds at most {}; \
                 use `device = cpu`",
                size(largest_bytes),
                size(limit)
            )));
        }
        Ok(())
    }
}
