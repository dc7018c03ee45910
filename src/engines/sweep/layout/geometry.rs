//! What the moves of a game mean for its blocks. One geometry serves every n with the same terms, up to its `top`.
//!
//! # Shape
//!
//! A [`Shape`] says where each position lies in its block, as checkpoints store it.
//!
//! A *row* fixes every count but those of S1 and S2, which share a value. It is a run of 32-bit words with one bit
//! for each count j of S2. A *column* also frees the count of S3, and holds its rows by rising value. A *pyramid* also
//! frees the count of S4, and holds its columns by rising value. A block is a pyramid or a single column, so its
//! shape depends only on r, the value that its name leaves for the low terms.
//!
//! # Ranking children
//!
//! A [`NameCursor`] goes through the names of a group, and ranks their children, at a few lookups for each.
//!
//! One name and the next mostly differ in their lowest terms only. In the sum that gives a [rank](super::names), the
//! part of term i depends only on the grade and on the counts from term i up. So the parts of the terms above the
//! highest that changed stay as they were: for the name itself, and for its child by each step.

use std::ops::Range;

use super::names::{BlockSize, Grade, Names, Order};
use crate::error::Result;
use crate::game::{MoveVector, Rules, partitions};

/// The positions in a word.
pub const WORD_BITS: usize = 32;
pub const WORD_BYTES: usize = size_of::<u32>();

/// The words of a *line*. Each plane of a block is padded with zeros to whole lines.
pub const LINE_WORDS: usize = 16;

/// High terms below this add nothing to a rank.
const FIRST_RANKED: usize = 2;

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
    /// The indices of the steps that stay in their block.
    pub inner_steps: Vec<usize>,
    terms: Vec<u64>,
    pub moves: Vec<MoveVector>,
}

impl Geometry {
    pub fn new(rules: &Rules, order: Order, top: u64) -> Result<Self> {
        let top = top as usize;
        let shape = Shape::new(rules, order.block, top);
        let names = Names::new(order.high_terms(rules), top)?;
        let step = |played| SweepStep::new(played, order.block, &shape, &names);
        assert!(rules.moves.iter().skip(1).all(leaves_row), "the move that stays in its row comes first");
        let steps = Vec::from_iter(rules.moves.iter().skip(1).map(step));
        // Those that stay in their column too come last.
        let mut inner_steps = Vec::from_iter((0..steps.len()).filter(|&index| !steps[index].leaves_block()));
        inner_steps.sort_by_key(|&index| steps[index].column_change == 0);
        Ok(Self {
            top,
            order,
            shape,
            names,
            steps,
            inner_steps,
            terms: rules.terms.clone(),
            moves: rules.moves.clone(),
        })
    }

    pub fn serves(&self, rules: &Rules, order: Order) -> bool {
        let is_same_game =
            self.terms == rules.terms && self.moves == rules.moves && self.shape.reversed == rules.reversed;
        is_same_game && self.order == order && rules.n as usize <= self.top
    }

    /// The bytes of the tables of a geometry of this size, with a kernel's record of where each group is.
    pub fn bytes_for(top: usize, high_terms: usize, cells: usize) -> usize {
        // A shape has 32 bytes for each value, and the parities of a row less than 8. Sizing takes 32 more, and so does
        // the count of positions. They run on different threads, for each of which the allocator keeps what it had.
        const BY_VALUE: usize = 104;
        // A page and a word in it.
        const PLACE: usize = 2 * size_of::<usize>();
        let by_cell = size_of::<u32>() * high_terms.max(1) + PLACE;
        BY_VALUE * top + by_cell.saturating_mul(cells).min(usize::MAX / 2)
    }

    pub fn bytes(&self) -> usize {
        Self::bytes_for(self.top, self.names.terms.len(), self.names.cells + self.names.ranges.len())
    }
}

