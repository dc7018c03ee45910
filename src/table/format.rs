//! The fixed parts of a table file as bytes, and a block once it is decompressed. Every integer is little-endian.

use std::cmp::Ordering;

use bytemuck::{Pod, Zeroable};

pub const MAGIC: [u8; 8] = *b"ZECKONT\n";
pub const LATEST_VERSION: u32 = 2;
pub const CHECKSUM_BYTES: usize = size_of::<u32>();
/// A [`Prefix`] and its checksum.
pub const PREFIX_BYTES: usize = size_of::<Prefix>() + CHECKSUM_BYTES;
/// How a table starts until it is whole.
pub const UNFINISHED: [u8; PREFIX_BYTES] = [0; PREFIX_BYTES];

/// The first bytes of a file.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Prefix {
    pub magic: [u8; 8],
    pub version: u32,
    /// Without its checksum.
    pub header_bytes: u32,
    pub file_bytes: u64,
    pub index_offset: u64,
}

impl Prefix {
    /// Where the first block begins.
    pub fn blocks_offset(&self) -> u64 {
        (PREFIX_BYTES + CHECKSUM_BYTES) as u64 + u64::from(self.header_bytes)
    }
}

/// What the index says of one block. In a keyed table the block's first key follows.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct IndexEntry {
    pub compressed_bytes: u32,
    pub checksum: u32,
}

/// `content`, and then its checksum.
pub fn sealed(content: &[u8]) -> Vec<u8> {
    [content, &crc32fast::hash(content).to_le_bytes()].concat()
}

/// The content of `bytes`, if they end with its checksum.
pub fn unsealed(bytes: &[u8]) -> Option<&[u8]> {
    let (content, checksum) = bytes.split_last_chunk()?;
    (crc32fast::hash(content) == u32::from_le_bytes(*checksum)).then_some(content)
}

/// The positions from one multiple of the block size to the next.
#[derive(Clone, Default)]
pub struct Block {
    /// How many positions it has.
    pub len: usize,
    /// Plane after plane, each padded to whole words.
    pub bits: Vec<u64>,
    /// Position after position, the count of each term; empty unless the table is keyed.
    pub keys: Vec<u32>,
}

/// A word whose lowest `len` bits are set, for `len` from 1 to 64.
#[inline]
pub fn low_bits(len: usize) -> u64 {
    u64::MAX >> (64 - len)
}

/// The order of positions in a table: by the count of the largest term, then of the next, and so on.
#[inline]
pub fn key_order(one: &[u32], other: &[u32]) -> Ordering {
    one.iter().rev().cmp(other.iter().rev())
}

impl Block {
    pub fn new(len: usize, planes: usize) -> Self {
        Self { len, bits: vec![0; len.div_ceil(64) * planes], keys: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.bits[..]) + size_of_val(&self.keys[..])
    }

    #[inline]
    fn word_of(&self, plane: usize, at: usize) -> usize {
        plane * self.len.div_ceil(64) + at / 64
    }

    #[inline]
    pub fn plane(&self, plane: usize) -> &[u64] {
        &self.bits[self.word_of(plane, 0)..self.word_of(plane + 1, 0)]
    }

    #[inline]
    pub fn plane_mut(&mut self, plane: usize) -> &mut [u64] {
        let words = self.word_of(plane, 0)..self.word_of(plane + 1, 0);
        &mut self.bits[words]
    }

    /// ORs in `bits` from position `at` on, none of which may lie past the end.
    #[inline]
    pub fn set(&mut self, plane: usize, at: usize, bits: u64) {
        let word = self.word_of(plane, at);
        let shifted = u128::from(bits) << (at % 64);
        self.bits[word] |= shifted as u64;
        let spilled = (shifted >> 64) as u64;
        if spilled != 0 {
            self.bits[word + 1] |= spilled;
        }
    }

    /// The bits of 1 to 64 positions from `at` on.
    #[inline]
    pub fn get(&self, plane: usize, at: usize, len: usize) -> u64 {
        let word = self.word_of(plane, at);
        let next_word = self.bits.get(word + 1).copied().unwrap_or(0);
        let both = u128::from(self.bits[word]) | (u128::from(next_word) << 64);
        (both >> (at % 64)) as u64 & low_bits(len)
    }
}
