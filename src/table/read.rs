//! Reads a table a block at a time. No size in the file is used before it is checked against the file's own.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Block, Header, MAGIC, PREFIX, VERSION};
use crate::Result;
use crate::error::AtPath;
use crate::game::rank::Ranking;
use crate::game::value;
use crate::store::{Shared, damaged, integer};

const MAX_HEADER: u64 = 1 << 20;
const MAX_BLOCK: u64 = 1 << 27;

pub struct TableFile {
    pub header: Header,
    pub path: PathBuf,
    /// None if the table is keyed.
    pub ranking: Option<Ranking>,
    file: Shared,
    /// The offset of each block, and of the index.
    offsets: Vec<u64>,
    checksums: Vec<u32>,
    first_keys: Vec<u32>,
}

/// Whether `bytes` end with the checksum of the rest.
fn is_sealed(bytes: &[u8]) -> bool {
    bytes
        .split_last_chunk()
        .is_some_and(|(content, checksum)| crc32fast::hash(content) == u32::from_le_bytes(*checksum))
}

/// Whether `a` comes before `b`.
fn precedes(a: &[u32], b: &[u32]) -> bool {
    a.iter().rev().lt(b.iter().rev())
}

impl TableFile {
    /// `path` names `file` in errors.
    pub fn open(file: File, path: &Path) -> Result<Self> {
        let (len, file) = (file.metadata().at(path)?.len(), Shared::new(file));
        let fail = |reason: String| Err(damaged(path, reason));
        let read = |at: u64, len: u64| {
            let mut bytes = vec![0; len as usize];
            file.read_at(at, &mut bytes).at(path).map(|()| bytes)
        };
        let prefix = read(0, len.min(PREFIX as u64))?;
        let mended = [MAGIC, prefix.get(MAGIC.len()..).unwrap_or_default()].concat();
        if !(mended.starts_with(&prefix) || len >= PREFIX as u64 && is_sealed(&mended)) {
            return fail("this is not a zeckon table".into());
        } else if prefix.len() < PREFIX {
            return fail(format!("the table is truncated: it has only {len} bytes"));
        } else if !is_sealed(&prefix) {
            return fail("the table is corrupt: its first bytes fail their checksum".into());
        }
        let [version, header_len, file_len, index_at] =
            [(8, 4), (12, 4), (16, 8), (24, 8)].map(|(at, len)| integer(&prefix, at, len));
        let blocks_at = PREFIX as u64 + header_len + 4;
        if version != u64::from(VERSION) {
            return fail(format!(
                "the table has format version {version}, and this program reads version {VERSION}; use a newer zeckon"
            ));
        } else if len < file_len {
            return fail(format!("the table is truncated: it has {len} of {file_len} bytes"));
        } else if len > file_len {
            return fail(format!("the table has {} extra bytes at its end", len - file_len));
        } else if header_len > MAX_HEADER || blocks_at > index_at || index_at > len {
            return fail("the table's header is invalid: it claims sizes that the file cannot hold".into());
        }
        let json = read(PREFIX as u64, header_len + 4)?;
        if !is_sealed(&json) {
            return fail("the table is corrupt: its header fails its checksum".into());
        }
        let header = Header::decode(&json[..json.len() - 4])
            .map_err(|cause| damaged(path, format!("the table's header is invalid: {cause}")))?;
        let entry = 4 * (2 + header.key_words());
        if header.blocks().checked_mul(entry as u64) != (len - index_at).checked_sub(4)
            || header.blocks() > index_at - blocks_at
        {
            return fail(format!("the table's header is invalid: {} positions do not fit this file", header.positions));
        }
        let index = read(index_at, len - index_at)?;
        if !is_sealed(&index) {
            return fail("the table is corrupt: its index fails its checksum".into());
        }
        let (mut offsets, mut checksums, mut first_keys) = (vec![blocks_at], Vec::new(), Vec::new());
        for entry in index[..index.len() - 4].chunks_exact(entry) {
            offsets.push(offsets[checksums.len()] + integer(entry, 0, 4).min(MAX_BLOCK));
            checksums.push(integer(entry, 4, 4) as u32);
            first_keys.extend((8..entry.len()).step_by(4).map(|at| integer(entry, at, 4) as u32));
        }
        if offsets.last() != Some(&index_at) {
            return fail("the table's index is invalid: its blocks do not fill the file".into());
        }
        let ranking = (!header.keyed).then(|| Ranking::new(&header.rules)).transpose()?;
        Ok(Self { header, path: path.to_owned(), ranking, file, offsets, checksums, first_keys })
    }

