//! How the kernel plays each step of a game.

use super::inlet::MOST_SHEETS;
use super::sheet::Frame;
use crate::sweep::kernel::carry::running_parity;
use crate::sweep::layout::{BlockSize, Board, SweepStep, WORD_BITS};

/// What a step does to the words of a row.
#[derive(Clone, Copy, Default)]
pub struct RowShift {
    /// Its change in the count of S2: whole words, rounded down, and further bits.
    pub words: isize,
    pub bits: u32,
    /// How many planes further on the children are.
    pub turn: usize,
}

impl RowShift {
    fn of(board: &Board, step: &SweepStep) -> Self {
        Self {
            words: step.s2_change.div_euclid(WORD_BITS as isize),
            bits: step.s2_change.rem_euclid(WORD_BITS as isize) as u32,
            turn: board.turn(step),
        }
    }
}

/// A step into another column that is not aligned.
pub struct Outer<'a> {
    pub step: &'a SweepStep,
    pub shift: RowShift,
    /// Its index among the sources; none if it stays in its block, where it leads to the column solved before.
    pub source: Option<usize>,
    /// Its change in the value of a row: whole multiples of S3, rounded down, and what is missing to one more.
    whole_rows: isize,
    missing: usize,
}

impl<'a> Outer<'a> {
    fn new(board: &Board, step: &'a SweepStep, source: Option<usize>) -> Self {
        let s3 = board.geometry.shape.s3 as isize;
        let whole_rows = step.row_change.div_euclid(s3);
        let missing = (s3 - step.row_change.rem_euclid(s3)) as usize;
        Self { step, shift: RowShift::of(board, step), source, whole_rows, missing }
    }

    /// How many more rows its child has before it than a row has, in a column that starts with `first_row`.
    #[inline(always)]
    pub fn rows_on(&self, first_row: usize) -> isize {
        self.whole_rows + isize::from(first_row >= self.missing)
    }
}

pub struct StepPlan<'a> {
    pub board: &'a Board,
    pub frame: Frame,
    /// The indices of the aligned steps. They all turn by one plane.
    pub aligned: Vec<usize>,
    /// In the order in which their columns are solved, so that each column of a source is read once.
    pub outer: Vec<Outer<'a>>,
    /// The *sources*, which are the other blocks that outer steps lead to: the index of one step into each.
    pub sources: Vec<usize>,
    /// The steps that make an S3, which lead to the row solved before. If none is in play a column has one row, and
    /// any shift finds zeros, so one stands in.
    pub inner: Vec<RowShift>,
    /// By plane and word of a row: the running parity of the changes of camp.
    pub parities: Vec<Vec<u32>>,
}

impl<'a> StepPlan<'a> {
    pub fn new(board: &'a Board) -> Self {
        let geometry = &*board.geometry;
        let mut aligned = Vec::new();
        let mut outer = Vec::new();
        let mut sources = Vec::new();
        let mut inner = Vec::new();
        for (index, step) in geometry.steps.iter().enumerate() {
            if geometry.is_aligned(step) {
                aligned.push(index);
            } else if step.leaves_block() {
                let source = find_or_add_source(&geometry.steps, &outer, &mut sources, index);
                outer.push(Outer::new(board, step, Some(source)));
            } else if step.column_change != 0 {
                outer.push(Outer::new(board, step, None));
            } else {
                inner.push(RowShift::of(board, step));
            }
        }
        outer.sort_by_key(|outer| outer.step.column_change);
        if geometry.shape.reversed {
            outer.reverse();
        }
        if inner.is_empty() {
            inner.push(RowShift::default());
        }
        let parities_along = |changes: &Vec<u32>| changes.iter().copied().map(running_parity).collect();
        let parities = board.camp_changes.iter().map(parities_along).collect();
        let frame = Frame::new(&geometry.shape, board.n, board.planes);
        Self { board, frame, aligned, outer, sources, inner, parities }
    }

    pub fn steps_into(&self, source: usize) -> usize {
        steps_into(&self.outer, source)
    }

    /// The column that a step leads to from `column`, if any lane could have it.
    #[inline(always)]
    pub fn child_column(&self, column: usize, step: &SweepStep) -> Option<usize> {
        let child = column.checked_add_signed(step.column_change)?;
        let excess = child.saturating_sub(self.board.n);
        if excess == 0 {
            return Some(child);
        }
        match self.board.geometry.order.block {
            BlockSize::Pyramid => None,
            // The largest lane has no child. Those of smaller lanes are beginnings of the largest column that exists.
            BlockSize::Column => child.checked_sub(excess.next_multiple_of(self.board.geometry.shape.s3)),
        }
    }
}

/// A block that more steps lead to than an inlet has sheets is several sources.
fn find_or_add_source(steps: &[SweepStep], outer: &[Outer], sources: &mut Vec<usize>, index: usize) -> usize {
    let has_room = |source: usize| steps_into(outer, source) < MOST_SHEETS;
    let is_same_block = |source: usize| steps[sources[source]].name_change == steps[index].name_change;
    let found = (0..sources.len()).find(|&source| is_same_block(source) && has_room(source));
    found.unwrap_or_else(|| {
        sources.push(index);
        sources.len() - 1
    })
}

fn steps_into(outer: &[Outer], source: usize) -> usize {
    outer.iter().filter(|outer| outer.source == Some(source)).count()
}
