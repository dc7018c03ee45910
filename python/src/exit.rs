//! Calls back into Python that the interpreter's exit waits for.
//!
//! Before 3.14, an interpreter that exits ends a daemon thread by unwinding its stack, and the process aborts if that
//! meets frames of Rust. So no such thread may then be in Python code that was called from here.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use pyo3::exceptions::PySystemExit;
use pyo3::prelude::*;

/// A callback may wait for input that never comes.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
const BETWEEN_LOOKS: Duration = Duration::from_millis(5);

/// The thread that runs the interpreter's exit handlers. It may still make calls.
static EXITING: OnceLock<ThreadId> = OnceLock::new();
static RUNNING_CALLBACKS: AtomicUsize = AtomicUsize::new(0);

/// Runs `callback`, or raises `SystemExit` if the interpreter is about to end this thread.
pub fn unless_exiting<T>(callback: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    RUNNING_CALLBACKS.fetch_add(1, SeqCst);
    let outcome = match EXITING.get() {
        Some(&exiting) if exiting != thread::current().id() => Err(PySystemExit::new_err(())),
        _ => callback(),
    };
    RUNNING_CALLBACKS.fetch_sub(1, SeqCst);
    outcome
}

/// For `atexit`. It lets no other thread begin a callback, and waits for those that have.
#[pyfunction]
pub fn end_callbacks(py: Python) {
    EXITING.get_or_init(|| thread::current().id());
    let began = Instant::now();
    py.detach(|| {
        while RUNNING_CALLBACKS.load(SeqCst) > 0 && began.elapsed() < LONGEST_WAIT {
            thread::sleep(BETWEEN_LOOKS);
        }
    });
}
