//! Delivers text to a file or a pipe, so that whatever stops the run, only whole records arrive.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use zeckon::internal::{AtPath, Partial, append_whole};
use zeckon::{Observer, Result};

use crate::cli::Context;
use crate::cli::console::{Console, locked};

const DISK_WRITE_BYTES: usize = 1 << 16;
/// A pipe takes a write of up to this size whole or not at all.
const PIPE_WRITE_BYTES: usize = if cfg!(target_os = "linux") { 4096 } else { 512 };

enum Target {
    /// Standard output, where it is a pipe or a terminal.
    Stream,
    /// Standard output, where the shell has sent it to a file.
    Redirected(File),
    Named(Partial),
    Nowhere,
}

/// What the watchdog of signals shares with the command.
struct Channel {
    target: Target,
    is_on_disk: bool,
    /// The text that must follow the last record.
    ending: &'static str,
    has_records: bool,
}

pub struct Outlet {
    channel: Arc<Mutex<Channel>>,
    /// Whole records that are not yet written.
    pending: Vec<u8>,
    write_bytes: usize,
    /// Whether the run must go on when the reader leaves.
    pub outlives_reader: bool,
    name: PathBuf,
    console: Arc<Console>,
}

fn standard_output() -> Target {
    let file = same_file::Handle::stdout().and_then(|handle| handle.as_file().try_clone());
    match file {
        Ok(file) if file.metadata().is_ok_and(|found| found.is_file()) => Target::Redirected(file),
        _ => Target::Stream,
    }
}

impl Channel {
    fn write(&mut self, bytes: &[u8], console: &Console) -> io::Result<()> {
        if !matches!(&self.target, Target::Named(partial) if !partial.is_direct()) {
            console.clear();
        }
        match &mut self.target {
            Target::Stream => {
                console.signals.waiting(|| io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()))?
            }
            Target::Redirected(file) => append_whole(file, bytes)?,
            Target::Named(partial) => {
                let mut file = partial.begin(console).map_err(io::Error::other)?;
                if self.is_on_disk {
                    append_whole(file, bytes)?;
                } else {
                    console.signals.waiting(|| file.write_all(bytes))?;
                }
                partial.keep();
            }
            Target::Nowhere => {}
        }
        self.has_records = true;
        Ok(())
    }

    /// Ends output that is not whole, and returns where it is kept.
    fn abandon(&mut self, console: &Console) -> Option<String> {
        let needs_ending = self.has_records && !self.ending.is_empty();
        let lacks_ending = needs_ending && self.write(self.ending.as_bytes(), console).is_err();
        let flaw = if lacks_ending { ", which lacks its closing bracket" } else { "" };
        let Target::Named(partial) = std::mem::replace(&mut self.target, Target::Nowhere) else { return None };
        partial.kept().map(|draft| format!("what was finished is in {}{flaw}", draft.display()))
    }
}

impl Outlet {
    /// Opens `path`, or standard output. `ending` is written after the last record, if there is one.
    pub fn open(context: &Context, path: Option<&Path>, ending: &'static str) -> Result<Self> {
        let console = context.console.clone();
        let target = match path {
            _ if !context.leads() => Target::Nowhere,
            // A named pipe opens only when it has a reader.
            Some(path) => Target::Named(console.signals.waiting(|| Partial::claim(path))?),
            None => standard_output(),
        };
        let is_on_disk = match &target {
            Target::Named(partial) => partial.is_regular(),
            other => matches!(other, Target::Redirected(_)),
        };
        let channel = Arc::new(Mutex::new(Channel { target, is_on_disk, ending, has_records: false }));
        if is_on_disk {
            let channel = channel.clone();
            let console = console.clone();
            context.console.signals.on_abrupt_end(Box::new(move || {
                let mut channel = locked(&channel);
                let note = channel.abandon(&console);
                // The command must not go on to take its lost output for written.
                std::mem::forget(channel);
                note
            }));
        }
        Ok(Self {
            channel,
            pending: Vec::new(),
            write_bytes: if is_on_disk { DISK_WRITE_BYTES } else { PIPE_WRITE_BYTES },
            outlives_reader: context.files.has_more_than_records,
            name: path.unwrap_or("standard output".as_ref()).to_owned(),
            console,
        })
    }

    /// Adds text that must arrive whole or not at all.
    pub fn push(&mut self, text: &str) -> Result<()> {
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
        let mut channel = locked(&self.channel);
        let written = channel.write(&self.pending, &self.console);
        self.pending.clear();
        if written.as_ref().is_err_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            channel.target = Target::Nowhere;
            if self.outlives_reader {
                self.console.note("the reader of the output has gone; the run goes on, to write its files");
                return Ok(());
            }
        }
        written.at(&self.name)
    }

    /// Ends the output after work that ended in `outcome`. A file takes its name only if the work is whole.
    pub fn close(mut self, outcome: Result<()>) -> Result<()> {
        let flushed = self.flush();
        outcome.and(flushed)?;
        let ending = {
            let mut channel = locked(&self.channel);
            if channel.has_records { std::mem::take(&mut channel.ending) } else { "" }
        };
        self.push(ending)?;
        self.flush()?;
        match &mut locked(&self.channel).target {
            Target::Named(partial) => partial.commit(&*self.console),
            _ => Ok(()),
        }
    }
}

impl Drop for Outlet {
    fn drop(&mut self) {
        let note = locked(&self.channel).abandon(&self.console);
        if let Some(note) = note {
            self.console.note(&note);
        }
    }
}
