//! The program as the observer of its work: progress and notes on standard error, signals and the time limit.

use std::io::IsTerminal;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use zeckon::Observer;

use super::errors::with_flags;
use super::progress::StageProgress;
use super::signals::{Signals, survive_file_size_limit};
use super::stderr::say;

/// What a process shows while it works.
#[derive(Clone, Copy, PartialEq)]
pub enum Verbosity {
    /// For every rank but the first, which speaks for all.
    Silent,
    Notes,
    /// The bar shows only on a terminal.
    NotesAndProgress,
}

pub struct Console {
    pub signals: Arc<Signals>,
    shows_bar: bool,
    shows_notes: bool,
    stage: Mutex<Option<StageProgress>>,
    /// A note is not shown twice in a row.
    last_note: Mutex<String>,
    deadline: OnceLock<Instant>,
}

impl Console {
    pub fn new(verbosity: Verbosity) -> Self {
        survive_file_size_limit();
        Self {
            signals: Arc::default(),
            shows_bar: verbosity == Verbosity::NotesAndProgress && std::io::stderr().is_terminal(),
            shows_notes: verbosity != Verbosity::Silent,
            stage: Mutex::default(),
            last_note: Mutex::default(),
            deadline: OnceLock::new(),
        }
    }

    /// Starts the clock of the time limit.
    pub fn stop_after(&self, limit: Duration) {
        self.deadline.get_or_init(|| Instant::now() + limit);
    }

    /// Takes the bar off the screen, before something else is written there.
    pub fn clear(&self) {
        if let Some(mut stage) = self.stage.lock().take() {
            stage.clear();
        }
    }
}

impl Observer for Console {
    fn progress(&self, name: &str, done: u64, total: Option<u64>) {
        if !self.shows_bar {
            return;
        }
        let mut stage = self.stage.lock();
        let stage = stage.get_or_insert_with(|| StageProgress::new(name, done, total));
        stage.advance(name, done, total);
    }

    fn share_of_work(&self, share: f64) {
        if let Some(stage) = &mut *self.stage.lock() {
            stage.weigh(share);
        }
    }

    fn note(&self, message: &str) {
        if !self.shows_notes {
            return;
        }
        let previous = std::mem::replace(&mut *self.last_note.lock(), message.to_owned());
        if message != previous {
            self.clear();
            say(&format!("note: {}", with_flags(message)));
        }
    }

    fn cancelled(&self) -> bool {
        let is_past_deadline = self.deadline.get().is_some_and(|deadline| Instant::now() >= *deadline);
        self.signals.received().is_some() || is_past_deadline
    }
}
