//! The GPU's kernel, with the window in as many buffers as it needs.
//!
//! A group is held by plane, then word, then block, so that neighbouring threads do the same thing to neighbouring
//! words. Three shaders solve it: `link` finds each block's children, `gather` ORs those in, a few rows to a thread,
//! and `settle` plays the moves within the block. The host only places groups and lists their child groups. If those
//! lie in more buffers than one dispatch binds, gathering takes several passes. Layers queue up without waiting, and
//! only two counts come back, with the samples for the CPU to [`check`].

mod bindings;
mod check;
mod kernel;
mod lists;
mod round;
mod stages;
mod twins;

pub use bindings::Bindings;
pub use check::sampler_size;
pub use kernel::GpuKernel;
pub use lists::{largest_buffer_words, scratch_bytes};
