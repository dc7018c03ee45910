//! *Records* of words in a file, each under a key and a checksum: the window of a sweep in a checkpoint.
//!
//! # Scratch
//!
//! The values of a whole sweep, in a nameless file, until they are put in the order of a table.
//!
//! Blocks are read one at a time, so each is followed by its own checksum.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::mem::offset_of;
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};

use super::disk::{WRITE_BUFFER_BYTES, directory};
use super::sealed::{damaged, read_at};
use crate::error::{AtPath, Error, Result};

/// The magic and version 1.
const START: &[u8; 12] = b"ZECKONW\n\x01\0\0\0";

/// Two numbers that name a record. What they mean is the caller's affair.
pub type RecordKey = (u32, u32);

/// What stands before the words of a record. The file is little-endian, as the machine is.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C, packed)]
struct RecordHead {
    key: [u32; 2],
    words: u64,
    /// The checksum of the fields above, and then the words.
    checksum: u32,
}

const HEAD_BYTES: u64 = size_of::<RecordHead>() as u64;

impl RecordHead {
    fn new(key: RecordKey, words: &[u32]) -> Self {
        let mut head = Self { key: key.into(), words: words.len() as u64, checksum: 0 };
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(&bytemuck::bytes_of(&head)[..offset_of!(Self, checksum)]);
        hasher.update(bytemuck::cast_slice(words));
        head.checksum = hasher.finalize();
        head
    }

    /// The size of the record, with this head. A damaged head may claim any number of words.
    fn record_bytes(self) -> u64 {
        self.words.saturating_mul(size_of::<u32>() as u64).saturating_add(HEAD_BYTES)
    }
}

pub struct WindowWriter {
    file: BufWriter<File>,
    path: PathBuf,
}

impl WindowWriter {
    /// `path` names `file` in errors.
    pub fn new(file: File, path: &Path) -> Result<Self> {
        let mut file = BufWriter::with_capacity(WRITE_BUFFER_BYTES, file);
        file.write_all(START).at(path)?;
        Ok(Self { file, path: path.to_owned() })
    }

    /// Adds a record.
    pub fn push(&mut self, key: RecordKey, words: &[u32]) -> Result<()> {
        let head = RecordHead::new(key, words);
        self.file.write_all(bytemuck::bytes_of(&head)).at(&self.path)?;
        self.file.write_all(bytemuck::cast_slice(words)).at(&self.path)
    }

    /// The file, with all written but not yet synced.
    pub fn finish(self) -> Result<File> {
        self.file.into_inner().map_err(|error| error.into_error()).at(&self.path)
    }
}

struct WindowFile {
    file: File,
    path: PathBuf,
}

impl WindowFile {
    fn broken(&self) -> Error {
        let reason = "this checkpoint file is damaged; delete it and its .state file to do that part of the work again";
        damaged(&self.path, reason)
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        read_at(&self.file, offset, bytes).map_err(|_| self.broken())
    }

    fn head_at(&self, offset: u64) -> Result<RecordHead> {
        let mut head = RecordHead::zeroed();
        self.read_at(offset, bytemuck::bytes_of_mut(&mut head))?;
        Ok(head)
    }
}

/// Where the head of a record is.
struct RecordPlace {
    file: usize,
    offset: u64,
}

/// One or more such files, read as one.
#[derive(Default)]
pub struct WindowReader {
    files: Vec<WindowFile>,
    places: HashMap<RecordKey, RecordPlace>,
}

impl WindowReader {
    /// Finds the records in one more `file`, which `path` names in errors.
    pub fn add(&mut self, file: File, path: &Path) -> Result<()> {
        let len = file.metadata().at(path)?.len();
        let file = WindowFile { file, path: path.to_owned() };
        let mut start = [0; START.len()];
        file.read_at(0, &mut start)?;
        if start != *START {
            return Err(file.broken());
        }
        // A record that passes the end of the file is followed by a head that cannot be read.
        let mut offset = START.len() as u64;
        while offset != len {
            let head = file.head_at(offset)?;
            self.places.insert(head.key.into(), RecordPlace { file: self.files.len(), offset });
            offset = offset.saturating_add(head.record_bytes());
        }
        self.files.push(file);
        Ok(())
    }

    /// Fills `words` with a whole record, and checks it.
    pub fn read(&self, key: RecordKey, words: &mut [u32]) -> Result<()> {
        let Some(place) = self.places.get(&key) else { return Err(self.files[0].broken()) };
        let file = &self.files[place.file];
        let stored = file.head_at(place.offset)?;
        file.read_at(place.offset + HEAD_BYTES, bytemuck::cast_slice_mut(words))?;
        if stored != RecordHead::new(key, words) {
            return Err(file.broken());
        }
        Ok(())
    }
}

const CHECKSUM_BYTES: usize = size_of::<u32>();

