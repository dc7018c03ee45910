//! Standard error and signals: progress, notes, Ctrl-C and the time limit.

use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use zeckon::Observer;

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// Writes a line to standard error. If that is closed, there is nobody to tell.
pub fn say(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

struct Stage {
    name: String,
    began: Instant,
    bar: Option<ProgressBar>,
}

pub struct Console {
    shows_bar: bool,
    speaks: bool,
    stage: Mutex<Option<Stage>>,
    last_note: Mutex<String>,
    signal: Arc<AtomicUsize>,
    deadline: OnceLock<Instant>,
    writing: Arc<AtomicBool>,
}

/// Standard output. A write may wait for its reader for ever, so a signal during one ends the program at once.
pub struct Stdout(Arc<AtomicBool>);

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.store(true, Relaxed);
        let written = std::io::stdout().write_all(bytes).and_then(|()| std::io::stdout().flush());
        self.0.store(false, Relaxed);
        written.map(|()| bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics while holding the lock")
}

impl Console {
    pub fn new(quiet: bool, speaks: bool) -> Self {
        // With the signal caught, a file-size limit is a failed write like any other.
        #[cfg(unix)]
        let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
        let (stage, last_note, signal, deadline, writing) = Default::default();
        Self {
            shows_bar: speaks && !quiet && std::io::stderr().is_terminal(),
            speaks,
            stage,
            last_note,
            signal,
            deadline,
            writing,
        }
    }

    /// From now on SIGINT and SIGTERM ask the work to stop, and a second Ctrl-C ends it at once. Commands that wait
    /// for input do not call this. Where a handler cannot be set, the signal keeps its usual effect.
    pub fn catch_signals(&self) {
        let interrupted = Arc::new(AtomicBool::new(false));
        let _ = flag::register_conditional_shutdown(SIGINT, 128 + SIGINT, interrupted.clone());
        let _ = flag::register(SIGINT, interrupted);
        for signal in [SIGINT, SIGTERM] {
            let _ = flag::register_conditional_shutdown(signal, 128 + signal, self.writing.clone());
            let _ = flag::register_usize(signal, self.signal.clone(), signal as usize);
        }
    }

    pub fn stdout(&self) -> Stdout {
        Stdout(self.writing.clone())
    }

    pub fn signal(&self) -> Option<u8> {
        Some(self.signal.load(Relaxed) as u8).filter(|&signal| signal != 0)
    }

    pub fn stop_after(&self, limit: Duration) {
        self.deadline.get_or_init(|| Instant::now() + limit);
    }

    /// Takes the bar off the screen, before something else is written there.
    pub fn clear(&self) {
        if let Some(bar) = locked(&self.stage).take().and_then(|stage| stage.bar) {
            bar.finish_and_clear();
        }
    }
}

fn bar(stage: &str, done: u64, total: Option<u64>) -> ProgressBar {
    let template =
        if total.is_some() { "{msg} {wide_bar} {percent}%  {rate}  {eta} left" } else { "{msg} {human_pos}  {rate}" };
    let rate = |state: &indicatif::ProgressState, out: &mut dyn std::fmt::Write| {
        let _ = write!(out, "{}/s", super::output::rounded(state.per_sec()));
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid").with_key("rate", rate);
    let bar = total
        .map_or_else(ProgressBar::no_length, ProgressBar::new)
        .with_style(style)
        .with_message(stage.to_owned())
        .with_position(done);
    bar.reset_eta();
    bar
}

impl Observer for Console {
    fn progress(&self, name: &str, done: u64, total: Option<u64>) {
        if !self.shows_bar {
            return;
        }
        let mut current = locked(&self.stage);
        let stage = current.get_or_insert_with(|| Stage { name: name.to_owned(), began: Instant::now(), bar: None });
        if let Some(old) = stage.bar.take_if(|bar| {
            stage.name != name || bar.length() != total || bar.position() > done + total.unwrap_or(0) / 2
        }) {
            old.finish_and_clear();
        }
        name.clone_into(&mut stage.name);
        if stage.began.elapsed() >= PATIENCE {
            stage.bar.get_or_insert_with(|| bar(name, done, total)).set_position(done);
        }
    }

    fn note(&self, message: &str) {
        if self.speaks && std::mem::replace(&mut *locked(&self.last_note), message.to_owned()) != message {
            self.clear();
            say(&format!("note: {message}"));
        }
    }

    fn cancelled(&self) -> bool {
        self.signal().is_some() || self.deadline.get().is_some_and(|deadline| Instant::now() >= *deadline)
    }
}
