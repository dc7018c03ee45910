//! Looks positions up in a table, and keeps the blocks that it used last.

use std::sync::Arc;

use lru::LruCache;

use super::format::{Block, key_order};
use super::header::ContestPlanes;
use super::read::TableFile;
use crate::error::{Result, refuse};
use crate::game::{MoverVerdict, Rules, value};
use crate::run::Run;

/// The most rows that [`mover_wins_each`] sorts together.
const LARGEST_BATCH: usize = 1 << 22;

pub struct Cursor {
    table: Arc<TableFile>,
    cache: BlockCache,
}

/// The blocks used last: as many as fit `capacity`, and at least two.
struct BlockCache {
    capacity: usize,
    blocks: LruCache<usize, Arc<Block>>,
    /// The block in use, and its number. Most look-ups stay in it, and need no hashing.
    current: Arc<Block>,
    current_number: Option<usize>,
}

/// Where a position's bits are.
struct BlockPlace {
    number: usize,
    at: usize,
}

impl BlockCache {
    #[inline]
    fn block(&mut self, table: &TableFile, number: usize) -> Result<&Block> {
        if self.current_number != Some(number) {
            self.change_to(table, number)?;
        }
        Ok(&self.current)
    }

    fn change_to(&mut self, table: &TableFile, number: usize) -> Result<()> {
        self.current = self.blocks.try_get_or_insert(number, || table.block(number).map(Arc::new))?.clone();
        self.current_number = Some(number);
        let others = self.blocks.len() - 1;
        if others >= 2 && others * self.current.bytes() > self.capacity {
            self.blocks.pop_lru();
        }
        Ok(())
    }
}

/// The place of the last of the sorted `keys`, which lie one after another, that is at most `key`.
#[inline]
fn last_up_to(keys: &[u32], key: &[u32]) -> Option<usize> {
    let mut candidates = 0..keys.len() / key.len();
    while !candidates.is_empty() {
        let middle = candidates.start.midpoint(candidates.end);
        if key_order(key, &keys[middle * key.len()..][..key.len()]).is_lt() {
            candidates.end = middle;
        } else {
            candidates.start = middle + 1;
        }
    }
    candidates.start.checked_sub(1)
}

impl Cursor {
    /// A cursor that keeps about `cache_bytes` of blocks.
    pub fn new(table: Arc<TableFile>, cache_bytes: usize) -> Self {
        let cache = BlockCache {
            capacity: cache_bytes,
            blocks: LruCache::unbounded(),
            current: Arc::default(),
            current_number: None,
        };
        Self { table, cache }
    }

    /// The bytes of blocks that it may keep.
    pub fn capacity(&self) -> usize {
        self.cache.capacity
    }

    #[inline]
    fn place(&self, position: u64) -> BlockPlace {
        let size = self.table.header.block_positions as u64;
        BlockPlace { number: (position / size) as usize, at: (position % size) as usize }
    }

    /// The number of the position with these counts, if the table has it.
    #[inline]
    pub fn find(&mut self, counts: &[u32]) -> Result<Option<u64>> {
        let Some(ranking) = &self.table.ranking else { return self.find_key(counts) };
        let rules = self.table.header.rules();
        let is_partition = value(&rules.terms, counts) == u128::from(rules.n);
        Ok(is_partition.then(|| ranking.rank(counts)))
    }

    fn find_key(&mut self, key: &[u32]) -> Result<Option<u64>> {
        let Some(number) = last_up_to(self.table.first_keys(), key) else { return Ok(None) };
        let keys = &self.cache.block(&self.table, number)?.keys;
        match last_up_to(keys, key) {
            Some(at) if keys[at * key.len()..].starts_with(key) => {
                Ok(Some(self.table.header.positions_of(number).start + at as u64))
            }
            _ => Ok(None),
        }
    }

    /// The number of a position that play can reach, and that a right table therefore has.
    #[inline]
    pub fn find_reachable(&mut self, counts: &[u32]) -> Result<u64> {
        self.find(counts)?.ok_or_else(|| self.table.lacks(counts))
    }

