//! The program as the observer of its work: progress and notes on standard error, signals and the time limit.

use std::io::{IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use zeckon::Observer;
use zeckon::internal::visible;

use super::progress::Progress;
use super::signals::Signals;

/// Writes lines to standard error. If that is closed, there is nobody to tell.
pub fn say(text: &str) {
    let lines: String = text.split('\n').map(|line| visible(line) + "\n").collect();
    let _ = std::io::stderr().write_all(lines.as_bytes());
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics while holding the lock")
}

pub struct Console {
    pub signals: Arc<Signals>,
    shows_bar: bool,
    speaks: bool,
    progress: Mutex<Option<Progress>>,
    last_note: Mutex<String>,
    deadline: OnceLock<Instant>,
}

impl Console {
    pub fn new(quiet: bool, speaks: bool) -> Self {
        // With the signal caught, a file-size limit is a failed write like any other.
        #[cfg(unix)]
        let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
        Self {
            signals: Arc::default(),
            shows_bar: speaks && !quiet && std::io::stderr().is_terminal(),
            speaks,
            progress: Mutex::default(),
            last_note: Mutex::default(),
            deadline: OnceLock::new(),
        }
    }

    pub fn stop_after(&self, limit: Duration) {
        self.deadline.get_or_init(|| Instant::now() + limit);
    }

    /// Takes the bar off the screen, before something else is written there.
    pub fn clear(&self) {
        if let Some(mut progress) = locked(&self.progress).take() {
            progress.clear();
        }
    }
}

impl Observer for Console {
    fn progress(&self, stage: &str, done: u64, total: Option<u64>) {
        if self.shows_bar {
            locked(&self.progress).get_or_insert_with(|| Progress::new(stage, done, total)).advance(stage, done, total);
        }
    }

    fn share_of_work(&self, share: f64) {
        if let Some(progress) = &mut *locked(&self.progress) {
            progress.weigh(share);
        }
    }

    fn note(&self, message: &str) {
        if self.speaks && std::mem::replace(&mut *locked(&self.last_note), message.to_owned()) != message {
            self.clear();
            say(&format!("note: {message}"));
        }
    }

    fn cancelled(&self) -> bool {
        self.signals.received().is_some() || self.deadline.get().is_some_and(|deadline| Instant::now() >= *deadline)
    }
}
