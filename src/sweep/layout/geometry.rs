//! What the moves of a game mean for its blocks. One geometry serves every n with the same terms, up to its `top`.

use super::names::{Grade, Names};
use super::order::{BlockSize, Order};
use super::shape::{Shape, leaves_row};
use crate::error::Result;
use crate::game::{MoveVector, Rules};

/// A move that leaves its row, which is any but the one that makes an S2.
///
/// No move gives a term that it takes. So a move is legal exactly where the place that it leads to exists.
pub struct SweepStep {
    /// The change in the count of each high term.
    pub name_change: Vec<i64>,
    /// The grade of the high pieces that it takes.
    pub taken: Grade,
    pub grade_change: Grade,
    /// The change in the count of S2.
    pub s2_change: isize,
    /// The changes in the values of the row and of the column.
    pub row_change: isize,
    pub column_change: isize,
    /// See [`BlockSize::aligns`].
    pub is_aligned: bool,
}

impl SweepStep {
    fn new(played: &MoveVector, block: BlockSize, shape: &Shape, names: &Names) -> Self {
        let high = block.low_terms()..played.take.len();
        let name_change: Vec<i64> = high.clone().map(|term| played.change(term)).collect();
        let taken: Vec<i64> = high.map(|term| played.take[term].into()).collect();
        let grade_change = names.grade(&name_change);
        Self {
            name_change,
            taken: names.grade(&taken),
            grade_change,
            s2_change: played.change(1) as isize,
            row_change: shape.row_change(played),
            column_change: shape.column_change(played),
            is_aligned: block.aligns(played),
        }
    }

    pub fn leaves_block(&self) -> bool {
        self.grade_change.level != 0
    }

    /// How many layers back it leads.
    pub fn reach(&self) -> usize {
        self.grade_change.level.unsigned_abs() as usize
    }
}

pub struct Geometry {
    pub top: usize,
    pub order: Order,
    pub shape: Shape,
    pub names: Names,
    pub steps: Vec<SweepStep>,
    terms: Vec<u64>,
    pub moves: Vec<MoveVector>,
}

impl Geometry {
    pub fn new(rules: &Rules, order: Order, top: u64) -> Result<Self> {
        let top = top as usize;
        let shape = Shape::new(rules, order.block, top);
        let names = Names::new(order.high_terms(rules), top)?;
        let step = |played| SweepStep::new(played, order.block, &shape, &names);
        let steps = rules.moves.iter().filter(|played| leaves_row(played)).map(step).collect();
        Ok(Self { top, order, shape, names, steps, terms: rules.terms.clone(), moves: rules.moves.clone() })
    }

    pub fn serves(&self, rules: &Rules, order: Order) -> bool {
        let is_same_game =
            self.terms == rules.terms && self.moves == rules.moves && self.shape.reversed == rules.reversed;
        is_same_game && self.order == order && rules.n as usize <= self.top
    }

    /// The bytes of the tables of a geometry of this size, with a kernel's record of where each group is.
    pub fn bytes_for(top: usize, high_terms: usize, cells: usize) -> usize {
        // A shape has 24 bytes for each value, and the parities of a row less than 8. Sizing takes 32 more, and so does
        // the count of positions. They run on different threads, for each of which the allocator keeps what it had.
        const BY_VALUE: usize = 96;
        // A page and a word in it.
        const PLACE: usize = 2 * size_of::<usize>();
        let by_cell = size_of::<u32>() * high_terms.max(1) + PLACE;
        BY_VALUE * top + by_cell.saturating_mul(cells).min(usize::MAX / 2)
    }

    pub fn bytes(&self) -> usize {
        Self::bytes_for(self.top, self.names.terms.len(), self.names.cells() + self.names.ranges.len())
    }
}
