//! Many requests in order. Small ones run side by side, a thread each, since one alone cannot keep all cores busy.

use std::collections::{HashMap, HashSet};
use std::iter::Peekable;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;

use super::request::Request;
use super::solution::Solution;
use super::solver::{Solver, solve};
use crate::error::{Error, Result};
use crate::plan::{self, Runner};
use crate::run::Observer;

/// The most requests that are handed to the threads at once.
const LARGEST_BUNCH: usize = 512;

/// Takes each result, in the order of the requests.
pub type Emit<'a, T> = &'a mut dyn FnMut(&Request, T) -> Result<()>;

impl Solver {
    /// Solves each request, and hands the solutions to `emit` in order as they are found. The first error ends it.
    pub fn solve_each(
        &self,
        requests: impl IntoIterator<Item = Request>,
        mut emit: impl FnMut(&Request, Solution) -> Result<()>,
    ) -> Result<()> {
        solve_each(self.runner(), &mut requests.into_iter(), &mut emit)
    }
}

/// A request, and whether it may run beside others.
struct Queued {
    request: Request,
    is_small: bool,
}

pub fn solve_each(runner: Runner, requests: &mut dyn Iterator<Item = Request>, emit: Emit<Solution>) -> Result<()> {
    let queued = |request: Request| {
        let is_small = request.question().is_ok_and(|question| plan::is_small(runner.machine, &question));
        Queued { request, is_small }
    };
    let mut queue = requests.map(queued).peekable();
    // One of the pool's own threads, as in a callback, might wait for results that only it could find.
    let may_wait = runner.machine.pool.current_thread_index().is_none();
    while let Some(bunch) = next_bunch(runner, &mut queue) {
        let emitted = if may_wait && bunch.len() > 1 { side_by_side(runner, &bunch, emit)? } else { 0 };
        for request in &bunch[emitted..] {
            let solution = runner.machine.pool.install(|| solve(runner, request))?;
            emit(request, solution)?;
        }
    }
    Ok(())
}

/// One large request, or a run of small ones.
fn next_bunch(runner: Runner, queue: &mut Peekable<impl Iterator<Item = Queued>>) -> Option<Vec<Request>> {
    let first = queue.next()?;
    // Requests with one key would use the same files of a checkpoint.
    let mut keys = HashSet::from([first.request.key()]);
    let mut may_join =
        |next: &Queued| next.is_small && (runner.checkpoint.is_none() || keys.insert(next.request.key()));
    let mut bunch = vec![first.request];
    while first.is_small
        && bunch.len() < LARGEST_BUNCH
        && let Some(next) = queue.next_if(&mut may_join)
    {
        bunch.push(next.request);
    }
    Some(bunch)
}

/// The observer of jobs that run side by side. It passes on all but progress, which would flicker.
struct SideBySide<'a> {
    observer: &'a dyn Observer,
    is_over: AtomicBool,
}

impl Observer for SideBySide<'_> {
    fn note(&self, message: &str) {
        self.observer.note(message);
    }

    fn cancelled(&self) -> bool {
        self.observer.cancelled() || self.is_over.load(Relaxed)
    }
}

/// How the request with this index in a bunch ended.
struct Finished {
    index: usize,
    outcome: Result<Solution>,
}

/// Returns how many were emitted: all, unless one needs more than its share of the memory.
fn side_by_side(runner: Runner, bunch: &[Request], emit: Emit<Solution>) -> Result<usize> {
    let workers = runner.machine.threads().min(bunch.len());
    let observer = SideBySide { observer: runner.observer, is_over: AtomicBool::new(false) };
    let largest_n = bunch.iter().map(|request| request.start.total()).max().unwrap_or(0);
    let worker = Runner { observer: &observer, largest_n, jobs_at_once: workers, ..runner };
    let next_index = AtomicUsize::new(0);
    let work = |finished: mpsc::Sender<Finished>| {
        while !observer.is_over.load(Relaxed) {
            let index = next_index.fetch_add(1, Relaxed);
            let Some(request) = bunch.get(index) else { return };
            // After an error, nobody listens any more.
            let _ = finished.send(Finished { index, outcome: solve(worker, request) });
        }
    };

    let (sender, receiver) = mpsc::channel();
    runner.machine.pool.in_place_scope(|scope| {
        for sender in std::iter::repeat_n(sender, workers) {
            scope.spawn(|_| work(sender));
        }
        let emitted = emit_in_order(runner.observer, bunch, receiver, emit);
        observer.is_over.store(true, Relaxed);
        emitted
    })
}

/// Emits the solutions of `bunch`, which finish in any order, up to the first that did not fit.
fn emit_in_order(
    observer: &dyn Observer,
    bunch: &[Request],
    finished: mpsc::Receiver<Finished>,
    emit: Emit<Solution>,
) -> Result<usize> {
    let mut waiting = HashMap::new();
    let mut emitted = 0;
    for Finished { index, outcome } in finished {
        waiting.insert(index, outcome);
        while let Some(outcome) = waiting.remove(&emitted) {
            if let Err(Error::TooBig(_)) = outcome {
                return Ok(emitted);
            }
            emit(&bunch[emitted], outcome?)?;
            emitted += 1;
            observer.progress("solving", emitted as u64, Some(bunch.len() as u64));
        }
    }
    Ok(emitted)
}
