//! A checkpoint directory: the results that are finished, and the state of those that are not.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::sealed::{seal, unseal};
use super::tenancy::{self, JOB, Shard};
use super::{Partial, append_whole, entries, open_or_create};
use crate::error::AtPath;
use crate::{Error, Observer, Result};

const REDO: &str = "delete it to do its part of the work again";

/// An open checkpoint directory.
pub struct Checkpoint {
    directory: PathBuf,
    /// Only the leader of a job's ranks has one.
    log: Option<Log>,
    every: Option<Duration>,
    opened: Instant,
    last_save: Mutex<Save>,
    has_failed: AtomicBool,
    has_grown: AtomicBool,
}

/// The file that this run adds its results to.
struct Log {
    path: PathBuf,
    file: Mutex<File>,
    _locks: Vec<File>,
}

#[derive(Clone, Copy)]
struct Save {
    ended: Instant,
    took: Duration,
}

impl Log {
    fn open(directory: &Path, shard: Option<Shard>) -> Result<Self> {
        let locks = tenancy::lock(directory, shard)?;
        let path = directory.join(shard.map_or("all.results".into(), |shard| format!("{shard}.results")));
        // Not opened to append, since Windows lets no such handle shorten a file.
        let mut file = open_or_create(&path).at(&path)?;
        let mut content = Vec::new();
        file.read_to_end(&mut content).at(&path)?;
        // A last line without its end is a write that a crash cut short.
        let whole_lines = content.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end as u64 + 1);
        file.set_len(whole_lines).at(&path)?;
        file.seek(SeekFrom::Start(whole_lines)).at(&path)?;
        Ok(Self { path, file: Mutex::new(file), _locks: locks })
    }
}

/// The key of the request whose unfinished work is in the file `name`, if it is such a file.
fn key_of_work(name: &str) -> Option<&str> {
    let is_work = [".state", ".state.partial", ".window"].iter().any(|ending| name.ends_with(ending));
    if is_work { name.split('.').next() } else { None }
}

impl Checkpoint {
    /// Opens `directory` for a rank other than the leader, which must have opened it already.
    pub fn follow(directory: &Path, every: Option<Duration>) -> Self {
        let opened = Instant::now();
        Self {
            directory: directory.to_owned(),
            log: None,
            every,
            opened,
            last_save: Mutex::new(Save { ended: opened, took: Duration::ZERO }),
            has_failed: AtomicBool::new(false),
            has_grown: AtomicBool::new(false),
        }
    }

    /// Opens or makes `directory` for `job`, whose own `outputs` may lie in it. Shards may have it open together.
    pub fn open(
        directory: &Path,
        job: &Value,
        outputs: &[PathBuf],
        shard: Option<Shard>,
        every: Option<Duration>,
    ) -> Result<Self> {
        tenancy::settle(directory, job, outputs)?;
        Ok(Self { log: Some(Log::open(directory, shard)?), ..Self::follow(directory, every) })
    }

    /// The job of the checkpoint in `directory`, if there is one that can be read.
    pub fn job_in(directory: &Path) -> Option<Value> {
        tenancy::read_job(directory).ok()
    }

    /// Whether a checkpoint would take a file of this name for its own.
    pub fn reserves(name: &str) -> bool {
        name == JOB || name.ends_with(".results") || name.ends_with(".lock") || key_of_work(name).is_some()
    }

