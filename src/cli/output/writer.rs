//! Delivers text to a file or a pipe, so that whatever stops the run, only whole records arrive.
//!
//! Records are gathered into writes that succeed or fail as one: a file is cut back after a write that fails, and a
//! pipe takes a small write whole.

use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use zeckon::files::{AtPath, Partial, append_whole};
use zeckon::text::harmless;
use zeckon::{Observer, Result};

use super::format::Format;
use crate::cli::console::Console;
use crate::cli::context::Context;
use crate::cli::errors::STANDARD_OUTPUT;

const DISK_WRITE_BYTES: usize = 1 << 16;
/// `PIPE_BUF`: a pipe takes a write of up to this size whole or not at all.
const PIPE_WRITE_BYTES: usize = if cfg!(target_os = "linux") { 4096 } else { 512 };

enum Recipient {
    /// Standard output, where it is a pipe or a terminal.
    Stream,
    /// Standard output, where the shell has sent it to a file.
    Redirected(File),
    Named(Partial),
    /// For a rank that does not write, and for output that is lost or abandoned.
    Nobody,
}

impl Recipient {
    fn open(context: &Context, path: Option<&Path>, format: Format) -> Result<Self> {
        if !context.leads() {
            return Ok(Self::Nobody);
        }
        let Some(path) = path else { return Ok(Self::standard_output()) };
        // A named pipe opens only when it has a reader.
        let partial = context.console.signals.waiting(|| Partial::claim(path))?;
        Ok(Self::Named(partial.compared_by(format.comparison_of_drafts())))
    }

    fn standard_output() -> Self {
        let file = same_file::Handle::stdout().and_then(|handle| handle.as_file().try_clone());
        match file {
            Ok(file) if file.metadata().is_ok_and(|found| found.is_file()) => Self::Redirected(file),
            _ => Self::Stream,
        }
    }

    fn is_on_disk(&self) -> bool {
        match self {
            Self::Redirected(_) => true,
            Self::Named(partial) => partial.is_regular(),
            Self::Stream | Self::Nobody => false,
        }
    }

    fn is_terminal(&self) -> bool {
        match self {
            Self::Stream => io::stdout().is_terminal(),
            Self::Named(partial) => partial.is_terminal(),
            Self::Redirected(_) | Self::Nobody => false,
        }
    }

    /// Whether the text may show where the progress bar is. A draft's does not.
    fn may_share_the_screen(&self) -> bool {
        match self {
            Self::Named(partial) => partial.is_direct(),
            Self::Stream | Self::Redirected(_) | Self::Nobody => true,
        }
    }
}

/// What the watchdog of signals shares with the command.
struct WriterState {
    recipient: Recipient,
    is_on_disk: bool,
    /// The text that must still follow the last record.
    ending: &'static str,
    has_records: bool,
}

impl WriterState {
    fn write(&mut self, bytes: &[u8], console: &Console) -> io::Result<()> {
        if self.recipient.may_share_the_screen() {
            console.clear();
        }
        match &mut self.recipient {
            Recipient::Stream => console.signals.waiting(|| {
                io::stdout().write_all(bytes)?;
                io::stdout().flush()
            })?,
            Recipient::Redirected(file) => append_whole(file, bytes)?,
            Recipient::Named(partial) => {
                let mut file = partial.begin(console).map_err(io::Error::other)?;
                if self.is_on_disk {
                    append_whole(file, bytes)?;
                } else {
                    console.signals.waiting(|| file.write_all(bytes))?;
                }
                partial.keep();
            }
            Recipient::Nobody => {}
        }
        self.has_records = true;
        Ok(())
    }

    /// The ending, if records have been written that it must follow. It is given out once.
    fn take_ending(&mut self) -> &'static str {
        if self.has_records { std::mem::take(&mut self.ending) } else { "" }
    }

    /// Ends output that is not whole, and returns a note on where it is kept.
    fn abandon(&mut self, console: &Console) -> Option<String> {
        let ending = self.take_ending();
        let mut flaw = "";
        if !ending.is_empty() && self.write(ending.as_bytes(), console).is_err() {
            flaw = ", which lacks its closing bracket";
        }
        let Recipient::Named(partial) = std::mem::replace(&mut self.recipient, Recipient::Nobody) else { return None };
        let draft = partial.kept()?;
        Some(format!("what was finished is in {}{flaw}", draft.display()))
    }
}

pub struct Writer {
    state: Arc<Mutex<WriterState>>,
    /// Whole records that are not yet written.
    pending: Vec<u8>,
    write_bytes: usize,
    /// A terminal must not be steered by a name, which any other reader gets as it is.
    is_terminal: bool,
    /// Whether the run must go on when the reader leaves.
    pub outlives_reader: bool,
    /// For errors.
    name: PathBuf,
    console: Arc<Console>,
}

impl Writer {
    /// Opens `path`, or standard output. The ending of `format` is written after the last record, if there is one.
    pub fn open(context: &Context, path: Option<&Path>, format: Format) -> Result<Self> {
        let recipient = Recipient::open(context, path, format)?;
        let ending = format.ending();
        let is_on_disk = recipient.is_on_disk();
        let is_terminal = recipient.is_terminal();
        let writer = Self {
            state: Arc::new(Mutex::new(WriterState { recipient, is_on_disk, ending, has_records: false })),
            pending: Vec::new(),
            write_bytes: if is_on_disk { DISK_WRITE_BYTES } else { PIPE_WRITE_BYTES },
            is_terminal,
            outlives_reader: context.files.has_more_than_records,
            name: path.unwrap_or(Path::new(STANDARD_OUTPUT)).to_owned(),
            console: context.console.clone(),
        };
        // A write to a pipe may hold the lock for ever, so the watchdog must not wait for that.
        if is_on_disk {
            writer.abandon_on_abrupt_end();
        }
        Ok(writer)
    }

    fn abandon_on_abrupt_end(&self) {
        let state = self.state.clone();
        let console = self.console.clone();
        self.console.signals.on_abrupt_end(Box::new(move || {
            let mut guard = state.lock();
            let note = guard.abandon(&console);
            // The lock stays held: the command must not go on to take its lost output for written.
            std::mem::forget(guard);
            note
        }));
    }

    /// Adds text that must arrive whole or not at all.
    pub fn push(&mut self, text: &str) -> Result<()> {
        let text = if self.is_terminal { harmless(text) } else { text.into() };
        if self.pending.len() + text.len() > self.write_bytes {
            self.flush()?;
        }
        self.pending.extend(text.as_bytes());
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let mut state = self.state.lock();
        let written = state.write(&self.pending, &self.console);
        self.pending.clear();
        if written.as_ref().is_err_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            state.recipient = Recipient::Nobody;
            if self.outlives_reader {
                self.console.note("the reader of the output has gone; the run goes on, to write its files");
                return Ok(());
            }
        }
        written.at(&self.name)
    }

    /// Ends the output after work that ended in `outcome`. A file takes its name only if the work is whole.
    pub fn close(mut self, outcome: Result<()>) -> Result<()> {
        // What was finished is kept in any case, and the work's own error is the one to tell.
        let flushed = self.flush();
        outcome?;
        flushed?;
        let ending = self.state.lock().take_ending();
        self.push(ending)?;
        self.flush()?;
        if let Recipient::Named(partial) = &mut self.state.lock().recipient {
            partial.commit(&*self.console)?;
        }
        Ok(())
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let note = self.state.lock().abandon(&self.console);
        if let Some(note) = note {
            self.console.note(&note);
        }
    }
}
