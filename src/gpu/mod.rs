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
mod connection;
mod device;
mod pipeline;
mod samples;
mod shader_structs;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use adapters::{Adapter, AdapterInfo, VISIBLE_CARDS, adapters, missing_driver, visible_cards};
pub use batch::{Batch, Dispatch, ReadBack};
pub use buffer::{Buffer, Span};
pub use device::{Gpu, MIN_BUFFER_BYTES, SCRATCH_ROOM};
pub use pipeline::{
    Access, Pipeline, SwitchedBuffers, SwitchedFunction, WIDE, WORKGROUP, buffer_switch, constant, constant_array,
};
pub use samples::{Sampler, SamplerSize, WordRun, seconds_to_copy_a_word};
