//! Runs of words in a file, each under a key and a checksum: the window of a sweep in a checkpoint.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::{Shared, damaged, integer};
use crate::Result;
use crate::error::AtPath;

/// The magic and version 1.
const START: &[u8; 12] = b"ZECKONW\n\x01\0\0\0";
/// A key of two 32-bit numbers, a 64-bit count of words, and a checksum of all that and the words.
const HEAD: usize = 20;

pub type Key = (u32, u32);

pub struct WindowWriter {
    file: BufWriter<File>,
    path: PathBuf,
}

fn checksum(head: &[u8], words: &[u32]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&head[..HEAD - 4]);
    hasher.update(bytemuck::cast_slice(words));
    hasher.finalize()
}

fn head((value, level): Key, words: &[u32]) -> Vec<u8> {
    let head = [&value.to_le_bytes()[..], &level.to_le_bytes(), &(words.len() as u64).to_le_bytes()].concat();
    [&head[..], &checksum(&head, words).to_le_bytes()].concat()
}

impl WindowWriter {
    /// `path` names `file` in errors.
    pub fn new(file: File, path: &Path) -> Result<Self> {
        let mut file = BufWriter::with_capacity(1 << 18, file);
        file.write_all(START).at(path)?;
        Ok(Self { file, path: path.to_owned() })
    }

    pub fn push(&mut self, key: Key, words: &[u32]) -> Result<()> {
        self.file
            .write_all(&head(key, words))
            .and_then(|()| self.file.write_all(bytemuck::cast_slice(words)))
            .at(&self.path)
    }

    pub fn finish(self) -> Result<File> {
        self.file.into_inner().map_err(|error| error.into_error()).at(&self.path)
    }
}

/// One or more such files, read as one.
#[derive(Default)]
pub struct WindowReader {
    files: Vec<(Shared, PathBuf)>,
    /// The file and offset of each run's head.
    runs: HashMap<Key, (usize, u64)>,
}

fn broken(path: &Path) -> crate::Error {
    damaged(path, "this checkpoint file is damaged; delete it and its .state file to do that part of the work again")
}

impl WindowReader {
    pub fn add(&mut self, file: File, path: &Path) -> Result<()> {
        let (len, file) = (file.metadata().at(path)?.len(), Shared::new(file));
        let (mut start, mut head, mut at) = ([0; START.len()], [0; HEAD], START.len() as u64);
        if file.read_at(0, &mut start).is_err() || start != *START {
            return Err(broken(path));
        }
        while at != len {
            file.read_at(at, &mut head).map_err(|_| broken(path))?;
            self.runs.insert((integer(&head, 0, 4) as u32, integer(&head, 4, 4) as u32), (self.files.len(), at));
            at = integer(&head, 8, 8).saturating_mul(4).saturating_add(at + HEAD as u64);
        }
        self.files.push((file, path.to_owned()));
        Ok(())
    }

    fn find(&self, key: Key) -> Result<(&Shared, &Path, u64)> {
        let &(file, at) = self.runs.get(&key).ok_or_else(|| broken(&self.files[0].1))?;
        Ok((&self.files[file].0, &self.files[file].1, at))
    }

    /// A whole run, checked.
    pub fn read(&self, key: Key, words: &mut [u32]) -> Result<()> {
        let ((file, path, at), mut stored) = (self.find(key)?, [0; HEAD]);
        file.read_at(at, &mut stored)
            .and_then(|()| file.read_at(at + HEAD as u64, bytemuck::cast_slice_mut(words)))
            .map_err(|_| broken(path))?;
        if stored[..] == head(key, words) { Ok(()) } else { Err(broken(path)) }
    }
}
