//! A checkpoint directory: whose it is, the results that are finished, and the state of those that are not.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Partial, damaged};
use crate::Result;
use crate::error::{AtPath, refuse};

const MAGIC: &str = "zeckon-checkpoint";
/// Version 2 added the stretch of a sweep.
const VERSION: u32 = 2;
const JOB: &str = "job";

/// An open checkpoint directory.
pub struct Checkpoint {
    directory: PathBuf,
    /// The log that this run appends to. Only the leader of a job's ranks has one, and holds its locks.
    log: Option<(PathBuf, Mutex<File>)>,
    _lock: Option<File>,
    every: Option<Duration>,
    opened: Instant,
    /// When the last save ended, and how long it took.
    last: Mutex<(Instant, Duration)>,
}

/// One line: the magic, the version, a checksum, and JSON.
fn seal(content: &impl Serialize) -> String {
    let json = serde_json::to_string(content).expect("plain data has a JSON form");
    format!("{MAGIC} {VERSION} {:08x} {json}\n", crc32fast::hash(json.as_bytes()))
}

fn unseal<T: DeserializeOwned>(path: &Path, line: &[u8]) -> Result<T> {
    let remedy =
        if path.ends_with(JOB) { "name another directory" } else { "delete it to do its part of the work again" };
    let broken = || damaged(path, format!("this checkpoint file is damaged; {remedy}"));
    let fields: Vec<&str> =
        str::from_utf8(line).ok().and_then(|line| line.strip_suffix('\n')).ok_or_else(broken)?.splitn(4, ' ').collect();
    let [MAGIC, version, checksum, json] = fields[..] else { return Err(broken()) };
    match version.parse::<u32>() {
        Ok(1..=VERSION) if checksum == format!("{:08x}", crc32fast::hash(json.as_bytes())) => {
            serde_json::from_str(json).map_err(|_| broken())
        }
        Ok(newer) if newer > VERSION => {
            Err(damaged(path, format!("this checkpoint has version {newer}; this program reads up to {VERSION}")))
        }
        _ => Err(broken()),
    }
}

fn entries(directory: &Path) -> Result<Vec<String>> {
    let names =
        fs::read_dir(directory).at(directory)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    names.collect::<std::io::Result<_>>().at(directory)
}

fn lock(directory: &Path, file: &File, shared: bool) -> Result<()> {
    match if shared { file.try_lock_shared() } else { file.try_lock() } {
        Ok(()) => Ok(()),
        Err(TryLockError::WouldBlock) => {
            refuse!("another run is using the checkpoint {}; wait for it, or name another", directory.display())
        }
        Err(TryLockError::Error(error)) => Err(error).at(directory),
    }
}

impl Checkpoint {
    /// Opens `directory` for a rank other than the leader, which must have opened it already.
    pub fn follow(directory: &Path, every: Option<Duration>) -> Self {
        let (opened, directory) = (Instant::now(), directory.to_owned());
        Self { directory, log: None, _lock: None, every, opened, last: Mutex::new((opened, Duration::ZERO)) }
    }

    /// Opens or makes `directory` for `job`. Shards `(I, K)` of one job may have it open together.
    pub fn open(directory: &Path, job: &Value, shard: Option<(usize, usize)>, every: Option<Duration>) -> Result<Self> {
        if directory.is_file() {
            refuse!("{} is a file, and a checkpoint is a directory; name another", directory.display());
        }
        fs::create_dir_all(directory).at(directory)?;
        let (path, shown) = (directory.join(JOB), directory.display());
        let names = entries(directory)?;
        if !names.iter().any(|name| name == JOB) {
            if names.iter().any(|name| !name.starts_with(".job")) && !path.exists() {
                refuse!("{shown} holds other files and is not a checkpoint; name a new or empty directory");
            }
            // Shards may race to this point: the first one's file stays.
            let mut draft = tempfile::Builder::new().prefix(".job").tempfile_in(directory).at(directory)?;
            draft.write_all(seal(job).as_bytes()).and_then(|()| draft.as_file().sync_all()).at(&path)?;
            match draft.persist_noclobber(&path) {
                Err(lost) if lost.error.kind() != ErrorKind::AlreadyExists => return Err(lost.error).at(&path),
                _ => {}
            }
        }
        let theirs: Value = unseal(&path, &fs::read(&path).at(&path)?)?;
        if let Some((key, ours)) = job.as_object().into_iter().flatten().find(|(key, ours)| theirs[key] != **ours) {
            let differs =
                if key == "rules" { "rules differ".into() } else { format!("{key} is {}, not {ours}", theirs[key]) };
            refuse!("{shown} is the checkpoint of a different job (its {differs}); name another directory");
        }
        let whole = File::options().read(true).write(true).open(&path).at(&path)?;
        lock(directory, &whole, shard.is_some())?;

        let path =
            directory.join(shard.map_or("all.results".into(), |(part, parts)| format!("{part}-of-{parts}.results")));
        let log = File::options().read(true).append(true).create(true).open(&path).at(&path)?;
        lock(directory, &log, false)?;
        // A last line without its end is a write that a crash cut short.
        let whole_lines = fs::read(&path).at(&path)?.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        log.set_len(whole_lines as u64).at(&path)?;
        Ok(Self { log: Some((path, Mutex::new(log))), _lock: Some(whole), ..Self::follow(directory, every) })
    }

