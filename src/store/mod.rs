//! Files that a crash, a full disk or a second run cannot damage. Nothing here knows of games.
//!
//! A [`Partial`] is output that is whole or absent. A [`Checkpoint`] is a directory of finished results and of the
//! state of unfinished ones, whose bulk is in *windows*. Whatever is read back has a checksum. `docs/formats.md` gives
//! the formats.

mod checkpoint;
mod destination;
mod disk;
mod locks;
mod partial;
mod result_log;
mod sealed;
mod window;

pub use checkpoint::{Checkpoint, CheckpointUse, is_checkpoint_name};
pub use destination::{name_for, real_name};
pub use disk::{append_whole, check_room, directory, sync};
pub use locks::Shard;
pub use partial::{DraftComparison, Partial};
pub use result_log::ResultIndex;
pub use sealed::{damaged, read_at};
pub use window::{ScratchReader, ScratchWriter, WindowReader, WindowWriter};
