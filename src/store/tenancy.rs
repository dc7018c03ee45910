//! Whose a checkpoint directory is: the job that it names, and the runs that hold its locks.
//!
//! Each lock is on an empty file of its own. Under Windows and SMB a lock also bars every other handle from reading.

use std::fmt;
use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::sealed::{seal, unseal};
use super::{Partial, entries, open_or_create, real_name};
use crate::Result;
use crate::error::{AtPath, refuse};

pub const JOB: &str = "job";
const JOB_DRAFT_PREFIX: &str = ".job";

/// Part `part`, from 0, of a range that is split into `parts`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// Which part.
    pub part: usize,
    /// How many there are.
    pub parts: usize,
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-of-{}", self.part, self.parts)
    }
}

/// The job that `directory` names.
pub fn read_job(directory: &Path) -> Result<Value> {
    let path = directory.join(JOB);
    unseal(&path, &fs::read(&path).at(&path)?, "name another directory")
}

/// Makes `directory` the checkpoint of `job`, unless it is already. It may hold the run's own `outputs`.
pub fn settle(directory: &Path, job: &Value, outputs: &[PathBuf]) -> Result<()> {
    let shown = directory.display();
    if directory.is_file() {
        refuse!("{shown} is a file, and a checkpoint is a directory; name another");
    }
    fs::create_dir_all(directory).at(directory)?;
    // The list comes first: a shard that races this one writes the job before any other file.
    let names = entries(directory)?;
    if !directory.join(JOB).exists() {
        let is_own = |name: &String| {
            let path = real_name(&directory.join(name));
            outputs
                .iter()
                .map(|output| real_name(output))
                .any(|output| output.starts_with(&path) || Partial::draft_name(&output) == path)
        };
        if !names.iter().all(|name| name.starts_with(JOB_DRAFT_PREFIX) || is_own(name)) {
            refuse!("{shown} holds other files and is not a checkpoint; name a new or empty directory");
        }
        write_job(directory, job)?;
    }
    let theirs = read_job(directory)?;
    for (key, ours) in job.as_object().into_iter().flatten() {
        if theirs[key] != *ours {
            let differs =
                if key == "rules" { "rules differ".into() } else { format!("{key} is {}, not {ours}", theirs[key]) };
            refuse!("{shown} is the checkpoint of a different job (its {differs}); name another directory");
        }
    }
    Ok(())
}

/// Shards may race to this point: the first one's file stays.
fn write_job(directory: &Path, job: &Value) -> Result<()> {
    let path = directory.join(JOB);
    let mut draft = tempfile::Builder::new().prefix(JOB_DRAFT_PREFIX).tempfile_in(directory).at(directory)?;
    draft.write_all(seal(job).as_bytes()).at(&path)?;
    draft.as_file().sync_all().at(&path)?;
    match draft.persist_noclobber(&path) {
        Err(lost) if lost.error.kind() != ErrorKind::AlreadyExists => Err(lost.error).at(&path),
        _ => Ok(()),
    }
}

/// Takes the locks that keep two runs from working on one n. They last as long as the files that are returned.
///
/// A whole run has the directory alone. A shard shares it, but only with the other parts of the same split.
pub fn lock(directory: &Path, shard: Option<Shard>) -> Result<Vec<File>> {
    let Some(shard) = shard else { return Ok(vec![lock_file(directory, "all.lock", File::try_lock)?]) };
    let own_split = format!("{}-parts.lock", shard.parts);
    let locks = vec![
        lock_file(directory, "all.lock", File::try_lock_shared)?,
        lock_file(directory, &own_split, File::try_lock_shared)?,
        lock_file(directory, &format!("{shard}.lock"), File::try_lock)?,
    ];
    // Shards start together, so they take turns to try the locks of other splits.
    let turn = open_lock_file(directory, "turn.lock")?;
    turn.lock().at(directory)?;
    for name in entries(directory)? {
        if name.ends_with("-parts.lock") && name != own_split {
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
        Err(TryLockError::WouldBlock) => {
            refuse!("another run is using the checkpoint {}; wait for it, or name another", directory.display())
        }
        Err(TryLockError::Error(error)) => Err(error).at(directory),
    }
}
