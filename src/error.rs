//! What can go wrong, sorted by what the caller can do about it.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use strum::VariantArray;

use crate::text::{explained, shortened, visible};

/// The result of every fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no answer. Each message names the cause and, where there is one, the remedy. It names
/// settings in backticks, which [`reword_settings`](crate::text::reword_settings) puts in a front end's own words.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request is malformed, or asks for something that does not exist.
    #[error("{}", explained(.0))]
    Request(String),
    /// The job needs more memory than is allowed.
    #[error("{0}")]
    TooBig(String),
    /// There is no such device, or it failed.
    #[error("{0}")]
    Device(String),
    /// A file could not be read or written.
    #[error("{}: {source}", visible(&shortened(&path.to_string_lossy())))]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the operating system said.
        source: io::Error,
    },
    /// A file is foreign, too new, cut short or corrupt.
    #[error("{}: {}", visible(&path.to_string_lossy()), visible(&shortened(.reason)))]
    #[non_exhaustive]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// Two routes to one number disagreed, so neither is reported.
    #[error("{}", visible(.0))]
    Mismatch(String),
    /// The [`Observer`](crate::Observer) asked to stop.
    #[error("stopped before the end")]
    Cancelled,
}

impl Error {
    /// The error for a file that could not be read or written, as a callback may need to return it.
    pub fn io(path: &Path, source: io::Error) -> Self {
        Self::Io { path: path.to_owned(), source }
    }
}

/// Returns early with an [`Error::Request`].
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error::Request(format!($($message)*)))
    };
}
pub(crate) use refuse;

/// The variant of an enum that prints as `text`, whatever its case and the spaces around it. `kind` is such as
/// `an engine`, for the refusal.
pub fn choice<T: VariantArray + Display + Copy>(text: &str, kind: &str) -> Result<T> {
    let mut names = Vec::from_iter(T::VARIANTS.iter().map(T::to_string));
    if let Some(place) = names.iter().position(|name| name.eq_ignore_ascii_case(text.trim())) {
        return Ok(T::VARIANTS[place]);
    }
    let last = names.pop().unwrap_or_default();
    refuse!("'{text}' is not {kind}; write {} or {last}", names.join(", "))
}

/// Attaches the file to an I/O error.
pub trait AtPath<T> {
    /// The same result, its error naming `path`.
    fn at(self, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> AtPath<T> for io::Result<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|source| Error::io(path.as_ref(), source))
    }
}
