//! Whose a checkpoint directory is: the job that it names, and the runs or shards that hold its locks.
//!
//! Each lock is on an empty file of its own. Under Windows and SMB a lock also bars every other handle from reading.

use std::fmt;
use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::NamedTempFile;

use super::destination::real_name;
use super::disk::{entries, open_or_create, sync};
use super::partial::Partial;
use super::sealed::{is_current, seal, unseal};
use crate::error::{AtPath, Result, refuse};
use crate::run::Observer;

/// The file that names the job.
pub const JOB: &str = "job";
const JOB_DRAFT_PREFIX: &str = ".job";

/// How the name of every lock ends.
pub const LOCK_ENDING: &str = ".lock";
/// A whole run holds this lock alone, and shards share it.
const RANGE_LOCK: &str = "all.lock";
/// The shards of one split share a lock, whose name ends in this.
const SPLIT_LOCK_ENDING: &str = "-parts.lock";
/// A shard holds this lock while it looks for other splits.
const TURN_LOCK: &str = "turn.lock";

/// The job that `directory` names.
pub fn read_job(directory: &Path) -> Result<Value> {
    let path = directory.join(JOB);
    let line = fs::read(&path).at(&path)?;
    unseal(&path, &line, "give `checkpoint` another directory")
}

/// Makes `directory` the checkpoint of `job`, unless it is one already. It may hold the run's own `outputs`.
pub fn settle(directory: &Path, job: &Value, outputs: &[PathBuf]) -> Result<()> {
    let shown = directory.display();
    if directory.is_file() {
        refuse!("{shown} is a file, and a checkpoint is a directory; give `checkpoint` another name");
    }
    fs::create_dir_all(directory).at(directory)?;
    // The list comes first: a shard that races this one writes the job before any other file.
    let names = entries(directory)?;
    if !directory.join(JOB).exists() {
        let is_own = |name: &String| name.starts_with(JOB_DRAFT_PREFIX) || is_output(&directory.join(name), outputs);
        if !names.iter().all(is_own) {
            refuse!("{shown} holds other files and is not a checkpoint; give `checkpoint` a new or empty directory");
        }
        // Shards may race to this point: the first one's file stays.
        let path = directory.join(JOB);
        match draft_of_job(directory, job)?.persist_noclobber(&path) {
            Err(lost) if lost.error.kind() != ErrorKind::AlreadyExists => return Err(lost.error).at(&path),
            _ => {}
        }
    }
    Ok(())
}

/// Refuses `directory` unless its `stored` job is the `wanted` one.
pub fn check_job(directory: &Path, stored: &Value, wanted: &Value) -> Result<()> {
    if let Some(difference) = first_difference(stored, wanted) {
        let shown = directory.display();
        refuse!("{shown} is the checkpoint of a different job (its {difference}); give `checkpoint` another directory");
    }
    Ok(())
}

/// Whether `path` is one of `outputs`, the draft of one, or a directory on the way to one.
fn is_output(path: &Path, outputs: &[PathBuf]) -> bool {
    let path = real_name(path);
    outputs.iter().any(|output| {
        let output = real_name(output);
        output.starts_with(&path) || Partial::draft_name(&output) == path
    })
}

/// The first field of the `wanted` job that the `stored` one has otherwise, in words that follow "its".
fn first_difference(stored: &Value, wanted: &Value) -> Option<String> {
    let (field, value) = wanted.as_object()?.iter().find(|&(field, value)| stored[field] != *value)?;
    if field == "rules" {
        // They are too long to show.
        return Some("rules differ".to_owned());
    }
    Some(format!("{field} is {}, not {value}", stored[field]))
}

/// Replaces a job file of an earlier version, since what is added from now on may not be true of the job as that has
/// it.
pub fn renew_job(directory: &Path, job: &Value) -> Result<()> {
    let path = directory.join(JOB);
    if !is_current(&fs::read(&path).at(&path)?) {
        draft_of_job(directory, job)?.persist(&path).map_err(|failure| failure.error).at(&path)?;
    }
    Ok(())
}

