//! The one sizing: what a job needs, and whether the machine has that.

use std::sync::atomic::Ordering::Relaxed;

use super::host::MemoryLimit;
use super::machine::Machine;
use super::question::Question;
use super::stretches::{self, Forecasts, StretchedNeed};
use crate::error::Result;
use crate::game::size::GameSize;
use crate::game::{Contest, Stretch};
use crate::gpu::Gpu;
use crate::graph::{self, CensusBy, Purpose};
use crate::layers::layer_bytes;
use crate::lengths::{self, Method};
use crate::reference::{Reference, ReferenceTask};
use crate::run::Need;
use crate::sweep::{Bindings, ChosenOrder, Order, SweepSizing};
use crate::table::from_graph::WantedValues;
use crate::{simulate, table};

/// What the process takes beside a job's data: its code, each thread's stack and allocator, an MPI library, a driver.
const PROGRAM_BYTES: u64 = 9 << 20;
const THREAD_BYTES: u64 = 1 << 20;
const MPI_BYTES: u64 = 16 << 20;
const DRIVER_BYTES: u64 = 160 << 20;

/// The program's own bytes have room for so many of finished results, which thus change no job's size.
const RESULTS_ALLOWANCE: u64 = 256 << 10;

/// What so many `bytes` of finished results take from the memory for jobs.
pub fn beyond_allowance(bytes: u64) -> u64 {
    bytes.saturating_sub(RESULTS_ALLOWANCE)
}

/// What is to be done with a question, and by which engine.
#[derive(Clone, Copy)]
pub enum Job {
    /// Solving by the sweep, in the best order that fits; or, if none does, in the smallest.
    Sweep,
    /// The same, in an order that a checkpoint or a double check fixes.
    SweepIn(Order),
    /// Solving by the graph engine.
    Graph,
    /// Solving by the reference solver.
    Reference,
    /// The layers, one after another.
    Layers,
    /// The graph with all its values, for perfect play.
    SolvedGraph,
    Census(CensusBy),
    /// A table by the graph engine, with more values than it stores.
    FineValues(WantedValues),
    /// Proving the table that was saved.
    TableProof,
    Lengths(Method),
    /// Exact lengths by the reference solver.
    ReferenceLengths,
    Simulation {
        samples: u64,
    },
}

impl Job {
    /// Whether it is sized from the layers of its game, and so only where the question has a forecast.
    pub fn needs_forecast(self) -> bool {
        !matches!(self, Self::Sweep | Self::SweepIn(_) | Self::Reference | Self::TableProof | Self::Simulation { .. })
    }

    /// Less than it needs for a game of so many `positions` and `moves` in play, however its layers fall.
    pub fn least_need(self, positions: f64, moves: usize) -> Need {
        let keeps_all_layers = match self {
            Self::Graph | Self::SolvedGraph | Self::FineValues(_) => true,
            Self::Census(by) => by != CensusBy::Layer,
            _ => false,
        };
        Need { host: if keeps_all_layers { layer_bytes(positions, moves) } else { 0.0 }, kernel: 0.0 }
    }
}

/// Where a job's kernel would run.
#[derive(Clone, Copy)]
pub enum Site<'a> {
    Cpu,
    Gpu(&'a Gpu),
    /// A card that is only imagined, for an estimate.
    AnyGpu,
}

/// A limit that a job would pass.
pub struct Shortage {
    pub needed: f64,
    pub limit: MemoryLimit,
    pub is_on_gpu: bool,
}

/// Sizes jobs for one site of one machine.
#[derive(Clone, Copy)]
pub struct Sizer<'a> {
    machine: &'a Machine,
    site: Site<'a>,
    ranks: usize,
    threads: usize,
    memory: MemoryLimit,
    /// None on the CPU.
    gpu_memory: Option<MemoryLimit>,
    /// As in [`Runner`](super::Runner).
    largest_n: u64,
    held_bytes: u64,
    has_driver: bool,
}

