//! How a run fails: errors in the words of the command line, messages on standard error, and the exit status.

use std::io::{self, Write};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use zeckon::text::{explained, is_deceptive, reword_settings, visible};
use zeckon::{Error, Result};

/// What errors call standard output, in place of a file's name.
pub const STANDARD_OUTPUT: &str = "standard output";

pub const DONE: u8 = 0;
pub const FAILED: u8 = 1;
const WRONG_REQUEST: u8 = 2;
const TOO_BIG: u8 = 3;
const DISAGREED: u8 = 4;
/// As in a shell, a signal's status is this plus its number.
const SIGNALLED: u8 = 128;

/// The outcome of a request that is wrong.
pub fn refusal<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::Request(message.into()))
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

/// Writes lines in which nothing can steer a terminal. If standard error is closed, there is nobody to tell.
pub fn say(text: &str) {
    let lines: String = text.split('\n').map(|line| visible(line) + "\n").collect();
    let _ = std::io::stderr().write_all(lines.as_bytes());
}

/// As [`say`], but gives up after `patience`: standard error may be a pipe that nobody reads.
pub fn say_within(patience: Duration, text: String) {
    let (sender, said) = mpsc::channel();
    let _ = thread::Builder::new().spawn(move || {
        say(&text);
        sender.send(())
    });
    let _ = said.recv_timeout(patience);
}

pub fn status_of_signal(signal: u8) -> u8 {
    SIGNALLED + signal
}

/// Why the program ends before its work is done.
pub enum ProgramError {
    /// The arguments are wrong, or ask for the help or the version.
    Usage(clap::Error),
    Run {
        error: Error,
        /// The number of the signal that came, if one did.
        signal: Option<u8>,
    },
}

impl From<Error> for ProgramError {
    fn from(error: Error) -> Self {
        Self::Run { error, signal: None }
    }
}

impl ProgramError {
    pub fn status(&self) -> u8 {
        match self {
            Self::Usage(error) => error.exit_code() as u8,
            // Ctrl-C reaches the reader too.
            Self::Run { error, signal } if is_broken_pipe(error) => signal.map_or(DONE, status_of_signal),
            Self::Run { error: Error::Cancelled, signal } => signal.map_or(FAILED, status_of_signal),
            Self::Run { error: Error::Request(_), .. } => WRONG_REQUEST,
            Self::Run { error: Error::TooBig(_), .. } => TOO_BIG,
            Self::Run { error: Error::Mismatch(_), .. } => DISAGREED,
            Self::Run { .. } => FAILED,
        }
    }

    /// Tells the user, and returns the exit status.
    pub fn report(self) -> u8 {
        let status = self.status();
        match self {
            Self::Usage(error) => report_usage(&error),
            Self::Run { .. } if status == DONE => {}
            Self::Run { .. } if status > SIGNALLED => say("interrupted"),
            Self::Run { error: Error::Cancelled, .. } => say("error: the time limit came before the end"),
            Self::Run { error, .. } => say(&format!("error: {}", with_flags(&error.to_string()))),
        }
        status
    }
}

fn report_usage(error: &clap::Error) {
    if error.use_stderr() && has_odd_argument() {
        for line in error.render().ansi().to_string().lines() {
            say(&explained(line));
        }
    } else {
        // If this fails, there is nobody to tell.
        let _ = error.print();
    }
}

/// Whether an argument is long, or has a character that cannot be seen or looks like another. clap would echo it as it
/// is.
pub fn has_odd_argument() -> bool {
    const LONG: usize = 80;
    std::env::args_os()
        .skip(1)
        .any(|argument| argument.len() > LONG || argument.to_string_lossy().contains(is_deceptive))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_are_worded_as_flags() {
        assert_eq!(with_flags("raise `gpu_memory` or use `device = cpu`"), "raise --gpu-memory or use --device cpu");
    }
}
