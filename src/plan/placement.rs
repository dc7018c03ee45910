//! Which device a job takes, and what becomes of the job if that is a GPU and fails.

use std::time::Instant;

use super::card::device_of;
use super::race::CardWork;
use super::runner::{Cost, Runner};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::run::Run;

/// A way to do a job, which has been admitted.
pub trait Placed<'a> {
    /// None on the CPU.
    fn gpu(&self) -> Option<&'a Gpu>;
}

impl<'a> Placed<'a> for Option<&'a Gpu> {
    fn gpu(&self) -> Option<&'a Gpu> {
        *self
    }
}

/// Calls `admit_on` with the GPU that the options name, or with none for the CPU.
///
/// Under [`Device::Auto`] a job takes a GPU if it fits only there, or if its `work` proves faster there.
pub fn on_best_device<'a, T>(
    runner: Runner<'a>,
    work: Option<CardWork>,
    admit_on: impl Fn(Runner<'a>, Option<&'a Gpu>) -> Result<T>,
) -> Result<T> {
    let machine = runner.machine;
    match runner.device {
        #[cfg(test)]
        Device::Auto if machine.card.is_imposed && runner.may_look_for_gpu() => {
            return admit_on(runner, Some(machine.open_gpu()?));
        }
        Device::Auto if runner.may_look_for_gpu() => {}
        Device::Auto | Device::Cpu => return admit_on(runner, None),
        Device::Gpu | Device::Adapter(_) | Device::Software => return admit_on(runner, Some(machine.open_gpu()?)),
    }
    let on_cpu = match admit_on(runner, None) {
        Err(Error::TooBig(reason)) if machine.card.is_found(runner.observer) => {
            let on_gpu = machine.open_gpu().and_then(|gpu| admit_on(runner, Some(gpu)));
            return on_gpu.map_err(|_| Error::TooBig(reason));
        }
        on_cpu => on_cpu?,
    };
    let Some(work) = work.filter(|work| runner.is_starting && work.is_worth_a_race(runner)) else { return Ok(on_cpu) };
    // A driver that is loaded stays, and takes its memory even if the CPU wins.
    let Ok(beside_driver) = admit_on(runner.beside_driver(), None) else { return Ok(on_cpu) };
    if !machine.card.is_found(runner.observer) {
        return Ok(beside_driver);
    }
    let (gpu, on_gpu) = match machine.open_gpu().and_then(|gpu| Ok((gpu, admit_on(runner, Some(gpu))?))) {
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
        runner.machine.card.give_up(gpu);
    }
}

/// What a job has found, and by which of the admitted ways.
pub struct JobDone<T, P> {
    pub found: T,
    pub placed: P,
    pub cost: Cost,
}

/// Admits a job and runs it. If [`Device::Auto`] has put it on a GPU that fails, it is admitted again and run on the
/// CPU: from its checkpoint if it has one, and else from its start. All ranks must call this together.
pub fn admit_and_run<'a, P: Placed<'a>, T>(
    runner: Runner<'a>,
    admit: impl Fn(Runner<'a>) -> Result<P>,
    mut job: impl FnMut(&P, &mut Run<'a>) -> Result<T>,
) -> Result<JobDone<T, P>> {
    let mut runner = Runner { is_starting: true, ..runner };
    let peers = &*runner.machine.peers;
    loop {
        let placed = admit(runner)?;
        let gpu = placed.gpu();
        let devices: Vec<Device> = peers.gather(device_of(gpu).number()).into_iter().map(Device::numbered).collect();
        let may_fall_back = runner.device == Device::Auto && devices.iter().any(|&device| device != Device::Cpu);
        let mut run = runner.run(gpu);
        run.credit(Some(&devices));
        run.shares_failures = may_fall_back && peers.ranks() > 1;

        let began = Instant::now();
        match job(&placed, &mut run) {
            Ok(found) => return Ok(JobDone { found, placed, cost: Cost::since(began, &run, gpu) }),
            Err(failure) if may_fall_back && may_be_of_a_card(&failure) => give_up(runner, gpu, failure),
            Err(failure) => return Err(blaming(gpu, failure)),
        }
        runner.device = Device::Cpu;
    }
}
