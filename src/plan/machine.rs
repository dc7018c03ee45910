//! What a solver may use: threads, memory, a GPU and the other ranks, set up once for any number of questions.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::card::{Card, budget};
use super::host::{self, MemoryLimit};
use super::options::Options;
use crate::cluster::Peers;
use crate::device::Device;
use crate::error::{Error, Result, refuse};
use crate::gpu::{AdapterInfo, Gpu};
use crate::sweep::GeometryCache;

const MAX_THREADS: usize = 4096;
/// More threads than this for each core only get in each other's way, so no more are started.
const THREADS_PER_CORE: usize = 4;
/// The memory assumed, of the host or a GPU, where the system does not tell.
const UNKNOWN_MEMORY: u64 = 4 << 30;

pub struct Machine {
    pub device: Device,
    /// The host bytes that the whole process may take.
    pub memory: MemoryLimit,
    /// Those that the options name, or else the same. An estimate for a larger machine counts them all.
    pub asked_memory: MemoryLimit,
    /// The part of that memory which the caller has set aside for itself.
    pub set_aside: AtomicU64,
    pub pool: ThreadPool,
    /// The threads that the options name. An estimate for a larger machine counts them all.
    pub asked_threads: usize,
    pub peers: Arc<dyn Peers>,
    pub card: Card,
    pub geometries: GeometryCache,
    /// The bytes of a GPU that the options allow, if they say.
    pub gpu_memory: Option<u64>,
}

fn setting(bytes: u64) -> MemoryLimit {
    MemoryLimit { bytes, source: "`memory`" }
}

/// Without a setting, a tenth of what is free is left to other programs.
fn memory_limit(asked: Option<u64>, free: Option<MemoryLimit>) -> MemoryLimit {
    match (asked, free) {
        (Some(asked), Some(free)) if free.bytes < asked => free,
        (Some(asked), _) => setting(asked),
        (None, Some(free)) => MemoryLimit { bytes: free.bytes / 10 * 9, ..free },
        (None, None) => setting(UNKNOWN_MEMORY),
    }
}

impl Machine {
    /// All `peers` must call this together.
    pub fn start(options: Options, peers: Arc<dyn Peers>) -> Result<Self> {
        // Every rank takes part in this, whatever its options.
        let own_cores = host::share_of_cores(&*peers);
        let asked_threads = options.threads.unwrap_or(own_cores);
        if !(1..=MAX_THREADS).contains(&asked_threads) {
            refuse!("the number of threads must be from 1 to {MAX_THREADS}, not {asked_threads}");
        }
        if options.device == Device::Cpu && options.gpu_memory.is_some() {
            refuse!("`device = cpu` uses no GPU; leave out `gpu_memory`");
        }
        let threads = asked_threads.min(THREADS_PER_CORE * host::cores());
        let card = Card::new(options.device, options.neighbours.clone(), &*peers);
        let shards = if options.memory.is_none() { &options.neighbours.resident_bytes[..] } else { &[] };
        let free = host::free_memory(threads, peers.local_ranks() + shards.len(), shards.iter().sum());
        let mut memory = memory_limit(options.memory, free);
        // With one limit, all ranks accept or refuse a job alike.
        memory.bytes = peers.gather(memory.bytes).into_iter().min().expect("there is a rank");
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| {
            Error::TooBig(format!("{threads} threads could not be started ({error}); lower `threads`"))
        })?;
        Ok(Self {
            device: options.device,
            memory,
            asked_memory: options.memory.map_or(memory, setting),
            set_aside: AtomicU64::new(0),
            pool,
            asked_threads,
            peers,
            card,
            geometries: GeometryCache::default(),
            gpu_memory: options.gpu_memory,
        })
    }

    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    pub fn is_alone(&self) -> bool {
        self.peers.ranks() == 1
    }

    pub fn open_gpu(&self) -> Result<&Gpu> {
        self.card.open(|info| self.gpu_memory.or(self.share_of(info)).unwrap_or(UNKNOWN_MEMORY))
    }

    /// The bytes of an adapter that this rank may take by default, if the adapter tells.
    fn share_of(&self, info: &AdapterInfo) -> Option<u64> {
        if info.software { Some(self.memory.bytes) } else { Some(budget(info)? / self.card.sharers()) }
    }

    pub fn gpu_limit(&self, gpu: &Gpu) -> MemoryLimit {
        let source = match self.gpu_memory {
            Some(_) => "`gpu_memory`",
            None => "the default `gpu_memory`, which counts only what is free",
        };
        MemoryLimit { bytes: gpu.limits.memory, source }
    }

    /// Refuses several ranks, for `work` that one process does.
    pub fn require_alone(&self, work: &str) -> Result<()> {
        if !self.is_alone() {
            refuse!("{work} cannot be shared among MPI ranks; only the sweep engine and exact lengths can");
        }
        Ok(())
    }
}
