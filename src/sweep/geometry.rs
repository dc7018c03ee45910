//! What the move list means for blocks. One geometry serves every n with the same terms, up to its `top`.

use super::names::{Names, Sum, high_terms};
use super::shape::Shape;
use crate::Result;
use crate::game::{Move, Rules};

/// A move other than the one inside a row.
pub struct Step {
    /// The change in each high count.
    pub name: Vec<i64>,
    /// Each high term that it takes, and how many.
    pub needs: Vec<(usize, i64)>,
    /// What it takes of the high terms, and what it changes there.
    pub taken: Sum,
    pub change: Sum,
    /// The changes in the value of the row, in that of the column, and in the count of S2.
    pub row: isize,
    pub column: isize,
    pub shift: isize,
}

impl Step {
    /// Whether it leads to another block.
    pub fn leaves(&self) -> bool {
        self.change != (0, 0)
    }

    /// The group that it leads to from group `from`.
    pub fn after(&self, from: Sum) -> Sum {
        (from.0 + self.change.0, from.1 + self.change.1)
    }
}

pub struct Geometry {
    pub top: usize,
    pub shape: Shape,
    pub names: Names,
    /// The first `aligned` steps lead from each word to the same word of another block.
    pub steps: Vec<Step>,
    pub aligned: usize,
    terms: Vec<u64>,
    moves: Vec<Move>,
}

impl Geometry {
    pub fn new(rules: &Rules, low: usize, top: u64) -> Result<Self> {
        let top = top as usize;
        let shape = Shape::new(&rules.terms, low, top, rules.reversed);
        let names = Names::new(high_terms(rules, low), top)?;
        let step = |m: &Move| {
            let name: Vec<i64> = (low..rules.terms.len()).map(|i| m.change(i)).collect();
            let row = m.change(0) as isize + shape.s2 as isize * m.change(1) as isize;
            Step {
                taken: names.sum(m.take.iter().skip(low).map(|&count| count.into())),
                change: names.sum(name.iter().copied()),
                needs: name.iter().map(|change| -change).enumerate().filter(|(_, count)| *count > 0).collect(),
                name,
                row,
                column: row + shape.s3 as isize * m.change(2) as isize,
                shift: m.change(1) as isize,
            }
        };
        let leaves_its_row = |m: &&Move| (2..rules.terms.len()).any(|i| m.change(i) != 0);
        let is_aligned = |step: &Step| step.row == 0 && step.shift == 0 && (low == 3 || step.column == 0);
        let (mut steps, shifted): (Vec<Step>, Vec<Step>) =
            rules.moves.iter().filter(leaves_its_row).map(step).partition(is_aligned);
        let aligned = steps.len();
        steps.extend(shifted);
        Ok(Self { top, shape, names, steps, aligned, terms: rules.terms.clone(), moves: rules.moves.clone() })
    }

    pub fn serves(&self, rules: &Rules, low: usize) -> bool {
        rules.n as usize <= self.top
            && (self.shape.low, self.shape.reversed) == (low, rules.reversed)
            && (&self.terms, &self.moves) == (&rules.terms, &rules.moves)
    }

    /// The bytes of its tables, with a kernel's record of where each group is.
    pub fn bytes(&self) -> u64 {
        (60 * self.top + 4 * self.names.ways.len() + 28 * self.names.cells()) as u64
    }
}
