//! A command over many n: shards, the time limit, and results kept in a checkpoint.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use serde_json::{Value, json};
use zeckon::internal::{Checkpoint, Shard, admit, checkpoint, rule_text};
use zeckon::{Engine, Error, Game, Method, Observer, Position, Request, Result, Seating, Solver};

use super::args::totals::Totals;
use super::args::{Resources, StartArgs, quantity, request};
use super::output::{OutputArgs, Record, Sink};
use super::{Context, refusal};

#[derive(Args, Default)]
#[command(next_help_heading = "Long runs")]
pub struct LongRun {
    /// Save progress in this directory, and resume from it when the same command is run again
    #[arg(long, value_name = "DIR")]
    checkpoint: Option<PathBuf>,

    /// The time between saves [default: often enough, at under 5% of the run]
    #[arg(long, value_name = "SECONDS", requires = "checkpoint", value_parser = quantity::duration)]
    checkpoint_every: Option<Duration>,

    /// Do only part I (from 0) of K parts of about equal work
    #[arg(long, value_name = "I/K", value_parser = quantity::shard)]
    pub shard: Option<Shard>,

    /// Stop after this long, such as 8h
    #[arg(long, value_name = "TIME", value_parser = quantity::duration)]
    time_limit: Option<Duration>,
}

enum Starts {
    Totals(Totals),
    Position(Position),
}

/// Each start with each seating.
pub struct Batch<'a> {
    starts: Starts,
    seatings: Vec<Seating>,
    /// What all requests have in common.
    pub template: Request,
    long: &'a LongRun,
}

/// Takes each finished record.
pub type Emit<'a> = &'a mut dyn FnMut(&Request, Record) -> Result<()>;

impl<'a> Batch<'a> {
    pub fn new(
        n: &[String],
        start: &StartArgs,
        game: Game,
        seatings: Vec<Seating>,
        engine: Engine,
        long: &'a LongRun,
    ) -> Result<Self> {
        let (starts, largest) = match &start.from {
            Some(_) if long.shard.is_some() => {
                return refusal("--shard splits a range of n, and --from is one position");
            }
            Some(position) => game.position(position).map(|position| (Starts::Position(position.clone()), position))?,
            None => Totals::parse(n)
                .and_then(|totals| Ok((game.start(totals.largest())?, totals)))
                .map(|(largest, totals)| (Starts::Totals(totals), largest))?,
        };
        let template = request(game, largest, seatings[seatings.len() / 2].clone(), start.to_move, engine);
        Ok(Self { starts, seatings, template, long })
    }

    pub fn is_open(&self) -> bool {
        matches!(&self.starts, Starts::Totals(totals) if totals.is_open())
    }

    pub fn has_one_start(&self) -> bool {
        !matches!(&self.starts, Starts::Totals(totals) if totals.iter().nth(1).is_some())
    }

    pub fn requests(&self) -> Result<impl Iterator<Item = Request>> {
        let game = &self.template.game;
        let starts: Box<dyn Iterator<Item = Position>> = match &self.starts {
            Starts::Position(position) => Box::new([position.clone()].into_iter()),
            Starts::Totals(totals) => {
                let own = match self.long.shard {
                    Some(shard) if shard.parts > 1 => totals.shard(game, shard)?,
                    _ => Box::new(totals.iter()),
                };
                Box::new(own.map_while(|n| game.start(n).ok()))
            }
        };
        Ok(starts.flat_map(move |start| {
            self.seatings.iter().map(move |seating| {
                let mut request = self.template.clone();
                (request.start, request.seating) = (start.clone(), seating.clone());
                request
            })
        }))
    }

    /// Refuses the job if its largest request cannot run; then opens the checkpoint, if one was asked for.
    /// `command` holds whatever else decides the results.
    pub fn solver(
        &self,
        context: &Context,
        resources: &Resources,
        method: Option<Method>,
        command: Value,
    ) -> Result<Solver> {
        let mut job = self.job(command);
        let mut hasher = DefaultHasher::new();
        job.hash(&mut hasher);
        if !context.peers.agree(hasher.finish()) {
            return refusal("the ranks were given different jobs; give them the same one, or each its own --shard");
        }
        let mut solver = resources.solver(context)?;
        admit(&solver, &self.template, method)?;
        if let Some(limit) = self.long.time_limit {
            context.console.stop_after(limit);
        }
        let Some(directory) = &self.long.checkpoint else { return Ok(solver) };
        let every = self.long.checkpoint_every;
        let opened = if context.leads() {
            if let Some(rules) = self.same_rules_in(directory) {
                job["rules"] = rules;
            }
            Checkpoint::open(directory, &job, &context.files.outputs, self.long.shard, every)?
        } else {
            Checkpoint::follow(directory, every)
        };
        // The other ranks wait here until the directory is the leader's.
        context.peers.any(false);
        context.console.signals.wait_for_checkpoint();
        zeckon::internal::set_checkpoint(&mut solver, opened);
        Ok(solver)
    }

