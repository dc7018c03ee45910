//! A block of a table, decompressed.

use std::cmp::Ordering;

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
