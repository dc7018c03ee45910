//! What the readers of all formats share.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Mutex;

use crate::error::Error;

/// The error for a file that cannot be believed.
pub fn damaged(path: &Path, reason: impl Into<String>) -> Error {
    Error::Damaged { path: path.to_owned(), reason: reason.into() }
}

/// A file that several threads read at offsets of their own.
pub struct Shared(Mutex<File>);

impl Shared {
    pub fn new(file: File) -> Self {
        Self(Mutex::new(file))
    }

    /// Fills `bytes` from `offset` on.
    pub fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let mut file = self.0.lock().expect("nothing panics while holding the lock");
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(bytes)
    }
}
