//! Planning a job: it is refused here if it cannot be done or does not fit.

use super::memory::{Forecasts, Job, Plan};
use super::placement::on_best_device;
use super::race::CardWork;
use super::request::{CheckedRequest, Engine};
use super::runner::Runner;
use crate::error::{Error, Result, refuse};
use crate::game::size::MAX_COUNTED;
use crate::game::{Counted, ONLY_MOVES_WHEN_ORDERED};
use crate::gpu::Gpu;
use crate::reference::ReferenceTask;
use crate::text::{needed_size, size};

/// The plan of `job` on `gpu`, or without one, if it fits.
pub fn admit<'a>(runner: Runner<'a>, request: &CheckedRequest, job: Job, gpu: Option<&'a Gpu>) -> Result<Plan<'a>> {
    check_ordered(runner, request)?;
    let sizer = runner.sizer(gpu);
    let plan = sizer.plan(&Forecasts::new(request), job)?;
    if let Some(shortage) = plan.need.and_then(|need| sizer.shortage(need)) {
        let about = if plan.is_lower_bound { "more than" } else { "about" };
        let place = if shortage.is_on_gpu { " on the GPU" } else { "" };
        return Err(Error::TooBig(format!(
            "n = {} needs {about} {}{place}; {} is available ({})",
            request.n(),
            needed_size(shortage.needed),
            size(shortage.limit.bytes as f64),
            shortage.limit.source
        )));
    }
    if request.is_sized() && request.n() > MAX_COUNTED {
        // Memory would do, but the count itself refuses such an n.
        request.count()?;
    }
    Ok(plan)
}

/// Refuses what no job of the ordered game can do, if that is the game.
pub fn check_ordered(runner: Runner, request: &CheckedRequest) -> Result<()> {
    if !request.is_ordered() {
        return Ok(());
    }
    runner.require_cpu("the ordered game")?;
    runner.solver.require_alone("the ordered game")?;
    if request.wants_table {
        refuse!("the ordered game has no tables; leave out `save`");
    }
    if request.counted != Counted::Moves {
        refuse!("{ONLY_MOVES_WHEN_ORDERED}");
    }
    if matches!(request.engine, Engine::Graph | Engine::Sweep) {
        refuse!("the {} engine cannot answer the ordered game; leave out `engine`", request.engine);
    }
    Ok(())
}

/// As [`admit`], for a `task` of the reference solver.
pub fn admit_reference<'a>(runner: Runner<'a>, request: &CheckedRequest, task: ReferenceTask) -> Result<Plan<'a>> {
    check_ordered(runner, request)?;
    if request.engine == Engine::Ordered {
        refuse!("the ordered engine finds only winners; leave out `engine`");
    }
    runner.require_cpu("the reference engine")?;
    runner.solver.require_alone("the reference engine")?;
    admit(runner, request, Job::Reference(task), None)
}

/// As [`admit`], on the best device for a job that expands the whole game.
pub fn admit_expansion<'a>(runner: Runner<'a>, request: &CheckedRequest, job: Job) -> Result<Plan<'a>> {
    runner.solver.require_alone("the graph engine")?;
    on_best_device(runner, Some(CardWork::Expansion(request)), |runner, gpu| admit(runner, request, job, gpu))
}

/// As [`admit_expansion`], for a job that only the graph engine can do. `findings` says in words what it is for.
pub fn admit_graph_job<'a>(runner: Runner<'a>, request: &CheckedRequest, job: Job, findings: &str) -> Result<Plan<'a>> {
    if !matches!(request.engine, Engine::Auto | Engine::Graph) {
        refuse!("only the graph engine finds {findings}; leave out `engine`");
    }
    admit_expansion(runner, request, job)
}

/// Calls `plan`. If that refuses a sized game as too big, the refusal gains the largest n that it would pass.
pub fn naming_largest<'a, T>(
    runner: Runner<'a>,
    request: &CheckedRequest,
    plan: impl Fn(Runner<'a>, &CheckedRequest) -> Result<T>,
) -> Result<T> {
    let reason = match plan(runner, request) {
        Err(Error::TooBig(reason)) if request.is_sized() => reason,
        outcome => return outcome,
    };
    if runner.checkpoint.is_some() && plan(runner.dry_run(), request).is_ok() {
        return Err(Error::TooBig(format!(
            "to go on in the order that the checkpoint was saved in, {reason}; allow that much, or start afresh, which \
             would fit, by giving `checkpoint` another directory"
        )));
    }
    let passes = |n| match plan(runner.dry_run(), &request.at(n)?) {
        Ok(_) => Ok(true),
        Err(Error::TooBig(_)) => Ok(false),
        Err(error) => Err(error),
    };
    Err(Error::TooBig(match largest_below(request.n().min(MAX_COUNTED), passes)? {
        0 => format!("{reason}; no n fits"),
        largest => format!("{reason}; the largest n that fits is {largest}"),
    }))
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
