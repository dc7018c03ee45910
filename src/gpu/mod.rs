//! Devices, buffers, dispatch and read-back. Nothing here knows of games.
//!
//! An [`Adapter`] is opened as a [`Gpu`], which makes [`Buffer`]s and compiles [`Pipeline`]s; a [`Batch`] runs the one
//! on the other. All data is in 32-bit words, the only numbers that every device has.
//!
//! A GPU can fail without a word: a driver may cut loops short, ignore an oversized dispatch, or have its work killed
//! by a watchdog. So every invocation reports that it finished (`shaders/common.wgsl`), and [`Batch`] compares that
//! count with what it asked for before any result is believed.

mod adapters;
mod batch;
mod buffer;
mod cards;
mod connection;
mod device;
mod limits;
mod panics;
mod pipeline;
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
pub use batch::{Batch, ReadBack};
pub use buffer::{Buffer, Span};
pub use cards::{VISIBLE_CARDS, visible_cards};
pub use device::{Gpu, SCRATCH_ROOM};
pub use pipeline::{Access, Pipeline};
pub use switch::{SwitchedBuffers, SwitchedFunction, buffer_switch};
pub use wgsl::{WIDE, WORKGROUP, constant, constant_array};
