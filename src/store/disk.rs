//! Directories, and the room in them.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::error::{AtPath, Result};
use crate::text::size;

/// The buffer of a file that is written in many small pieces.
pub(super) const WRITE_BUFFER_BYTES: usize = 1 << 18;

/// The directory that holds `path`.
pub fn directory(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}

/// Opens a file to read and write, with what it holds; or makes it.
pub(super) fn open_or_create(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

/// Waits until `file` is on the disk, if its file system can tell. Some network shares cannot.
pub fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        Err(error) if matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput) => Ok(()),
        outcome => outcome,
    }
}

/// The names in `directory`.
pub(super) fn entries(directory: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(directory).at(directory)? {
        let name = entry.at(directory)?.file_name();
        names.push(name.to_string_lossy().into_owned());
    }
    Ok(names)
}

/// Fails if `directory` is known to have fewer than `bytes` free for `purpose`.
pub fn check_room(directory: &Path, bytes: f64, purpose: &str) -> Result<()> {
    if let Some(free) = free_bytes(directory)
        && free < bytes
    {
        let cause =
            format!("the disk is too full: {} is free, and {purpose} would take about {}", size(free), size(bytes));
        return Err(io::Error::new(ErrorKind::StorageFull, cause)).at(directory);
    }
    Ok(())
}

#[cfg(unix)]
fn free_bytes(directory: &Path) -> Option<f64> {
    let disk = rustix::fs::statvfs(directory).ok()?;
    Some(disk.f_bavail as f64 * disk.f_frsize as f64)
}

#[cfg(not(unix))]
fn free_bytes(_: &Path) -> Option<f64> {
    None
}
