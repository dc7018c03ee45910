//! What a job is run with, and what it cost.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::machine::{Solver, device_of};
use super::memory::{Site, Sizer, beyond_allowance};
use crate::device::Device;
use crate::error::{Error, Result, refuse};
use crate::gpu::Gpu;
use crate::run::{Observer, Run};
use crate::store::Checkpoint;
use crate::text::{needed_size, size};

/// A solver, with all that may differ from one call to the next.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    pub solver: &'a Solver,
    pub observer: &'a dyn Observer,
    /// The solver's device, unless a GPU has failed this job.
    pub device: Device,
    /// Where unfinished work is kept, and resumed from.
    pub checkpoint: Option<&'a Checkpoint>,
    /// Requests up to this n may follow, and can share a sweep's tables with this one.
    pub largest_n: u64,
    /// So many jobs share the memory.
    pub jobs_at_once: usize,
    /// What the caller keeps in memory while a job runs.
    pub held_bytes: u64,
    /// Whether it only asks if a job would fit, which other ranks may not be asking.
    pub is_dry_run: bool,
    /// Whether the job that it admits will start at once, so that timing the devices is of use.
    pub is_starting: bool,
    /// Whether a GPU's driver is about to be loaded.
    pub expects_driver: bool,
}

impl Solver {
    /// Counts so many `bytes` in all, in which the caller keeps results, against its memory from now on. It fails if
    /// there is no room for them. A smaller figure than an earlier one changes nothing.
    pub fn set_aside(&self, bytes: u64) -> Result<()> {
        let set_aside = &self.set_aside;
        let room = self.runner().sizer(None).room() + beyond_allowance(set_aside.load(Relaxed));
        if beyond_allowance(bytes) > room {
            return Err(Error::TooBig(format!(
                "keeping the results needs about {}, and only {} is left beside the program ({}); ask for fewer at a \
                 time",
                needed_size(bytes as f64),
                size(room as f64),
                self.memory.source
            )));
        }
        set_aside.fetch_max(bytes, Relaxed);
        Ok(())
    }

    pub(crate) fn runner(&self) -> Runner<'_> {
        Runner {
            solver: self,
            observer: &*self.observer,
            device: self.device,
            checkpoint: None,
            largest_n: 0,
            jobs_at_once: 1,
            held_bytes: 0,
            is_dry_run: false,
            is_starting: false,
            expects_driver: false,
        }
    }
}

impl<'a> Runner<'a> {
    /// The runner for a job that starts as soon as it is planned.
    pub fn starting(self) -> Self {
        Self { is_starting: true, ..self }
    }

    /// The runner for jobs that will not run. It says nothing, and reads no checkpoint.
    pub fn dry_run(self) -> Self {
        Self { observer: &(), checkpoint: None, is_dry_run: true, is_starting: false, ..self }
    }

    /// The runner for jobs that run while the caller keeps so many more bytes.
    pub fn beside(self, bytes: u64) -> Self {
        Self { held_bytes: self.held_bytes + bytes, ..self }
    }

    pub fn beside_driver(self) -> Self {
        Self { expects_driver: true, ..self }
    }

    /// Refuses a GPU that was asked for, for `work` that has no kernel.
    pub fn require_cpu(self, work: &str) -> Result<()> {
        if !self.device.allows_cpu() {
            refuse!("{work} runs only on the CPU; leave out `device = {}`", self.device);
        }
        if self.device == Device::Auto && self.solver.gpu_memory.is_some() {
            refuse!("{work} runs only on the CPU; leave out `gpu_memory`");
        }
        Ok(())
    }

    /// Fails if the observer wants to stop. Ranks must stop together, and so do that only within a job.
    pub fn check_cancelled(self) -> Result<()> {
        if self.solver.is_alone() && self.observer.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Whether there may be a GPU, and memory enough to load the drivers that would tell.
    pub fn may_look_for_gpu(self) -> bool {
        self.solver.chosen_gpu.may_serve() && Sizer::new(self.solver, Site::AnyGpu, 0).room() > 0
    }

    /// Sizes jobs that run on `gpu`, or without one.
    pub fn sizer(self, gpu: Option<&'a Gpu>) -> Sizer<'a> {
        let sizer = Sizer::new(self.solver, gpu.map_or(Site::Cpu, Site::Gpu), self.largest_n).beside(self.held_bytes);
        if self.expects_driver || self.solver.chosen_gpu.has_loaded_drivers() { sizer.beside_driver() } else { sizer }
    }

    /// The context of one job. Its data may take what the program and a GPU's driver leave.
    pub fn run(self, gpu: Option<&'a Gpu>) -> Run<'a> {
        let run = Run::new(self.observer, self.sizer(gpu).room() / self.jobs_at_once as u64);
        run.credit(Some(&[device_of(gpu)]));
        run
    }
}

/// Where a job's time and memory went.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Profile {
    /// The name and the seconds of each phase. The names are for people, and may change.
    pub phases: Vec<(&'static str, f64)>,
    /// The most host memory that its data took.
    pub host_bytes: u64,
    /// The most GPU memory.
    pub gpu_bytes: u64,
}

/// Where a job ran, and what it took.
pub struct Cost {
    pub device: Device,
    pub devices: Option<Vec<Device>>,
    pub seconds: f64,
    pub profile: Profile,
}

impl Cost {
    /// The cost of a job that has just ended.
    pub fn since(began: Instant, run: &Run, gpu: Option<&Gpu>) -> Self {
        let profile =
            Profile { phases: run.phases(), host_bytes: run.peak(), gpu_bytes: gpu.map_or(0, Gpu::take_peak) };
        Self { device: device_of(gpu), devices: run.devices(), seconds: began.elapsed().as_secs_f64(), profile }
    }

    /// The cost of this `share` of the job, which had all of its memory.
    pub fn share(&self, share: f64) -> Self {
        let phases = self.profile.phases.iter().map(|&(name, seconds)| (name, share * seconds)).collect();
        let profile = Profile { phases, ..self.profile };
        Self { device: self.device, devices: self.devices.clone(), seconds: share * self.seconds, profile }
    }
}
