//! The finished results in a checkpoint. Each run adds to a *log* of its own, a sealed line for each result.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use serde_json::Value;

use super::append::append_whole;
use super::disk::{entries, open_or_create};
use super::sealed::{REDO, seal, unseal};
use super::shard::Shard;
use super::tenancy;
use crate::error::{AtPath, Result};

/// How the name of a log ends.
pub const LOG_ENDING: &str = ".results";

/// The log of this run, which has the right to it for as long as this lives.
pub struct ResultLog {
    path: PathBuf,
    file: Mutex<File>,
    _locks: Vec<File>,
}

impl ResultLog {
    /// Opens or makes the log of `shard`, or of a run that has the whole range.
    pub fn open(directory: &Path, shard: Option<Shard>) -> Result<Self> {
        let locks = tenancy::lock(directory, shard)?;
        let stem = shard.map_or("all".to_owned(), Shard::file_stem);
        let path = directory.join(stem + LOG_ENDING);
        // Not opened to append, since Windows lets no such handle shorten a file.
        let mut file = open_or_create(&path).at(&path)?;
        let mut content = Vec::new();
        file.read_to_end(&mut content).at(&path)?;
        let end = whole_lines(&content).len() as u64;
        file.set_len(end).at(&path)?;
        file.seek(SeekFrom::Start(end)).at(&path)?;
        Ok(Self { path, file: Mutex::new(file), _locks: locks })
    }

    pub fn add(&self, key: &str, result: &Value) -> Result<()> {
        let line = seal(&(key, result));
        append_whole(&self.file(), line.as_bytes()).at(&self.path)
    }

    /// Waits until all that was added is on the disk.
    pub fn sync(&self) -> Result<()> {
        self.file().sync_all().at(&self.path)
    }

    fn file(&self) -> MutexGuard<'_, File> {
        self.file.lock().expect("nothing panics while holding the lock")
    }
}

/// The results in all logs of `directory`, by key.
pub fn read_logs(directory: &Path) -> Result<HashMap<String, Value>> {
    let mut results = HashMap::new();
    for name in entries(directory)? {
        if !name.ends_with(LOG_ENDING) {
            continue;
        }
        let path = directory.join(name);
        let content = fs::read(&path).at(&path)?;
        for line in whole_lines(&content).split_inclusive(|&byte| byte == b'\n') {
            let (key, result): (String, Value) = unseal(&path, line, REDO)?;
            results.insert(key, result);
        }
    }
    Ok(results)
}

/// `content` up to its last line feed. A line without one is being written, or a crash cut it short.
fn whole_lines(content: &[u8]) -> &[u8] {
    match content.iter().rposition(|&byte| byte == b'\n') {
        Some(last) => &content[..=last],
        None => &[],
    }
}
