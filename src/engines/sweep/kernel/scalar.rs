//! The sweep as plainly as it can be put: one block, a word at a time. A GPU's work is checked against this, and the
//! tests hold the other kernels to it.

use std::num::Wrapping;

use super::carry::{known_bits, running_parity, settle};
use crate::engines::sweep::layout::{Board, Geometry, Group, SweepStep, WORD_BITS};

#[cfg(test)]
pub use whole::ScalarKernel;

#[derive(Clone, Copy)]
pub struct RankedBlock {
    pub group: Group,
    pub rank: usize,
}

/// Another block that a step leads to.
#[derive(Clone, Copy)]
pub struct ChildBlock {
    /// The index of the step.
    pub step: usize,
    pub block: RankedBlock,
}

/// One plane of a row. The row and its column are known by their values.
#[derive(Clone, Copy)]
struct Row {
    plane: usize,
    column: usize,
    value: usize,
}

/// The children of `block` by each step out of it that its name can afford.
pub fn children(board: &Board, block: RankedBlock) -> Vec<ChildBlock> {
    let names = &board.geometry.names;
    let mut name = vec![0; names.terms.len()];
    names.unrank(block.group.grade, block.rank, &mut name);
    let mut children = Vec::new();
    for (index, step) in board.geometry.steps.iter().enumerate().filter(|(_, step)| step.leaves_block()) {
        let count_after = |term: usize| name[term] + step.name_change[term];
        let is_affordable = (0..name.len()).all(|term| count_after(term) >= 0);
        if is_affordable && let Some(group) = board.child(block.group, step) {
            children.push(ChildBlock { step: index, block: RankedBlock { group, rank: names.rank(count_after) } });
        }
    }
    children
}

/// Writes the words of `block` to `own`, given those of its `children`. Each block is its planes in turn, which may be
/// padded.
pub fn solve_block(
    board: &Board,
    block: RankedBlock,
    children: &[ChildBlock],
    child_words: &[&[u32]],
    own: &mut [u32],
) {
    let Geometry { shape, steps, inner_steps, .. } = &*board.geometry;
    let member = board.sole();
    let mut any = Vec::new();
    for column in shape.children_first(block.group.r, shape.s4) {
        for value in shape.children_first(column, shape.s3) {
            for plane in 0..board.planes {
                let row = Row { plane, column, value };
                any.clear();
                any.resize(shape.row_words(value), 0);
                for (child, words) in children.iter().zip(child_words) {
                    gather(board, row, &steps[child.step], child.block.group.r, words, &mut any);
                }
                for &step in inner_steps {
                    gather(board, row, &steps[step], block.group.r, own, &mut any);
                }
                let end_word = member.end.word.wrapping_sub(shape.row_start(column, value));
                if board.has_end(block.group, block.rank) && end_word < any.len() {
                    any[end_word] |= member.end_bits[plane];
                }
                let start = start_of(board, row, own);
                settle_row(board, row, &any, &mut own[start..]);
            }
        }
    }
}

/// The first word of `row` among the `words` of its block.
fn start_of(board: &Board, row: Row, words: &[u32]) -> usize {
    row.plane * (words.len() / board.planes) + board.geometry.shape.row_start(row.column, row.value)
}

/// ORs into `any` the children of `row` by `step`, which lie in a block of this `r` and these `words`.
fn gather(board: &Board, row: Row, step: &SweepStep, r: usize, words: &[u32], any: &mut [u32]) {
    let shape = &board.geometry.shape;
    // Where there is no such row, a count of S3 or S4 would go negative.
    let Some(column) = row.column.checked_add_signed(step.column_change).filter(|&column| column <= r) else { return };
    let Some(value) = row.value.checked_add_signed(step.row_change).filter(|&value| value <= column) else { return };
    let child = Row { plane: (row.plane + board.turn(step)) % board.planes, column, value };
    let child_words = &words[start_of(board, child, words)..][..shape.row_words(value)];
    // Outside the row, a count of S1 or S2 would be negative.
    let child_word = |index: isize| child_words.get(index as usize).map_or(0, |&word| u64::from(word));
    for (word, any) in any.iter_mut().enumerate() {
        let first_count = (word * WORD_BITS) as isize + step.s2_change;
        let near = child_word(first_count.div_euclid(WORD_BITS as isize));
        let far = child_word(first_count.div_euclid(WORD_BITS as isize) + 1);
        let skipped = first_count.rem_euclid(WORD_BITS as isize);
        *any |= if shape.reversed {
            ((far << WORD_BITS | near) >> skipped) as u32
        } else {
            ((near << WORD_BITS | far) << skipped >> WORD_BITS) as u32
        };
    }
}

