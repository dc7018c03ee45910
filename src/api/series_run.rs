//! Runs a series: admits it, opens its checkpoint, and answers the requests that the checkpoint has no result for.

use std::path::Path;

use serde_json::{Value, json};

use super::distribution::Distribution;
use super::each::{Emit, solve_each};
use super::identity::{job_of, restate};
use super::record::Recorded;
use super::request::Request;
use super::series::Series;
use super::solution::Solution;
use super::solver::{Solver, Task, admit, lengths};
use crate::error::{Error, Result, refuse};
use crate::game::Counted;
use crate::lengths::{Measure, Method};
use crate::plan::{self, Runner};
use crate::store::{Checkpoint, CheckpointUse, ResultIndex, damaged};

/// Answers requests in order.
type Answerer<T> = Box<dyn Fn(Runner, &mut dyn Iterator<Item = Request>, Emit<T>) -> Result<()> + Send + Sync>;

/// A [`Series`] that is admitted, and whose checkpoint is open and locked. Its results are of type `T`.
#[must_use = "nothing is answered until it is run"]
pub struct SeriesRun<'a, T> {
    solver: &'a Solver,
    series: Series,
    checkpoint: Option<Checkpoint>,
    answer: Answerer<T>,
    to_record: fn(&T) -> Value,
    from_record: fn(&Value) -> Option<T>,
}

impl Solver {
    /// Prepares to [`solve`](Solver::solve) each request of `series`. It fails if the largest would be refused.
    pub fn solve_series(&self, series: &Series) -> Result<SeriesRun<'_, Solution>> {
        let Request { stats, double_check, .. } = series.request;
        let command = json!({ "name": "solve", "stats": stats, "double_check": double_check });
        SeriesRun::prepare(self, series, Task::Solve, command, Box::new(solve_each))
    }

    /// Prepares to find the [`lengths`](Solver::lengths) for each request of `series`. It fails if the largest would be
    /// refused.
    pub fn lengths_series(
        &self,
        series: &Series,
        measure: Measure,
        method: Method,
    ) -> Result<SeriesRun<'_, Distribution>> {
        plan::check_method(measure, method)?;
        let mut command = json!({ "name": "lengths", "measure": measure.to_string(), "method": method.to_string() });
        // A job that counts all moves has no such key, in any version.
        if series.request.counted != Counted::Moves {
            command["counted"] = json!(series.request.counted.to_string());
        }
        // Before version 4 such a move was a combine, and those counts answer another question.
        if matches!(series.request.counted, Counted::Splits | Counted::Combines)
            && series.request.game.has_lossy_split()
        {
            command["lost_value"] = json!("a piece");
        }
        let answer: Answerer<Distribution> = Box::new(move |runner, requests, emit| {
            for request in requests {
                emit(&request, lengths(runner, &request, measure, method)?)?;
            }
            Ok(())
        });
        SeriesRun::prepare(self, series, Task::Lengths(measure, method), command, answer)
    }
}

