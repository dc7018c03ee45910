//! Many requests in order. Small ones run side by side, a thread each, since one alone cannot keep all cores busy.
//! Those that differ only in n form a *family*, which one sweep answers together.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::Instant;

use super::Emit;
use crate::engines::sweep::SweepTotals;
use crate::error::{Error, Result};
use crate::run::Observer;
use crate::solver::{
    CheckedRequest, Cost, Engine, Job, Request, Route, Runner, Solution, Solver, admit, engine_for, sweep_contests,
    sweep_job, swept_size,
};

/// Up to so many positions, one request cannot keep all cores busy.
const SMALL_SWEEP: f64 = 1e8;
const SMALL_FOLD: f64 = 4e6;
const SMALL_GRAPH: f64 = 1e6;
/// The most requests that are handed to the threads at once.
const LARGEST_BATCH: usize = 512;
/// More members fill the lanes no better.
const MOST_MEMBERS: usize = 24;
/// The most bits that a family solves. That takes under a second, during which nothing is shown or saved.
const MOST_BITS: f64 = 1e9;

/// Solves one request on its own.
type SolveOne<'a> = &'a (dyn Fn(Runner, &CheckedRequest) -> Result<Solution> + Sync);

pub fn solve_in_batches(
    runner: Runner,
    requests: &mut dyn Iterator<Item = Request>,
    solve: SolveOne,
    emit: Emit<Solution>,
) -> Result<()> {
    let mut queue = requests.map(|request| request.check()).peekable();
    // One of the pool's own threads, as in a callback, might wait for results that only it could find.
    let may_wait = runner.solver.pool.current_thread_index().is_none();
    while let Some(first) = queue.next().transpose()? {
        // Requests with one key would use the same files of a checkpoint.
        let mut keys = HashSet::new();
        let mut may_join = |next: &CheckedRequest| {
            may_wait && is_small(runner.solver, next) && (runner.checkpoint.is_none() || keys.insert(next.key()))
        };
        let most = if may_join(&first) { LARGEST_BATCH } else { 1 };
        let mut batch = vec![first];
        while batch.len() < most
            && let Some(next) = queue.next_if(|next| next.as_ref().is_ok_and(&mut may_join))
        {
            batch.push(next?);
        }
        let emitted = if batch.len() > 1 { side_by_side(runner, &batch, solve, emit)? } else { 0 };
        for request in &batch[emitted..] {
            emit(request, solve(runner, request)?)?;
        }
    }
    Ok(())
}

/// Whether `request` is best solved on one thread, beside others like it.
fn is_small(solver: &Solver, request: &CheckedRequest) -> bool {
    if !solver.device.allows_cpu() || !solver.is_alone() || request.wants_table || request.is_ordered() {
        return false;
    }
    let most = match engine_for(solver, request) {
        Ok(Engine::Sweep) if request.fold.is_none() => SMALL_SWEEP,
        Ok(Engine::Sweep) => SMALL_FOLD,
        _ => SMALL_GRAPH,
    };
    request.positions.is_some_and(|positions| positions <= most)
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

/// How the request with this index in a batch ended.
struct Finished {
    index: usize,
    outcome: Result<Solution>,
}

/// Returns how many were emitted: all, unless one needs more than its share of the memory.
fn side_by_side(runner: Runner, batch: &[CheckedRequest], solve: SolveOne, emit: Emit<Solution>) -> Result<usize> {
    let families = families(runner, batch);
    let workers = runner.solver.threads().min(families.len());
    let observer = SideBySide { observer: runner.observer, is_over: AtomicBool::new(false) };
    let largest_n = batch.iter().map(CheckedRequest::n).max().unwrap_or(0);
    let worker = Runner { observer: &observer, largest_n, jobs_at_once: workers, ..runner };
    let next_family = AtomicUsize::new(0);
    let work = |finished: mpsc::Sender<Finished>| {
        while !observer.is_over.load(Relaxed)
            && let Some(family) = families.get(next_family.fetch_add(1, Relaxed))
        {
            let members = Vec::from_iter(family.iter().map(|&index| &batch[index]));
            let mut solved = match solve_family(worker, &members) {
                Ok(solutions) => solutions.into_iter(),
                // Too little memory for all at once may be enough for each.
                Err(Error::TooBig(_)) => Vec::new().into_iter(),
                Err(error) => return drop(finished.send(Finished { index: family[0], outcome: Err(error) })),
            };
            for &index in family {
                let outcome = solved.next().map_or_else(|| solve(worker, &batch[index]), Ok);
                // After an error, nobody listens any more.
                let _ = finished.send(Finished { index, outcome });
            }
        }
    };

    let (sender, receiver) = mpsc::channel();
    runner.solver.pool.in_place_scope(|scope| {
        for sender in std::iter::repeat_n(sender, workers) {
            scope.spawn(|_| work(sender));
        }
        let emitted = emit_in_order(runner.observer, batch, receiver, emit);
        observer.is_over.store(true, Relaxed);
        emitted
    })
}

/// Emits the solutions of `batch`, which finish in any order, up to the first that did not fit.
fn emit_in_order(
    observer: &dyn Observer,
    batch: &[CheckedRequest],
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
            emit(&batch[emitted], outcome?)?;
            emitted += 1;
            observer.progress("solving", emitted as u64, Some(batch.len() as u64));
        }
    }
    Ok(emitted)
}

