//! When to save the state of unfinished work.
//!
//! A crash loses the work since the last save, and each save takes time. Unless an interval is set, the wait between
//! saves is a quarter of the run's age, so that a young run is saved often, up to ten minutes. But it is never less
//! than 40 times what a save is expected to take, so that saves take under a fortieth of the time.

use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

/// The run's age, divided by this, is the wait.
const AGE_PER_WAIT: u32 = 4;
const MAX_WAIT_FOR_AGE: Duration = Duration::from_secs(600);
const WAIT_PER_COST: u32 = 40;

/// What a save is taken to cost at least.
const SYNC_SECONDS: f64 = 0.05;
const SLOW_DISK_BYTES_PER_SECOND: f64 = 200e6;

#[derive(Clone, Copy)]
struct LastSave {
    ended: Instant,
    took: Duration,
}

pub struct SavePacing {
    /// The wait, if one is set.
    interval: Option<Duration>,
    began: Instant,
    last_save: Mutex<LastSave>,
}

impl SavePacing {
    pub fn new(interval: Option<Duration>) -> Self {
        let began = Instant::now();
        Self { interval, began, last_save: Mutex::new(LastSave { ended: began, took: Duration::ZERO }) }
    }

    /// Runs `save`, and counts the time to the next from its end.
    pub fn timed<T>(&self, save: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let outcome = save();
        *self.last_save() = LastSave { ended: Instant::now(), took: began.elapsed() };
        outcome
    }

    /// Whether it is time to save about `bytes`.
    pub fn is_due(&self, bytes: f64) -> bool {
        let last = *self.last_save();
        let wait = self.interval.unwrap_or_else(|| default_wait(self.began.elapsed(), last.took, bytes));
        last.ended.elapsed() >= wait
    }

    fn last_save(&self) -> MutexGuard<'_, LastSave> {
        self.last_save.lock()
    }
}

fn default_wait(age: Duration, last_cost: Duration, bytes: f64) -> Duration {
    let least_cost = Duration::from_secs_f64(SYNC_SECONDS + bytes / SLOW_DISK_BYTES_PER_SECOND);
    let for_cost = WAIT_PER_COST * last_cost.max(least_cost);
    let for_age = (age / AGE_PER_WAIT).min(MAX_WAIT_FOR_AGE);
    for_cost.max(for_age)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saves_grow_rarer_with_age_and_with_their_cost() {
        let wait =
            |age, cost, bytes| default_wait(Duration::from_secs(age), Duration::from_secs(cost), bytes).as_secs();
        assert_eq!(wait(0, 0, 0.0), 2);
        assert_eq!(wait(400, 0, 0.0), 100);
        assert_eq!(wait(86_400, 0, 0.0), 600);
        assert_eq!(wait(86_400, 30, 0.0), 1200);
        assert_eq!(wait(0, 0, 190e6), 40);
    }
}
