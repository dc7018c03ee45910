//! Table files: the value of every position of one game.
//!
//! A file is a fixed prefix, a JSON header, compressed blocks and an index, each under a CRC-32. Positions are in the
//! order of [`Ranking`](crate::game::rank::Ranking). A complete game needs no more than that; any other also stores
//! the counts of each position. A block holds one plane of bits for each bit of G of each contest.

mod header;
mod read;
mod write;

pub use header::Header;
pub use read::{Cursor, TableFile};
pub use write::write;

const MAGIC: &[u8; 8] = b"ZECKONT\n";
const VERSION: u32 = 1;
/// The magic, the version, the header's length, the file's length, the index's offset, and their checksum.
const PREFIX: usize = 36;
/// How a table starts until it is whole.
pub const UNFINISHED: [u8; PREFIX] = [0; PREFIX];

/// The positions from one multiple of the block size to the next.
#[derive(Clone, Default)]
pub struct Block {
    pub len: usize,
    /// Plane after plane, each padded to whole words.
    pub bits: Vec<u64>,
    /// Position after position, the count of each term; empty in a complete game.
    pub keys: Vec<u32>,
}

impl Block {
    pub fn new(len: usize, planes: usize) -> Self {
        Self { len, bits: vec![0; len.div_ceil(64) * planes], keys: Vec::new() }
    }

    /// ORs in `bits` from position `at` on, none of which may lie past the end.
    #[inline]
    pub fn set(&mut self, plane: usize, at: usize, bits: u64) {
        let (word, wide) = (plane * self.len.div_ceil(64) + at / 64, u128::from(bits) << (at % 64));
        self.bits[word] |= wide as u64;
        if wide >> 64 != 0 {
            self.bits[word + 1] |= (wide >> 64) as u64;
        }
    }

    /// The bits of 1 to 64 positions from `at` on.
    #[inline]
    pub fn get(&self, plane: usize, at: usize, len: usize) -> u64 {
        let word = plane * self.len.div_ceil(64) + at / 64;
        let wide = u128::from(self.bits[word]) | u128::from(self.bits.get(word + 1).copied().unwrap_or(0)) << 64;
        (wide >> (at % 64)) as u64 & !0 >> (64 - len)
    }
}
