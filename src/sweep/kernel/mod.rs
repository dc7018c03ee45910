//! The kernels, which solve groups and hold them. Each keeps its words in the order that suits it, and all give
//! identical words in the stored layout.
//!
//! A word of a block is solved in two stages. *Gathering* ORs together the words of its children by every step, each
//! shifted by the step's change in the count of S2. *Settling* then plays the move inside the row ([`carry`]).

pub mod arena;
mod carry;
pub mod gpu;
mod grain;
mod interface;
mod kind;
mod parcel;
mod patient;
mod scalar;
pub mod vector;

pub use grain::Grain;
pub use interface::SweepKernel;
pub use kind::KernelKind;
pub use parcel::{Parcel, portions};
pub use patient::PatientKernel;
