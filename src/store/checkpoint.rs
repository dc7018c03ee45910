//! A checkpoint directory: the results that are finished, and the state of those that are not.
//!
//! Each request has a *key*. Its result is a line of a log. Until then its work is in files whose names start with the
//! key and a dot: *states*, which are replaced atomically, and the windows that they refer to.
//!
//! # When to save
//!
//! A crash loses the work since the last save, and each save takes time. Unless an interval is set, the wait between
//! saves is a quarter of the run's age, so that a young run is saved often, up to ten minutes. But it is never less
//! than 40 times what a save is expected to take, so that saves take under a fortieth of the time.

use std::collections::HashSet;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::disk::entries;
use super::locks::{self, JOB, LOCK_ENDING, Shard};
use super::partial::Partial;
use super::result_log::{LOG_ENDING, ResultIndex, ResultLog};
use super::sealed::{REDO, seal, unseal};
use crate::error::{AtPath, Error, Result};
use crate::run::Observer;

const STATE_ENDING: &str = ".state";
/// How the names of the files of unfinished work end.
const WORK_ENDINGS: [&str; 3] = [STATE_ENDING, ".state.partial", ".window"];

/// An open checkpoint directory.
pub struct Checkpoint {
    directory: PathBuf,
    /// Only the leader of a job's ranks has one.
    log: Option<ResultLog>,
    pacing: SavePacing,
    /// Whether a write of this run has failed.
    has_failed: AtomicBool,
    /// Whether one has succeeded.
    has_grown: AtomicBool,
}

/// What a run wants of a checkpoint.
#[derive(Clone, Copy, Default)]
pub struct CheckpointUse<'a> {
    /// The run's own files, which may lie in the directory.
    pub outputs: &'a [PathBuf],
    /// Shards may have it open together...
    pub shard: Option<Shard>,
    /// ...if this number, which stands for their range, is the same.
    pub range: u32,
    /// The time between saves.
    pub every: Option<Duration>,
}

/// Whether a checkpoint would take a file of this name for its own.
pub fn is_checkpoint_name(name: &str) -> bool {
    name == JOB || name.ends_with(LOG_ENDING) || name.ends_with(LOCK_ENDING) || key_of_work(name).is_some()
}

/// The key of the request whose unfinished work is in the file `name`, if it is such a file.
fn key_of_work(name: &str) -> Option<&str> {
    let is_work = WORK_ENDINGS.iter().any(|ending| name.ends_with(ending));
    if is_work { name.split('.').next() } else { None }
}

impl Checkpoint {
    /// Opens `directory` for a rank other than the leader, which must have opened it already.
    pub fn follow(directory: &Path, every: Option<Duration>) -> Self {
        Self {
            directory: directory.to_owned(),
            log: None,
            pacing: SavePacing::new(every),
            has_failed: AtomicBool::new(false),
            has_grown: AtomicBool::new(false),
        }
    }

    /// Opens or makes `directory` for `job`. `restate` puts the job that is stored there in the form that `job` has, if
    /// an earlier version or another spelling has written it.
    pub fn open(
        directory: &Path,
        job: &Value,
        restate: impl FnOnce(Value) -> Result<Value>,
        wanted: CheckpointUse,
        observer: &dyn Observer,
    ) -> Result<Self> {
        locks::settle(directory, job, wanted.outputs)?;
        locks::check_job(directory, &restate(locks::read_job(directory)?)?, job)?;
        let locks = locks::lock(directory, wanted.shard, wanted.range, observer)?;
        locks::renew_job(directory, job)?;
        let log = ResultLog::open(directory, wanted.shard, locks)?;
        Ok(Self { log: Some(log), ..Self::follow(directory, wanted.every) })
    }

    /// The keys of the unfinished work in `directory`.
    pub fn unfinished_in(directory: &Path) -> Result<HashSet<String>> {
        Ok(entries(directory)?.iter().filter_map(|name| key_of_work(name)).map(str::to_owned).collect())
    }