    /// The finished results of every shard, by key.
    pub fn results(&self) -> Result<HashMap<String, Value>> {
        let mut results = HashMap::new();
        for path in
            entries(&self.directory)?.iter().filter(|name| name.ends_with(".results")).map(|name| self.path(name))
        {
            for line in
                fs::read(&path).at(&path)?.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"))
            {
                results.extend([unseal::<(String, Value)>(&path, line)?]);
            }
        }
        // A crash may have come between a result and the removal of its states.
        self.remove(|name| {
            self.log.is_some() && name.split_once('.').is_some_and(|(key, _)| results.contains_key(key))
        })?;
        Ok(results)
    }

    /// Records a finished result, and removes the states whose names start with its key.
    pub fn finish(&self, key: &str, result: &Value) -> Result<()> {
        let Some((path, log)) = &self.log else { return Ok(()) };
        let mut log = log.lock().expect("nothing panics while holding the lock");
        log.write_all(seal(&(key, result)).as_bytes()).at(path)?;
        let prefix = format!("{key}.");
        if entries(&self.directory)?.iter().any(|name| name.starts_with(&prefix)) {
            log.sync_all().at(path)?;
            self.remove(|name| name.starts_with(&prefix))?;
        }
        Ok(())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.directory.join(name)
    }

    pub(crate) fn remove(&self, stale: impl Fn(&str) -> bool) -> Result<()> {
        let mut names = entries(&self.directory)?;
        // A state goes before its windows, so that a crash in between leaves no state without them.
        names.sort_by_key(|name| !name.ends_with(".state"));
        names.iter().filter(|name| stale(name)).try_for_each(|name| match fs::remove_file(self.path(name)) {
            // Another shard was quicker.
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            other => other.at(&self.path(name)),
        })
    }

    pub(crate) fn load<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let path = self.path(&format!("{name}.state"));
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => unseal(&path, &bytes.at(&path)?).map(Some),
        }
    }

    /// Replaces a state atomically, if this rank leads. Saving it began at `began`.
    pub(crate) fn save(&self, name: &str, state: &impl Serialize, began: Instant) -> Result<()> {
        if self.log.is_some() {
            let mut partial = Partial::create(&self.path(&format!("{name}.state")))?;
            partial.file.write_all(seal(state).as_bytes()).at(&partial.path)?;
            partial.commit()?;
        }
        *self.last.lock().expect("nothing panics while holding the lock") = (Instant::now(), began.elapsed());
        Ok(())
    }

    /// Whether it is time to save about `bytes`. By default, saves take under a fortieth of the time, and grow rarer.
    pub(crate) fn due(&self, bytes: f64) -> bool {
        const SLOW_DISK: f64 = 200e6;
        let (ended, took) = *self.last.lock().expect("nothing panics while holding the lock");
        let cost = took.max(Duration::from_secs_f64(0.05 + bytes / SLOW_DISK));
        ended.elapsed()
            >= self.every.unwrap_or((40 * cost).max((self.opened.elapsed() / 4).min(Duration::from_secs(600))))
    }
}
