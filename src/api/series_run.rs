//! Runs a series: admits it, opens its checkpoint, and answers the requests that the checkpoint has no result for.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use serde_json::{Value, json};

use super::distribution::Distribution;
use super::each::{Emit, solve_each};
use super::record::Recorded;
use super::request::Request;
use super::series::Series;
use super::solution::Solution;
use super::solver::{Solver, Task, lengths};
use crate::error::{Result, refuse};
use crate::game::{Counted, Game, Seating};
use crate::lengths::{Measure, Method};
use crate::plan::{self, Runner};
use crate::store::{Checkpoint, damaged};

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
        let mut hasher = DefaultHasher::new();
        job.hash(&mut hasher);
        if !solver.machine.peers.agree(hasher.finish()) {
            refuse!("the ranks were given different jobs; give them the same one, or each its own `shard`");
        }
        solver.admit(&series.largest()?, task)?;
        let checkpoint = match &series.checkpoint {
            Some(directory) => Some(open_checkpoint(solver, series, directory, job)?),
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

        let finished = finished_results(runner, checkpoint)?;
        while let Some(next) = requests.peek() {
            if let Some(record) = finished.get(&next.key()) {
                emit(next, self.restore(checkpoint, next, record)?)?;
                requests.next();
                continue;
            }
            let mut unfinished = std::iter::from_fn(|| requests.next_if(|next| !finished.contains_key(&next.key())));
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

fn finished_results(runner: Runner, checkpoint: &Checkpoint) -> Result<HashMap<String, Value>> {
    let finished = checkpoint.results()?;
    // No rank may see a result that another has not.
    runner.machine.peers.barrier();
    if !finished.is_empty() {
        runner.observer.note(&format!(
            "resuming: the checkpoint holds {} finished result(s), which are shown as they were found",
            finished.len()
        ));
    }
    Ok(finished)
}

fn open_checkpoint(solver: &Solver, series: &Series, directory: &Path, mut job: Value) -> Result<Checkpoint> {
    let peers = &solver.machine.peers;
    let checkpoint = if peers.rank() == 0 {
        if let Some(rules) = same_rules_in(directory, &series.request.game) {
            job["rules"] = rules;
        }
        Checkpoint::open(directory, &job, &series.outputs, series.shard, series.checkpoint_every)?
    } else {
        Checkpoint::follow(directory, series.checkpoint_every)
    };
    // The other ranks wait here until the directory is the leader's.
    peers.barrier();
    Ok(checkpoint)
}

/// All that decides the results, as a checkpoint's `job` file holds it.
fn job_of(series: &Series, command: Value) -> Value {
    let Request { game, start, to_move, .. } = &series.request;
    json!({
        "command": command,
        "game": game.to_string(),
        "rules": game.rule_text(),
        "variant": game.variant().to_string(),
        "misere": game.is_misere(),
        "seats": name_of(series.all_seatings()),
        "to_move": to_move,
        "start": series.totals.as_ref().map_or(start.to_string(), ToString::to_string),
    })
}

/// `all:P` for as many seatings as P seats have into two alliances, and else a list.
fn name_of(seatings: &[Seating]) -> String {
    let seats = seatings[0].len();
    let is_of_two_alliances = |seating: &Seating| seating.len() == seats && seating.sides().len() == 2;
    if seats > 2 && seatings.len() == (1 << (seats - 1)) - 1 && seatings.iter().all(is_of_two_alliances) {
        return format!("all:{seats}");
    }
    seatings.iter().map(Seating::to_string).collect::<Vec<_>>().join(",")
}

/// The rule file of the checkpoint in `directory`, if it is that of `game` but for comments and the order of lines.
fn same_rules_in(directory: &Path, game: &Game) -> Option<Value> {
    let text = Checkpoint::job_in(directory)?.get("rules")?.clone();
    let theirs = Game::from_rules(text.as_str()?).ok()?;
    let theirs = theirs.with_variant(game.variant()).with_misere(game.is_misere());
    (theirs == *game).then_some(text)
}
