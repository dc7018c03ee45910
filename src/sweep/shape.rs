//! Where each position lies in its block.
//!
//! A *row* fixes every count but those of S1 and S2, which share a value ρ; it is a run of 32-bit words with one bit
//! for each count j of S2. A *column* also frees S3, and holds its rows by rising ρ. A *block* also frees S4 (unless
//! it is a single column), and holds its columns by rising value. So a block's shape depends only on its value r, and
//! is a prefix of every larger block of the same class.

use crate::game::census::partitions;

/// Words in a cache line. On the host each plane of a block is padded with zeros to whole lines.
pub const LINE: usize = 16;

#[derive(Clone, Copy)]
pub struct Row {
    /// Its first word within its column, and how many it has.
    pub start: usize,
    pub len: usize,
    /// The bits in use in its last word.
    pub last: u32,
    /// Its number within its column.
    pub index: u32,
}

pub struct Shape {
    /// How many terms are free inside a block: 3 or 4.
    pub low: usize,
    /// S2, S3 and S4. A term that is out of play, or not free, stands as one more than the largest value.
    pub s2: usize,
    pub s3: usize,
    pub s4: usize,
    pub reversed: bool,
    /// By value: a row, the words of a column and of a block, and the positions of a block.
    pub rows: Vec<Row>,
    pub column: Vec<usize>,
    pub block: Vec<usize>,
    pub positions: Vec<u64>,
}

impl Shape {
    /// The shapes of every value up to `top`.
    pub fn new(terms: &[u64], low: usize, top: usize, reversed: bool) -> Self {
        let [s2, s3, s4] = [1, 2, 3].map(|i| terms.get(i).filter(|_| i < low).map_or(top as u64 + 1, |&term| term));
        let words = |value: usize| value / s2 as usize / 32 + 1;
        let column = partitions(&[1, s3], (0..=top).map(words).collect());
        let row = |value: usize| {
            let unused = 31 - value / s2 as usize % 32;
            let last = if reversed { !0 >> unused } else { !0 << unused };
            Row { start: column[value] - words(value), len: words(value), last, index: (value / s3 as usize) as u32 }
        };
        let rows = (0..=top).map(row).collect();
        let block = partitions(&[1, s4], column.clone());
        let positions = partitions(&[1, s2, s3, s4], vec![1; top + 1]);
        Self { low, s2: s2 as usize, s3: s3 as usize, s4: s4 as usize, reversed, rows, column, block, positions }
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

    /// The bit of count `j` in its word. The move inside a row must lead to the next lower bit, the way carries run.
    pub fn bit(&self, j: usize) -> usize {
        if self.reversed { j % 32 } else { 31 - j % 32 }
    }

    /// The word of a position within its block, and its count of S2.
    pub fn locate(&self, counts: &[u32]) -> (usize, usize) {
        let count = |i: usize| counts.get(i).map_or(0, |&count| count as usize);
        let row = count(0) + self.s2 * count(1);
        (self.column_start(row + self.s3 * count(2)) + self.rows[row].start + count(1) / 32, count(1))
    }
}
