//! The solver: threads, memory and devices, set up once for any number of requests.

use std::sync::Arc;
use std::time::Instant;

use super::card::{Card, budget, device_of};
use super::gain::{Work, card_share};
use super::machine;
use crate::cluster::{Alone, Peers};
use crate::error::refuse;
use crate::gpu::{Adapter, AdapterInfo, Gpu, missing_driver};
use crate::run::Run;
use crate::store::Checkpoint;
use crate::sweep::GeometryCache;
use crate::{Device, Error, Method, Observer, Options, Request, Result};

const MAX_THREADS: usize = 4096;
/// What an MPI library adds to a process.
pub(super) const MPI_BYTES: u64 = 16 << 20;
/// The memory assumed, of the host or a GPU, where the system does not tell.
const UNKNOWN_MEMORY: u64 = 4 << 30;

/// Answers requests. It keeps its threads and its GPU between them.
pub struct Solver {
    pub(super) device: Device,
    /// The host bytes that the whole process may take.
    pub(super) memory: u64,
    /// What set that limit.
    pub(super) memory_source: &'static str,
    pub(super) pool: rayon::ThreadPool,
    pub(super) observer: Arc<dyn Observer>,
    pub(super) peers: Arc<dyn Peers>,
    pub(super) checkpoint: Option<Checkpoint>,
    pub(super) geometries: GeometryCache,
    pub(super) gpu_memory: Option<u64>,
    card: Card,
}

/// What the program adds to the options.
pub struct Setup {
    /// Watches every request.
    pub observer: Arc<dyn Observer>,
    /// The ranks, which must all make the same calls.
    pub peers: Arc<dyn Peers>,
}

/// Where a job's time and memory went.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// Seconds by phase.
    pub phases: Vec<(&'static str, f64)>,
    /// The most host memory that its data took.
    pub host_bytes: u64,
    /// The most GPU memory.
    pub gpu_bytes: u64,
}

impl Setup {
    /// The solver.
    pub fn start(self, options: Options) -> Result<Solver> {
        let neighbours = self.peers.on_this_machine().1;
        let threads = options.threads.unwrap_or_else(|| machine::threads(neighbours));
        if !(1..=MAX_THREADS).contains(&threads) {
            refuse!("the number of threads must be from 1 to {MAX_THREADS}, not {threads}");
        }
        let card = Card::new(options.device, &*self.peers);
        let free = machine::free_memory(threads, neighbours);
        let (memory, memory_source) = match (options.memory, free) {
            (Some(asked), free) => free.filter(|(free, _)| *free < asked).unwrap_or((asked, "--memory")),
            (None, Some((free, source))) => (free / 10 * 9, source),
            (None, None) => (UNKNOWN_MEMORY, "--memory"),
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        Ok(Solver {
            device: options.device,
            // With one limit, all ranks accept or refuse a job alike.
            memory: self.peers.gather(memory).into_iter().min().unwrap_or(memory),
            pool: pool.map_err(|error| {
                Error::TooBig(format!("{threads} threads could not be started ({error}); lower --threads"))
            })?,
            memory_source,
            observer: self.observer,
            peers: self.peers,
            checkpoint: None,
            geometries: GeometryCache::default(),
            gpu_memory: options.gpu_memory,
            card,
        })
    }
}

impl Solver {
    /// Starts the threads. A GPU is opened when a request first needs it.
    pub fn new(options: Options) -> Result<Self> {
        Setup { observer: Arc::new(()), peers: Arc::new(Alone) }.start(options)
    }

    /// The same solver, reporting to `observer`.
    pub fn with_observer(self, observer: Arc<dyn Observer>) -> Self {
        Self { observer, ..self }
    }

    pub(super) fn open_gpu(&self) -> Result<&Gpu> {
        self.card.open(|info| {
            let own =
                if info.software { Some(self.memory) } else { budget(info).map(|bytes| bytes / self.card.sharers) };
            self.gpu_memory.or(own).unwrap_or(UNKNOWN_MEMORY)
        })
    }

