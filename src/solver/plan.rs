//! Planning a job: whether it can be done and fits, which device it takes, and what becomes of it if that is a GPU and
//! fails.

use std::time::Instant;

use super::machine::device_of;
use super::memory::{Forecasts, Job, Plan};
use super::race::GpuWork;
use super::request::{CheckedRequest, Engine};
use super::runner::{Cost, Runner};
use crate::device::Device;
use crate::engines::reference::ReferenceTask;
use crate::error::{Error, Result, refuse};
use crate::game::{Counted, MAX_COUNTED, ONLY_MOVES_WHEN_ORDERED};
use crate::gpu::Gpu;
use crate::run::Run;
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
    on_best_device(runner, Some(GpuWork::Expansion(request)), |runner, gpu| admit(runner, request, job, gpu))
}

/// As [`admit_expansion`], for a job that only the graph engine can do in this game. `findings` says in words what it is for.
pub fn admit_graph_job<'a>(runner: Runner<'a>, request: &CheckedRequest, job: Job, findings: &str) -> Result<Plan<'a>> {
    if !matches!(request.engine, Engine::Auto | Engine::Graph) {
        refuse!("only the graph engine finds {findings} here; leave out `engine`");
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

/// Calls `admit_on` with the GPU that the options name, or with none for the CPU.
///
/// Under [`Device::Auto`] a job takes a GPU if it fits only there, or if its `work` proves faster there.
pub fn on_best_device<'a>(
    runner: Runner<'a>,
    work: Option<GpuWork>,
    admit_on: impl Fn(Runner<'a>, Option<&'a Gpu>) -> Result<Plan<'a>>,
) -> Result<Plan<'a>> {
    let solver = runner.solver;
    match runner.device {
        #[cfg(test)]
        Device::Auto if solver.chosen_gpu.is_imposed && runner.may_look_for_gpu() => {
            return admit_on(runner, Some(solver.gpu()?));
        }
        Device::Auto if runner.may_look_for_gpu() => {}
        Device::Auto | Device::Cpu => return admit_on(runner, None),
        Device::Gpu | Device::Adapter(_) | Device::Software => return admit_on(runner, Some(solver.gpu()?)),
    }
    let on_cpu = match admit_on(runner, None) {
        Err(Error::TooBig(reason)) if solver.chosen_gpu.is_found(runner.observer) => {
            let on_gpu = solver.gpu().and_then(|gpu| admit_on(runner, Some(gpu)));
            return on_gpu.map_err(|_| Error::TooBig(reason));
        }
        on_cpu => on_cpu?,
    };
    let Some(work) = work.filter(|work| runner.is_starting && work.is_worth_a_race(runner)) else { return Ok(on_cpu) };
    // A driver that is loaded stays, and takes its memory even if the CPU wins.
    let Ok(beside_driver) = admit_on(runner.beside_driver(), None) else { return Ok(on_cpu) };
    if !solver.chosen_gpu.is_found(runner.observer) {
        return Ok(beside_driver);
    }
    let (gpu, on_gpu) = match solver.gpu().and_then(|gpu| Ok((gpu, admit_on(runner, Some(gpu))?))) {
        Ok(admitted) => admitted,
        Err(reason) => {
            runner.observer.note(&format!("using the CPU: {reason}"));
            return Ok(beside_driver);
        }
    };
    match work.is_faster_on(runner, gpu).and_then(|is_faster| gpu.wait().map(|()| is_faster)) {
        Ok(true) => return Ok(on_gpu),
        Err(failure) if may_be_of_a_card(&failure) => give_up(runner, Some(gpu), failure),
        // Any other error is about the smaller game of the race, which nobody has asked for. A job that
        // is told to stop does so at its first step, where all ranks stop together.
        Ok(false) | Err(_) => {}
    }
    Ok(beside_driver)
}

/// Whether a job that ran on a GPU might have done without this error on the CPU.
fn may_be_of_a_card(error: &Error) -> bool {
    matches!(error, Error::Device(_) | Error::TooBig(_) | Error::Mismatch(_))
}

/// `failure`, in words that name the card and its driver.
fn blaming(gpu: Option<&Gpu>, failure: Error) -> Error {
    match (gpu, failure) {
        (Some(gpu), Error::Mismatch(cause)) => Error::Mismatch(gpu.failed(cause).to_string()),
        (_, failure) => failure,
    }
}

/// Tells why the CPU takes over. Later jobs stay off the card too, unless this one has only met a limit on memory.
fn give_up(runner: Runner, gpu: Option<&Gpu>, failure: Error) {
    let is_sound = matches!(failure, Error::TooBig(_)) && gpu.is_some_and(|gpu| gpu.check().is_ok());
    runner.observer.note(&format!("using the CPU: {}", blaming(gpu, failure)));
    if !is_sound {
        runner.solver.chosen_gpu.give_up(gpu);
    }
}

/// What a job has found, by which plan and at what cost.
pub struct Done<'a, T> {
    pub found: T,
    pub plan: Plan<'a>,
    pub cost: Cost,
}

/// Runs a `job` by its `plan`, on the solver's threads. If [`Device::Auto`] has put it on a GPU that fails, `plan_again`
/// plans it for the CPU, where it goes on from its checkpoint if it has one, and else from its start. All ranks must
/// call this together.
pub fn execute<'a, T: Send>(
    mut runner: Runner<'a>,
    mut plan: Plan<'a>,
    plan_again: impl Fn(Runner<'a>) -> Result<Plan<'a>>,
    mut job: impl FnMut(Plan<'a>, &mut Run<'a>) -> Result<T> + Send,
) -> Result<Done<'a, T>> {
    let peers = &*runner.solver.peers;
    loop {
        let gpu = plan.gpu;
        let devices: Vec<Device> = peers.gather(device_of(gpu).number()).into_iter().map(Device::numbered).collect();
        let may_fall_back = runner.device == Device::Auto && devices.iter().any(|&device| device != Device::Cpu);
        let mut run = runner.run(gpu);
        run.credit(Some(&devices));
        run.shares_failures = may_fall_back && peers.ranks() > 1;

        let began = Instant::now();
        match runner.solver.pool.install(|| job(plan, &mut run)) {
            Ok(found) => return Ok(Done { found, plan, cost: Cost::since(began, &run, gpu) }),
            Err(failure) if may_fall_back && may_be_of_a_card(&failure) => give_up(runner, gpu, failure),
            Err(failure) => return Err(blaming(gpu, failure)),
        }
        runner.device = Device::Cpu;
        plan = plan_again(runner)?;
    }
}

/// As [`execute`], for a job that has no plan yet.
pub fn plan_and_execute<'a, T: Send>(
    runner: Runner<'a>,
    plan: impl Fn(Runner<'a>) -> Result<Plan<'a>>,
    job: impl FnMut(Plan<'a>, &mut Run<'a>) -> Result<T> + Send,
) -> Result<T> {
    Ok(execute(runner, plan(runner.starting())?, plan, job)?.found)
}
