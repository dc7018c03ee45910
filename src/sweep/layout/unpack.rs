//! From the sweep's layout to the order of partition rank, in which tables are stored.
//!
//! In that order a block is one stretch of positions, with its columns and their rows by falling value, and each row
//! by rising count of S2.

use std::ops::Range;

use super::board::{Board, Group};
use super::shape::WORD_BITS;
use crate::error::Result;
use crate::game::rank::Ranking;

/// Calls `emit(seat, offset, bits)` with runs of G(seat) that cover the positions of the given `ranks`; the offset
/// counts from the first of them. `read(group, block, words)` supplies the stored words of one block of a group.
pub fn unpack(
    board: &Board,
    ranking: &Ranking,
    ranks: Range<u64>,
    mut read: impl FnMut(Group, usize, &mut Vec<u32>) -> Result<()>,
    mut emit: impl FnMut(usize, usize, u64),
) -> Result<()> {
    let low_terms = board.geometry.order.block.low_terms();
    let mut counts = ranking.unrank(ranks.start);
    // Back to the first position of the block, where the low pieces are all ones.
    let r = board.locate(&counts).group.r;
    let low_in_play = low_terms.min(counts.len());
    counts[..low_in_play].fill(0);
    counts[0] = r as u32;

    let mut block_rank = ranking.rank(&counts);
    let mut block = StoredBlock::new(board);
    loop {
        let spot = board.locate(&counts);
        block.r = spot.group.r;
        block.words.resize(board.stored_block_words(spot.group), 0);
        read(spot.group, spot.block, &mut block.words)?;
        block.unpack(block_rank, &ranks, &mut emit);
        block_rank += board.geometry.shape.positions[block.r];
        if block_rank >= ranks.end || !ranking.advance(&mut counts, low_terms) {
            return Ok(());
        }
    }
}

struct StoredBlock<'a> {
    board: &'a Board,
    r: usize,
    words: Vec<u32>,
    /// For each remainder modulo the planes, the counts j within a word that leave it, lowest bit first.
    phases: Vec<u32>,
}

impl<'a> StoredBlock<'a> {
    fn new(board: &'a Board) -> Self {
        let counts_of = |phase| (phase..WORD_BITS).step_by(board.planes).map(|j| 1 << j).sum();
        Self { board, r: 0, words: Vec::new(), phases: (0..board.planes).map(counts_of).collect() }
    }

    /// Emits the `wanted` ranks of the block, whose first position has `block_rank`.
    fn unpack(&self, block_rank: u64, wanted: &Range<u64>, emit: &mut impl FnMut(usize, usize, u64)) {
        let shape = &self.board.geometry.shape;
        let mut row_rank = block_rank;
        for column in (0..=self.r).rev().step_by(shape.s4) {
            for row in (0..=column).rev().step_by(shape.s3) {
                let row_start = shape.row_start(column, row);
                let positions = shape.row_positions(row) as u64;
                let end = positions.min(wanted.end.saturating_sub(row_rank)) as usize;
                let mut j = wanted.start.saturating_sub(row_rank) as usize;
                while j < end {
                    let len = (WORD_BITS - j % WORD_BITS).min(end - j);
                    let offset = (row_rank + j as u64 - wanted.start) as usize;
                    for seat in 0..self.board.planes {
                        let bits = u64::from(self.word_of_seat(seat, row_start, j / WORD_BITS)) >> (j % WORD_BITS);
                        emit(seat, offset, bits & ((1 << len) - 1));
                    }
                    j += len;
                }
                row_rank += positions;
            }
        }
    }

    /// G(`seat`) for one word of a row, lowest count first. It is spread over the planes, a phase in each.
    fn word_of_seat(&self, seat: usize, row_start: usize, word: usize) -> u32 {
        let plane_words = self.board.geometry.shape.stored_plane_words(self.r);
        let mut bits = 0;
        for (phase, counts) in self.phases.iter().enumerate() {
            let plane = self.board.plane(seat, word * WORD_BITS + phase);
            let stored = self.words[plane * plane_words + row_start + word];
            bits |= counts & if self.board.geometry.shape.reversed { stored } else { stored.reverse_bits() };
        }
        bits
    }
}
