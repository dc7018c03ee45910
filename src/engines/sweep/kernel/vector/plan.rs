//! How the kernel plays each step of a game.

use std::ops::Range;

use crate::engines::sweep::layout::{BlockSize, Board, SweepStep, WORD_BITS};

/// The steps that the inner loop has fixed places for: those that lead to whole words, and those that lead to parts
/// of two. Any further step is played in a slower loop.
pub const WHOLE_SLOTS: usize = 3;
pub const SPLIT_SLOTS: usize = 4;

/// A row, by the values of its column and of itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RowName {
    pub column: usize,
    pub value: usize,
}

/// A step that is not aligned.
pub struct ShiftedStep<'a> {
    step: &'a SweepStep,
    /// The sheet that has its children: 0 for the block's own, and else 1 more than the index of a source.
    pub sheet: usize,
    /// How many planes further on they are.
    pub turn: usize,
    /// The step's change in the count of S2: whole words, rounded down, and further bits.
    pub words: isize,
    pub bits: u32,
}

pub struct StepPlan<'a> {
    pub board: &'a Board,
    /// The indices of the aligned steps. They all turn by one plane.
    pub aligned: Vec<usize>,
    /// The *sources*, which are the other blocks that shifted steps lead to: the index of one step into each.
    pub sources: Vec<usize>,
    /// The first `whole_steps` have the slots for whole words, and the others lead to two words each.
    pub shifted: Vec<ShiftedStep<'a>>,
    pub whole_steps: usize,
}

impl<'a> StepPlan<'a> {
    pub fn new(board: &'a Board, sheet_of_step: &[Option<usize>]) -> Self {
        let mut aligned = Vec::new();
        let mut sources = Vec::new();
        let mut shifted = Vec::new();
        for (index, (step, &sheet)) in board.geometry.steps.iter().zip(sheet_of_step).enumerate() {
            let Some(sheet) = sheet else {
                aligned.push(index);
                continue;
            };
            if sheet > sources.len() {
                sources.push(index);
            }
            shifted.push(ShiftedStep {
                step,
                sheet,
                turn: board.turn(step),
                words: step.s2_change.div_euclid(WORD_BITS as isize),
                bits: step.s2_change.rem_euclid(WORD_BITS as isize) as u32,
            });
        }
        // The children in the same column were solved a moment ago, so they are read last.
        shifted.sort_by_key(|shifted| (shifted.bits > 0, shifted.step.column_change == 0));
        let whole_steps = shifted.iter().filter(|shifted| shifted.bits == 0).count().min(WHOLE_SLOTS);
        Self { board, aligned, sources, shifted, whole_steps }
    }

    /// The steps that have no slot.
    pub fn further_steps(&self) -> usize {
        (self.shifted.len() - self.whole_steps).saturating_sub(SPLIT_SLOTS)
    }

    /// The words of a row within a plane.
    #[inline]
    pub fn words_of(&self, row: RowName) -> Range<usize> {
        let shape = &self.board.geometry.shape;
        let start = self.column_start(row.column);
        start + shape.words_before_row(row.value)..start + shape.column_words[row.value]
    }

    #[inline]
    fn column_start(&self, column: usize) -> usize {
        match self.board.geometry.order.block {
            BlockSize::Pyramid => self.board.geometry.shape.column_span(column).start,
            BlockSize::Column => 0,
        }
    }

    /// The words of the row that a step leads to, in the largest block of its class. Where there is no such row the
    /// range is empty, and lies where the row would. So it never moves back as `row` moves on.
    #[inline]
    pub fn child_words(&self, row: RowName, shifted: &ShiftedStep) -> Range<usize> {
        let Board { geometry, n, .. } = self.board;
        let shape = &geometry.shape;
        let value = row.value.checked_add_signed(shifted.step.row_change);
        // A block is the beginning of any larger one of its class, so a single column reaches as far as the row.
        let last = match geometry.order.block {
            BlockSize::Pyramid => row.column.checked_add_signed(shifted.step.column_change),
            BlockSize::Column => value,
        };
        let at = match (last, value) {
            (None, _) => 0,
            (Some(last), _) if last > *n => {
                let excess = (last - n).next_multiple_of(shape.class_modulus(geometry.order.block));
                last.checked_sub(excess).map_or(0, |largest| shape.plane_words[largest])
            }
            (Some(column), None) => self.column_start(column),
            (Some(column), Some(value)) if value > column => shape.plane_words[column],
            (Some(column), Some(value)) => return self.words_of(RowName { column, value }),
        };
        at..at
    }
}
