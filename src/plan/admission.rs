//! Before a job starts: whether it fits.

use super::engine::Engine;
use super::placement::{Placed, on_best_device};
use super::question::Question;
use super::race::CardWork;
use super::runner::Runner;
use super::sizing::{Job, Shortage, Sizer};
use super::stretches::{Forecasts, StretchedNeed};
use crate::error::{Error, Result, refuse};
use crate::game::Stretch;
use crate::game::size::{GameSize, MAX_COUNTED};
use crate::gpu::Gpu;
use crate::run::Need;
use crate::text::{needed_size, size};

/// How a figure stands to what a job really needs.
#[derive(Clone, Copy)]
pub enum Certainty {
    About,
    MoreThan,
}

/// Refuses a complete game that does not fit. Any other has no known size, and is stopped if it outgrows the limit; so
/// is a job that would need a forecast where there is none.
///
/// Returns the order in which the job is to make its layers, if it makes any.
pub fn admit(sizer: Sizer, question: &Question, job: Job) -> Result<Stretch> {
    let rules = question.rules();
    if !rules.is_complete() {
        return Ok(Stretch::NONE);
    }
    if job.needs_forecast() && !question.has_forecast() {
        let least = job.least_need(GameSize::positions(rules)?.as_f64(), rules.moves.len());
        admit_need(sizer, question, least, Certainty::MoreThan)?;
        return Ok(Stretch::NONE);
    }
    if rules.n <= MAX_COUNTED {
        let StretchedNeed { stretch, need } = sizer.best_order(&Forecasts::new(question), job)?;
        admit_need(sizer, question, need, Certainty::About)?;
        return Ok(stretch);
    }
    admit_need(sizer, question, sizer.need(&question.at(MAX_COUNTED)?, job)?, Certainty::MoreThan)?;
    // Memory would do, but the count itself refuses such an n.
    GameSize::of(rules)?;
    Ok(Stretch::NONE)
}

/// Where and in which order a job makes its layers.
#[derive(Clone, Copy)]
pub struct LayerRoute<'a> {
    pub gpu: Option<&'a Gpu>,
    pub stretch: Stretch,
}

impl<'a> Placed<'a> for LayerRoute<'a> {
    fn gpu(&self) -> Option<&'a Gpu> {
        self.gpu
    }
}

/// As [`admit`], for a job that makes layers on `gpu`, or without one.
pub fn admit_layers<'a>(
    runner: Runner<'a>,
    question: &Question,
    job: Job,
    gpu: Option<&'a Gpu>,
) -> Result<LayerRoute<'a>> {
    Ok(LayerRoute { gpu, stretch: admit(runner.sizer(gpu), question, job)? })
}

/// As [`admit_layers`], on the best device for a job that expands the whole game.
pub fn admit_expansion<'a>(runner: Runner<'a>, question: &Question, job: Job) -> Result<LayerRoute<'a>> {
    on_best_device(runner, Some(CardWork::Expansion(question)), |runner, gpu| admit_layers(runner, question, job, gpu))
}

/// Admits a job that only the graph engine can do. `findings` says in words what it is for.
pub fn admit_graph_job<'a>(
    runner: Runner<'a>,
    question: &Question,
    job: Job,
    findings: &str,
) -> Result<LayerRoute<'a>> {
    if !matches!(question.wants.engine, Engine::Auto | Engine::Graph) {
        refuse!("only the graph engine finds {findings}; leave out `engine`");
    }
    runner.machine.require_alone("the graph engine")?;
    naming_largest(runner, question, |runner, question| admit_expansion(runner, question, job))
}

/// As [`admit`], for a job whose `need` is known.
pub fn admit_need(sizer: Sizer, question: &Question, need: Need, certainty: Certainty) -> Result<()> {
    match sizer.shortage(need) {
        Some(shortage) => Err(Error::TooBig(shortage_in_words(question.rules().n, shortage, certainty))),
        None => Ok(()),
    }
}

pub fn shortage_in_words(n: u64, Shortage { needed, limit, is_on_gpu }: Shortage, certainty: Certainty) -> String {
    let about = match certainty {
        Certainty::About => "about",
        Certainty::MoreThan => "more than",
    };
    let place = if is_on_gpu { " on the GPU" } else { "" };
    format!(
        "n = {n} needs {about} {}{place}; {} is available ({})",
        needed_size(needed),
        size(limit.bytes as f64),
        limit.source
    )
}

/// Runs the whole `admission` of a job. Its refusal of a complete game gains the largest n that it would pass.
pub fn naming_largest<'a, T>(
    runner: Runner<'a>,
    question: &Question,
    admission: impl Fn(Runner<'a>, &Question) -> Result<T>,
) -> Result<T> {
    let reason = match admission(runner, question) {
        Err(Error::TooBig(reason)) if question.rules().is_complete() => reason,
        outcome => return outcome,
    };
    let passes = |n| match admission(runner.dry_run(), &question.at(n)?) {
        Ok(_) => Ok(true),
        Err(Error::TooBig(_)) => Ok(false),
        Err(error) => Err(error),
    };
    if runner.checkpoint.is_some() && admission(runner.dry_run(), question).is_ok() {
        return Err(Error::TooBig(format!(
            "to go on in the order that the checkpoint was saved in, {reason}; allow that much, or start afresh, which \
             would fit, by giving `checkpoint` another directory"
        )));
    }
    Err(too_big(&reason, question.rules().n.min(MAX_COUNTED), passes))
}

/// The refusal of an n that `fails` for this `reason`, with the largest that `passes`.
pub fn too_big(reason: &str, fails: u64, passes: impl Fn(u64) -> Result<bool>) -> Error {
    match largest_below(fails, passes) {
        Ok(0) => Error::TooBig(format!("{reason}; no n fits")),
        Ok(largest) => Error::TooBig(format!("{reason}; the largest n that fits is {largest}")),
        Err(error) => error,
    }
}

/// An n below `fails` that `passes`, while the next does not; or 0.
fn largest_below(mut fails: u64, passes: impl Fn(u64) -> Result<bool>) -> Result<u64> {
    let mut largest = 0;
    while largest + 1 < fails {
        // Small n are cheap to size, so the search doubles before it halves.
        let trial = (2 * largest + 1).min(largest.midpoint(fails));
        if passes(trial)? {
            largest = trial;
        } else {
            fails = trial;
        }
    }
    Ok(largest)
}
