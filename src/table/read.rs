//! Opens a table, and reads it a block at a time. Every size in it is checked against the file's length before use.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use super::format::{
    Block, CHECKSUM_BYTES, IndexEntry, LATEST_VERSION, MAGIC, PREFIX_BYTES, Prefix, UNFINISHED, key_order, unsealed,
};
use super::header::Header;
use super::write::OpenFile;
use crate::error::{AtPath, Error, Result};
use crate::game::Ranking;
use crate::run::Run;
use crate::store::{damaged, read_at};

/// Far above what a real header or compressed block takes. They keep a forged size from being allocated.
const MAX_HEADER_BYTES: u32 = 1 << 20;
const MAX_BLOCK_BYTES: u32 = 1 << 27;

pub struct TableFile {
    pub header: Header,
    /// None if the table is keyed.
    pub ranking: Option<Ranking>,
    index: Index,
    file: NamedFile,
}

/// Where the blocks are.
struct Index {
    /// The offset of each block, and of the end of the last.
    offsets: Vec<u64>,
    checksums: Vec<u32>,
    /// The first key of each block, one after another.
    first_keys: Vec<u32>,
}

/// A file, with the name that its errors give.
struct NamedFile {
    contents: File,
    path: PathBuf,
    len: u64,
}

impl NamedFile {
    fn read(&self, offset: u64, len: u64) -> Result<Vec<u8>> {
        let mut bytes = vec![0; len as usize];
        read_at(&self.contents, offset, &mut bytes).at(&self.path)?;
        Ok(bytes)
    }

    fn fail<T>(&self, reason: impl Into<String>) -> Result<T> {
        Err(damaged(&self.path, reason))
    }

    fn read_prefix(&self) -> Result<Prefix> {
        let bytes = self.read(0, self.len.min(PREFIX_BYTES as u64))?;
        let is_whole = bytes.len() == PREFIX_BYTES;
        // If the checksum holds once the magic is put right, this is a table whose magic was damaged.
        let mended = [&MAGIC, bytes.get(MAGIC.len()..).unwrap_or_default()].concat();
        let is_table = mended.starts_with(&bytes) || (is_whole && unsealed(&mended).is_some());
        if !is_table {
            return self.fail("this is not a zeckon table");
        }
        if !is_whole {
            return self.fail(format!("the table is truncated: it has only {} bytes", self.len));
        }
        match unsealed(&bytes) {
            Some(content) => Ok(bytemuck::pod_read_unaligned(content)),
            None => self.fail("the table is corrupt: its first bytes fail their checksum"),
        }
    }

    fn check_prefix(&self, prefix: &Prefix) -> Result<()> {
        let Prefix { version, header_bytes, file_bytes, index_offset, .. } = *prefix;
        let len = self.len;
        if !(1..=LATEST_VERSION).contains(&version) {
            return self.fail(format!(
                "the table has format version {version}, and this program reads versions 1 to {LATEST_VERSION}; \
                 use a newer zeckon"
            ));
        }
        if len < file_bytes {
            return self.fail(format!("the table is truncated: it has {len} of {file_bytes} bytes"));
        }
        if len > file_bytes {
            return self.fail(format!("the table has {} extra bytes at its end", len - file_bytes));
        }
        if header_bytes > MAX_HEADER_BYTES || !(prefix.blocks_offset()..=len).contains(&index_offset) {
            return self.fail("the table's header is invalid: it claims sizes that the file cannot hold");
        }
        Ok(())
    }

    fn read_header(&self, prefix: &Prefix) -> Result<Header> {
        let bytes = self.read(PREFIX_BYTES as u64, prefix.blocks_offset() - PREFIX_BYTES as u64)?;
        let Some(json) = unsealed(&bytes) else {
            return self.fail("the table is corrupt: its header fails its checksum");
        };
        Header::decode(json).or_else(|cause| self.fail(format!("the table's header is invalid: {cause}")))
    }

    fn read_index(&self, prefix: &Prefix, header: &Header) -> Result<Index> {
        let blocks = header.blocks() as u64;
        let entry_bytes = size_of::<IndexEntry>() + size_of::<u32>() * header.key_words();
        let index_bytes = self.len - prefix.index_offset;
        let entries_fill_index = index_bytes >= CHECKSUM_BYTES as u64
            && blocks.checked_mul(entry_bytes as u64) == index_bytes.checked_sub(CHECKSUM_BYTES as u64);
        let has_a_byte_for_each_block = blocks <= prefix.index_offset - prefix.blocks_offset();
        if !entries_fill_index || !has_a_byte_for_each_block {
            let positions = header.positions;
            return self.fail(format!("the table's header is invalid: {positions} positions do not fit this file"));
        }
        let bytes = self.read(prefix.index_offset, index_bytes)?;
        let Some(entries) = unsealed(&bytes) else {
            return self.fail("the table is corrupt: its index fails its checksum");
        };

        let mut offset = prefix.blocks_offset();
        let mut index = Index { offsets: vec![offset], checksums: Vec::new(), first_keys: Vec::new() };
        for stored in entries.chunks_exact(entry_bytes) {
            let (entry, first_key) = stored.split_at(size_of::<IndexEntry>());
            let entry: IndexEntry = bytemuck::pod_read_unaligned(entry);
            offset += u64::from(entry.compressed_bytes.min(MAX_BLOCK_BYTES));
            index.offsets.push(offset);
            index.checksums.push(entry.checksum);
            index.first_keys.extend(bytemuck::pod_collect_to_vec::<u8, u32>(first_key));
        }
        if offset != prefix.index_offset {
            return self.fail("the table's index is invalid: its blocks do not fill the file");
        }
        Ok(index)
    }
}

