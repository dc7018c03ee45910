//! The structures that the host shares with `shaders/sweep/`.

use bytemuck::{Pod, Zeroable};

use crate::engines::sweep::layout::{Board, SweepStep};

/// In a shader, a number that stands for nothing.
pub const NONE: u32 = u32::MAX;

/// The parameters of one dispatch.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct RoundArgs {
    /// Where the round's jobs lie in the buffer of jobs.
    pub first_job: u32,
    pub jobs: u32,
    /// The level of their layer.
    pub level: u32,
    /// For linking: the length of a row of N.
    pub cells: u32,
    /// For gathering: slot s > 0 is bound to the page whose [`Child::page`] is `first_page` + s. It is 0 in the first
    /// pass, which also reads the page being written.
    pub first_page: u32,
    /// For settling: the columns of each block to do now, and the rows of each, counted in the order of solving. Of
    /// cells, the rows are single positions, and count through the whole block.
    pub first_column: u32,
    pub end_column: u32,
    pub first_row: u32,
    pub end_row: u32,
    /// The position with no move: its group, or [`NONE`] if that is in another layer; its block, word and bit. Of
    /// cells, the word is its place.
    pub end_r: u32,
    pub end_block: u32,
    pub end_word: u32,
    pub end_bit: u32,
    /// A bit for each plane in which that position starts from a 1.
    pub end_planes: u32,
}

/// A group to be solved.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct GroupJob {
    /// The group's first thread where each block has one, and where each strip has.
    pub first_block: u32,
    pub first_strip: u32,
    /// The value of its names, and what they leave.
    pub value: u32,
    pub r: u32,
    /// Where it starts in the page being written.
    pub at: u32,
    pub blocks: u32,
    pub plane_words: u32,
    /// The group's links: a list for each child group, with an entry for each block.
    pub first_link: u32,
    /// The group's child groups in the buffer of children. The aligned ones come first, and among them the *whole*
    /// ones, which have all of its own places.
    pub first_child: u32,
    pub whole_children: u32,
    pub aligned_children: u32,
    pub children: u32,
}

/// What a step does within a block.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BlockShift {
    /// The changes in the values of the column and the row, and in the count of S2.
    pub column: i32,
    pub row: i32,
    pub s2: i32,
    /// How many planes further on the children are.
    pub turn: u32,
}

impl BlockShift {
    pub fn of(board: &Board, step: &SweepStep) -> Self {
        Self {
            column: step.column_change as i32,
            row: step.row_change as i32,
            s2: step.s2_change as i32,
            turn: board.turn(step) as u32,
        }
    }
}

/// The group that a step leads to.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Child {
    /// The child group's page, among those that the jobs of the dispatch read; the page being written is 0.
    pub page: u32,
    pub at: u32,
    pub blocks: u32,
    pub plane_words: u32,
    pub r: u32,
    /// The index of the step.
    pub step: u32,
    pub shift: BlockShift,
}

/// The words, or the cells, before a row of some value in its column, and before a column of that value in its plane.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WordsBefore {
    pub row: u32,
    pub column: u32,
}

#[cfg(test)]
mod tests {
    use super::super::stages::{gather_source, link_source};
    use super::*;
    use crate::engines::sweep::layout::{COLUMNS, ValueRange};
    use crate::engines::sweep::tests::fibonacci;
    use crate::gpu::testing::assert_twin;

    #[test]
    fn every_field_is_where_the_shaders_have_it() {
        let board = fibonacci(50, COLUMNS).board;
        let gather = gather_source(&board, 2);
        assert_twin!(&link_source(&board), ValueRange { first_cell, first_value, values });
        assert_twin!(&gather, WordsBefore { row, column });
        assert_twin!(&gather, BlockShift { column, row, s2, turn });
        assert_twin!(&gather, Child { page, at, blocks, plane_words, r, step, shift });
        assert_twin!(
            &gather,
            GroupJob {
                first_block,
                first_strip,
                value,
                r,
                at,
                blocks,
                plane_words,
                first_link,
                first_child,
                whole_children,
                aligned_children,
                children
            }
        );
        assert_twin!(
            &gather,
            RoundArgs {
                first_job,
                jobs,
                level,
                cells,
                first_page,
                first_column,
                end_column,
                first_row,
                end_row,
                end_r,
                end_block,
                end_word,
                end_bit,
                end_planes
            }
        );
    }
}
