//! Where each position lies in its block.
//!
//! A *row* fixes every count but those of S1 and S2, which share a value ρ; it is a run of 32-bit words with one bit
//! for each count j of S2. A *column* also frees S3, and holds its rows by rising ρ. A *block* also frees S4 (unless
//! it is a single column), and holds its columns by rising value. So a block's shape depends only on its value r, and
//! is a prefix of every larger block of the same class.

use crate::game::census::partitions;

/// Words in a cache line. On the host each plane of a block is padded with zeros to whole lines.
pub const LINE: usize = 16;

pub struct Shape {
    /// How many terms are free inside a block: 3 or 4.
    pub low: usize,
    /// S2, S3 and S4. A term that is out of play, or not free, stands as one more than the largest value.
    pub s2: usize,
    pub s3: usize,
    pub s4: usize,
    pub reversed: bool,
    /// By value: the words of a row, of a column and of a block, and the positions of a block.
    pub row: Vec<usize>,
    pub column: Vec<usize>,
    pub block: Vec<usize>,
    pub positions: Vec<u64>,
}

impl Shape {
    /// The shapes of every value up to `top`.
    pub fn new(terms: &[u64], low: usize, top: usize, reversed: bool) -> Self {
        let [s2, s3, s4] = [1, 2, 3].map(|i| terms.get(i).filter(|_| i < low).map_or(top as u64 + 1, |&term| term));
        let row: Vec<usize> = (0..=top).map(|value| value / s2 as usize / 32 + 1).collect();
        let column = partitions(&[1, s3], row.clone());
        let block = partitions(&[1, s4], column.clone());
        let positions = partitions(&[1, s2, s3, s4], vec![1; top + 1]);
        Self { low, s2: s2 as usize, s3: s3 as usize, s4: s4 as usize, reversed, row, column, block, positions }
    }

    /// Blocks of one class are prefixes of one another.
    pub fn class(&self, r: usize) -> usize {
        r % if self.low == 4 { self.s4 } else { self.s3 }
    }

    /// The lines of one plane of a block.
    pub fn lines(&self, r: usize) -> usize {
        self.block[r].div_ceil(LINE)
    }

    /// The first word of a column within its block.
    #[inline(always)]
    pub fn column_start(&self, value: usize) -> usize {
        self.block[value] - self.column[value]
    }

    /// The first word of a row within its column.
    #[inline(always)]
    pub fn row_start(&self, value: usize) -> usize {
        self.column[value] - self.row[value]
    }

    /// The bit of count `j` in its word. The move inside a row must lead to the next lower bit, the way carries run.
    pub fn bit(&self, j: usize) -> usize {
        if self.reversed { j % 32 } else { 31 - j % 32 }
    }

    /// The bits in use in the last word of a row.
    #[inline(always)]
    pub fn last_word(&self, value: usize) -> u32 {
        let unused = 31 - (value as u32 / self.s2 as u32) % 32;
        if self.reversed { !0 >> unused } else { !0 << unused }
    }

    /// The word of a position within its block, and its count of S2.
    pub fn locate(&self, counts: &[u32]) -> (usize, usize) {
        let count = |i: usize| counts.get(i).map_or(0, |&count| count as usize);
        let row = count(0) + self.s2 * count(1);
        (self.column_start(row + self.s3 * count(2)) + self.row_start(row) + count(1) / 32, count(1))
    }
}
