//! The program as the observer of its work: the progress bar and notes on standard error, signals and the time limit.

use std::io::IsTerminal;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use zeckon::Observer;

use super::errors::{say, with_flags};
use super::signals::{Signals, survive_file_size_limit};
use super::text::rounded;

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);
/// The start of a stage pays for fresh memory, so the time left is told only after this share of the work.
const TELLING_SHARE: f64 = 0.03;
const BAR_STEPS: u64 = 1000;

pub struct Console {
    pub signals: Arc<Signals>,
    shows_bar: bool,
    shows_notes: bool,
    stage: Mutex<Option<StageProgress>>,
    /// A note is not shown twice in a row.
    last_note: Mutex<String>,
    deadline: OnceLock<Instant>,
}

impl Console {
    /// Only the rank that `leads` shows anything, since it speaks for all. The bar shows only on a terminal.
    pub fn new(leads: bool, quiet: bool) -> Self {
        survive_file_size_limit();
        Self {
            signals: Arc::default(),
            shows_bar: leads && !quiet && std::io::stderr().is_terminal(),
            shows_notes: leads,
            stage: Mutex::default(),
            last_note: Mutex::default(),
            deadline: OnceLock::new(),
        }
    }

    /// Starts the clock of the time limit.
    pub fn stop_after(&self, limit: Duration) {
        self.deadline.get_or_init(|| Instant::now() + limit);
    }

    /// Takes the bar off the screen, before something else is written there.
    pub fn clear(&self) {
        if let Some(mut stage) = self.stage.lock().take() {
            stage.clear();
        }
    }
}

impl Observer for Console {
    fn progress(&self, name: &str, done: u64, total: Option<u64>) {
        if !self.shows_bar {
            return;
        }
        let mut stage = self.stage.lock();
        let stage = stage.get_or_insert_with(|| StageProgress::new(name, done, total));
        stage.advance(name, done, total);
    }

    fn share_of_work(&self, share: f64) {
        if let Some(stage) = &mut *self.stage.lock() {
            stage.weigh(share);
        }
    }

    fn note(&self, message: &str) {
        if !self.shows_notes {
            return;
        }
        let previous = std::mem::replace(&mut *self.last_note.lock(), message.to_owned());
        if message != previous {
            self.clear();
            say(&format!("note: {}", with_flags(message)));
        }
    }

    fn cancelled(&self) -> bool {
        let is_past_deadline = self.deadline.get().is_some_and(|deadline| Instant::now() >= *deadline);
        self.signals.received().is_some() || is_past_deadline
    }
}

/// The stage that is running.
struct StageProgress {
    name: String,
    total: Option<u64>,
    /// When there began to be something to show.
    waiting_since: Instant,
    /// A resumed stage does not start from nothing.
    first: Milestone,
    latest: Milestone,
    /// Whether the stage tells its share of the work, which is otherwise that of its units.
    is_weighed: bool,
    bar: Option<ProgressBar>,
}

/// How far a stage had come at some time.
#[derive(Clone, Copy)]
struct Milestone {
    time: Instant,
    done: u64,
    /// The finished share of the work, from 0 to 1.
    share: f64,
}

impl Milestone {
    fn now(done: u64, total: Option<u64>) -> Self {
        let share = total.map_or(0.0, |total| done as f64 / total.max(1) as f64);
        Self { time: Instant::now(), done, share }
    }

    fn share_left(self) -> f64 {
        (1.0 - self.share).max(0.0)
    }

    /// The time still to come, if the work goes on as it has since `first`.
    fn time_left(self, first: Self) -> Option<Duration> {
        let gained = self.share - first.share;
        let is_telling = gained > TELLING_SHARE * first.share_left();
        if is_telling { Some((self.time - first.time).mul_f64(self.share_left() / gained)) } else { None }
    }
}

impl StageProgress {
    fn new(name: &str, done: u64, total: Option<u64>) -> Self {
        let first = Milestone::now(done, total);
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

    /// Takes a report, which may be the first of another stage.
    fn advance(&mut self, name: &str, done: u64, total: Option<u64>) {
        // Threads report out of order, so only a long way back is a new pass.
        let has_restarted = self.latest.done > done + total.unwrap_or(0) / 2;
        if name != self.name || total != self.total || has_restarted {
            self.clear();
            *self = Self { waiting_since: self.waiting_since, ..Self::new(name, done, total) };
        }
        let weighed_share = self.latest.share;
        self.latest = Milestone::now(done, total);
        if self.is_weighed {
            self.latest.share = weighed_share;
        }
        if self.waiting_since.elapsed() >= PATIENCE {
            self.draw();
        }
    }

    /// Takes the share of the stage's work that is done.
    fn weigh(&mut self, share: f64) {
        if !self.is_weighed {
            self.first.share = share;
            self.is_weighed = true;
        }
        self.latest.share = share;
    }

    fn draw(&mut self) {
        let figures = self.figures();
        let position = match self.total {
            Some(_) => (self.latest.share * BAR_STEPS as f64) as u64,
            None => self.latest.done,
        };
        let bar = self.bar.get_or_insert_with(|| new_bar(&self.name, self.total));
        bar.set_position(position);
        bar.set_message(figures);
    }

    /// The rate and the time left, as far as they are known.
    fn figures(&self) -> String {
        let mut figures = String::new();
        let units = self.latest.done.saturating_sub(self.first.done);
        if units > 0 {
            let seconds = (self.latest.time - self.first.time).as_secs_f64();
            figures += &format!("{}/s", rounded(units as f64 / seconds));
        }
        if let Some(left) = self.latest.time_left(self.first) {
            figures += &format!("  {:#} left", HumanDuration(left));
        }
        figures
    }

    fn clear(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}

/// A stage with no known total shows a count in place of the bar.
fn new_bar(name: &str, total: Option<u64>) -> ProgressBar {
    let template = match total {
        Some(_) => "{prefix} {wide_bar} {percent}%  {msg}",
        None => "{prefix} {human_pos}  {msg}",
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::new(BAR_STEPS).with_style(style).with_prefix(name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_the_share_of_work_since_the_start() {
        let resumed = Milestone { time: Instant::now(), done: 0, share: 0.5 };
        let later = |share| Milestone { time: resumed.time + Duration::from_secs(10), done: 1, share };
        assert_eq!(later(0.625).time_left(resumed), Some(Duration::from_secs(30)));
        assert_eq!(later(0.501).time_left(resumed), None);
    }
}
