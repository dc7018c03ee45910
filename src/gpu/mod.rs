//! Devices, buffers, dispatch and read-back. Nothing here knows of games.
//!
//! An [`Adapter`] is opened as a [`Gpu`], which makes [`Buffer`]s and compiles [`Pipeline`]s; a [`Batch`] runs the one
//! on the other. All data is in 32-bit words, the only numbers that every device has.
//!
//! A GPU can fail without a word: a driver may cut loops short, miscompile a shader, or report as done what a watchdog
//! has killed. So [`Batch`] proves that every submission and every invocation ran, and a [`Sampler`] brings back
//! pieces of the work for the CPU to do again.

mod adapters;
mod batch;
mod buffer;
mod cards;
mod connection;
mod device;
mod limits;
mod pace;
mod panics;
mod pipeline;
mod samples;
mod staging;
mod switch;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod transfer;
mod twins;
mod vulkan;
mod wgsl;

pub use adapters::{Adapter, AdapterInfo, adapters, missing_driver};
pub use batch::{Batch, Dispatch, ReadBack};
pub use buffer::{Buffer, Span};
pub use cards::{VISIBLE_CARDS, visible_cards};
pub use device::{Gpu, MIN_BUFFER_BYTES, SCRATCH_ROOM};
pub use pipeline::{Access, Pipeline};
pub use samples::{Sampler, SamplerSize, WordRun, seconds_to_copy_a_word};
pub use switch::{SwitchedBuffers, SwitchedFunction, buffer_switch};
pub use wgsl::{WIDE, WORKGROUP, constant, constant_array};
