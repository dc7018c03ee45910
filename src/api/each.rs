//! Many requests in order. Small ones run side by side, a thread each, since one alone cannot keep all cores busy; and
//! those that differ only in n share a sweep.

use std::collections::{HashMap, HashSet};
use std::iter::Peekable;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;

use super::request::Request;
use super::solution::Solution;
use super::solver::{Solver, solve};
use crate::error::{Error, Result};
use crate::plan::{self, Question, Runner};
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

struct Queued {
    request: Request,
    /// Its question, if it may run beside others.
    small: Option<Question>,
}

pub fn solve_each(runner: Runner, requests: &mut dyn Iterator<Item = Request>, emit: Emit<Solution>) -> Result<()> {
    let queued = |request: Request| {
        let small = request.question().ok().filter(|question| plan::is_small(runner.machine, question));
        Queued { request, small }
    };
    let mut queue = requests.map(queued).peekable();
    // One of the pool's own threads, as in a callback, might wait for results that only it could find.
    let may_wait = runner.machine.pool.current_thread_index().is_none();
    while let Some(bunch) = next_bunch(runner, &mut queue) {
        let emitted = if may_wait && bunch.len() > 1 { side_by_side(runner, &bunch, emit)? } else { 0 };
        for Queued { request, .. } in &bunch[emitted..] {
            let solution = runner.machine.pool.install(|| solve(runner, request))?;
            emit(request, solution)?;
        }
    }
    Ok(())
}

/// One large request, or a run of small ones.
fn next_bunch(runner: Runner, queue: &mut Peekable<impl Iterator<Item = Queued>>) -> Option<Vec<Queued>> {
    let first = queue.next()?;
    // Requests with one key would use the same files of a checkpoint.
    let mut keys = HashSet::from([first.request.key()]);
    let mut may_join =
        |next: &Queued| next.small.is_some() && (runner.checkpoint.is_none() || keys.insert(next.request.key()));
    let mut bunch = vec![first];
    while bunch[0].small.is_some()
        && bunch.len() < LARGEST_BUNCH
        && let Some(next) = queue.next_if(&mut may_join)
    {
        bunch.push(next);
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
fn side_by_side(runner: Runner, bunch: &[Queued], emit: Emit<Solution>) -> Result<usize> {
    let questions = Vec::from_iter(bunch.iter().flat_map(|queued| &queued.small));
    let families = plan::families(runner, &questions);
    let workers = runner.machine.threads().min(families.len());
    let observer = SideBySide { observer: runner.observer, is_over: AtomicBool::new(false) };
    let largest_n = bunch.iter().map(|queued| queued.request.start.total()).max().unwrap_or(0);
    let worker = Runner { observer: &observer, largest_n, jobs_at_once: workers, ..runner };
    let next_family = AtomicUsize::new(0);
    let work = |finished: mpsc::Sender<Finished>| {
        while !observer.is_over.load(Relaxed)
            && let Some(family) = families.get(next_family.fetch_add(1, Relaxed))
        {
            let members = Vec::from_iter(family.iter().map(|&index| questions[index]));
            let mut answers = match plan::solve_family(worker, &members) {
                Ok(answers) => answers.unwrap_or_default().into_iter(),
                Err(error) => return drop(finished.send(Finished { index: family[0], outcome: Err(error) })),
            };
            for &index in family {
                let outcome = match answers.next() {
                    Some(answer) => Ok(Solution::new(answer, runner.machine.threads())),
                    None => solve(worker, &bunch[index].request),
                };
                // After an error, nobody listens any more.
                let _ = finished.send(Finished { index, outcome });
            }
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
    bunch: &[Queued],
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
            emit(&bunch[emitted].request, outcome?)?;
            emitted += 1;
            observer.progress("solving", emitted as u64, Some(bunch.len() as u64));
        }
    }
    Ok(emitted)
}
