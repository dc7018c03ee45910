//! The size of a game and the memory of each job, without search.

use super::request::{Count, Request};
use super::solver::Solver;
use crate::error::{Error, Result, refuse};
use crate::lengths::Method;
use crate::plan::{Job, Site, Sizer};

/// The answer to [`Solver::estimate`].
///
/// Each size is that of the whole process on the CPU, unless it says otherwise: the job is admitted if the solver's
/// memory is as large. It is `None` where no formula applies, or the engine cannot answer. Sizes are floats, since they
/// may pass 2^64.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Estimate {
    /// The positions and moves.
    pub count: Option<Count>,
    /// Solving by the sweep, in the order that this solver would take; or, if none fits its memory, in the smallest.
    pub sweep_bytes: Option<f64>,
    /// What a sweep takes of a GPU's memory, in the fastest order whose share on the host fits.
    pub sweep_gpu_bytes: Option<f64>,
    /// Solving by the graph engine.
    pub graph_bytes: Option<f64>,
    /// What the graph engine takes of a GPU's memory.
    pub graph_gpu_bytes: Option<f64>,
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
        let question = &request.question()?;
        let on_gpu = Sizer::imagined(&self.machine, Site::AnyGpu, 1);
        let mut estimate = Estimate {
            count: request.count()?,
            simulate_gpu_bytes: Some(on_gpu.need(question, Job::Simulation { samples: u64::MAX })?.kernel),
            ..Estimate::default()
        };
        if estimate.count.is_none() {
            return Ok(estimate);
        }

        let alone = Sizer::imagined(&self.machine, Site::Cpu, 1);
        let on_cpu = |job| Ok::<_, Error>(Some(alone.process_bytes(alone.need(question, job)?)));
        estimate.graph_bytes = on_cpu(Job::Graph)?;
        estimate.reference_bytes = on_cpu(Job::Reference)?;
        estimate.exact_bytes = on_cpu(Job::Lengths(Method::Exact))?;
        estimate.float_bytes = on_cpu(Job::Lengths(Method::Float))?;
        estimate.moments_bytes = on_cpu(Job::Lengths(Method::Moments))?;
        estimate.graph_gpu_bytes = Some(on_gpu.need(question, Job::Graph)?.kernel);
        if question.sweep_obstacle().is_some() {
            return Ok(estimate);
        }

        estimate.sweep_gpu_bytes = match on_gpu.need(question, Job::Sweep) {
            // No GPU binds the largest group.
            Err(Error::TooBig(_)) => None,
            need => Some(need?.kernel),
        };
        let shared = Sizer::imagined(&self.machine, Site::Cpu, ranks);
        let sweep = shared.best_sweep(question)?;
        estimate.rank_bytes = Some(shared.process_bytes(sweep.need));
        estimate.rank_traffic_bytes = shared.traffic(question, &sweep)?;
        estimate.sweep_bytes = if ranks == 1 { estimate.rank_bytes } else { on_cpu(Job::Sweep)? };
        Ok(estimate)
    }
}
