//! The solver, and what it does for one request.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::cluster::Cluster;
use super::distribution::{Distribution, Simulation};
use super::request::Request;
use super::solution::Solution;
use crate::error::{Error, Result};
use crate::gpu::AdapterInfo;
use crate::graph::CensusBy;
use crate::lengths::{Measure, Method};
use crate::plan::{self, LayerSize, Machine, Options, Runner};
use crate::run::Observer;
use crate::simulate::Sampling;
use crate::strategy::Situation;
use crate::text::{needed_size, size};

/// Answers requests. It keeps its threads and its GPU between them.
pub struct Solver {
    pub(super) machine: Machine,
    pub(super) observer: Arc<dyn Observer>,
}

/// One of the things that a [`Solver`] does with a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Task {
    /// [`Solver::solve`].
    Solve,
    /// [`Solver::lengths`].
    Lengths(Measure, Method),
    /// [`Solver::census`].
    Census(CensusBy),
}

impl Solver {
    /// Starts the threads. A GPU is opened when a request first needs it.
    pub fn new(options: Options) -> Result<Self> {
        Self::in_cluster(options, &Cluster::alone())
    }

    /// The solver of one rank. All ranks must call this together; those of one machine share its cores and memory.
    pub fn in_cluster(options: Options, cluster: &Cluster) -> Result<Self> {
        Ok(Self { machine: Machine::start(options, cluster.peers.clone())?, observer: Arc::new(()) })
    }

    /// The same solver, reporting to `observer`.
    pub fn with_observer(self, observer: Arc<dyn Observer>) -> Self {
        Self { observer, ..self }
    }

    pub(crate) fn runner(&self) -> Runner<'_> {
        Runner::new(&self.machine, &*self.observer)
    }

    /// Its CPU threads.
    pub fn threads(&self) -> usize {
        self.machine.threads()
    }

    /// The bytes of host memory that it keeps within.
    pub fn memory(&self) -> u64 {
        self.machine.memory.bytes
    }

    /// Counts so many `bytes` in all, in which the caller keeps results, against its memory from now on. It fails if
    /// there is no room for them. A smaller figure than an earlier one changes nothing.
    pub fn set_aside(&self, bytes: u64) -> Result<()> {
        let set_aside = &self.machine.set_aside;
        let room = self.runner().sizer(None).room() + plan::beyond_allowance(set_aside.load(Relaxed));
        if plan::beyond_allowance(bytes) > room {
            return Err(Error::TooBig(format!(
                "keeping the results needs about {}, and only {} is left beside the program ({}); ask for fewer at a \
                 time",
                needed_size(bytes as f64),
                size(room as f64),
                self.machine.memory.source
            )));
        }
        set_aside.fetch_max(bytes, Relaxed);
        Ok(())
    }

    /// Opens the GPU that its options name now, and not when a request first needs it.
    pub fn open_gpu(&self) -> Result<AdapterInfo> {
        Ok(self.machine.open_gpu()?.info.clone())
    }

    /// Fails as `task` would before it starts: if the request is wrong, or does not fit in memory.
    pub fn admit(&self, request: &Request, task: Task) -> Result<()> {
        admit(self.runner(), request, task)
    }

    /// Finds who has a winning strategy, by searching every position.
    pub fn solve(&self, request: &Request) -> Result<Solution> {
        self.machine.pool.install(|| solve(self.runner(), request))
    }

    /// Finds the distribution of the lengths of all complete games, by searching every position.
    pub fn lengths(&self, request: &Request, measure: Measure, method: Method) -> Result<Distribution> {
        lengths(self.runner(), request, measure, method)
    }

    /// Plays games from the start of `request`, and gives the distribution of the sample.
    pub fn simulate(&self, request: &Request, simulation: &Simulation) -> Result<Distribution> {
        let sampling = Sampling::new(simulation.samples, simulation.seed)?;
        let (lengths, cost) = match request.ordered_question()? {
            Some(question) => question.simulate(self.runner(), &simulation.strategies, sampling)?,
            None => plan::simulate(self.runner(), &request.question()?, &simulation.strategies, sampling)?,
        };
        Ok(Distribution::new(request, lengths, cost))
    }

    /// Shows `visit` the size of each layer, from the start on.
    pub fn layers(&self, request: &Request, visit: impl FnMut(LayerSize) -> Result<()> + Send) -> Result<()> {
        plan::layers(self.runner(), &request.question()?, visit)
    }

    /// Solves `request` for perfect play, and gives its start. A small game is kept in memory, and a large one is swept
    /// into a temporary table.
    pub fn situation(&self, request: &Request) -> Result<Situation> {
        let oracle = match request.ordered_question()? {
            Some(question) => question.oracle(self.runner())?,
            None => plan::oracle(self.runner(), &request.question()?)?,
        };
        Situation::new(&Arc::new(oracle), &request.start, request.to_move)
    }
}

pub fn admit(runner: Runner, request: &Request, task: Task) -> Result<()> {
    if let Task::Lengths(measure, method) = task {
        plan::check_method(measure, method)?;
    }
    match (task, request.ordered_question()?) {
        (Task::Solve, Some(question)) => question.admit_solve(runner),
        (Task::Solve, None) => plan::admit_solve(runner, &request.question()?),
        (Task::Lengths(_, method), Some(question)) => question.admit_lengths(runner, method),
        (Task::Lengths(_, method), None) => plan::admit_lengths(runner, &request.question()?, method).map(drop),
        (Task::Census(by), _) => plan::admit_census(runner, &request.question()?, by).map(drop),
    }
}

/// Call it on one of the solver's threads.
pub fn solve(runner: Runner, request: &Request) -> Result<Solution> {
    let answer = match request.ordered_question()? {
        Some(question) => question.solve(runner)?,
        None => plan::solve(runner, &request.question()?, request.save.as_deref())?,
    };
    Ok(Solution::new(answer, runner.machine.threads()))
}

pub fn lengths(runner: Runner, request: &Request, measure: Measure, method: Method) -> Result<Distribution> {
    plan::check_method(measure, method)?;
    let (lengths, cost) = match request.ordered_question()? {
        Some(question) => question.lengths(runner, method)?,
        None => plan::lengths(runner, &request.question()?, measure, method)?,
    };
    Ok(Distribution::new(request, lengths, cost))
}