    /// The counts of a position, from its number.
    pub fn counts(&mut self, position: u64) -> Result<Vec<u32>> {
        if let Some(ranking) = &self.table.ranking {
            return Ok(ranking.unrank(position));
        }
        let BlockPlace { number, at } = self.place(position);
        let width = self.table.header.key_words();
        let block = self.cache.block(&self.table, number)?;
        Ok(block.keys[at * width..][..width].to_vec())
    }

    /// One plane of 1 to 64 positions from number `first` on.
    #[inline]
    pub fn bits(&mut self, plane: usize, first: u64, len: usize) -> Result<u64> {
        let BlockPlace { number, at } = self.place(first);
        let in_first_block = len.min(self.table.header.block_positions - at);
        let mut bits = self.cache.block(&self.table, number)?.get(plane, at, in_first_block);
        if in_first_block < len {
            let next = self.cache.block(&self.table, number + 1)?;
            bits |= next.get(plane, 0, len - in_first_block) << in_first_block;
        }
        Ok(bits)
    }

    /// Adds one plane of `len` positions from number `first` on to `words`, 64 in each. The last may have further bits.
    #[inline]
    pub fn append_bits(&mut self, plane: usize, first: u64, len: usize, words: &mut Vec<u64>) -> Result<()> {
        let BlockPlace { number, at } = self.place(first);
        let block = self.cache.block(&self.table, number)?;
        let stored = block.plane(plane).get(at / 64..=at / 64 + len.div_ceil(64));
        if let Some(stored) = stored.filter(|_| at + len <= block.len) {
            // The shift is in two steps, since one of 64 bits would be none.
            let joined = |(low, high): (&u64, &u64)| low >> (at % 64) | high << 1 << (63 - at % 64);
            words.extend(stored.iter().zip(&stored[1..]).map(joined));
            return Ok(());
        }
        for done in (0..len).step_by(64) {
            words.push(self.bits(plane, first + done as u64, (len - done).min(64))?);
        }
        Ok(())
    }

    /// G of a position, in the contest with this index.
    pub fn value(&mut self, contest: usize, position: u64) -> Result<u32> {
        let BlockPlace { number, at } = self.place(position);
        let ContestPlanes { contest, first } = &self.table.header.contests[contest];
        let block = self.cache.block(&self.table, number)?;
        Ok((0..contest.period).map(|seat| (block.get(first + seat, at, 1) as u32) << seat).sum())
    }
}

/// A row, and the number of its position in the table.
struct Lookup {
    position: u64,
    row: usize,
}

/// Whether the mover wins at each row of `counts`, by `verdict`. The look-ups are made in the order of the table, so
/// that each block is read once for all of them.
pub fn mover_wins_each(
    mut cursor: Cursor,
    rules: &Rules,
    counts: &[u32],
    verdict: &MoverVerdict,
    run: &Run,
) -> Result<Vec<bool>> {
    let width = rules.terms.len();
    if !counts.len().is_multiple_of(width) {
        refuse!("{} counts make no whole rows of {width}, one for each term", counts.len());
    }
    let rows = counts.len() / width;
    // Each row takes two steps: one to find its position, and one to read that.
    let mut steps = 0..;
    let mut step = || run.tick("looking up", steps.next().unwrap_or(0) / 2, Some(rows as u64));
    // The other half of the memory is for the blocks.
    let batch_rows = (run.memory as usize / 2 / size_of::<Lookup>()).clamp(1, LARGEST_BATCH);

    let mut answers = vec![false; rows];
    for first in (0..rows).step_by(batch_rows) {
        let end = rows.min(first + batch_rows);
        let mut lookups = Vec::with_capacity(end - first);
        for row in first..end {
            step()?;
            let counts = &counts[row * width..][..width];
            let Some(position) = cursor.find(counts)? else {
                let start = rules.position(&rules.start);
                let position = rules.position(counts);
                refuse!("row {row}, {position}, is not in this table of what can be reached from {start}");
            };
            lookups.push(Lookup { position, row });
        }
        lookups.sort_unstable_by_key(|lookup| lookup.position);
        for Lookup { position, row } in lookups {
            step()?;
            answers[row] = verdict.mover_wins(cursor.value(verdict.index, position)?);
        }
    }
    Ok(answers)
}
