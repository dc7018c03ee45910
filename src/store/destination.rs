//! Where a name for output leads.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::disk::directory;

/// The links that are followed before they are taken for a loop, as in Linux.
const MAX_LINKS: usize = 40;

pub enum Destination {
    /// A regular file, or a name that is free, after all links.
    File(PathBuf),
    /// A device or a pipe.
    Device,
    /// A file that this process was started with, such as `/dev/stdout`, by its number.
    Descriptor(u32),
}

impl Destination {
    /// Fails if `path` leads to a directory or to a read-only file.
    pub fn of(path: &Path) -> io::Result<Self> {
        let end = follow_links(path)?;
        if let Some(number) = descriptor_number(&end) {
            return Ok(Self::Descriptor(number));
        }
        let is_directory = || io::Error::new(ErrorKind::IsADirectory, "this is a directory; name a file");
        match fs::metadata(&end) {
            Ok(found) if found.is_dir() => Err(is_directory()),
            Ok(found) if found.permissions().readonly() => {
                Err(io::Error::new(ErrorKind::PermissionDenied, "this file is read-only"))
            }
            Ok(found) if !found.is_file() => Ok(Self::Device),
            Err(_) if end.to_string_lossy().ends_with(std::path::is_separator) => Err(is_directory()),
            _ => Ok(Self::File(end)),
        }
    }
}

/// Whether standard input is read from the regular file at `path`.
pub fn is_standard_input(path: &Path) -> bool {
    path.is_file() && matches!((Handle::stdin(), Handle::from_path(path)), (Ok(input), Ok(file)) if input == file)
}

/// The last name in a chain of links, whether or not a file has it. The chain ends at a descriptor: the file behind
/// that is the shell's, and must not be replaced.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if !path.is_symlink() || descriptor_number(&path).is_some() {
            return Ok(path);
        }
        path = path.with_file_name(fs::read_link(&path)?);
    }
    Err(io::Error::other("these symbolic links make a loop"))
}

/// The number of the descriptor that `path` names, if it is in `/dev/fd`.
fn descriptor_number(path: &Path) -> Option<u32> {
    let number = path.file_name()?.to_str()?.parse().ok()?;
    let holder = directory(path).canonicalize().ok()?;
    let descriptors = Path::new("/dev/fd").canonicalize().ok()?;
    if holder == descriptors { Some(number) } else { None }
}

/// Whether the process was started with descriptor `number` open for writing. If not, a file of its own may come to
/// have that number.
#[cfg(unix)]
pub fn is_inherited(number: u32) -> bool {
    // SAFETY: this command only reads flags, and fails for a number that is not open.
    let own_flags = unsafe { libc::fcntl(number as i32, libc::F_GETFD) };
    // SAFETY: so does this one.
    let file_flags = unsafe { libc::fcntl(number as i32, libc::F_GETFL) };

    let is_open = own_flags >= 0;
    // Rust marks all that it opens to be closed by an exec, and no descriptor with that mark was inherited.
    let is_opened_here = own_flags & libc::FD_CLOEXEC != 0;
    let is_writable = file_flags & libc::O_ACCMODE != libc::O_RDONLY;
    is_open && !is_opened_here && is_writable
}

#[cfg(not(unix))]
pub fn is_inherited(_: u32) -> bool {
    false
}

/// Opens descriptor `number`, which `path` names, to write after what it holds.
pub fn open_descriptor(path: &Path, number: u32) -> io::Result<File> {
    // A copy of the descriptor shares its offset with the shell, which opening the name anew would not.
    match number {
        1 => Handle::stdout()?.as_file().try_clone(),
        2 => Handle::stderr()?.as_file().try_clone(),
        _ => File::options().append(true).open(path),
    }
}

/// The one spelling of `path` that has no links and no `..`, whether or not the file exists.
pub fn real_name(path: &Path) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    let Ok(end) = follow_links(path) else { return path.to_owned() };
    match end.file_name() {
        Some(name) => real_name(directory(&end)).join(name),
        None => end,
    }
}

/// `pattern` with `n` in place of each `{n}`.
pub fn name_for(pattern: &Path, n: u64) -> PathBuf {
    pattern.to_str().map_or_else(|| pattern.to_owned(), |name| name.replace("{n}", &n.to_string()).into())
}
