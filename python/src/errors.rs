//! The library's errors as the exceptions of `zeckon/_errors.py`, with settings worded as keywords.

use pyo3::import_exception;
use pyo3::prelude::*;
use zeckon::Error;
use zeckon::text::{explained, reword_settings};

import_exception!(zeckon._errors, DamagedError);
import_exception!(zeckon._errors, DeviceError);
import_exception!(zeckon._errors, FileError);
import_exception!(zeckon._errors, MismatchError);
import_exception!(zeckon._errors, RequestError);
import_exception!(zeckon._errors, TimeLimitError);
import_exception!(zeckon._errors, TooBigError);

/// A message of the library, with each setting that it names written as the keyword that sets it.
pub fn with_keywords(message: &str) -> String {
    reword_settings(message, |setting, value| {
        // Python has taken the word `from`.
        let keyword = if setting == "from" { "start" } else { setting };
        match value {
            Some(value) => format!("`{keyword}='{value}'`"),
            None => format!("`{keyword}`"),
        }
    })
}

/// The exception for `error`. Its message starts with the `keyword` that is at fault, if one is known to be.
pub fn exception(error: &Error, keyword: Option<&str>) -> PyErr {
    let cause = with_keywords(&error.to_string());
    let message = match keyword {
        Some(keyword) => format!("{}: {cause}", explained(&format!("`{keyword}`"))),
        None => cause,
    };
    match error {
        Error::TooBig(_) => TooBigError::new_err(message),
        Error::Device(_) => DeviceError::new_err(message),
        Error::Io { .. } => FileError::new_err(message),
        Error::Damaged { .. } => DamagedError::new_err(message),
        Error::Mismatch(_) => MismatchError::new_err(message),
        // Whatever else stops a job is an exception already.
        Error::Cancelled => TimeLimitError::new_err("the `time_limit` came before the end"),
        _ => RequestError::new_err(message),
    }
}

/// The outcome of a call whose `keyword` is wrong.
pub fn refusal<T>(keyword: &str, cause: impl Into<String>) -> PyResult<T> {
    Err(exception(&Error::Request(cause.into()), Some(keyword)))
}

/// From the library's results to Python's.
pub trait Raising<T> {
    /// For an error whose message names its own cause.
    fn or_raise(self) -> PyResult<T>;

    /// For an error in the value of `keyword`.
    fn or_blame(self, keyword: &str) -> PyResult<T>;
}

impl<T> Raising<T> for zeckon::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| exception(&error, None))
    }

    fn or_blame(self, keyword: &str) -> PyResult<T> {
        self.map_err(|error| exception(&error, Some(keyword)))
    }
}
