//! The progress bar.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::output::rounded;

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);
/// The start of a stage pays for fresh memory, so the time left is told only after this share of the work.
const TELLING_SHARE: f64 = 0.03;
const BAR_STEPS: u64 = 1000;

/// The stage that is running.
pub struct Progress {
    name: String,
    total: Option<u64>,
    /// When there began to be something to show.
    waiting_since: Instant,
    /// A resumed stage does not start from nothing.
    first: Mark,
    latest: Mark,
    /// Whether the stage tells its share of the work, which is otherwise that of its units.
    is_weighed: bool,
    bar: Option<ProgressBar>,
}

#[derive(Clone, Copy)]
struct Mark {
    time: Instant,
    done: u64,
    share: f64,
}

impl Mark {
    fn now(done: u64, total: Option<u64>) -> Self {
        Self { time: Instant::now(), done, share: total.map_or(0.0, |total| done as f64 / total.max(1) as f64) }
    }

    /// The time still to come, if the work goes on as it has since `first`.
    fn time_left(self, first: Self) -> Option<Duration> {
        let gained = self.share - first.share;
        let is_telling = gained > TELLING_SHARE * (1.0 - first.share).max(0.0);
        is_telling.then(|| (self.time - first.time).mul_f64((1.0 - self.share).max(0.0) / gained))
    }
}

impl Progress {
    pub fn new(name: &str, done: u64, total: Option<u64>) -> Self {
        let first = Mark::now(done, total);
        Self {
            name: name.to_owned(),
            total,
            waiting_since: first.time,
            first,
            latest: first,
            is_weighed: false,
            bar: None,
        }
    }

    pub fn advance(&mut self, name: &str, done: u64, total: Option<u64>) {
        // Threads report out of order, so only a long way back is a new pass.
        let has_restarted = self.latest.done > done + total.unwrap_or(0) / 2;
        if name != self.name || total != self.total || has_restarted {
            self.clear();
            *self = Self { waiting_since: self.waiting_since, ..Self::new(name, done, total) };
        }
        let weighed_share = self.latest.share;
        self.latest = Mark::now(done, total);
        if self.is_weighed {
            self.latest.share = weighed_share;
        }
        if self.waiting_since.elapsed() >= PATIENCE {
            self.draw();
        }
    }

    pub fn weigh(&mut self, share: f64) {
        if !self.is_weighed {
            self.first.share = share;
            self.is_weighed = true;
        }
        self.latest.share = share;
    }

    fn draw(&mut self) {
        let seconds = (self.latest.time - self.first.time).as_secs_f64();
        let units = self.latest.done.saturating_sub(self.first.done);
        let mut figures = if units > 0 { format!("{}/s", rounded(units as f64 / seconds)) } else { String::new() };
        if let Some(left) = self.latest.time_left(self.first) {
            figures += &format!("  {:#} left", HumanDuration(left));
        }
        let bar = self.bar.get_or_insert_with(|| {
            let template = if self.total.is_some() {
                "{prefix} {wide_bar} {percent}%  {msg}"
            } else {
                "{prefix} {human_pos}  {msg}"
            };
            let style = ProgressStyle::with_template(template).expect("the template is valid");
            ProgressBar::new(BAR_STEPS).with_style(style).with_prefix(self.name.clone())
        });
        let position =
            if self.total.is_some() { (self.latest.share * BAR_STEPS as f64) as u64 } else { self.latest.done };
        bar.set_position(position);
        bar.set_message(figures);
    }

    pub fn clear(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_the_share_of_work_since_the_start() {
        let resumed = Mark { time: Instant::now(), done: 0, share: 0.5 };
        let later = |share| Mark { time: resumed.time + Duration::from_secs(10), done: 1, share };
        assert_eq!(later(0.625).time_left(resumed), Some(Duration::from_secs(30)));
        assert_eq!(later(0.501).time_left(resumed), None);
    }
}