    /// The finished results of every shard, by key.
    pub fn results(&self) -> Result<HashMap<String, Value>> {
        let mut results = HashMap::new();
        for name in entries(&self.directory)?.iter().filter(|name| name.ends_with(".results")) {
            let path = self.path(name);
            let content = fs::read(&path).at(&path)?;
            for line in content.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n")) {
                let (key, result): (String, Value) = unseal(&path, line, REDO)?;
                results.insert(key, result);
            }
        }
        if self.log.is_some() {
            // A crash may have come between a result and the removal of its states.
            self.remove(|name| key_of_work(name).is_some_and(|key| results.contains_key(key)))?;
        }
        Ok(results)
    }

    /// Records a finished result, and removes the unfinished work of its key.
    pub fn finish(&self, key: &str, result: &Value) -> Result<()> {
        let Some(log) = &self.log else { return Ok(()) };
        let file = log.file.lock().expect("nothing panics while holding the lock");
        append_whole(&file, seal(&(key, result)).as_bytes()).at(&log.path)?;
        self.has_grown.store(true, Relaxed);
        let is_stale = |name: &str| key_of_work(name) == Some(key);
        if entries(&self.directory)?.iter().any(|name| is_stale(name)) {
            file.sync_all().at(&log.path)?;
            self.remove(is_stale)?;
        }
        Ok(())
    }

    /// Turns a failure to write into a warning, given once: the run is worth more than its checkpoint. Returns whether
    /// the write succeeded. Other errors pass.
    pub fn tolerate(&self, written: Result<()>, observer: &dyn Observer) -> Result<bool> {
        let Err(error @ Error::Io { .. }) = written else { return written.map(|()| true) };
        if !self.has_failed.swap(true, Relaxed) {
            observer.note(&format!("warning: the checkpoint could not be saved, and keeps what it had: {error}"));
        }
        Ok(false)
    }

    /// What the checkpoint has of this run, for one who has stopped it.
    pub fn summary(&self) -> &'static str {
        match (self.has_failed.load(Relaxed), self.has_grown.load(Relaxed)) {
            (true, _) => "the checkpoint holds only what could be saved; the same command resumes",
            (false, true) => "the checkpoint holds what is done; the same command resumes",
            (false, false) => "this run added nothing to the checkpoint, since it reached no point at which to save",
        }
    }

    pub(crate) fn directory(&self) -> &Path {
        &self.directory
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.directory.join(name)
    }

    pub(crate) fn remove(&self, is_stale: impl Fn(&str) -> bool) -> Result<()> {
        let mut names = entries(&self.directory)?;
        // A state goes before its windows, so that a crash in between leaves no state without them.
        names.sort_by_key(|name| !name.ends_with(".state"));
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

    pub(crate) fn load<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let path = self.path(&format!("{name}.state"));
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => unseal(&path, &bytes.at(&path)?, REDO).map(Some),
        }
    }

    /// Replaces a state atomically, if this rank leads.
    pub(crate) fn save(&self, name: &str, state: &impl Serialize) -> Result<()> {
        if self.log.is_none() {
            return Ok(());
        }
        let path = self.path(&format!("{name}.state"));
        let mut partial = Partial::claim(&path)?;
        // The draft of a run that was killed is worth nothing, however it starts.
        partial.discard_earlier_with(&[])?;
        partial.begin(&())?.write_all(seal(state).as_bytes()).at(&path)?;
        partial.commit(&())?;
        self.has_grown.store(true, Relaxed);
        Ok(())
    }

    /// Runs `save`, and counts the time to the next from its end, whether or not it succeeds.
    pub(crate) fn timed<T>(&self, save: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let outcome = save();
        let timing = Save { ended: Instant::now(), took: began.elapsed() };
        *self.last_save.lock().expect("nothing panics while holding the lock") = timing;
        outcome
    }

    /// Whether it is time to save about `bytes`. By default, saves take under a fortieth of the time, and grow rarer.
    pub(crate) fn due(&self, bytes: f64) -> bool {
        const SLOW_DISK: f64 = 200e6;
        let last = *self.last_save.lock().expect("nothing panics while holding the lock");
        let cost = last.took.max(Duration::from_secs_f64(0.05 + bytes / SLOW_DISK));
        let by_age = (self.opened.elapsed() / 4).min(Duration::from_secs(600));
        last.ended.elapsed() >= self.every.unwrap_or(by_age.max(40 * cost))
    }
}
