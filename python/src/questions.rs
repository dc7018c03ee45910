//! The calls that answer with records, as JSON. Those that search add each to a list, `finished`, and return whether
//! one result was asked for and not a list.

use pyo3::prelude::*;
use pyo3::types::PyList;
use serde_json::Value;
use zeckon::records::{self, Record};
use zeckon::{
    CensusBy, Devices, Error, Game, Measure, Observer, Request, SeriesRun, Simulation, Solver, Strategy, Task,
};

use crate::errors::Raising;
use crate::job::{Job, Watch, sizes};
use crate::keywords::{Keywords, required};
use crate::requests::{Asked, Seatings};
use crate::results::{Keeper, collect};
use crate::strategy::Term;

const MAX_SAMPLES: u64 = 1 << 53;

pub fn json_of_one(record: Record) -> String {
    Value::Object(record).to_string()
}

fn json_of_list(records: Vec<Record>) -> String {
    Value::from_iter(records).to_string()
}

/// Keeps the record of each result of `run`.
fn keep_all<T>(
    run: &SeriesRun<T>,
    watch: &Watch,
    keeper: &mut Keeper,
    record: impl Fn(&Request, &T) -> zeckon::Result<Record>,
) -> zeckon::Result<()> {
    let outcome = run.run(|request, result| keeper.keep(record(request, &result)?));
    if let (Err(Error::Cancelled), Some(summary)) = (&outcome, run.checkpoint_summary()) {
        watch.note(summary);
    }
    outcome
}

/// Runs a `job` that finds one record for each request that is `asked`.
fn answer_each(
    job: Job,
    finished: &Bound<PyList>,
    asked: &Asked,
    answer: impl Fn(&Solver, &Request) -> zeckon::Result<Record> + Sync,
) -> PyResult<bool> {
    let watch = job.watch.clone();
    collect(job, finished, |solver, keeper| {
        keeper.expect(&asked.series)?;
        for request in asked.series.requests()? {
            if watch.cancelled() {
                return Err(Error::Cancelled);
            }
            keeper.keep(answer(solver, &request)?)?;
        }
        Ok(())
    })?;
    Ok(asked.is_one)
}

#[pyfunction]
pub fn solve(finished: &Bound<PyList>, keywords: Keywords, display: Py<PyAny>) -> PyResult<bool> {
    let Asked { mut series, is_one } = keywords.asked(Seatings::Any)?;
    keywords.set_engine(&mut series.request)?;
    series.request.stats = keywords.flag("stats")?;
    series.request.double_check = keywords.flag("double_check")?;
    series.request.save = keywords.output_path("save")?;
    keywords.set_checkpoint(&mut series)?;
    let job = Job::timed(keywords, display)?;
    let watch = job.watch.clone();
    collect(job, finished, |solver, keeper| {
        keeper.expect(&series)?;
        keep_all(&solver.solve_series(&series)?, &watch, keeper, records::solution)
    })?;
    Ok(is_one)
}

#[pyfunction]
pub fn lengths(finished: &Bound<PyList>, keywords: Keywords, display: Py<PyAny>) -> PyResult<bool> {
    let Asked { mut series, is_one } = keywords.asked(Seatings::One)?;
    keywords.set_engine(&mut series.request)?;
    keywords.set_count(&mut series.request)?;
    keywords.set_checkpoint(&mut series)?;
    let measure: Measure = keywords.parsed("measure")?.unwrap_or_default();
    let method = keywords.parsed("method")?.unwrap_or(measure.usual_method());
    let job = Job::timed(keywords, display)?;
    let watch = job.watch.clone();
    collect(job, finished, |solver, keeper| {
        keeper.expect(&series)?;
        let run = solver.lengths_series(&series, measure, method)?;
        keep_all(&run, &watch, keeper, |request, found| Ok(records::lengths(request, measure, method, found)))
    })?;
    Ok(is_one)
}

#[pyfunction]
pub fn simulate(finished: &Bound<PyList>, keywords: Keywords, display: Py<PyAny>) -> PyResult<bool> {
    let mut asked = keywords.asked(Seatings::One)?;
    keywords.set_count(&mut asked.series.request)?;
    let samples = keywords.whole("samples", 1..=MAX_SAMPLES)?;
    let seed = keywords.whole("seed", 0..=u64::MAX)?.unwrap_or(0);
    let mut strategies = keywords.parsed_list("strategy")?;
    if strategies.is_empty() {
        strategies.push(Strategy::Random);
    }
    answer_each(Job::timed(keywords, display)?, finished, &asked, |solver, request| {
        let mut simulation = Simulation::usual(request.start.total(), strategies.clone());
        simulation.samples = samples.unwrap_or(simulation.samples);
        simulation.seed = seed;
        Ok(records::simulation(request, &simulation, &solver.simulate(request, &simulation)?))
    })
}

