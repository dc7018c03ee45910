//! The values of a whole sweep, in a nameless file, until they are put in the order of a table.
//!
//! Blocks are read one at a time, so each is followed by its own checksum.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::disk::{WRITE_BUFFER_BYTES, directory};
use super::reading::{damaged, read_at};
use super::window::RecordKey;
use crate::error::{AtPath, Result};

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
    use std::io::{Seek, SeekFrom};

    use super::*;
    use crate::error::Error;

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