/// Every move leaves its row but the one that makes an S2 of ones.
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
    /// The positions of a column, by its value.
    pub column_positions: Vec<usize>,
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
            column_positions: partitions(&[1, s2, s3], vec![1; top + 1]),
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

    /// The words of one plane of a block, in which a cell has so many bytes; or which has bits, if that is 0.
    #[inline]
    pub fn plane_words_with(&self, cell_bytes: usize, r: usize) -> usize {
        if cell_bytes == 0 {
            self.plane_words[r]
        } else {
            (self.positions[r] as usize * cell_bytes).div_ceil(WORD_BYTES)
        }
    }

    /// The cells of a column within a plane of its block.
    #[inline]
    pub fn column_cells(&self, column: usize) -> Range<usize> {
        let end = self.positions[column] as usize;
        end - self.column_positions[column]..end
    }

    /// The cells of a row within its column.
    #[inline(always)]
    pub fn row_cells(&self, row: usize) -> Range<usize> {
        self.column_positions.get(row.wrapping_sub(self.s3)).copied().unwrap_or(0)..self.column_positions[row]
    }

    /// The values from `top` down by a `term`, as the columns of a block and the rows of a column have them. A move
    /// within a block takes value out of the column, or else out of the row. So in standard play, small values come first.
    pub fn children_first(&self, top: usize, term: usize) -> impl Iterator<Item = usize> + use<> {
        let (first, by) = if self.reversed { (top, term.wrapping_neg()) } else { (top % term, term) };
        (0..top / term + 1).map(move |turn| first.wrapping_add(turn.wrapping_mul(by)))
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

/// What the current name has of high term i. An unranked term has only its count.
#[derive(Clone, Copy, Default)]
struct Digit {
    count: i64,
    /// g(i).
    below: Grade,
    /// The ranks of the names that agree with it from term i up.
    first_rank: u32,
    end_rank: u32,
}

/// The pieces of one high term that a step takes.
struct TakenPieces {
    term: usize,
    pieces: i64,
}

/// What is known of the children by one step.
struct Memo {
    taken: Vec<TakenPieces>,
    /// The terms below this have the same part in the child's rank as in the name's own.
    first_changed: usize,
    /// By term i: the child's g(i) - T(i), less the name's g(i).
    offsets: Vec<Grade>,
    /// By term: the sum of the child's parts from there up. It is out of date below `known_from`.
    sums: Vec<u32>,
    known_from: usize,
}

impl Memo {
    fn new(names: &Names, step: &SweepStep) -> Self {
        let changes = &step.name_change;
        let terms = changes.len();
        let lowest = changes.iter().position(|&change| change != 0).unwrap_or(terms);
        let falling = (0..terms).filter(|&term| changes[term] < 0);
        Self {
            taken: falling.map(|term| TakenPieces { term, pieces: -changes[term] }).collect(),
            first_changed: (lowest + 1).max(FIRST_RANKED).min(terms),
            offsets: (0..terms).map(|term| names.grade(&changes[..term]) - names.terms[term]).collect(),
            sums: vec![0; terms + 1],
            known_from: terms,
        }
    }
}

pub struct NameCursor<'a> {
    names: &'a Names,
    /// By term, and one more for the whole group.
    digits: Vec<Digit>,
    rank: u32,
    /// By step.
    memos: Vec<Memo>,
}

impl<'a> NameCursor<'a> {
    pub fn new(geometry: &'a Geometry) -> Self {
        let names = &geometry.names;
        Self {
            names,
            digits: vec![Digit::default(); names.terms.len() + 1],
            rank: 0,
            memos: geometry.steps.iter().map(|step| Memo::new(names, step)).collect(),
        }
    }

    /// Moves to the name of this rank among the `count` of this grade.
    #[inline]
    pub fn seek(&mut self, grade: Grade, count: usize, rank: usize) {
        let rank = rank as u32;
        let terms = self.names.terms.len();
        let whole = &mut self.digits[terms];
        let first_kept = if whole.below == grade && whole.end_rank > 0 {
            let agrees = |digit: &Digit| (digit.first_rank..digit.end_rank).contains(&rank);
            (FIRST_RANKED..terms).find(|&term| agrees(&self.digits[term])).unwrap_or(terms)
        } else {
            *whole = Digit { count: 0, below: grade, first_rank: 0, end_rank: count as u32 };
            terms
        };
        self.rank = rank;
        for term in (FIRST_RANKED..first_kept).rev() {
            self.digits[term] = self.digit(term);
        }
        self.solve_for_lowest();
        for memo in &mut self.memos {
            memo.known_from = memo.known_from.max(first_kept);
        }
    }

    /// The digit of a term, once those above it are known.
    #[inline]
    fn digit(&self, term: usize) -> Digit {
        let piece = self.names.terms[term];
        let above = self.digits[term + 1];
        let mut digit = Digit { count: 0, ..above };
        loop {
            // The names with more of this term come first.
            let with_more = above.first_rank + self.names.ways(term, digit.below - piece);
            if self.rank >= with_more {
                return Digit { first_rank: with_more, ..digit };
            }
            digit.count += 1;
            digit.below = digit.below - piece;
            digit.end_rank = with_more;
        }
    }

    /// Finds the counts of the unranked terms from the grade that the others leave them, by Cramer's rule.
    #[inline]
    fn solve_for_lowest(&mut self) {
        let left = self.digits[FIRST_RANKED.min(self.names.terms.len())].below;
        match self.names.terms[..] {
            [] => {}
            [only] => self.digits[0].count = left.value / only.value,
            [first, second, ..] => {
                let cross = |one: Grade, other: Grade| one.value * other.level - one.level * other.value;
                self.digits[0].count = cross(left, second) / cross(first, second);
                self.digits[1].count = cross(first, left) / cross(first, second);
            }
        }
    }

    /// The rank of the child by the step with this index, unless the name lacks the pieces for it.
    #[inline(always)]
    pub fn child_rank(&mut self, step: usize) -> Option<u32> {
        let memo = &mut self.memos[step];
        if memo.taken.iter().any(|taken| self.digits[taken.term].count < taken.pieces) {
            return None;
        }
        while memo.known_from > memo.first_changed {
            let term = memo.known_from - 1;
            memo.sums[term] = memo.sums[term + 1] + self.names.ways(term, self.digits[term].below + memo.offsets[term]);
            memo.known_from = term;
        }
        let unchanged = self.rank - self.digits[memo.first_changed].first_rank;
        Some(unchanged + memo.sums[memo.first_changed])
    }
}
