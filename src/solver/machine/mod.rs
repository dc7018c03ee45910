//! What a solver has to work with: its threads, its memory and its GPU.

mod card;
mod host;
mod resources;

pub use card::{Devices, device_of};
pub use host::MemoryLimit;
pub use resources::{Neighbours, Options, Solver};
