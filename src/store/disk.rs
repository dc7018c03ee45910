//! Directories and the room in them, and writing so that a full disk leaves no half of a line.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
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

/// Adds all of `bytes` to the end of a regular file, or none: the start of a number would read as another number.
pub fn append_whole(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    let mut written = 0;
    while written < bytes.len() {
        match file.write(&bytes[written..]) {
            Ok(0) => return Err(give_up(file, written, ErrorKind::WriteZero.into())),
            Ok(more) => written += more,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(give_up(file, written, error)),
        }
    }
    Ok(())
}

/// Takes back the bytes that were `written` before `error`, and adds to the error if that fails too.
fn give_up(file: &File, written: usize, error: io::Error) -> io::Error {
    match take_back(file, written as u64) {
        Ok(()) => error,
        Err(_) => io::Error::new(error.kind(), format!("{error}; its last line is cut short")),
    }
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
    file.seek(SeekFrom::Start(end - bytes))?;
    Ok(())
}