pub struct ScratchWriter {
    file: BufWriter<File>,
    table_path: PathBuf,
    /// The bytes that are written.
    len: u64,
    /// The offset of each group's first block.
    groups: HashMap<RecordKey, u64>,
}

pub struct ScratchReader {
    file: File,
    table_path: PathBuf,
    groups: HashMap<RecordKey, u64>,
}

/// The size of `block` in the file.
fn stored_bytes(block: &[u32]) -> u64 {
    (size_of_val(block) + CHECKSUM_BYTES) as u64
}

/// It starts from the offset, so that a block in the wrong place fails too.
fn checksum(offset: u64, block: &[u32]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(offset as u32);
    hasher.update(bytemuck::cast_slice(block));
    hasher.finalize()
}

impl ScratchWriter {
    /// Makes the file beside the table that it serves, which also names it in errors.
    pub fn beside(table_path: &Path) -> Result<Self> {
        let file = tempfile::tempfile_in(directory(table_path)).at(table_path)?;
        Ok(Self {
            file: BufWriter::with_capacity(WRITE_BUFFER_BYTES, file),
            table_path: table_path.to_owned(),
            len: 0,
            groups: HashMap::new(),
        })
    }

    /// Adds a group, whose blocks are of one size.
    pub fn push<'a>(&mut self, key: RecordKey, blocks: impl Iterator<Item = &'a [u32]>) -> Result<()> {
        self.groups.insert(key, self.len);
        for block in blocks {
            self.file.write_all(bytemuck::cast_slice(block)).at(&self.table_path)?;
            self.file.write_all(&checksum(self.len, block).to_le_bytes()).at(&self.table_path)?;
            self.len += stored_bytes(block);
        }
        Ok(())
    }

    pub fn finish(self) -> Result<ScratchReader> {
        let file = self.file.into_inner().map_err(|error| error.into_error()).at(&self.table_path)?;
        Ok(ScratchReader { file, table_path: self.table_path, groups: self.groups })
    }
}

impl ScratchReader {
    /// Fills `block`, which has the right length, with the block of this `number` in its group.
    pub fn read(&self, key: RecordKey, number: usize, block: &mut Vec<u32>) -> Result<()> {
        let offset = self.groups[&key] + number as u64 * stored_bytes(block);
        // One read takes the checksum too.
        block.push(0);
        read_at(&self.file, offset, bytemuck::cast_slice_mut(block)).at(&self.table_path)?;
        let stored_checksum = block.pop();
        if stored_checksum != Some(checksum(offset, block)) {
            return Err(damaged(&self.table_path, "its scratch file read back wrong, so the disk may be failing"));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;
    use std::fs;
    use std::io::{Seek, SeekFrom};

    /// The record (7, 9) with the words 1 and 2, as `docs/formats.md` has it.
    const STORED: &[u8] =
        b"ZECKONW\n\x01\0\0\0\x07\0\0\0\x09\0\0\0\x02\0\0\0\0\0\0\0\xd5\xfd\x66\x8b\x01\0\0\0\x02\0\0\0";

    fn read_back(path: &Path, bytes: &[u8]) -> Result<[u32; 2]> {
        fs::write(path, bytes).unwrap();
        let mut reader = WindowReader::default();
        reader.add(File::open(path).unwrap(), path)?;
        let mut words = [0; 2];
        reader.read((7, 9), &mut words)?;
        Ok(words)
    }

    #[test]
    fn a_window_has_its_format_and_any_damage_to_it_is_found() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("window");
        let mut writer = WindowWriter::new(File::create(&path).unwrap(), &path).unwrap();
        writer.push((7, 9), &[1, 2]).unwrap();
        writer.finish().unwrap();
        assert_eq!(fs::read(&path).unwrap(), STORED);
        assert_eq!(read_back(&path, STORED).unwrap(), [1, 2]);

        for at in 0..STORED.len() {
            let mut changed = STORED.to_vec();
            changed[at] ^= 0x80;
            assert!(matches!(read_back(&path, &changed), Err(Error::Damaged { .. })), "byte {at}");
            assert!(matches!(read_back(&path, &STORED[..at]), Err(Error::Damaged { .. })), "{at} bytes");
        }
    }

    #[test]
    fn a_block_that_changed_on_the_disk_is_refused() {
        let directory = tempfile::tempdir().unwrap();
        let mut writer = ScratchWriter::beside(&directory.path().join("table")).unwrap();
        let mut same_file = writer.file.get_ref().try_clone().unwrap();
        writer.push((1, 2), [1, 2, 3, 4].chunks(2)).unwrap();
        let reader = writer.finish().unwrap();
        same_file.seek(SeekFrom::Start(5)).unwrap();
        same_file.write_all(&[1]).unwrap();

        let mut block = vec![0; 2];
        reader.read((1, 2), 1, &mut block).unwrap();
        assert_eq!(block, [3, 4]);
        assert!(matches!(reader.read((1, 2), 0, &mut block), Err(Error::Damaged { .. })));
    }
}
