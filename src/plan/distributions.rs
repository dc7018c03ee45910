//! How long games last: over all of them, or over a sample.

use super::admission::{LayerRoute, admit_layers, naming_largest};
use super::engine::Engine;
use super::placement::{admit_and_run, on_best_device};
use super::question::Question;
use super::race::CardWork;
use super::runner::{Cost, Runner};
use super::sizing::Job;
use crate::error::{Error, Result, refuse};
use crate::game::Stretch;
use crate::lengths::{self, Forecast, Lengths, LengthsJob, Measure, Method};
use crate::reference::Reference;
use crate::run::{Run, return_freed_memory};
use crate::simulate::{Lineup, Sampling, Strategy, sample_lengths};

/// A forecast allows for the gaps that the allocator leaves among the layers. A job that has none keeps this share of
/// its memory free for them. They were measured at up to 14% of its data.
const SHARE_OF_GAPS: f64 = 0.2;

pub fn check_method(measure: Measure, method: Method) -> Result<()> {
    if measure == Measure::Random && method == Method::Exact {
        refuse!("the random measure has no exact method; use `method = float` or `method = moments`");
    }
    if measure == Measure::Random && method == Method::Count {
        refuse!("`method = count` counts every game once; leave out `measure`, or use `method = moments`");
    }
    Ok(())
}

/// How [`lengths()`] would run, if it can.
pub fn admit_lengths<'a>(runner: Runner<'a>, question: &Question, method: Method) -> Result<LayerRoute<'a>> {
    naming_largest(runner, question, |runner, question| admit_method(runner, question, method))
}

fn admit_method<'a>(runner: Runner<'a>, question: &Question, method: Method) -> Result<LayerRoute<'a>> {
    let machine = runner.machine;
    let counted = question.counted_moves()?;
    match (question.wants.engine, method) {
        (Engine::Sweep, _) => refuse!("the sweep engine finds only winners; leave out `engine`"),
        (Engine::Reference, Method::Exact) => {
            runner.require_cpu("the reference engine")?;
            machine.require_alone("the reference engine")?;
            return admit_layers(runner, question, Job::ReferenceLengths, None);
        }
        (Engine::Reference, _) => refuse!("the reference engine has only `method = exact`"),
        (_, Method::Exact) => {}
        (_, Method::Float | Method::Moments | Method::Count) => machine.require_alone("this method")?,
    }
    let work = match method {
        Method::Exact | Method::Float => CardWork::Histogram(question, method),
        Method::Moments | Method::Count => CardWork::Expansion(question),
    };
    on_best_device(runner, Some(work), |runner, gpu| {
        let route = admit_layers(runner, question, Job::Lengths(method), gpu)?;
        if let Some(gpu) = gpu
            && question.has_forecast()
        {
            let forecast = Forecast::new(route.stretch.apply(question.rules()), counted.clone())?;
            lengths::check_bindings(gpu, &forecast, method)?;
        }
        Ok(route)
    })
}

/// The lengths of all games, by search.
pub fn lengths(runner: Runner, question: &Question, measure: Measure, method: Method) -> Result<(Lengths, Cost)> {
    let admit = |runner| admit_lengths(runner, question, method);
    let done = admit_and_run(runner, admit, |&route, run| {
        if !question.has_forecast() {
            run.memory -= (SHARE_OF_GAPS * run.memory as f64) as u64;
        }
        find_lengths(runner, question, measure, method, route, run)
    })?;
    Ok((done.found, done.cost))
}

fn find_lengths(
    runner: Runner,
    question: &Question,
    measure: Measure,
    method: Method,
    LayerRoute { gpu, stretch }: LayerRoute,
    run: &Run,
) -> Result<Lengths> {
    let rules = question.rules();
    let counted = &question.counted_moves()?;
    let seats = question.seating().len();
    if question.wants.engine == Engine::Reference {
        let counts = Reference::explore(rules, run)?.games(rules, counted, run)?;
        return Ok(Lengths::from_counts(counts, seats));
    }

    let find_in = |stretch: Stretch| {
        let job = LengthsJob {
            rules: &stretch.apply(rules),
            counted,
            seats,
            measure,
            method,
            gpu,
            peers: &*runner.machine.peers,
            checkpoint: runner.checkpoint,
            key: &question.key(),
        };
        runner.machine.pool.install(|| lengths::find(&job, run))
    };
    // Without a forecast, only the attempt tells that a game needs thinner layers.
    let may_try_again =
        || !question.has_forecast() && runner.machine.is_alone() && Stretch::MOST.apply(rules).drops != rules.drops;
    match find_in(stretch) {
        Err(Error::TooBig(_)) if may_try_again() => {
            return_freed_memory();
            find_in(Stretch::MOST)
        }
        outcome => outcome,
    }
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
    let counted = question.counted_moves()?;
    // A simulation plays as many games at once as there is room for, so it needs no admission.
    let place =
        |runner| on_best_device(runner, Some(CardWork::Simulation(question, &lineup, sampling)), |_, gpu| Ok(gpu));
    let done = admit_and_run(runner, place, |&gpu, run| {
        runner.machine.pool.install(|| sample_lengths(rules, &counted, &lineup, sampling, gpu, run))
    })?;
    Ok((Lengths::from_sample(done.found, question.seating().len()), done.cost))
}
