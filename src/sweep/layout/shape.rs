//! Where each position lies in its block, as checkpoints store it.
//!
//! A *row* fixes every count but those of S1 and S2, which share a value. It is a run of 32-bit words with one bit
//! for each count j of S2. A *column* also frees the count of S3, and holds its rows by rising value. A *pyramid* also
//! frees the count of S4, and holds its columns by rising value. A block is a pyramid or a single column, so its
//! shape depends only on r, the value that its name leaves for the low terms.

use std::ops::Range;

use super::order::BlockSize;
use crate::game::size::partitions;
use crate::game::{MoveVector, Rules};

/// The positions in a word.
pub const WORD_BITS: usize = 32;
pub const WORD_BYTES: usize = size_of::<u32>();

/// The words of a *line*. Each plane of a block is padded with zeros to whole lines.
pub const LINE_WORDS: usize = 16;

/// Every move does but the one that makes an S2 of ones.
pub fn leaves_row(played: &MoveVector) -> bool {
    played.top_term() >= 2
}

pub struct Shape {
    /// S2, S3 and S4. A term that is out of play, or is not low, stands as one more than the largest value.
    pub s2: usize,
    pub s3: usize,
    pub s4: usize,
    pub reversed: bool,
    /// The words of a column, by its value.
    pub column_words: Vec<usize>,
    /// The words of one plane of a block, by r.
    pub plane_words: Vec<usize>,
    /// The positions of a block, by r.
    pub positions: Vec<u64>,
}

impl Shape {
    /// The shapes of every value up to `top`.
    pub fn new(rules: &Rules, block: BlockSize, top: usize) -> Self {
        let low_terms = &rules.terms[..block.low_terms().min(rules.terms.len())];
        let term = |index: usize| low_terms.get(index).copied().unwrap_or(top as u64 + 1);
        let s2 = term(1);
        let s3 = term(2);
        let s4 = term(3);
        let row_words = (0..=top).map(|row| row / s2 as usize / WORD_BITS + 1).collect();
        let column_words = partitions(&[1, s3], row_words);
        Self {
            s2: s2 as usize,
            s3: s3 as usize,
            s4: s4 as usize,
            reversed: rules.reversed,
            plane_words: partitions(&[1, s4], column_words.clone()),
            column_words,
            // These are about r^3 / (6 S2 S3 S4), which is under 10^16 for r up to a million.
            positions: partitions(&[1, s2, s3, s4], vec![1; top + 1]),
        }
    }

    /// Blocks are laid out by rising value. So if two values of r differ by a multiple of this, they are of one
    /// *class*: the smaller block has the same rows in the same places as the beginning of the larger.
    pub fn class_modulus(&self, block: BlockSize) -> usize {
        if block == BlockSize::Pyramid { self.s4 } else { self.s3 }
    }

    /// What a move adds to the value of a row.
    pub fn row_change(&self, played: &MoveVector) -> isize {
        (played.change(0) + self.s2 as i64 * played.change(1)) as isize
    }

    /// What a move adds to the value of a column.
    pub fn column_change(&self, played: &MoveVector) -> isize {
        self.row_change(played) + self.s3 as isize * played.change(2) as isize
    }

    pub fn row_positions(&self, row: usize) -> usize {
        row / self.s2 + 1
    }

    pub fn row_words(&self, row: usize) -> usize {
        self.row_positions(row).div_ceil(WORD_BITS)
    }

    /// The words of a column within a plane of its block.
    #[inline]
    pub fn column_span(&self, column: usize) -> Range<usize> {
        self.plane_words[column] - self.column_words[column]..self.plane_words[column]
    }

    /// The first word of a row within its block, from the values of its column and of itself.
    #[inline]
    pub fn row_start(&self, column: usize, row: usize) -> usize {
        self.column_span(column).start + self.words_before_row(row)
    }

    /// The words of a column before the row of this value.
    #[inline]
    pub fn words_before_row(&self, row: usize) -> usize {
        row.checked_sub(self.s3).map_or(0, |before| self.column_words[before])
    }

    /// The words of one plane of a block as it is stored.
    pub fn stored_plane_words(&self, r: usize) -> usize {
        self.plane_words[r].next_multiple_of(LINE_WORDS)
    }

    /// The bit of count `j` in its word. The move inside a row must lead to the next lower bit, since the carries of
    /// an addition come from there.
    pub fn bit(&self, j: usize) -> usize {
        if self.reversed { j % WORD_BITS } else { WORD_BITS - 1 - j % WORD_BITS }
    }

    /// The bits of a word of a row that stand for no position.
    pub fn unused_bits(&self, row: usize, word: usize) -> u32 {
        let used = (self.row_positions(row) - word * WORD_BITS) as u32;
        if self.reversed { u32::MAX.unbounded_shl(used) } else { u32::MAX.unbounded_shr(used) }
    }
}
