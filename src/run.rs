//! What every engine is handed besides its problem: a memory limit, and someone to report to.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use parking_lot::Mutex;

use crate::device::Device;
use crate::error::{Error, Result};
use crate::text::{needed_size, size};

/// The calls of [`Run::tick`] between two looks at the observer.
const TICKS_PER_STEP: u64 = 256;

/// Watches a computation and may stop it. It is called from worker threads.
pub trait Observer: Send + Sync {
    /// `done` units of the named stage are finished, of `total` if that is known.
    fn progress(&self, _stage: &str, _done: u64, _total: Option<u64>) {}

    /// Follows `progress` in a stage whose units differ in cost: about this `share` of its work, from 0 to 1, is done.
    fn share_of_work(&self, _share: f64) {}

    /// Something the user would want to know, such as why the GPU was passed over.
    fn note(&self, _message: &str) {}

    /// Polled between layers. Once it is true, the call ends with [`Error::Cancelled`].
    fn cancelled(&self) -> bool {
        false
    }
}

impl Observer for () {}

/// The most bytes that a job's data takes at once. They are floats, since a job that is refused may pass 2^64.
#[derive(Clone, Copy, Debug, Default)]
pub struct Need {
    /// In the host's memory, wherever the kernel runs.
    pub host: f64,
    /// In the memory of the device that runs the kernel.
    pub kernel: f64,
}

/// Gives the system back what an earlier phase has freed. glibc would keep it for the threads that first asked for it,
/// while the next phase takes as much again.
pub fn return_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free, and any thread may call it at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// The context of one job.
pub struct Run<'a> {
    pub observer: &'a dyn Observer,
    /// Host bytes that the job's own data may take.
    pub memory: u64,
    /// Whether a failure on one rank is to reach all others, which will then go on together without their GPUs.
    pub shares_failures: bool,
    /// The devices that have had a part in the job, unless a checkpoint does not tell.
    devices: Mutex<Option<BTreeSet<Device>>>,
    peak: AtomicU64,
    ticks: AtomicU64,
    phases: Mutex<Vec<(&'static str, f64)>>,
}

impl<'a> Run<'a> {
    pub fn new(observer: &'a dyn Observer, memory: u64) -> Self {
        Self {
            observer,
            memory,
            shares_failures: false,
            devices: Mutex::new(Some(BTreeSet::new())),
            peak: AtomicU64::new(0),
            ticks: AtomicU64::new(0),
            phases: Mutex::default(),
        }
    }

    #[cfg(test)]
    pub fn unlimited() -> Self {
        Self::new(&(), 1 << 40)
    }

    /// Reports progress, and fails if the observer wants to stop.
    pub fn step(&self, stage: &str, done: u64, total: Option<u64>) -> Result<()> {
        self.observer.progress(stage, done, total);
        if self.observer.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// As [`Run::step`], but only now and then, for one thread's loop over single positions.
    #[inline]
    pub fn tick(&self, stage: &str, done: u64, total: Option<u64>) -> Result<()> {
        let ticks = self.ticks.load(Relaxed);
        self.ticks.store(ticks + 1, Relaxed);
        if ticks.is_multiple_of(TICKS_PER_STEP) { self.step(stage, done, total) } else { Ok(()) }
    }

    /// Declares that the job is about to hold `bytes` in all.
    pub fn hold(&self, bytes: u64) -> Result<()> {
        if bytes > self.memory {
            return Err(Error::TooBig(format!(
                "the job's next step needs about {} for its data, and only {} is left for that; raise `memory` or ask \
                 for less",
                needed_size(bytes as f64),
                size(self.memory as f64)
            )));
        }
        self.peak.fetch_max(bytes, Relaxed);
        Ok(())
    }

    /// Notes that the job builds on work of these devices; None if they are not known.
    pub fn credit(&self, more: Option<&[Device]>) {
        let mut devices = self.devices.lock();
        match (&mut *devices, more) {
            (Some(devices), Some(more)) => devices.extend(more),
            _ => *devices = None,
        }
    }

    /// All that were credited, the CPU first.
    pub fn devices(&self) -> Option<Vec<Device>> {
        self.devices.lock().clone().map(Vec::from_iter)
    }

    /// The most bytes that were declared.
    pub fn peak(&self) -> u64 {
        self.peak.load(Relaxed)
    }

    /// Runs `work` and adds its wall time to the named phase.
    pub fn timed<T>(&self, phase: &'static str, work: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let result = work();
        let seconds = began.elapsed().as_secs_f64();
        let mut phases = self.phases.lock();
        match phases.iter_mut().find(|(name, _)| *name == phase) {
            Some((_, total)) => *total += seconds,
            None => phases.push((phase, seconds)),
        }
        result
    }

    /// The name and the seconds of each phase.
    pub fn phases(&self) -> Vec<(&'static str, f64)> {
        self.phases.lock().clone()
    }
}
