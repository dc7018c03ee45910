//! The finished results in a checkpoint. Each run adds to a *log* of its own, a sealed line for each result.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use parking_lot::{Mutex, MutexGuard};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::disk::{append_whole, entries, open_or_create, sync};
use super::locks::Shard;
use super::sealed::{REDO, seal, unseal};
use crate::error::{AtPath, Error, Result};
use crate::text::size;

/// How the name of a log ends.
pub const LOG_ENDING: &str = ".results";

/// The log of this run, which has the right to it for as long as this lives.
pub struct ResultLog {
    path: PathBuf,
    file: Mutex<File>,
    _locks: Vec<File>,
}

impl ResultLog {
    /// Opens or makes the log of `shard`, or of a run that has the whole range, and keeps its `locks`.
    pub fn open(directory: &Path, shard: Option<Shard>, locks: Vec<File>) -> Result<Self> {
        let stem = shard.map_or("all".to_owned(), Shard::file_stem);
        let path = directory.join(stem + LOG_ENDING);
        // Not opened to append, since Windows lets no such handle shorten a file.
        let mut file = open_or_create(&path).at(&path)?;
        let end = read_lines(&file, &path, |_, _| Ok(()))?;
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
        sync(&self.file()).at(&self.path)
    }

    fn file(&self) -> MutexGuard<'_, File> {
        self.file.lock()
    }
}

/// Where a line is, under the checksum of its key.
#[derive(Clone, Copy)]
struct LinePlace {
    key_checksum: u32,
    log: u32,
    offset: u64,
}

/// The results in all logs of a directory. They may be far larger than memory, so each is read when it is asked for.
pub struct ResultIndex {
    logs: Vec<PathBuf>,
    /// In the order of their checksums.
    places: Vec<LinePlace>,
}

impl ResultIndex {
    /// Checks every line. It fails if it would take more than `most_bytes`.
    pub fn of(directory: &Path, most_bytes: u64) -> Result<Self> {
        let names = entries(directory)?.into_iter().filter(|name| name.ends_with(LOG_ENDING));
        let logs: Vec<PathBuf> = names.map(|name| directory.join(name)).collect();
        let mut places = Vec::new();
        for (log, path) in (0..).zip(&logs) {
            read_lines(&File::open(path).at(path)?, path, |offset, line| {
                let (key, IgnoredAny): (String, _) = unseal(path, line, REDO)?;
                if size_of_val(&places[..]) as u64 >= most_bytes || places.try_reserve(1).is_err() {
                    let limit = size(most_bytes as f64);
                    return Err(Error::TooBig(format!(
                        "the list of the checkpoint's results outgrows {limit}; raise `memory`"
                    )));
                }
                places.push(LinePlace { key_checksum: crc32fast::hash(key.as_bytes()), log, offset });
                Ok(())
            })?;
        }
        places.shrink_to_fit();
        places.sort_unstable_by_key(|place| place.key_checksum);
        Ok(Self { logs, places })
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> u64 {
        size_of_val(&self.places[..]) as u64
    }

    /// The result of `key`, if there is one.
    pub fn get(&self, key: &str) -> Result<Option<Value>> {
        let checksum = crc32fast::hash(key.as_bytes());
        let first = self.places.partition_point(|place| place.key_checksum < checksum);
        for place in self.places[first..].iter().take_while(|place| place.key_checksum == checksum) {
            let path = &self.logs[place.log as usize];
            let mut log = BufReader::new(File::open(path).at(path)?);
            let mut line = Vec::new();
            log.seek(SeekFrom::Start(place.offset)).and_then(|_| log.read_until(b'\n', &mut line)).at(path)?;
            let (stored_key, result): (String, Value) = unseal(path, &line, REDO)?;
            if stored_key == key {
                return Ok(Some(result));
            }
        }
        Ok(None)
    }
}

/// Shows `visit` each whole line of `log` and its offset, and returns where the last ends. A line without a line feed
/// is being written, or a crash cut it short.
fn read_lines(log: &File, path: &Path, mut visit: impl FnMut(u64, &[u8]) -> Result<()>) -> Result<u64> {
    let mut reader = BufReader::new(log);
    let mut line = Vec::new();
    let mut offset = 0;
    loop {
        line.clear();
        reader.read_until(b'\n', &mut line).at(path)?;
        if !line.ends_with(b"\n") {
            return Ok(offset);
        }
        visit(offset, &line)?;
        offset += line.len() as u64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_with_one_checksum_keep_their_own_results() {
        let [one, other] = ["plumless", "buckeroo"];
        assert_eq!(crc32fast::hash(one.as_bytes()), crc32fast::hash(other.as_bytes()));
        let directory = tempfile::tempdir().unwrap();
        let log = ResultLog::open(directory.path(), None, Vec::new()).unwrap();
        let found = || [one, other].map(|key| ResultIndex::of(directory.path(), 99).unwrap().get(key).unwrap());
        log.add(one, &1.into()).unwrap();
        assert_eq!(found(), [Some(1.into()), None]);
        log.add(other, &2.into()).unwrap();
        assert_eq!(found(), [Some(1.into()), Some(2.into())]);
        assert!(matches!(ResultIndex::of(directory.path(), 16), Err(Error::TooBig(_))));
    }
}