    /// Whether a hardware GPU would finish `work` sooner than the threads. The drivers are loaded only if the best
    /// card would.
    fn gpu_gains(&self, work: Work) -> bool {
        let threads = self.pool.current_num_threads();
        if !work.gains(threads, 1.0) {
            return false;
        }
        let gains = |adapter: &Adapter| work.gains(threads, card_share(&adapter.info) / self.card.sharers as f64);
        if self.card.adapter().is_ok_and(gains) {
            return true;
        }
        if let Some(advice) = missing_driver(self.card.adapters()) {
            self.observer.note(&format!("using the CPU: {advice}"));
        }
        false
    }

    /// The GPU for a job, if any. Under `Auto` that takes `work` that gains by it, and no objection from `fits`.
    pub(super) fn pick_gpu<'a>(
        &'a self,
        work: impl FnOnce() -> Work,
        fits: impl FnOnce(&'a Gpu) -> Result<()>,
    ) -> Result<Option<&'a Gpu>> {
        match self.device {
            Device::Cpu => Ok(None),
            Device::Auto if !machine::may_have_gpu() || !self.gpu_gains(work()) => Ok(None),
            Device::Auto => match self.open_gpu().and_then(|gpu| fits(gpu).map(|()| gpu)) {
                Ok(gpu) => Ok(Some(gpu)),
                Err(reason) => {
                    self.observer.note(&format!("using the CPU: {reason}"));
                    Ok(None)
                }
            },
            _ => self.open_gpu().and_then(|gpu| fits(gpu).map(|()| Some(gpu))),
        }
    }

    /// Refuses a GPU that was asked for, for work that has no kernel.
    pub(super) fn cpu_only(&self, what: &str) -> Result<()> {
        if !matches!(self.device, Device::Auto | Device::Cpu) {
            refuse!("{what} runs only on the CPU; leave out --device {}", self.device);
        }
        Ok(())
    }

    /// Refuses several ranks, for work that one process does.
    pub(super) fn alone(&self, what: &str) -> Result<()> {
        if self.peers.ranks() > 1 {
            refuse!("{what} cannot be shared among MPI ranks; only the sweep engine and exact lengths can");
        }
        Ok(())
    }

    /// The bytes that are left for a job's data, after the program itself and a GPU's driver.
    pub(super) fn room(&self, gpu: Option<&Gpu>) -> u64 {
        self.memory.saturating_sub(self.overhead(gpu))
    }

    pub(super) fn overhead(&self, gpu: Option<&Gpu>) -> u64 {
        let mpi = if self.peers.ranks() > 1 { MPI_BYTES } else { 0 };
        (8 << 20) + (self.pool.current_num_threads() as u64) * (1 << 20) + mpi + gpu.map_or(0, |_| 160 << 20)
    }

    pub(super) fn run(&self, gpu: Option<&Gpu>) -> Run<'_> {
        Run::new(&*self.observer, self.room(gpu))
    }
}

/// The device that a job ran on, its wall time and its profile.
pub(super) fn measured(began: Instant, run: &Run, gpu: Option<&Gpu>) -> (Device, f64, Profile) {
    let profile = Profile { phases: run.phases(), host_bytes: run.peak(), gpu_bytes: gpu.map_or(0, Gpu::take_peak) };
    (device_of(gpu), began.elapsed().as_secs_f64(), profile)
}

/// Opens the GPU that the solver's options name.
pub fn start_device(solver: &Solver) -> Result<AdapterInfo> {
    solver.open_gpu().map(|gpu| gpu.info.clone())
}

/// The solver's CPU threads.
pub fn threads(solver: &Solver) -> usize {
    solver.pool.current_num_threads()
}

/// Makes the solver keep unfinished work in `checkpoint`, and resume from it.
pub fn set_checkpoint(solver: &mut Solver, checkpoint: Checkpoint) {
    solver.checkpoint = Some(checkpoint);
}

/// The solver's checkpoint.
pub fn checkpoint(solver: &Solver) -> Option<&Checkpoint> {
    solver.checkpoint.as_ref()
}

/// Fails as `solve` would before it starts or, given a method, as `lengths` would.
pub fn admit(solver: &Solver, request: &Request, method: Option<Method>) -> Result<()> {
    let rules = request.rules()?;
    match method {
        None => solver.route(request, &rules, rules.n).map(drop),
        Some(method) => solver.admit_lengths(request, &rules, method).map(drop),
    }
}
