//! How long games last: over all of them, or over a sample.

use std::time::Instant;

use super::admission::{admit, naming_largest, on_best_device};
use super::engine::Engine;
use super::gain::Work;
use super::question::Question;
use super::runner::{Cost, Runner};
use super::sizing::Job;
use crate::error::{Result, refuse};
use crate::gpu::Gpu;
use crate::lengths::{self, Lengths, LengthsJob, Measure, Method};
use crate::reference::Reference;
use crate::simulate::{Lineup, Sampling, Strategy, sample_lengths};

pub fn check_method(measure: Measure, method: Method) -> Result<()> {
    if measure == Measure::Random && method == Method::Exact {
        refuse!("the random measure has no exact method; use `method = float` or `method = moments`");
    }
    Ok(())
}

/// The GPU that [`lengths()`] would run on, if it can run.
pub fn admit_lengths<'a>(runner: Runner<'a>, question: &Question, method: Method) -> Result<Option<&'a Gpu>> {
    naming_largest(runner, question, |runner, question| admit_method(runner, question, method))
}

fn admit_method<'a>(runner: Runner<'a>, question: &Question, method: Method) -> Result<Option<&'a Gpu>> {
    let machine = runner.machine;
    match (question.engine, method) {
        (Engine::Sweep, _) => refuse!("the sweep engine finds only winners; leave out `engine`"),
        (Engine::Reference, Method::Exact) => {
            machine.require_cpu("the reference engine")?;
            machine.require_alone("the reference engine")?;
            admit(runner.sizer(None), question, Job::ReferenceLengths)?;
            return Ok(None);
        }
        (Engine::Reference, _) => refuse!("the reference engine has only `method = exact`"),
        (_, Method::Exact) => {}
        (_, Method::Float | Method::Moments) => machine.require_alone("this method")?,
    }
    let work = || match method {
        Method::Exact | Method::Float => Work::histogram(question.positions),
        Method::Moments => Work::expansion(question.positions),
    };
    on_best_device(runner, work, |gpu| {
        admit(runner.sizer(gpu), question, Job::Lengths(method))?;
        if let Some(gpu) = gpu {
            lengths::check_bindings(gpu, question.rules(), method)?;
        }
        Ok(gpu)
    })
}

/// The lengths of all games, by search.
pub fn lengths(runner: Runner, question: &Question, measure: Measure, method: Method) -> Result<(Lengths, Cost)> {
    let gpu = admit_lengths(runner, question, method)?;
    let job = LengthsJob {
        rules: question.rules(),
        seats: question.seating().len(),
        measure,
        method,
        gpu,
        peers: &*runner.machine.peers,
        checkpoint: runner.checkpoint,
        key: &question.key(),
    };
    let run = &runner.run(gpu);
    let began = Instant::now();
    let lengths = if question.engine == Engine::Reference {
        Lengths::from_counts(Reference::explore(job.rules, run)?.games(run)?, job.seats)
    } else {
        runner.machine.pool.install(|| lengths::find(&job, run))?
    };
    Ok((lengths, Cost::since(began, run, gpu)))
}

/// The lengths of games that are played out. `strategies` are one for all seats, or one for each.
pub fn simulate(
    runner: Runner,
    question: &Question,
    strategies: &[Strategy],
    sampling: Sampling,
) -> Result<(Lengths, Cost)> {
    let rules = question.rules();
    runner.machine.require_alone("simulation")?;
    let lineup = Lineup::new(&question.subject.game, question.seating(), question.first_seat + 1, strategies)?;
    // A simulation plays as many games at once as there is room for, so it needs no admission.
    let gpu = on_best_device(runner, || Work::simulation(sampling.samples(), rules.n), Ok)?;
    let run = &runner.run(gpu);
    let began = Instant::now();
    let counts = runner.machine.pool.install(|| sample_lengths(rules, &lineup, sampling, gpu, run))?;
    Ok((Lengths::from_sample(counts, question.seating().len()), Cost::since(began, run, gpu)))
}
