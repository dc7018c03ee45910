//! Which device a job takes, and what becomes of the job if that is a GPU and fails.

use std::time::Instant;

use super::machine::device_of;
use super::memory::Plan;
use super::race::CardWork;
use super::runner::{Cost, Runner};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::run::Run;

/// Calls `admit_on` with the GPU that the options name, or with none for the CPU.
///
/// Under [`Device::Auto`] a job takes a GPU if it fits only there, or if its `work` proves faster there.
pub fn on_best_device<'a>(
    runner: Runner<'a>,
    work: Option<CardWork>,
    admit_on: impl Fn(Runner<'a>, Option<&'a Gpu>) -> Result<Plan<'a>>,
) -> Result<Plan<'a>> {
    let solver = runner.solver;
    match runner.device {
        #[cfg(test)]
        Device::Auto if solver.card.is_imposed && runner.may_look_for_gpu() => {
            return admit_on(runner, Some(solver.gpu()?));
        }
        Device::Auto if runner.may_look_for_gpu() => {}
        Device::Auto | Device::Cpu => return admit_on(runner, None),
        Device::Gpu | Device::Adapter(_) | Device::Software => return admit_on(runner, Some(solver.gpu()?)),
    }
    let on_cpu = match admit_on(runner, None) {
        Err(Error::TooBig(reason)) if solver.card.is_found(runner.observer) => {
            let on_gpu = solver.gpu().and_then(|gpu| admit_on(runner, Some(gpu)));
            return on_gpu.map_err(|_| Error::TooBig(reason));
        }
        on_cpu => on_cpu?,
    };
    let Some(work) = work.filter(|work| runner.is_starting && work.is_worth_a_race(runner)) else { return Ok(on_cpu) };
    // A driver that is loaded stays, and takes its memory even if the CPU wins.
    let Ok(beside_driver) = admit_on(runner.beside_driver(), None) else { return Ok(on_cpu) };
    if !solver.card.is_found(runner.observer) {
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
        runner.solver.card.give_up(gpu);
    }
}

/// What a job has found, by which plan and at what cost.
pub struct Done<'a, T> {
    pub found: T,
    pub plan: Plan<'a>,
    pub cost: Cost,
}

/// Runs a `job` by its `plan`. If [`Device::Auto`] has put it on a GPU that fails, `plan_again` plans it for the CPU,
/// where it goes on from its checkpoint if it has one, and else from its start. All ranks must call this together.
pub fn execute<'a, T>(
    mut runner: Runner<'a>,
    mut plan: Plan<'a>,
    plan_again: impl Fn(Runner<'a>) -> Result<Plan<'a>>,
    mut job: impl FnMut(Plan<'a>, &mut Run<'a>) -> Result<T>,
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
        match job(plan, &mut run) {
            Ok(found) => return Ok(Done { found, plan, cost: Cost::since(began, &run, gpu) }),
            Err(failure) if may_fall_back && may_be_of_a_card(&failure) => give_up(runner, gpu, failure),
            Err(failure) => return Err(blaming(gpu, failure)),
        }
        runner.device = Device::Cpu;
        plan = plan_again(runner)?;
    }
}

/// As [`execute`], for a job that has no plan yet.
pub fn plan_and_execute<'a, T>(
    runner: Runner<'a>,
    plan: impl Fn(Runner<'a>) -> Result<Plan<'a>>,
    job: impl FnMut(Plan<'a>, &mut Run<'a>) -> Result<T>,
) -> Result<T> {
    Ok(execute(runner, plan(runner.starting())?, plan, job)?.found)
}