impl TableFile {
    /// `path` names `file` in errors.
    pub fn open(file: File, path: &Path) -> Result<Self> {
        let found = file.metadata().at(path)?;
        let file = NamedFile { contents: file, path: path.to_owned(), len: found.len() };
        if !found.is_file() {
            return file.fail("this is not a regular file; save its content as one, and name that");
        }
        let prefix = file.read_prefix()?;
        file.check_prefix(&prefix)?;
        let header = file.read_header(&prefix)?;
        let index = file.read_index(&prefix, &header)?;
        let ranking = if header.is_keyed { None } else { Some(Ranking::new(header.rules())?) };
        Ok(Self { header, ranking, index, file })
    }

    /// Fails unless every block passes its checksum.
    pub fn check_blocks(&self, run: &Run) -> Result<()> {
        let blocks = self.header.blocks();
        for number in 0..blocks {
            run.step("checking", number as u64, Some(blocks as u64))?;
            self.compressed(number)?;
        }
        Ok(())
    }

    /// Writes all its bytes to `output`, the prefix last.
    pub fn copy_to(&self, output: OpenFile, run: &Run) -> Result<()> {
        const PART_BYTES: u64 = 1 << 20;
        let OpenFile { mut file, path } = output;
        file.write_all(&UNFINISHED).at(path)?;
        for offset in (PREFIX_BYTES as u64..self.file.len).step_by(PART_BYTES as usize) {
            run.step("saving", offset, Some(self.file.len))?;
            let part = self.file.read(offset, PART_BYTES.min(self.file.len - offset))?;
            file.write_all(&part).at(path)?;
        }
        let prefix = self.file.read(0, PREFIX_BYTES as u64)?;
        file.rewind().at(path)?;
        file.write_all(&prefix).at(path)
    }

    /// A block as it is stored, if it passes its checksum.
    pub fn compressed(&self, number: usize) -> Result<Vec<u8>> {
        let offset = self.index.offsets[number];
        let bytes = self.file.read(offset, self.index.offsets[number + 1] - offset)?;
        if crc32fast::hash(&bytes) != self.index.checksums[number] {
            return self.file.fail(format!("the table is corrupt: block {number} fails its checksum"));
        }
        Ok(bytes)
    }

    pub fn block(&self, number: usize) -> Result<Block> {
        match self.decompress(number, &self.compressed(number)?) {
            Some(block) if !self.header.is_keyed || self.has_valid_keys(number, &block) => Ok(block),
            _ => self.file.fail(format!("block {number} of the table is invalid")),
        }
    }

    fn decompress(&self, number: usize, compressed: &[u8]) -> Option<Block> {
        let len = self.header.block_len(number);
        let bit_bytes = size_of::<u64>() * len.div_ceil(64) * self.header.planes();
        let key_bytes = size_of::<u32>() * len * self.header.key_words();
        let bytes = zstd::bulk::decompress(compressed, bit_bytes + key_bytes).ok()?;
        if bytes.len() != bit_bytes + key_bytes {
            return None;
        }
        let (bits, keys) = bytes.split_at(bit_bytes);
        Some(Block { len, bits: bytemuck::pod_collect_to_vec(bits), keys: bytemuck::pod_collect_to_vec(keys) })
    }

    /// Whether the keys are positions of the game, and rise from this block's first key to below the next one's.
    fn has_valid_keys(&self, number: usize, block: &Block) -> bool {
        let rules = self.header.rules();
        let keys = || block.keys.chunks_exact(self.header.key_words());
        let first_key = |number| self.index.first_keys.chunks_exact(self.header.key_words()).nth(number);
        keys().next() == first_key(number)
            && keys().chain(first_key(number + 1)).is_sorted_by(|one, next| key_order(one, next).is_lt())
            && keys().all(|key| rules.can_hold(key))
    }

    /// The first key of each block, one after another.
    pub fn first_keys(&self) -> &[u32] {
        &self.index.first_keys
    }

    /// The error for a table that is whole, but says what cannot be true.
    pub fn wrong(&self, flaw: &str) -> Error {
        Error::Mismatch(format!("{}: the table is wrong: {flaw}", self.file.path.display()))
    }

    pub fn does_not_follow(&self, counts: &[u32]) -> Error {
        self.wrong(&format!("the value of {} does not follow from its moves", self.header.rules().position(counts)))
    }

    pub fn lacks(&self, counts: &[u32]) -> Error {
        self.wrong(&format!("it lacks {}, which play can reach", self.header.rules().position(counts)))
    }
}
