//! Output files that are whole or absent, written as the library writes its own.

use crate::store::Checkpoint;

pub use crate::solver::name_for;
pub use crate::store::{DraftComparison, Partial, append_whole, real_name};

/// Whether a checkpoint would take a file of this name for its own.
pub fn is_checkpoint_name(name: &str) -> bool {
    Checkpoint::reserves(name)
}