fn draft_of_job(directory: &Path, job: &Value) -> Result<NamedTempFile> {
    // Made in this way, it has the permissions of any new file, and not those of a secret.
    let made = tempfile::Builder::new().prefix(JOB_DRAFT_PREFIX).make_in(directory, |path| File::create_new(path));
    let mut draft = made.at(directory)?;
    draft.write_all(seal(job).as_bytes()).and_then(|()| sync(draft.as_file())).at(directory.join(JOB))?;
    Ok(draft)
}

/// Takes the locks that keep two runs from working on one n. They last as long as the files that are returned.
///
/// A whole run has the directory alone. A shard shares it, but only with the other parts of the same split of the same
/// `range`, which is a number that tells ranges apart.
pub fn lock(directory: &Path, shard: Option<Shard>, range: u32, observer: &dyn Observer) -> Result<Vec<File>> {
    let whole_range = open_lock_file(directory, RANGE_LOCK)?;
    match if shard.is_some() { whole_range.try_lock_shared() } else { whole_range.try_lock() } {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => return in_use(directory),
        Err(TryLockError::Error(error)) => {
            observer.note(&format!(
                "warning: {} cannot be locked ({error}), so take care that no two runs do the same n in it",
                directory.display()
            ));
            return Ok(Vec::new());
        }
    }
    let Some(shard) = shard else { return Ok(vec![whole_range]) };
    let own_split = format!("{range:08x}-{}{SPLIT_LOCK_ENDING}", shard.count());
    let locks = vec![
        whole_range,
        lock_file(directory, &own_split, File::try_lock_shared)?,
        lock_file(directory, &(shard.file_stem() + LOCK_ENDING), File::try_lock)?,
    ];
    // Shards start together, so they take turns to try the locks of other splits.
    let turn = open_lock_file(directory, TURN_LOCK)?;
    turn.lock().at(directory)?;
    for name in entries(directory)? {
        if name.ends_with(SPLIT_LOCK_ENDING) && name != own_split {
            lock_file(directory, &name, File::try_lock)?;
        }
    }
    Ok(locks)
}

fn open_lock_file(directory: &Path, name: &str) -> Result<File> {
    let path = directory.join(name);
    open_or_create(&path).at(&path)
}

fn lock_file(directory: &Path, name: &str, try_lock: fn(&File) -> Result<(), TryLockError>) -> Result<File> {
    let file = open_lock_file(directory, name)?;
    match try_lock(&file) {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => in_use(directory),
        Err(TryLockError::Error(error)) => Err(error).at(directory),
    }
}

fn in_use<T>(directory: &Path) -> Result<T> {
    refuse!("another run is using the checkpoint {}; wait for it, or give `checkpoint` another", directory.display())
}

/// The most shards of one range.
const MAX_SHARDS: usize = 1 << 20;

/// One of the parts into which a range of n is split, so that separate runs can each take one.
///
/// Shards are numbered from 0, as the tasks of a job array are: `0/4` to `3/4` together make the whole range. The
/// shards of one split may use one checkpoint at the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// The shard numbered `index`, from 0, of `count`. Fails unless `index` < `count` <= 2^20.
    pub fn new(index: usize, count: usize) -> Result<Self> {
        if index >= count {
            refuse!("'{index}/{count}' is not a shard; write I/K with I from 0 to K-1, such as 0/4");
        }
        if count > MAX_SHARDS {
            refuse!("'{index}/{count}' is not a shard; a range has at most {MAX_SHARDS} of them");
        }
        Ok(Self { index, count })
    }

    /// The shard's number, from 0.
    pub fn index(self) -> usize {
        self.index
    }

    /// How many shards the range is split into.
    pub fn count(self) -> usize {
        self.count
    }

    /// How the names of its own files in a checkpoint start.
    pub(super) fn file_stem(self) -> String {
        format!("{}-of-{}", self.index(), self.count())
    }
}

/// `index/count`.
impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index(), self.count())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_are_numbered_from_0() {
        let last = Shard::new(3, 4).unwrap();
        assert_eq!([last.to_string(), last.file_stem()], ["3/4", "3-of-4"]);
        assert!(Shard::new(0, MAX_SHARDS).is_ok());
        for (index, count) in [(4, 4), (0, 0), (0, MAX_SHARDS + 1)] {
            assert!(Shard::new(index, count).is_err(), "{index}/{count}");
        }
    }
}
