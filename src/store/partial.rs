//! A file that is written as `NAME.partial` and takes its name only when whole.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::Result;
use crate::error::AtPath;

/// A file on its way to a path. Dropped unfinished, it is removed.
pub struct Partial {
    /// Where to write.
    pub file: File,
    /// The name it will have.
    pub path: PathBuf,
    /// None for a device or a pipe, which is written directly.
    partial: Option<PathBuf>,
}

impl Partial {
    /// Fails at once if `path` could not be written later.
    pub fn create(path: &Path) -> Result<Self> {
        let refused = |kind, cause: &str| Err(io::Error::new(kind, cause)).at(path);
        let path = match fs::metadata(path) {
            Ok(found) if found.is_dir() => return refused(ErrorKind::IsADirectory, "this is a directory; name a file"),
            Ok(found) if found.permissions().readonly() => {
                return refused(ErrorKind::PermissionDenied, "this file is read-only");
            }
            Ok(found) if !found.is_file() => {
                return Ok(Self {
                    file: File::options().write(true).open(path).at(path)?,
                    path: path.to_owned(),
                    partial: None,
                });
            }
            Ok(_) if path.is_symlink() => fs::canonicalize(path).at(path)?,
            _ => path.to_owned(),
        };
        let partial = path.with_added_extension("partial");
        let cannot = |error: io::Error| io::Error::new(error.kind(), format!("cannot write here: {error}"));
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(&partial)
            .map_err(cannot)
            .at(&path)?;
        // Some network file systems have no locks; only a lock that is held counts.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return refused(ErrorKind::ResourceBusy, "another run is writing this file");
        }
        file.set_len(0).at(&path)?;
        if let Ok(replaced) = fs::metadata(&path) {
            let _ = file.set_permissions(replaced.permissions());
        }
        Ok(Self { file, path, partial: Some(partial) })
    }

    /// Gives the file its name, durably.
    pub fn commit(mut self) -> Result<()> {
        let Some(partial) = &self.partial else { return Ok(()) };
        self.file.sync_all().and_then(|()| fs::rename(partial, &self.path)).at(&self.path)?;
        self.partial = None;
        // Not every system can sync a directory, and the file is whole either way.
        let _ = File::open(super::directory(&self.path)).and_then(|directory| directory.sync_all());
        Ok(())
    }

    /// Leaves what was written under its temporary name, which is returned.
    pub fn keep(mut self) -> Option<PathBuf> {
        self.partial.take()
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        if let Some(partial) = &self.partial {
            let _ = fs::remove_file(partial);
        }
    }
}