    /// All that decides the results.
    fn job(&self, command: Value) -> Value {
        let game = &self.template.game;
        let seats = match &self.seatings[..] {
            [seating] => seating.to_string(),
            _ => format!("all:{}", self.template.seating.seats().len()),
        };
        json!({
            "command": command,
            "game": game.to_string(),
            "rules": rule_text(game),
            "variant": game.variant().to_string(),
            "misere": game.is_misere(),
            "seats": seats,
            "to_move": self.template.to_move,
            "start": match &self.starts {
                Starts::Totals(totals) => totals.name(),
                Starts::Position(position) => position.to_string(),
            },
        })
    }

    /// The rule file of the checkpoint in `directory`, if it is this game's but for comments and the order of lines.
    fn same_rules_in(&self, directory: &Path) -> Option<Value> {
        let ours = &self.template.game;
        let text = Checkpoint::job_in(directory)?.get("rules")?.clone();
        let theirs = Game::from_rules(text.as_str()?).ok()?.with_variant(ours.variant()).with_misere(ours.is_misere());
        (theirs == *ours).then_some(text)
    }

    /// Opens the output. It comes after the checkpoint, in whose directory it may lie.
    pub fn sink(&self, context: &Context, output: &OutputArgs, integers: &[&str]) -> Result<Sink> {
        let mut sink = output.open(context, integers)?;
        if self.is_open() && context.peers.ranks() == 1 {
            sink.end_with_reader();
        }
        Ok(sink)
    }

    pub fn has_checkpoint(&self) -> bool {
        self.long.checkpoint.is_some()
    }

    /// Has `work` answer the requests that the checkpoint has no result for, and shows `emit` all records in order.
    pub fn run(
        &self,
        context: &Context,
        solver: &Solver,
        work: impl FnOnce(&mut dyn Iterator<Item = Request>, Emit) -> Result<()>,
        mut emit: impl FnMut(Record) -> Result<()>,
    ) -> Result<()> {
        let finished: HashMap<String, Value> =
            checkpoint(solver).map(Checkpoint::results).transpose()?.unwrap_or_default();
        // No rank may see a result that another has not.
        context.peers.any(false);
        if !finished.is_empty() {
            context.console.note(&format!(
                "resuming: the checkpoint holds {} finished result(s), which are shown as they were found",
                finished.len()
            ));
        }
        // In order: each kept record, and a gap for each request that `work` has taken.
        let queue = RefCell::new(VecDeque::new());
        let mut unanswered = self.requests()?.filter(|request| {
            let kept = finished.get(&request.key()).and_then(Value::as_object);
            queue.borrow_mut().push_back(kept.cloned());
            kept.is_none()
        });
        let mut last = None;
        let mut is_broken = false;
        let mut flush = |fresh: Option<Record>| {
            // Nothing may follow a record that could not be written.
            if is_broken {
                return Ok(());
            }
            let (mut queue, mut fresh) = (queue.borrow_mut(), fresh);
            while let Some(record) = queue.front_mut().and_then(|next| next.take().or_else(|| fresh.take())) {
                queue.pop_front();
                last = record["n"].as_u64();
                emit(record).inspect_err(|_| is_broken = true)?;
            }
            Ok(())
        };
        let outcome = work(&mut unanswered, &mut |request, record| {
            if let Some(checkpoint) = checkpoint(solver) {
                let kept = checkpoint.finish(&request.key(), &Value::Object(record.clone()));
                checkpoint.tolerate(kept, &*context.console)?;
            }
            flush(Some(record))
        });
        let outcome = outcome.and(flush(None));
        self.conclude(context, solver, outcome, last)
    }

    /// Tells how a run ended whose `last` record was of this n. An open range has no other way to end well.
    fn conclude(&self, context: &Context, solver: &Solver, outcome: Result<()>, last: Option<u64>) -> Result<()> {
        let Err(error) = outcome else { return Ok(()) };
        let signals = &context.console.signals;
        if matches!(error, Error::Cancelled) {
            // All ranks stop together, though a signal may have reached only one.
            let received = context.peers.gather(signals.received().unwrap_or(0).into());
            signals.adopt(received.into_iter().max().unwrap_or(0) as u8);
        }
        // What strikes one rank alone must not leave the others waiting.
        let is_alone = context.peers.ranks() == 1;
        if let Some(n) = last
            && self.is_open()
            && signals.received().is_none()
        {
            let end = |cause: &str| context.console.note(&format!("the range ends at n = {n}: {cause}"));
            match &error {
                Error::TooBig(cause) if is_alone => {
                    end(cause);
                    return Ok(());
                }
                Error::Cancelled => {
                    end("the time limit came");
                    return Ok(());
                }
                Error::Io { source, .. } if is_alone && source.kind() == ErrorKind::BrokenPipe => return Ok(()),
                _ => {}
            }
        }
        if let (Error::Cancelled, Some(checkpoint)) = (&error, checkpoint(solver)) {
            context.console.note(checkpoint.summary());
        }
        Err(error)
    }
}
