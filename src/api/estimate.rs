//! The size of a game and the memory of each job, without search.

use super::request::{Count, Request};
use super::solver::Solver;
use crate::error::{Error, Result, refuse};
use crate::lengths::Method;
use crate::plan::{Forecasts, Job, OrderedJob, OrderedQuestion, Question, Site, Sizer};
use crate::reference::ReferenceTask;

/// The answer to [`Solver::estimate`].
///
/// Each size is that of the whole process on the CPU, unless it says otherwise: the job is admitted if the solver's
/// memory is as large. It is for the order that this solver would take; or, if none fits its memory, for the smallest.
/// It is `None` where no formula applies, or the engine cannot answer. Sizes are floats, since they
/// may pass 2^64.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Estimate {
    /// The positions and moves.
    pub count: Option<Count>,
    /// Solving by the sweep.
    pub sweep_bytes: Option<f64>,
    /// In words, what keeps the sweep from answering, if anything does.
    pub sweep_obstacle: Option<String>,
    /// What a sweep takes of a GPU's memory: in the order that it would take within
    /// [`Options::gpu_memory`](crate::Options::gpu_memory), or without that option in the smallest.
    pub sweep_gpu_bytes: Option<f64>,
    /// Solving by the graph engine.
    pub graph_bytes: Option<f64>,
    /// What the graph engine takes of a GPU's memory, likewise.
    pub graph_gpu_bytes: Option<f64>,
    /// Solving the ordered game by its own engine.
    pub ordered_bytes: Option<f64>,
    /// Solving by the reference engine.
    pub reference_bytes: Option<f64>,
    /// The least for [`Method::Exact`]. With more it makes fewer passes.
    pub exact_bytes: Option<f64>,
    /// [`Method::Float`].
    pub float_bytes: Option<f64>,
    /// [`Method::Moments`].
    pub moments_bytes: Option<f64>,
    /// The most that a simulation takes of a GPU's memory.
    pub simulate_gpu_bytes: Option<f64>,
    /// Each rank of a sweep that is shared.
    pub rank_bytes: Option<f64>,
    /// What such a rank receives from the others over the whole sweep, where that is quick to work out.
    pub rank_traffic_bytes: Option<f64>,
}

impl Solver {
    /// Sizes every job for `request` as this solver would before it ran it, and the sweep also for so many MPI `ranks`.
    /// It takes the threads and the memory of its options at their word, even if this machine has less. For the
    /// positions and moves alone, [`Request::count`] is far quicker.
    pub fn estimate(&self, request: &Request, ranks: usize) -> Result<Estimate> {
        if ranks == 0 {
            refuse!("a job has at least one rank");
        }
        let count = request.count()?;
        if let Some(question) = request.ordered_question()? {
            if ranks > 1 {
                refuse!("the ordered game cannot be shared among MPI ranks; leave out `ranks`");
            }
            return Ok(Estimate { count, ..self.of_lists(&question) });
        }
        let question = &request.question()?;
        let simulation =
            Sizer::imagined(&self.machine, Site::AnyGpu, 1).need(question, Job::Simulation { samples: u64::MAX })?;
        let simulate_gpu_bytes = Some(simulation.kernel);
        let sweep_obstacle = question.sweep_obstacle();
        if count.is_none() {
            return Ok(Estimate { simulate_gpu_bytes, sweep_obstacle, ..Estimate::default() });
        }
        let (others, sweeps) =
            self.machine.pool.join(|| self.all_but_sweeps(question), || self.sweeps(question, ranks));
        let others = others?;
        let Estimate { sweep_bytes, sweep_gpu_bytes, rank_bytes, rank_traffic_bytes, .. } = sweeps?;
        Ok(Estimate {
            count,
            simulate_gpu_bytes,
            sweep_obstacle,
            sweep_bytes,
            sweep_gpu_bytes,
            rank_bytes,
            rank_traffic_bytes,
            ..others
        })
    }

    fn of_lists(&self, question: &OrderedQuestion) -> Estimate {
        let sizer = Sizer::imagined(&self.machine, Site::Cpu, 1);
        let rules = &question.rules;
        let bytes = |job: OrderedJob| rules.starts_from_ones().then(|| sizer.process_bytes(job.need(rules)));
        Estimate {
            sweep_obstacle: Some("the ordered game".into()),
            ordered_bytes: if question.table_obstacle().is_none() { bytes(OrderedJob::Table) } else { None },
            reference_bytes: bytes(OrderedJob::Reference(ReferenceTask::Solving)),
            exact_bytes: bytes(OrderedJob::Reference(ReferenceTask::CountingGames)),
            ..Estimate::default()
        }
    }

    fn all_but_sweeps(&self, question: &Question) -> Result<Estimate> {
        let forecasts = &Forecasts::new(question);
        let on_cpu = Sizer::imagined(&self.machine, Site::Cpu, 1);
        let on_gpu = Sizer::imagined(&self.machine, Site::AnyGpu, 1);
        let bytes = |job| Ok::<_, Error>(Some(on_cpu.process_bytes(on_cpu.best_order(forecasts, job)?.need)));
        if !question.has_forecast() {
            return Ok(Estimate { reference_bytes: bytes(Job::Reference)?, ..Estimate::default() });
        }
        Ok(Estimate {
            graph_bytes: bytes(Job::Graph)?,
            graph_gpu_bytes: Some(on_gpu.best_order(forecasts, Job::Graph)?.need.kernel),
            reference_bytes: bytes(Job::Reference)?,
            exact_bytes: bytes(Job::Lengths(Method::Exact))?,
            float_bytes: bytes(Job::Lengths(Method::Float))?,
            moments_bytes: bytes(Job::Lengths(Method::Moments))?,
            ..Estimate::default()
        })
    }

    fn sweeps(&self, question: &Question, ranks: usize) -> Result<Estimate> {
        let mut estimate = Estimate::default();
        if question.sweep_obstacle().is_some() {
            return Ok(estimate);
        }
        estimate.sweep_gpu_bytes = match Sizer::imagined(&self.machine, Site::AnyGpu, 1).admitted_sweep(question) {
            // No GPU binds the largest buffer.
            Err(Error::TooBig(_)) => None,
            sweep => Some(sweep?.need.kernel),
        };
        let shared = Sizer::imagined(&self.machine, Site::Cpu, ranks);
        let sweep = shared.admitted_sweep(question)?;
        estimate.rank_bytes = Some(shared.process_bytes(sweep.need));
        estimate.rank_traffic_bytes = shared.traffic(question, &sweep)?;
        estimate.sweep_bytes = estimate.rank_bytes;
        if ranks > 1 {
            let alone = Sizer::imagined(&self.machine, Site::Cpu, 1);
            estimate.sweep_bytes = Some(alone.process_bytes(alone.admitted_sweep(question)?.need));
        }
        Ok(estimate)
    }
}
