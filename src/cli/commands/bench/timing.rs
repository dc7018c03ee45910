//! Repeated runs of one job on one device.

use zeckon::{Request, Result};

use super::test_bed::Contender;
use super::workload::{TimedRun, Workload};

/// How often a job is run.
#[derive(Clone, Copy)]
pub struct Repetition {
    /// The timed runs, at least one.
    pub repeat: u16,
    /// Whether an untimed run comes first, to compile the kernels and fill the caches.
    pub warm_up: bool,
}

pub struct Timing {
    /// Of an even number of runs, the faster of the middle two: its phases belong to a run that happened.
    pub median: TimedRun,
    pub min_seconds: f64,
    pub max_seconds: f64,
    /// Whether all runs, the untimed one too, gave one answer.
    repeatable: bool,
}

impl Repetition {
    pub fn time(self, job: Workload, contender: &Contender, request: &Request) -> Result<Timing> {
        let mut runs = Vec::new();
        for _ in 0..usize::from(self.warm_up) + usize::from(self.repeat) {
            runs.push(job.run(&contender.solver, request)?);
        }
        let repeatable = runs.iter().all(|run| run.answer == runs[0].answer);
        if self.warm_up {
            runs.remove(0);
        }
        runs.sort_by(|left, right| left.seconds.total_cmp(&right.seconds));
        let slowest = runs.len() - 1;
        let min_seconds = runs[0].seconds;
        let max_seconds = runs[slowest].seconds;
        Ok(Timing { median: runs.swap_remove(slowest / 2), min_seconds, max_seconds, repeatable })
    }
}

impl Timing {
    /// Whether every run gave the answer of `other`.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.repeatable && self.median.answer == other.median.answer
    }
}
