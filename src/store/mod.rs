//! Files: tables, checkpoints, and writing that never damages what was there. `docs/formats.md` gives the formats.

mod checkpoint;
mod partial;
pub mod table;
mod window;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Mutex;

pub use checkpoint::Checkpoint;
pub use partial::Partial;
pub use window::{WindowReader, WindowWriter};

use crate::Error;

fn damaged(path: &Path, reason: impl Into<String>) -> Error {
    Error::Damaged { path: path.to_owned(), reason: reason.into() }
}

/// A file that several threads read at offsets of their own.
pub struct Shared(Mutex<File>);

impl Shared {
    pub fn new(file: File) -> Self {
        Self(Mutex::new(file))
    }

    pub fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let mut file = self.0.lock().expect("nothing panics while holding the lock");
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(bytes)
    }
}

/// The little-endian integer of `len` bytes at `at`.
fn integer(bytes: &[u8], at: usize, len: usize) -> u64 {
    bytes[at..at + len].iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte))
}

/// The directory that holds `path`.
pub fn directory(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Fails if `directory` is known to have fewer than `bytes` free.
pub fn check_room(directory: &Path, bytes: f64) -> crate::Result<()> {
    #[cfg(unix)]
    let free = rustix::fs::statvfs(directory).ok().map(|disk| disk.f_bavail as f64 * disk.f_frsize as f64);
    #[cfg(not(unix))]
    let free = None;
    match free {
        Some(free) if free < bytes => {
            let [needed, free] = [bytes, free].map(crate::run::size);
            let cause =
                format!("the disk is too full: the table and its scratch file need about {needed}, and {free} is free");
            Err(Error::Io { path: directory.to_owned(), source: io::Error::new(io::ErrorKind::StorageFull, cause) })
        }
        _ => Ok(()),
    }
}
