//! How much work goes into one submission.
//!
//! An operating system ends a submission that runs for some tenths of a second, and cards differ a hundredfold in
//! speed. So the first submissions are small, and the later ones are sized by how long the earlier ones took. *Work*
//! is counted in rough loads from memory.

use std::time::{Duration, Instant};

/// What a submission should take. The threads of a dispatch differ in their work, so some take several times as long.
const TARGET: Duration = Duration::from_millis(25);
/// How many times as large the submissions may become after one trip.
const MOST_GROWTH: u64 = 8;
/// How many times as small as the first they may become.
const MOST_SHRINKAGE: u64 = 64;

pub struct Pace {
    /// The work that a submission may have.
    pub allowed: u64,
    least: u64,
    /// What was submitted since the last trip ended, and when the first of it was.
    submitted: u64,
    began: Option<Instant>,
}

impl Pace {
    pub fn new(first: u64) -> Self {
        Self { allowed: first, least: first.div_ceil(MOST_SHRINKAGE), submitted: 0, began: None }
    }

    pub fn note_submission(&mut self, work: u64) {
        self.began.get_or_insert_with(Instant::now);
        self.submitted += work;
    }

    /// Call it when all that was submitted has run.
    pub fn note_end(&mut self) {
        let work = std::mem::take(&mut self.submitted);
        if let Some(began) = self.began.take() {
            self.learn(work, began.elapsed());
        }
    }

    /// The device may have been idle for part of the `time`, which errs on the safe side.
    fn learn(&mut self, work: u64, time: Duration) {
        let in_target = (work as f64 * TARGET.div_duration_f64(time)) as u64;
        // A quick trip with little work shows only what a trip costs.
        let least = if time <= TARGET { self.allowed } else { self.least };
        self.allowed = in_target.clamp(least, MOST_GROWTH * self.allowed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn submissions_come_to_take_the_target_time_on_any_card() {
        for work_per_second in [2e7, 1e9, 1e12] {
            let mut pace = Pace::new(1 << 24);
            let time = |work: u64| Duration::from_secs_f64(work as f64 / work_per_second);
            for _ in 0..6 {
                pace.learn(8 * pace.allowed, time(8 * pace.allowed));
            }
            assert!(time(pace.allowed).abs_diff(TARGET) < TARGET / 100, "{work_per_second}");

            let allowed = pace.allowed;
            pace.learn(1, TARGET / 2);
            assert_eq!(pace.allowed, allowed);
        }
    }
}
