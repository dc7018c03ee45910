//! Repeated runs of one job on one device.

use zeckon::{Request, Result};

use super::job::{Job, Sample};
use super::machine::Contender;

/// How often a job is run.
#[derive(Clone, Copy)]
pub struct Runs {
    /// The timed runs, at least one.
    pub repeat: u16,
    /// Whether an untimed run comes first, to compile the kernels and fill the caches.
    pub warm_up: bool,
}

pub struct Timing {
    /// Of an even number of runs, the faster of the middle two: its phases belong to a run that happened.
    pub median: Sample,
    pub min_seconds: f64,
    pub max_seconds: f64,
    /// Whether all runs, the untimed one too, gave one answer.
    repeatable: bool,
}

impl Runs {
    pub fn time(self, job: Job, contender: &Contender, request: &Request) -> Result<Timing> {
        let mut samples = Vec::new();
        for _ in 0..usize::from(self.warm_up) + usize::from(self.repeat) {
            samples.push(job.run(&contender.solver, request)?);
        }
        let repeatable = samples.iter().all(|sample| sample.answer == samples[0].answer);
        if self.warm_up {
            samples.remove(0);
        }
        samples.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let slowest = samples.len() - 1;
        let min_seconds = samples[0].seconds;
        let max_seconds = samples[slowest].seconds;
        Ok(Timing { median: samples.swap_remove(slowest / 2), min_seconds, max_seconds, repeatable })
    }
}

impl Timing {
    /// Whether every run gave the answer of `other`.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.repeatable && self.median.answer == other.median.answer
    }
}