    /// The finished results of every shard, unless their index would take more than `most_bytes`.
    pub fn results(&self, most_bytes: u64) -> Result<ResultIndex> {
        let results = ResultIndex::of(&self.directory, most_bytes)?;
        if self.is_leader() {
            // A crash may have come between a result and the removal of its states.
            for key in Self::unfinished_in(&self.directory)? {
                if results.get(&key)?.is_some() {
                    self.remove(|name| key_of_work(name) == Some(&key))?;
                }
            }
        }
        Ok(results)
    }

    /// Records a finished result, and removes the unfinished work of its key.
    pub fn finish(&self, key: &str, result: &Value) -> Result<()> {
        let Some(log) = &self.log else { return Ok(()) };
        log.add(key, result)?;
        self.has_grown.store(true, Relaxed);
        let is_stale = |name: &str| key_of_work(name) == Some(key);
        if entries(&self.directory)?.iter().any(|name| is_stale(name)) {
            // The result must be safe before the work that led to it goes.
            log.sync()?;
            self.remove(is_stale)?;
        }
        Ok(())
    }

    /// Turns a failure to write into a warning, given once: the run is worth more than its checkpoint. Returns whether
    /// the write succeeded. Other errors pass.
    pub fn tolerate(&self, written: Result<()>, observer: &dyn Observer) -> Result<bool> {
        let error = match written {
            Ok(()) => return Ok(true),
            Err(error @ Error::Io { .. }) => error,
            Err(other) => return Err(other),
        };
        let has_warned = self.has_failed.swap(true, Relaxed);
        if !has_warned {
            observer.note(&format!("warning: the checkpoint could not be saved, and keeps what it had: {error}"));
        }
        Ok(false)
    }

    /// What the checkpoint has of this run, for one who has stopped it.
    pub fn summary(&self) -> &'static str {
        if self.has_failed.load(Relaxed) {
            "the checkpoint holds only what could be saved; the same job resumes from it"
        } else if self.has_grown.load(Relaxed) {
            "the checkpoint holds what is done; the same job resumes from it"
        } else {
            "this run added nothing to the checkpoint, since it reached no point at which to save"
        }
    }

    fn is_leader(&self) -> bool {
        self.log.is_some()
    }

    pub(crate) fn directory(&self) -> &Path {
        &self.directory
    }

    /// The path of the file `name` in it.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.directory.join(name)
    }

    fn state_path(&self, name: &str) -> PathBuf {
        self.path(&format!("{name}{STATE_ENDING}"))
    }

    /// Removes the files whose names are stale.
    pub(crate) fn remove(&self, is_stale: impl Fn(&str) -> bool) -> Result<()> {
        let mut names = entries(&self.directory)?;
        // A state goes before its windows, so that a crash in between leaves no state without them.
        names.sort_by_key(|name| !name.ends_with(STATE_ENDING));
        for name in names.iter().filter(|name| is_stale(name)) {
            let path = self.path(name);
            match fs::remove_file(&path) {
                // Another shard was quicker.
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                other => other.at(&path)?,
            }
        }
        Ok(())
    }

    /// The state `name`, if one was saved.
    pub(crate) fn load<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let path = self.state_path(name);
        let line = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other.at(&path)?,
        };
        Ok(Some(unseal(&path, &line, REDO)?))
    }

    /// Replaces a state atomically, if this rank leads.
    pub(crate) fn save(&self, name: &str, state: &impl Serialize) -> Result<()> {
        if !self.is_leader() {
            return Ok(());
        }
        let path = self.state_path(name);
        let mut partial = Partial::claim(&path)?;
        // The draft of a run that was killed is worth nothing, however it starts.
        partial.discard_earlier_with(&[])?;
        let mut file = partial.begin(&())?;
        file.write_all(seal(state).as_bytes()).at(&path)?;
        partial.commit(&())?;
        self.has_grown.store(true, Relaxed);
        Ok(())
    }

    /// Runs `save`, and counts the time to the next from its end, whether or not it succeeds.
    pub(crate) fn timed<T>(&self, save: impl FnOnce() -> T) -> T {
        self.pacing.timed(save)
    }

    /// Whether it is time to save about `bytes`.
    pub(crate) fn due(&self, bytes: f64) -> bool {
        self.pacing.is_due(bytes)
    }
}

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