#[pyfunction]
pub fn estimate(finished: &Bound<PyList>, keywords: Keywords, display: Py<PyAny>) -> PyResult<bool> {
    let asked = keywords.asked(Seatings::One)?;
    let ranks = keywords.whole("ranks", 1..=u16::MAX.into())?.unwrap_or(1) as usize;
    // These sizes are of the run that is imagined, and do not limit this call.
    let imagined = Solver::new(sizes(&keywords)?).or_raise()?;
    answer_each(Job::on_host(keywords, display)?, finished, &asked, |_, request| {
        records::estimate(request, ranks, &imagined.estimate(request, ranks)?)
    })
}

#[pyfunction]
pub fn census(finished: &Bound<PyList>, keywords: Keywords, display: Py<PyAny>) -> PyResult<bool> {
    let mut series = keywords.asked(Seatings::One)?.series;
    keywords.set_engine(&mut series.request)?;
    let by = keywords.parsed("by")?.unwrap_or(CensusBy::Grundy);
    collect(Job::timed(keywords, display)?, finished, |solver, keeper| {
        solver.admit(&series.largest()?, Task::Census(by))?;
        for request in series.requests()? {
            for class in solver.census(&request, by)? {
                keeper.keep(records::census_class(&request, by, &class))?;
            }
        }
        Ok(())
    })?;
    Ok(false)
}

#[pyfunction]
pub fn analyze(keywords: Keywords, display: Py<PyAny>) -> PyResult<String> {
    let request = keywords.request_from("position", &keywords.game()?, &[keywords.seating()?])?;
    let mut request = required("position", request)?;
    keywords.set_engine(&mut request)?;
    let analysis = Job::new(keywords, display)?.run(|solver| solver.situation(&request)?.analyze())?;
    Ok(json_of_one(records::analysis(&request, &analysis)))
}

#[pyfunction]
pub fn threshold(finished: &Bound<PyList>, keywords: Keywords, display: Py<PyAny>) -> PyResult<bool> {
    let up_to = required("up_to", keywords.whole("up_to", 1..=Game::MAX_TOTAL)?)?;
    let mut largest = Request::new(keywords.game()?, up_to).or_blame("up_to")?;
    keywords.set_engine(&mut largest)?;
    let seatings = keywords.seatings(Seatings::Any)?;
    let mut asked = Asked { series: zeckon::Series::new(largest, None), is_one: seatings.is_one() };
    asked.series.seatings = seatings.into_vec();
    asked.series.check().or_raise()?;
    collect(Job::new(keywords, display)?, finished, |solver, keeper| {
        for request in asked.series.requests()? {
            let (found, outcome) = solver.threshold_so_far(&request, up_to);
            if let Some(found) = found {
                keeper.keep(records::threshold(&request, &found))?;
            }
            outcome?;
        }
        Ok(())
    })?;
    Ok(asked.is_one)
}

#[pyfunction]
pub fn theorems(finished: &Bound<PyList>, keywords: Keywords, display: Py<PyAny>) -> PyResult<bool> {
    let up_to = required("up_to", keywords.whole("up_to", 1..=Game::MAX_TOTAL)?)?;
    collect(Job::new(keywords, display)?, finished, |solver, keeper| {
        solver.check_claims(up_to, |claim, verdict| keeper.keep(records::verdict(claim, &verdict)?))
    })?;
    Ok(false)
}

/// The request of `rules` and `terms`, which have no start but the usual one.
fn request_of_rules(keywords: Keywords) -> PyResult<Request> {
    let n = required("n", keywords.whole("n", 1..=Game::MAX_TOTAL)?)?;
    let mut request = Request::new(keywords.game()?, n).or_blame("n")?;
    request.seating = keywords.seating()?;
    keywords.finish()?;
    Ok(request)
}

#[pyfunction]
pub fn rules(keywords: Keywords) -> PyResult<String> {
    let request = request_of_rules(keywords)?;
    Ok(json_of_list(records::moves_in_play(&request).or_raise()?))
}

#[pyfunction]
pub fn terms(keywords: Keywords) -> PyResult<Vec<Term>> {
    Ok(request_of_rules(keywords)?.terms().or_raise()?.into_iter().map(Term::new).collect())
}

#[pyfunction]
pub fn devices(py: Python, display: Py<PyAny>) -> PyResult<String> {
    let devices = py.detach(Devices::find);
    if let Some(advice) = devices.advice {
        display.call_method1(py, "note", (advice,))?;
    }
    Ok(json_of_list(devices.adapters.iter().map(records::adapter).collect()))
}
