//! Files: tables, checkpoints, and writing that never damages what was there. `docs/formats.md` gives the formats.

mod checkpoint;
mod destination;
mod partial;
mod scratch;
mod sealed;
mod tenancy;
mod window;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Mutex;

pub use checkpoint::Checkpoint;
pub use destination::real_name;
pub use partial::Partial;
pub use scratch::{ScratchReader, ScratchWriter};
pub use tenancy::Shard;
pub use window::{WindowReader, WindowWriter};

use crate::error::AtPath;
use crate::run::size;
use crate::{Error, Result};

pub fn damaged(path: &Path, reason: impl Into<String>) -> Error {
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
pub fn integer(bytes: &[u8], at: usize, len: usize) -> u64 {
    bytes[at..at + len].iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte))
}

/// The directory that holds `path`.
pub fn directory(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Opens a file to read and write, with what it holds; or makes it.
fn open_or_create(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

/// The names in `directory`.
fn entries(directory: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(directory).at(directory)? {
        names.push(entry.at(directory)?.file_name().to_string_lossy().into_owned());
    }
    Ok(names)
}

/// Adds all of `bytes` to the end of a regular file, or none: the start of a number would read as another number.
pub fn append_whole(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    let mut written = 0;
    while written < bytes.len() {
        let error = match file.write(&bytes[written..]) {
            Ok(0) => ErrorKind::WriteZero.into(),
            Ok(more) => {
                written += more;
                continue;
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => error,
        };
        return match take_back(file, written as u64) {
            Ok(()) => Err(error),
            Err(_) => Err(io::Error::new(error.kind(), format!("{error}; its last line is cut short"))),
        };
    }
    Ok(())
}

/// Removes the last `bytes` that were written through this handle.
fn take_back(mut file: &File, bytes: u64) -> io::Result<()> {
    if bytes == 0 {
        return Ok(());
    }
    let end = file.stream_position()?;
    if end != file.metadata()?.len() {
        return Err(io::Error::other("another program's text follows"));
    }
    file.set_len(end - bytes)?;
    file.seek(SeekFrom::Start(end - bytes)).map(drop)
}

/// Fails if `directory` is known to have fewer than `bytes` free for `purpose`.
pub fn check_room(directory: &Path, bytes: f64, purpose: &str) -> Result<()> {
    #[cfg(unix)]
    let free = rustix::fs::statvfs(directory).ok().map(|disk| disk.f_bavail as f64 * disk.f_frsize as f64);
    #[cfg(not(unix))]
    let free = None;
    match free {
        Some(free) if free < bytes => {
            let cause =
                format!("the disk is too full: {} is free, and {purpose} would take about {}", size(free), size(bytes));
            Err(io::Error::new(ErrorKind::StorageFull, cause)).at(directory)
        }
        _ => Ok(()),
    }
}
