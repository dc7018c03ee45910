//! Making the library's kind of error, and wording its messages for the command line.

use std::io;
use std::path::Path;

use zeckon::text::reword_settings;
use zeckon::{Error, Result};

/// What errors call standard output, in place of a file's name.
pub const STANDARD_OUTPUT: &str = "standard output";

/// The outcome of a request that is wrong.
pub fn refusal<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::Request(message.into()))
}

/// Attaches the file to an I/O error.
pub trait NamingFile<T> {
    /// The same result, its error naming `path`.
    fn at(self, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> NamingFile<T> for io::Result<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|source| Error::io(path.as_ref(), source))
    }
}

/// Whether the cause of `error` is that nobody reads the output any more.
pub fn is_broken_pipe(error: &Error) -> bool {
    matches!(error, Error::Io { source, .. } if source.kind() == io::ErrorKind::BrokenPipe)
}

/// A message of the library, with each setting that it names written as the flag that sets it.
pub fn with_flags(message: &str) -> String {
    reword_settings(message, |setting, value| {
        let flag = setting.replace('_', "-");
        match value {
            Some(value) => format!("--{flag} {value}"),
            None => format!("--{flag}"),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_are_worded_as_flags() {
        assert_eq!(with_flags("raise `gpu_memory` or use `device = cpu`"), "raise --gpu-memory or use --device cpu");
    }
}