impl<'a, T> SeriesRun<'a, T> {
    /// `command` holds whatever decides the results besides the series.
    fn prepare(solver: &'a Solver, series: &Series, task: Task, command: Value, answer: Answerer<T>) -> Result<Self>
    where
        T: Recorded,
    {
        series.check()?;
        let job = job_of(series, command);
        let range = series.fingerprint();
        let whole_job = format!("{job} {range} {:?}", series.shard);
        if !solver.machine.peers.agree(crc32fast::hash(whole_job.as_bytes()).into()) {
            refuse!("the ranks were given different jobs; give them the same one, or each its own `shard`");
        }
        admit_unfinished(solver.runner(), series, task)?;
        let checkpoint = match &series.checkpoint {
            Some(directory) => Some(open_checkpoint(solver, series, directory, &job, range)?),
            None => None,
        };
        Ok(Self {
            solver,
            series: series.clone(),
            checkpoint,
            answer,
            to_record: T::to_record,
            from_record: T::from_record,
        })
    }

    /// Hands every result to `emit`, in order: those that the checkpoint holds, and the others as they are found.
    ///
    /// The first error ends it. An open series has no other end: [`Error::TooBig`](crate::Error::TooBig) at the first n
    /// that does not fit, or [`Error::Cancelled`](crate::Error::Cancelled).
    pub fn run(&self, mut emit: impl FnMut(&Request, T) -> Result<()>) -> Result<()> {
        let runner = Runner { checkpoint: self.checkpoint.as_ref(), ..self.solver.runner() };
        let mut requests = self.series.requests()?.peekable();
        let Some(checkpoint) = &self.checkpoint else { return (self.answer)(runner, &mut requests, &mut emit) };

        let finished = checkpoint.results(runner.sizer(None).room())?;
        // No rank may see a result that another has not.
        runner.machine.peers.barrier();
        let runner = runner.beside(plan::beyond_allowance(finished.bytes()));
        let mut is_told = false;
        while let Some(next) = requests.peek() {
            if let Some(record) = finished.get(&next.key())? {
                if !std::mem::replace(&mut is_told, true) {
                    runner
                        .observer
                        .note("resuming: the results that the checkpoint holds are shown as they were found");
                }
                if runner.machine.is_alone() && runner.observer.cancelled() {
                    return Err(Error::Cancelled);
                }
                emit(next, self.restore(checkpoint, next, &record)?)?;
                requests.next();
                continue;
            }
            // An error in reading ends these, and is met again above.
            let is_unfinished = |next: &Request| matches!(finished.get(&next.key()), Ok(None));
            let mut unfinished = std::iter::from_fn(|| requests.next_if(is_unfinished));
            (self.answer)(runner, &mut unfinished, &mut |request, result| {
                let kept = checkpoint.finish(&request.key(), &(self.to_record)(&result));
                checkpoint.tolerate(kept, runner.observer)?;
                emit(request, result)
            })?;
        }
        Ok(())
    }

    fn restore(&self, checkpoint: &Checkpoint, request: &Request, record: &Value) -> Result<T> {
        (self.from_record)(record).ok_or_else(|| {
            let key = request.key();
            let reason = format!("its result for {key} cannot be read; give `checkpoint` another directory");
            damaged(checkpoint.directory(), reason)
        })
    }

    /// In words, what the checkpoint has of this run, for one who has stopped it.
    pub fn checkpoint_summary(&self) -> Option<&str> {
        self.checkpoint.as_ref().map(Checkpoint::summary)
    }
}

/// Admits the largest request of `series` that its checkpoint has no result for. A larger machine may have found others.
fn admit_unfinished(runner: Runner, series: &Series, task: Task) -> Result<()> {
    let largest = series.largest()?;
    // What keeps the results from being read is told when the checkpoint is opened.
    let room = runner.sizer(None).room();
    let Some(finished) = series.checkpoint.as_ref().and_then(|directory| ResultIndex::of(directory, room).ok()) else {
        return admit(runner, &largest, task);
    };
    let runner = runner.beside(plan::beyond_allowance(finished.bytes()));
    let is_unfinished = |request: &Request| !matches!(finished.get(&request.key()), Ok(Some(_)));
    match admit(runner, &largest, task) {
        Err(Error::TooBig(_)) if !is_unfinished(&largest) => {}
        admitted => return admitted,
    }
    if series.is_open() {
        return Ok(());
    }
    let cost = |request: &Request| (request.start.total(), request.seating.widest_contest().period);
    series.requests()?.filter(is_unfinished).max_by_key(cost).map_or(Ok(()), |request| admit(runner, &request, task))
}

fn open_checkpoint(solver: &Solver, series: &Series, directory: &Path, job: &Value, range: u32) -> Result<Checkpoint> {
    let peers = &solver.machine.peers;
    let checkpoint = if peers.rank() == 0 {
        let wanted =
            CheckpointUse { outputs: &series.outputs, shard: series.shard, range, every: series.checkpoint_every };
        let restate = |stored| restate(stored, job, &series.request.game, directory);
        Checkpoint::open(directory, job, restate, wanted, &*solver.observer)?
    } else {
        Checkpoint::follow(directory, series.checkpoint_every)
    };
    // The other ranks wait here until the directory is the leader's.
    peers.barrier();
    Ok(checkpoint)
}