impl<'a> Sizer<'a> {
    /// For jobs that are to run.
    pub fn new(machine: &'a Machine, site: Site<'a>, largest_n: u64) -> Self {
        Self {
            machine,
            site,
            ranks: machine.peers.ranks(),
            threads: machine.threads(),
            memory: machine.memory,
            gpu_memory: match site {
                Site::Cpu => None,
                Site::Gpu(gpu) => Some(machine.gpu_limit(gpu)),
                // Without a setting nothing fits, and so a job takes its smallest order.
                Site::AnyGpu => Some(MemoryLimit { bytes: machine.gpu_memory.unwrap_or(1), source: "`gpu_memory`" }),
            },
            largest_n,
            held_bytes: beyond_allowance(machine.set_aside.load(Relaxed)),
            has_driver: !matches!(site, Site::Cpu),
        }
    }

    /// For an estimate, which may be of a machine with more cores and memory, and of a job with more `ranks`.
    pub fn imagined(machine: &'a Machine, site: Site<'a>, ranks: usize) -> Self {
        let threads = machine.asked_threads;
        Self { ranks, threads, memory: machine.asked_memory, held_bytes: 0, ..Self::new(machine, site, 0) }
    }

    /// For jobs that run while the caller keeps so many more bytes.
    pub fn beside(self, bytes: u64) -> Self {
        Self { held_bytes: self.held_bytes + bytes, ..self }
    }

    /// For jobs that run while a GPU's driver is loaded, though they may not use it.
    pub fn beside_driver(self) -> Self {
        Self { has_driver: true, ..self }
    }

    /// What `job` needs for a complete game, or for a simulation of any.
    pub fn need(self, question: &Question, job: Job) -> Result<Need> {
        Ok(self.best_order(&Forecasts::new(question), job)?.need)
    }

    /// The same, with the order of layers that the job would take. Several jobs may share their `forecasts`.
    pub fn best_order(self, forecasts: &Forecasts, job: Job) -> Result<StretchedNeed> {
        let positions = forecasts.question.positions;
        let need_in = |stretch| self.need_in(forecasts, stretch, job);
        let fastest = match (job, self.site) {
            (Job::Lengths(Method::Exact), Site::Cpu) => stretches::fastest_for_residues(positions),
            (Job::Lengths(_) | Job::Graph | Job::SolvedGraph | Job::FineValues(_), _) => Stretch::NONE,
            (Job::Census(by), _) if by != CensusBy::Layer => Stretch::NONE,
            // The others make no layers, or show them to the user.
            _ => return Ok(StretchedNeed { stretch: Stretch::NONE, need: need_in(Stretch::NONE)? }),
        };
        stretches::choose(fastest, need_in, |need| self.load(need))
    }

    fn need_in(self, forecasts: &Forecasts, stretch: Stretch, job: Job) -> Result<Need> {
        let question = forecasts.question;
        let rules = question.rules();
        let seating = question.seating();
        let on_gpu = !matches!(self.site, Site::Cpu);
        let of_graph = |purpose: Purpose| {
            let forecast = forecasts.at(stretch)?;
            graph::need(&forecast.rules, &forecast.layer_sizes, purpose, on_gpu)
        };
        match job {
            Job::Sweep => Ok(self.best_sweep(question)?.need),
            Job::SweepIn(order) => self.sweep(question, &seating.widest_contest()).need(order),
            Job::Graph => of_graph(self.purpose_of_solving(question, &seating.contests())?),
            Job::Reference => Reference::need(rules, ReferenceTask::Solving),
            Job::Layers => of_graph(Purpose::Layers),
            Job::SolvedGraph => of_graph(Purpose::Play { seating }),
            Job::Census(by) => of_graph(Purpose::Census(by)),
            Job::FineValues(wanted) => of_graph(Purpose::Value {
                contests: &seating.contests(),
                grundy: wanted.grundy,
                depth: wanted.depth,
                table_bytes: self.table_bytes(question, wanted)?,
            }),
            Job::TableProof => {
                Ok(Need { host: table::proof_bytes(&question.subject, positions(question)?), kernel: 0.0 })
            }
            Job::Lengths(method) => lengths::need(forecasts.at(stretch)?, seating.len(), method, on_gpu),
            Job::ReferenceLengths => Reference::need(rules, ReferenceTask::CountingGames),
            Job::Simulation { samples } => Ok(simulate::need(rules, samples, on_gpu, self.threads)),
        }
    }

