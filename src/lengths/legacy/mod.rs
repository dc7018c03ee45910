//! What `api/lengths.rs` and `api/distribution.rs` call. It goes when they call [`find`](super::find).

pub mod bands;
mod cpu;
pub mod exact;
pub mod float;
mod gpu;
pub mod moments;
pub mod summary;
mod walk;

pub use gpu::{LIST_BYTES, slots};
pub use walk::width;

use super::options::Measure;
