//! Work that Python can watch and stop.
//!
//! Only the caller's thread may run signal handlers, and the library works on others. So those leave their reports in a
//! [`Watch`], and the caller's thread passes them on, looks for Ctrl-C, and tells the work to stop.

use std::panic::resume_unwind;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use pyo3::prelude::*;
use zeckon::text::visible;
use zeckon::{Observer, Options, Solver};

use crate::errors::{Raising, TooBigError, with_keywords};
use crate::exit::unless_exiting;
use crate::keywords::Keywords;

/// Between two looks at the work.
const TICK: Duration = Duration::from_millis(100);
/// The stack size of a program's main thread, on which the library is tested.
const STACK_BYTES: usize = 8 << 20;
const MAX_THREADS: u64 = 4096;

/// A solver, and the watch that it reports to. Making one reads the last keywords of a call.
pub struct Job<'py> {
    py: Python<'py>,
    pub options: Options,
    solver: Solver,
    pub watch: Arc<Watch>,
}

impl<'py> Job<'py> {
    /// Reads `device` and `gpu_memory`, and those of [`Job::on_host`]. `display` is a `zeckon._progress.Display`.
    pub fn new(keywords: Keywords<'py>, display: Py<PyAny>) -> PyResult<Self> {
        let mut options = sizes(&keywords)?;
        options.device = keywords.parsed("device")?.unwrap_or_default();
        Self::with(options, keywords, display)
    }

    /// The same, and it reads `time_limit`, whose clock starts now.
    pub fn timed(keywords: Keywords<'py>, display: Py<PyAny>) -> PyResult<Self> {
        let limit = keywords.duration("time_limit")?;
        let job = Self::new(keywords, display)?;
        if let Some(limit) = limit {
            job.watch.deadline.get_or_init(|| Instant::now() + limit);
        }
        Ok(job)
    }

    /// For work that no GPU does. It reads `threads` and `memory`.
    pub fn on_host(keywords: Keywords<'py>, display: Py<PyAny>) -> PyResult<Self> {
        Self::with(host_sizes(&keywords)?, keywords, display)
    }

    /// No solver outlives its call, so a process may fork between calls, and each call sees the memory that is free.
    fn with(options: Options, keywords: Keywords<'py>, display: Py<PyAny>) -> PyResult<Self> {
        let py = keywords.py();
        keywords.finish()?;
        let watch = Arc::new(Watch {
            display,
            caller: thread::current().id(),
            deadline: OnceLock::new(),
            news: Mutex::default(),
        });
        let solver = Solver::new(options.clone()).or_raise()?.with_observer(watch.clone());
        Ok(Self { py, options, solver, watch })
    }

    /// Does `work` on a thread of its own, while other Python threads run.
    pub fn run<T: Send>(self, work: impl FnOnce(&Solver) -> zeckon::Result<T> + Send) -> PyResult<T> {
        self.outcome_of(work)?.or_raise()
    }

    /// The same, but it leaves the library's error to the caller.
    pub fn outcome_of<T: Send>(self, work: impl FnOnce(&Solver) -> T + Send) -> PyResult<T> {
        let Self { py, solver, watch, .. } = self;
        let outcome = py.detach(|| beside(|| work(&solver), || watch.attend()))?;
        watch.finish()?;
        Ok(outcome)
    }

    /// Does `work` on the caller's thread, where a function of the caller's must run.
    pub fn run_here<T>(self, work: impl FnOnce(&Solver) -> zeckon::Result<T>) -> PyResult<T> {
        let outcome = work(&self.solver);
        self.watch.finish()?;
        outcome.or_raise()
    }
}

/// Reads `threads` and `memory`.
fn host_sizes(keywords: &Keywords) -> PyResult<Options> {
    let mut options = Options::default();
    options.threads = keywords.whole("threads", 1..=MAX_THREADS)?.map(|threads| threads as usize);
    options.memory = keywords.size("memory")?;
    Ok(options)
}