    /// A block as it is stored, if it passes its checksum.
    pub fn compressed(&self, number: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; (self.offsets[number + 1] - self.offsets[number]) as usize];
        self.file.read_at(self.offsets[number], &mut bytes).at(&self.path)?;
        if crc32fast::hash(&bytes) != self.checksums[number] {
            return Err(damaged(&self.path, format!("the table is corrupt: block {number} fails its checksum")));
        }
        Ok(bytes)
    }

    fn first_key(&self, number: usize) -> Option<&[u32]> {
        self.first_keys.chunks_exact(self.header.key_words().max(1)).nth(number)
    }

    pub fn block(&self, number: usize) -> Result<Block> {
        let (header, invalid) =
            (&self.header, || damaged(&self.path, format!("block {number} of the table is invalid")));
        let (len, width) = (header.span(number).1, header.key_words());
        let bit_bytes = 8 * len.div_ceil(64) * header.planes();
        let raw =
            zstd::bulk::decompress(&self.compressed(number)?, bit_bytes + 4 * len * width).map_err(|_| invalid())?;
        let (bits, keys) =
            raw.split_at_checked(bit_bytes).filter(|(_, keys)| keys.len() == 4 * len * width).ok_or_else(invalid)?;
        let block = Block { len, bits: bytemuck::pod_collect_to_vec(bits), keys: bytemuck::pod_collect_to_vec(keys) };
        if header.keyed {
            let keys = || block.keys.chunks_exact(width);
            let sorted = keys().chain(self.first_key(number + 1)).is_sorted_by(|a, b| precedes(a, b));
            let possible = keys().all(|key| value(&header.rules.terms, key) <= u128::from(header.rules.n));
            if !sorted || !possible || keys().next() != self.first_key(number) {
                return Err(invalid());
            }
        }
        Ok(block)
    }

    /// A cursor that keeps `cache` bytes of blocks, and at least two.
    pub fn cursor(&self, cache: usize) -> Cursor<'_> {
        Cursor { table: self, cache, blocks: HashMap::new(), clock: 0, last: None }
    }
}

/// Looks positions up, keeping the blocks it used last.
pub struct Cursor<'a> {
    pub table: &'a TableFile,
    blocks: HashMap<usize, (Arc<Block>, u64)>,
    cache: usize,
    clock: u64,
    last: Option<(usize, Arc<Block>)>,
}

impl Cursor<'_> {
    #[inline]
    pub fn block(&mut self, number: usize) -> Result<&Arc<Block>> {
        if self.last.as_ref().is_none_or(|(last, _)| *last != number) {
            self.clock += 1;
            let block = self
                .blocks
                .get(&number)
                .map_or_else(|| self.table.block(number).map(Arc::new), |(block, _)| Ok(block.clone()))?;
            if self.blocks.len() > 1 && self.blocks.len() * (8 * block.bits.len() + 4 * block.keys.len()) > self.cache {
                let stalest = self.blocks.iter().min_by_key(|(_, (_, used))| *used).map(|(&number, _)| number);
                self.blocks.retain(|&number, _| Some(number) != stalest);
            }
            self.blocks.insert(number, (block.clone(), self.clock));
            self.last = Some((number, block));
        }
        Ok(&self.last.as_ref().expect("it was set above").1)
    }

    /// The number of the position with these counts, if the table has it.
    #[inline]
    pub fn find(&mut self, counts: &[u32]) -> Result<Option<u64>> {
        let (table, rules) = (self.table, &self.table.header.rules);
        if let Some(ranking) = &table.ranking {
            return Ok((value(&rules.terms, counts) == u128::from(rules.n)).then(|| ranking.rank(counts)));
        }
        // How many of the sorted `keys` are at most `counts`.
        let up_to = |keys: &[u32]| {
            let (mut low, mut high) = (0, keys.len() / counts.len());
            while low < high {
                let middle = low.midpoint(high);
                if precedes(counts, &keys[middle * counts.len()..][..counts.len()]) {
                    high = middle
                } else {
                    low = middle + 1
                }
            }
            low
        };
        let Some(number) = up_to(&table.first_keys).checked_sub(1) else { return Ok(None) };
        let keys = &self.block(number)?.keys;
        let at = up_to(keys).checked_sub(1).filter(|at| keys[at * counts.len()..].starts_with(counts));
        Ok(at.map(|at| table.header.span(number).0 + at as u64))
    }

    /// The counts of a position, from its number.
    pub fn counts(&mut self, position: u64) -> Result<Vec<u32>> {
        let (size, width) = (self.table.header.block_positions as u64, self.table.header.key_words());
        match &self.table.ranking {
            Some(ranking) => Ok(ranking.unrank(position)),
            None => {
                Ok(self.block((position / size) as usize)?.keys[(position % size) as usize * width..][..width].to_vec())
            }
        }
    }

    /// One plane of 1 to 64 positions from number `first` on.
    #[inline]
    pub fn bits(&mut self, plane: usize, first: u64, len: usize) -> Result<u64> {
        let size = self.table.header.block_positions;
        let (number, at) = ((first / size as u64) as usize, (first % size as u64) as usize);
        let here = len.min(size - at);
        let low = self.block(number)?.get(plane, at, here);
        Ok(if here == len { low } else { low | self.block(number + 1)?.get(plane, 0, len - here) << here })
    }

    /// G of each contest at a position.
    pub fn values(&mut self, position: u64) -> Result<Vec<u32>> {
        let header = &self.table.header;
        let mut g = |first: usize, period: usize| {
            (0..period).map(|t| Ok((self.bits(first + t, position, 1)? as u32) << t)).sum()
        };
        header.first_planes().map(|(contest, first)| g(first, contest.period)).collect()
    }
}
