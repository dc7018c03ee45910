//! What the readers of all formats share.

use std::path::Path;

use crate::error::Error;

/// The error for a file that cannot be believed.
pub fn damaged(path: &Path, reason: impl Into<String>) -> Error {
    Error::Damaged { path: path.to_owned(), reason: reason.into() }
}