/// Sorts small requests into families, by their indices, in the order of their first members.
/// A request that needs more than a plain sweep stays alone.
fn families(runner: Runner, requests: &[CheckedRequest]) -> Vec<Vec<usize>> {
    let bits = Vec::from_iter(requests.iter().map(bits_of));
    let mut families: Vec<Vec<usize>> = Vec::new();
    for (index, request) in requests.iter().enumerate() {
        let takes_it = |family: &&mut Vec<usize>| {
            let last = &requests[family[family.len() - 1]];
            family.len() < MOST_MEMBERS
                && follows(request, last)
                && family.iter().map(|&member| bits[member]).sum::<f64>() + bits[index] <= MOST_BITS
                && is_plain_sweep(runner, request)
                && is_plain_sweep(runner, last)
        };
        match families.iter_mut().rfind(takes_it) {
            Some(family) => family.push(index),
            None => families.push(vec![index]),
        }
    }
    families
}

/// The bits in all planes of all contests.
fn bits_of(request: &CheckedRequest) -> f64 {
    let planes: usize = request.seating.contests().iter().map(|contest| contest.period).sum();
    request.positions.map_or(f64::INFINITY, |positions| positions * planes as f64)
}

fn is_plain_sweep(runner: Runner, request: &CheckedRequest) -> bool {
    !request.double_check && request.fold.is_none() && matches!(engine_for(runner.solver, request), Ok(Engine::Sweep))
}

/// Whether `request` is the same as `earlier` at a larger n, with the same terms.
fn follows(request: &CheckedRequest, earlier: &CheckedRequest) -> bool {
    request.seating == earlier.seating
        && request.n() > earlier.n()
        && matches!((request.rules(), earlier.rules()), (Ok(ours), Ok(theirs)) if ours.terms == theirs.terms)
        && request.game == earlier.game
}

/// Solves one of the [`families`], whose members share the time by their positions. It gives no solutions if the
/// members must go alone: where there is just one, or where memory would force a slow order.
fn solve_family(runner: Runner, family: &[&CheckedRequest]) -> Result<Vec<Solution>> {
    let &[_, .., largest] = family else { return Ok(Vec::new()) };
    let plan = admit(runner, largest, Job::Sweep, None)?;
    if let Route::Sweep { memory_for_speed: Some(_), .. } = plan.route {
        return Ok(Vec::new());
    }
    let began = Instant::now();
    let run = runner.run(None);
    let job = sweep_job(runner, largest, plan)?;
    let members: Vec<_> =
        family.iter().map(|request| Ok((request.rules()?, swept_size(request)?.0))).collect::<Result<_>>()?;

    // By contest and member. A contest is played for all, once some member needs it.
    let mut totals: Vec<Vec<SweepTotals>> = Vec::new();
    let mut found = Vec::new();
    for (member, request) in family.iter().enumerate() {
        let mut played = 0;
        found.push(sweep_contests(request, false, |contest| {
            if played == totals.len() {
                totals.push(job.solve_together(&members, contest, &run)?);
            }
            played += 1;
            Ok(totals[played - 1][member].clone())
        })?);
    }

    let cost = Cost::since(began, &run, None);
    let positions: u64 = found.iter().map(|solution| solution.positions).sum();
    let finish = |(solution, request): (Solution, &&CheckedRequest)| {
        let cost = cost.share(solution.positions as f64 / positions as f64);
        solution.finish(runner, request, Engine::Sweep, cost)
    };
    found.into_iter().zip(family).map(finish).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Device;
    use crate::solver::tests::{fibonacci, solver};

    fn families_of(requests: &[Request]) -> Vec<Vec<usize>> {
        families(solver(Device::Cpu).runner(), &Vec::from_iter(requests.iter().map(|request| request.check().unwrap())))
    }

    #[test]
    fn only_plain_sweeps_of_one_seating_and_rising_n_with_the_same_terms_are_a_family() {
        let requests = [
            fibonacci(30, "AB"),
            fibonacci(30, "AAB"),
            fibonacci(31, "AB"),
            Request { double_check: true, ..fibonacci(32, "AB") },
            Request { stats: true, ..fibonacci(32, "AB") },
            fibonacci(33, "AAB"),
            fibonacci(33, "AB"),
            fibonacci(33, "AB"),
            fibonacci(34, "AB"),
        ];
        let families = families_of(&requests);
        assert_eq!(families, [&[0, 2, 6][..], &[1, 5], &[3], &[4], &[7], &[8]]);
    }

    #[test]
    fn a_family_is_small_enough_to_finish_soon() {
        let sizes = |seats: &str| {
            let families = families_of(&[200, 201, 202].map(|n| fibonacci(n, seats)));
            Vec::from_iter(families.iter().map(Vec::len))
        };
        // Each n has over 5 million positions, and p players need p contests of p planes.
        assert_eq!([sizes("AB"), sizes("ABCDEFGHI"), sizes("ABCDEFGHIJKL")], [vec![3], vec![2, 1], vec![1, 1, 1]]);
    }
}
