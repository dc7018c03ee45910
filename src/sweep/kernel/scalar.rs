//! The sweep as plainly as it can be put: one word at a time, in the stored layout. The other kernels are tested
//! against this one.

use std::collections::HashMap;
use std::num::Wrapping;

use super::carry::{known_bits, running_parity, settle};
use super::interface::{KernelTally, SweepKernel};
use super::parcel::Parcel;
use crate::error::Result;
use crate::run::Run;
use crate::sweep::layout::{Board, Group, SweepStep, WORD_BITS};

pub struct ScalarKernel<'a> {
    board: &'a Board,
    /// The stored words of each group, by its cell.
    window: HashMap<usize, Vec<u32>>,
    tally: KernelTally,
}

#[derive(Clone, Copy)]
struct RankedBlock {
    group: Group,
    rank: usize,
}

/// The block that a step leads to.
#[derive(Clone, Copy)]
struct ChildBlock<'a> {
    step: &'a SweepStep,
    block: RankedBlock,
}

/// One plane of a row. The row and its column are known by their values.
#[derive(Clone, Copy)]
struct Row {
    block: RankedBlock,
    plane: usize,
    column: usize,
    value: usize,
}

impl<'a> ScalarKernel<'a> {
    pub fn new(board: &'a Board) -> Self {
        Self { board, window: HashMap::new(), tally: KernelTally::default() }
    }

    fn solve_block(&mut self, block: RankedBlock) {
        let shape = &self.board.geometry.shape;
        let children = self.child_blocks(block);
        // A move within a block takes value out of the column, or else out of the row. So in standard play, small
        // values come first.
        let children_first = |top: usize, term: usize| {
            let mut values: Vec<usize> = (top % term..=top).step_by(term).collect();
            if shape.reversed {
                values.reverse();
            }
            values
        };
        for column in children_first(block.group.r, shape.s4) {
            for value in children_first(column, shape.s3) {
                self.tally.positions += shape.row_positions(value) as u64;
                for plane in 0..self.board.planes {
                    self.solve_row(Row { block, plane, column, value }, &children);
                }
            }
        }
    }

    /// The children by each step that the block's name can afford.
    fn child_blocks(&self, block: RankedBlock) -> Vec<ChildBlock<'a>> {
        let names = &self.board.geometry.names;
        let mut name = vec![0; names.terms.len()];
        names.unrank(block.group.grade, block.rank, &mut name);
        let mut children = Vec::new();
        for step in &self.board.geometry.steps {
            let count_after = |term: usize| name[term] + step.name_change[term];
            let is_affordable = (0..name.len()).all(|term| count_after(term) >= 0);
            if is_affordable && let Some(group) = self.board.child(block.group, step) {
                children.push(ChildBlock { step, block: RankedBlock { group, rank: names.rank(count_after) } });
            }
        }
        children
    }

    fn solve_row(&mut self, row: Row, children: &[ChildBlock]) {
        let board = self.board;
        let shape = &board.geometry.shape;
        let words = shape.row_words(row.value);
        // G at the child of the word's bit 0 by the move inside the row.
        let mut g_below = 0;
        for solved in 0..words {
            let word = if shape.reversed { solved } else { words - 1 - solved };
            let mut any = g_below;
            for &ChildBlock { step, block } in children {
                if let Some(child) = self.child_row(row, step, block) {
                    any |= self.counts_from(child, (word * WORD_BITS) as isize + step.s2_change);
                }
            }
            let is_end_block = row.block.group == board.end.group && row.block.rank == board.end.block;
            if is_end_block && shape.row_start(row.column, row.value) + word == board.end.word {
                any |= board.end_bits[row.plane];
            }

            let parity = running_parity(board.camp_changes[row.plane][word]);
            let unused = shape.unused_bits(row.value, word);
            let Wrapping(g) = settle(Wrapping(any | unused), Wrapping(known_bits(parity, unused)), Wrapping(parity));
            g_below = g >> (WORD_BITS - 1);
            self.tally.set_bits += u64::from(g.count_ones());
            let at = self.start_of(row) + word;
            self.window.get_mut(&row.block.group.cell).expect("the group is being solved")[at] = g;
        }
    }

    /// The row of `block` that `step` leads to, unless a count of S3 or S4 would go negative.
    fn child_row(&self, row: Row, step: &SweepStep, block: RankedBlock) -> Option<Row> {
        let column = row.column.checked_add_signed(step.column_change)?;
        let value = row.value.checked_add_signed(step.row_change)?;
        let plane = (row.plane + self.board.turn(step)) % self.board.planes;
        (value <= column && column <= block.group.r).then_some(Row { block, plane, column, value })
    }

    /// The word of a row that starts at the count `first` of S2. It is 0 outside the row, where a count of S1 or S2
    /// would be negative.
    fn counts_from(&self, row: Row, first: isize) -> u32 {
        let shape = &self.board.geometry.shape;
        let words = &self.window[&row.block.group.cell][self.start_of(row)..][..shape.row_words(row.value)];
        let word = |index: isize| words.get(index as usize).map_or(0, |&word| u64::from(word));
        let near = word(first.div_euclid(WORD_BITS as isize));
        let far = word(first.div_euclid(WORD_BITS as isize) + 1);
        let skipped = first.rem_euclid(WORD_BITS as isize);
        if shape.reversed {
            ((far << WORD_BITS | near) >> skipped) as u32
        } else {
            ((near << WORD_BITS | far) << skipped >> WORD_BITS) as u32
        }
    }

    fn start_of(&self, row: Row) -> usize {
        let plane = row.block.rank * self.board.planes + row.plane;
        plane * self.board.stored_plane_words(row.block.group)
            + self.board.geometry.shape.row_start(row.column, row.value)
    }
}

impl SweepKernel for ScalarKernel<'_> {
    fn solve(&mut self, groups: &[Group], _: &Run) -> Result<()> {
        for &group in groups {
            self.window.insert(group.cell, vec![0; self.board.words(group)]);
            for rank in 0..group.blocks {
                self.solve_block(RankedBlock { group, rank });
            }
        }
        Ok(())
    }

    fn tally(&mut self) -> Result<KernelTally> {
        Ok(std::mem::take(&mut self.tally))
    }

    fn read(&mut self, parcel: &mut Parcel) -> Result<()> {
        for (group, stored) in parcel.groups_mut() {
            stored.copy_from_slice(&self.window[&group.cell]);
        }
        Ok(())
    }

    fn write(&mut self, parcel: &Parcel, _: &Run) -> Result<()> {
        self.window.extend(parcel.groups().map(|(group, stored)| (group.cell, stored.to_vec())));
        Ok(())
    }

    fn release(&mut self, group: Group) {
        self.window.remove(&group.cell);
    }
}