/// Plays the move inside a row, whose other children have the OR `any`.
fn settle_row(board: &Board, row: Row, any: &[u32], words: &mut [u32]) {
    let shape = &board.geometry.shape;
    // G at the child of the word's bit 0 by that move.
    let mut g_below = 0;
    for solved in 0..any.len() {
        let word = if shape.reversed { solved } else { any.len() - 1 - solved };
        let parity = running_parity(board.camp_changes[row.plane][word]);
        let unused = shape.unused_bits(row.value, word);
        let stops = any[word] | g_below | unused;
        Wrapping(words[word]) = settle(Wrapping(stops), Wrapping(known_bits(parity, unused)), Wrapping(parity));
        g_below = words[word] >> (WORD_BITS - 1);
    }
}

#[cfg(test)]
mod whole {
    use std::collections::HashMap;

    use super::*;
    use crate::engines::sweep::kernel::interface::TransferBuffer;
    use crate::engines::sweep::kernel::interface::{KernelTally, SweepKernel};
    use crate::error::Result;
    use crate::run::Run;

    /// Solves a whole sweep in this way.
    pub struct ScalarKernel<'a> {
        board: &'a Board,
        /// The stored words of each group, by its cell.
        window: HashMap<usize, Vec<u32>>,
        tally: KernelTally,
    }

    impl<'a> ScalarKernel<'a> {
        pub fn new(board: &'a Board) -> Self {
            Self { board, window: HashMap::new(), tally: KernelTally::default() }
        }

        fn words_of(&self, RankedBlock { group, rank }: RankedBlock) -> &[u32] {
            self.window[&group.cell].chunks(self.board.stored_block_words(group)).nth(rank).unwrap()
        }
    }

    impl SweepKernel for ScalarKernel<'_> {
        fn solve(&mut self, groups: &[Group], _: &Run) -> Result<()> {
            let board = self.board;
            for &group in groups {
                let mut words = vec![0; board.words(group)];
                for (rank, own) in words.chunks_mut(board.stored_block_words(group)).enumerate() {
                    let block = RankedBlock { group, rank };
                    let children = children(board, block);
                    let child_words = Vec::from_iter(children.iter().map(|child| self.words_of(child.block)));
                    solve_block(board, block, &children, &child_words, own);
                }
                self.tally.positions += board.positions(group);
                self.tally.set_bits += words.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
                self.window.insert(group.cell, words);
            }
            Ok(())
        }

        fn tally(&mut self) -> Result<Vec<KernelTally>> {
            Ok(vec![std::mem::take(&mut self.tally)])
        }

        fn read(&mut self, transfer: &mut TransferBuffer) -> Result<()> {
            for (group, stored) in transfer.groups_mut() {
                stored.copy_from_slice(&self.window[&group.cell]);
            }
            Ok(())
        }

        fn write(&mut self, transfer: &TransferBuffer, _: &Run) -> Result<()> {
            self.window.extend(transfer.groups().map(|(group, stored)| (group.cell, stored.to_vec())));
            Ok(())
        }

        fn invent(&mut self, group: Group, _: &Run) -> Result<()> {
            self.window.insert(group.cell, vec![0; self.board.words(group)]);
            Ok(())
        }

        fn release(&mut self, group: Group) {
            self.window.remove(&group.cell);
        }
    }
}
