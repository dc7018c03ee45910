//! Files that a crash, a full disk or a second run cannot damage. Nothing here knows of games.
//!
//! A [`Partial`] is output that is whole or absent. A [`Checkpoint`] is a directory of finished results and of the
//! state of unfinished ones, whose bulk is in *windows*. Whatever is read back has a checksum. `docs/formats.md` gives
//! the formats.

mod append;
mod checkpoint;
mod destination;
mod disk;
mod pacing;
mod partial;
mod reading;
mod result_log;
mod scratch;
mod sealed;
mod shard;
mod tenancy;
mod window;

pub use append::append_whole;
pub use checkpoint::{Checkpoint, CheckpointUse};
pub use destination::real_name;
pub use disk::{check_room, directory, sync};
pub use partial::{DraftComparison, Partial};
pub use reading::{damaged, read_at};
pub use result_log::ResultIndex;
pub use scratch::{ScratchReader, ScratchWriter};
pub use shard::Shard;
pub use window::{WindowReader, WindowWriter};