/// Reads those and `gpu_memory`.
pub fn sizes(keywords: &Keywords) -> PyResult<Options> {
    let mut options = host_sizes(keywords)?;
    options.gpu_memory = keywords.size("gpu_memory")?;
    Ok(options)
}

/// Does `work` on a new thread, and calls `attend` on this one at every tick until that is over.
fn beside<T: Send>(work: impl FnOnce() -> T + Send, attend: impl Fn()) -> PyResult<T> {
    thread::scope(|scope| {
        let (alive, ended) = mpsc::channel::<()>();
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
            let _dropped_at_the_end = alive;
            work()
        });
        let worker = worker.map_err(|error| TooBigError::new_err(format!("no thread could be started: {error}")))?;
        while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            attend();
        }
        Ok(worker.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })
}

/// The observer of a job.
pub struct Watch {
    display: Py<PyAny>,
    caller: ThreadId,
    deadline: OnceLock<Instant>,
    news: Mutex<News>,
}

/// What the threads of a job have to tell each other.
#[derive(Default)]
struct News {
    progress: Option<Progress>,
    notes: Vec<String>,
    /// What Python raised. It ends the job, and then reaches the caller as itself.
    raised: Option<PyErr>,
}

#[derive(Clone)]
struct Progress {
    stage: String,
    done: u64,
    /// The finished share of the stage's work, from 0 to 1, if that is known.
    share: Option<f64>,
}

impl Watch {
    /// No Python code may run while this is held.
    fn news(&self) -> MutexGuard<'_, News> {
        self.news.lock()
    }

    /// Ends the job with `exception`, and gives the error by which the library's callback says so.
    pub fn stop(&self, exception: PyErr) -> zeckon::Error {
        let earlier = self.news().raised.replace(exception);
        drop(earlier);
        zeckon::Error::Cancelled
    }

    fn is_stopped(&self) -> bool {
        self.news().raised.is_some()
    }

    /// Runs Python's signal handlers, and shows what is new.
    fn attend(&self) {
        if self.is_stopped() {
            return;
        }
        let attended = unless_exiting(|| Python::attach(|py| py.check_signals().and_then(|()| self.show(py))));
        if let Err(exception) = attended {
            self.stop(exception);
        }
    }

    fn show(&self, py: Python) -> PyResult<()> {
        self.show_notes(py)?;
        let progress = self.news().progress.clone();
        if let Some(Progress { stage, done, share }) = progress {
            self.display.call_method1(py, "show", (stage, done, share))?;
        }
        Ok(())
    }

    fn show_notes(&self, py: Python) -> PyResult<()> {
        let notes = std::mem::take(&mut self.news().notes);
        for note in notes {
            self.display.call_method1(py, "note", (with_keywords(&visible(&note)),))?;
        }
        Ok(())
    }

    /// Shows the last notes, and raises what stopped the job, if anything did.
    fn finish(&self) -> PyResult<()> {
        let raised = self.news().raised.take();
        let shown = unless_exiting(|| Python::attach(|py| self.show_notes(py)));
        raised.map_or(shown, Err)
    }
}

impl Observer for Watch {
    fn progress(&self, stage: &str, done: u64, total: Option<u64>) {
        let share = total.map(|total| done as f64 / total.max(1) as f64);
        self.news().progress = Some(Progress { stage: stage.to_owned(), done, share });
    }

    fn share_of_work(&self, share: f64) {
        if let Some(progress) = &mut self.news().progress {
            progress.share = Some(share);
        }
    }

    fn note(&self, message: &str) {
        self.news().notes.push(message.to_owned());
    }

    fn cancelled(&self) -> bool {
        if thread::current().id() == self.caller {
            self.attend();
        }
        self.is_stopped() || self.deadline.get().is_some_and(|deadline| Instant::now() >= *deadline)
    }
}