    fn purpose_of_solving<'c>(self, question: &Question, contests: &'c [Contest]) -> Result<Purpose<'c>> {
        let stats = question.wants.stats;
        if !question.wants.table {
            return Ok(Purpose::Solve { contests, stats });
        }
        Ok(Purpose::Save { contests, stats, table_bytes: self.table_bytes(question, WantedValues::default())? })
    }

    fn table_bytes(self, question: &Question, wanted: WantedValues) -> Result<f64> {
        Ok(table::from_graph::bytes(&question.subject, positions(question)?, wanted, self.threads))
    }

    /// The sweep's own sizing, for one contest.
    pub fn sweep<'q>(self, question: &'q Question, contest: &'q Contest) -> SweepSizing<'q>
    where
        'a: 'q,
    {
        SweepSizing {
            rules: question.rules(),
            contest,
            ranks: self.ranks,
            threads: self.threads,
            geometries: &self.machine.geometries,
            top: question.largest_with_same_terms(self.largest_n),
            gpu: match self.site {
                Site::Cpu => None,
                Site::Gpu(gpu) => Some(Bindings::of(gpu)),
                Site::AnyGpu => Some(Bindings::WIDEST),
            },
            saves_table: question.wants.table,
        }
    }

    /// The order of [`Job::Sweep`].
    pub fn best_sweep(self, question: &Question) -> Result<ChosenOrder> {
        self.sweep(question, &question.seating().widest_contest()).choose(&|need| self.shortage(need).is_none())
    }

    /// The same; but if no order fits, the one that is taken with the least memory at which the sweep is admitted.
    ///
    /// A sweep that does not fit is sized only as closely as the memory allows, so it is sized again with more.
    pub fn admitted_sweep(mut self, question: &Question) -> Result<ChosenOrder> {
        loop {
            let chosen = self.best_sweep(question)?;
            let host_bytes = self.process_bytes(chosen.need);
            let can_be_raised = host_bytes.max(chosen.need.kernel) < u64::MAX as f64;
            if self.shortage(chosen.need).is_none() || !can_be_raised {
                return Ok(chosen);
            }
            self.memory.raise_to(host_bytes);
            if let Some(limit) = &mut self.gpu_memory {
                limit.raise_to(chosen.need.kernel);
            }
        }
    }

    /// The bytes that one rank receives in a sweep, where that is quick to work out.
    pub fn traffic(self, question: &Question, sweep: &ChosenOrder) -> Result<Option<f64>> {
        self.sweep(question, &question.seating().widest_contest()).traffic(sweep.order)
    }

    fn overhead(self) -> u64 {
        let mpi = if self.ranks > 1 { MPI_BYTES } else { 0 };
        let driver = if self.has_driver { DRIVER_BYTES } else { 0 };
        PROGRAM_BYTES + THREAD_BYTES * self.threads as u64 + mpi + driver + self.held_bytes
    }

    /// The host bytes that are left for a job's data.
    pub fn room(self) -> u64 {
        self.memory.bytes.saturating_sub(self.overhead())
    }

    /// The host bytes of the whole process, while it runs a job of this `need`.
    pub fn process_bytes(self, need: Need) -> f64 {
        let is_kernel_on_host = match self.site {
            Site::Cpu => true,
            Site::Gpu(gpu) => gpu.info.shares_memory,
            Site::AnyGpu => false,
        };
        self.overhead() as f64 + need.host + if is_kernel_on_host { need.kernel } else { 0.0 }
    }

    /// The share that `need` takes of the host's memory or of the GPU's, whichever is more.
    fn load(self, need: Need) -> f64 {
        let of_host = self.process_bytes(need) / self.memory.bytes as f64;
        self.gpu_memory.map_or(of_host, |limit| of_host.max(need.kernel / limit.bytes as f64))
    }

    /// The first limit that `need` passes, if any: the GPU's, then the host's.
    pub fn shortage(self, need: Need) -> Option<Shortage> {
        let passed = |needed: f64, limit: MemoryLimit, is_on_gpu| {
            // This way round, a need that is not a number does not fit.
            if needed <= limit.bytes as f64 { None } else { Some(Shortage { needed, limit, is_on_gpu }) }
        };
        let on_gpu = self.gpu_memory.and_then(|limit| passed(need.kernel, limit, true));
        on_gpu.or(passed(self.process_bytes(need), self.memory, false))
    }
}

/// Those of its table. A count that passes 64 bits is cut there: such a table is refused all the same.
fn positions(question: &Question) -> Result<u64> {
    Ok(GameSize::positions(question.rules())?.try_into().unwrap_or(u64::MAX))
}
