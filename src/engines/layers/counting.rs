//! The exact number of positions at each level of a complete game.
//!
//! The positions are the partitions of n. With c_i pieces of the term S_i, one has the *value* Σ c_i S_i, which the
//! ones fill up to n, and the *height* Σ c_i h_i, where h_i = |weight of S_i|. The weights must have been found term by
//! term, so that h_1 = 0 and all have one sign. The height is the level or, in reversed play, the last level less it.
//!
//! A table over value and height would have some n² cells. It is never stored, and its two busiest terms are summed in
//! closed form:
//!
//! - The choices of pieces from S_4 up fall into *classes* of one value and one height. [`LargePieces`] lists the
//!   classes that occur, so a game with few positions has few.
//! - Take a class of height g that leaves r of n. With c_3 pieces of S_3, the choices of c_2 give one position at every
//!   h_2-th height from `g + c_3 h_3` on, `(r - c_3 S_3) / S_2 + 1` in all: a run that *opens* at the first of them and
//!   *closes* h_2 after the last. The size of a layer is the runs opened so far less those closed.
//! - As c_3 grows by 1 the opening moves by h_3, and as it grows by S_2 the closing moves by S_2 h_3 - S_3 h_2. So the
//!   openings of a class are one arithmetic progression and its closings at most S_2, each added in constant time.
//!
//! A caller may give each term a *mark*, and have the marks of all pieces of a layer summed. Marks are linear in the
//! counts as heights are, so every step that adds to the one adds to the other.
//!
//! Floats count exactly up to 2^53, which is far beyond the games that are counted here.

use std::collections::VecDeque;

use crate::game::{Rules, value};

/// A game with more positions is beyond any machine, and is not counted.
const MAX_POSITIONS: f64 = 1e12;
/// The classes after which counting gives up, having taken some hundredths of a second.
const MAX_CLASSES: usize = 1 << 21;
/// The index of S_4.
const FIRST_LARGE_TERM: usize = 3;

/// Some positions, and the sum of the marks of all their pieces.
#[derive(Clone, Copy, Default)]
pub struct MarkedCount {
    pub positions: f64,
    pub marks: f64,
}

impl MarkedCount {
    /// Adds the positions of `other`, each with a further `mark`.
    fn add(&mut self, other: Self, mark: i64) {
        self.positions += other.positions;
        self.marks += other.marks + other.positions * mark as f64;
    }

    fn negated(self) -> Self {
        Self { positions: -self.positions, marks: -self.marks }
    }
}

/// What some pieces add up to.
#[derive(Clone, Copy, Default)]
struct Handful {
    value: i64,
    height: i64,
    mark: i64,
}

impl Handful {
    fn plus(self, times: i64, other: Self) -> Self {
        Self {
            value: self.value + times * other.value,
            height: self.height + times * other.height,
            mark: self.mark + times * other.mark,
        }
    }
}

/// Counts the layers of a complete game.
pub struct LayerCounter<'a> {
    pub rules: &'a Rules,
    /// By term. That of the ones must be 0.
    pub marks: &'a [i64],
    /// How many levels the game has.
    pub levels: usize,
}

impl LayerCounter<'_> {
    /// By level, the positions that have at least these `pieces`; unless counting them would take too long.
    pub fn having(&self, pieces: &[u32]) -> Option<Vec<MarkedCount>> {
        if fewest_positions(self.rules) > MAX_POSITIONS {
            return None;
        }
        if value(&self.rules.terms, pieces) > u128::from(self.rules.n) {
            return Some(vec![MarkedCount::default(); self.levels]);
        }
        let with_term = |sum: Handful, (term, &count): (usize, &u32)| sum.plus(count.into(), self.piece(term));
        let mut by_level = self.by_height(pieces.iter().enumerate().fold(Handful::default(), with_term))?;
        if self.rules.reversed {
            by_level.reverse();
        }
        Some(by_level)
    }

    /// One piece of a term. A term that the game lacks is one that n cannot pay for.
    fn piece(&self, term: usize) -> Handful {
        match self.rules.terms.get(term) {
            Some(&value) => {
                Handful { value: value as i64, height: self.rules.weights[term].abs(), mark: self.marks[term] }
            }
            None => Handful { value: self.rules.n as i64 + 1, height: 1, mark: 0 },
        }
    }

    /// The positions that have the `given` pieces.
    fn by_height(&self, given: Handful) -> Option<Vec<MarkedCount>> {
        let s2 = self.piece(1);
        let s3 = self.piece(2);
        let room = self.rules.n as i64 - given.value;
        let closing_stride = Handful::default().plus(s2.value, s3).plus(-s3.value, s2);
        // Its height is positive in a (c,k) game that has an S_3: h_3 > (c + 1) h_2, S_2 = c + 1, and S_3 is at most
        // (c + 1)². Where it is not, each closing is a progression of its own, and any stride will do.
        let strides = closing_stride.height > 0;
        let closing_stride = if strides { closing_stride } else { s3 };
        let closing_period = if strides { s2.value } else { i64::MAX };
        let mut openings = Progressions::new(self.levels, s3);
        let mut closings = Progressions::new(self.levels, closing_stride);
        let large_pieces = (FIRST_LARGE_TERM..self.rules.terms.len()).map(|term| self.piece(term));
        for (listed, class) in LargePieces::new(large_pieces, room).enumerate() {
            if listed == MAX_CLASSES {
                return None;
            }
            let first = Handful { height: given.height + class.sum.height, ..given };
            let r = room - class.sum.value;
            let c3_choices = r / s3.value + 1;
            openings.add(first, c3_choices, class.choices);
            for c3 in 0..c3_choices.min(closing_period) {
                let c2_choices = (r - c3 * s3.value) / s2.value + 1;
                let closing = first.plus(c3, s3).plus(c2_choices, s2);
                closings.add(closing, (c3_choices - 1 - c3) / closing_period + 1, class.choices);
            }
        }

        let mut runs = Progressions { stride: s2, differences: openings.into_sums() };
        for (opened, closed) in runs.differences.iter_mut().zip(closings.into_sums()) {
            opened.add(closed.negated(), 0);
        }
        Some(runs.into_sums())
    }
}

/// A lower bound on the partitions of n. The unit cubes at the counts (c_2, .., c_j) with Σ c_i S_i ≤ n cover the
/// simplex of the real solutions, so for each j there are at least as many as its volume.
fn fewest_positions(rules: &Rules) -> f64 {
    let mut volume = 1.0;
    for (dimension, &term) in rules.terms.iter().enumerate().skip(1) {
        // The factors fall, so the largest volume has all those above 1.
        volume *= f64::max(1.0, rules.n as f64 / (dimension as f64 * term as f64));
    }
    volume
}

/// A sum of arithmetic progressions of heights that share one stride, kept as its differences along that stride.
struct Progressions {
    stride: Handful,
    differences: Vec<MarkedCount>,
}

impl Progressions {
    fn new(heights: usize, stride: Handful) -> Self {
        Self { stride, differences: vec![MarkedCount::default(); heights] }
    }

    /// Adds `amount` at `len` heights from `first` on, as far as there are heights.
    fn add(&mut self, first: Handful, len: i64, amount: MarkedCount) {
        if let Some(difference) = self.differences.get_mut(first.height as usize) {
            difference.add(amount, first.mark);
        }
        let beyond = first.plus(len, self.stride);
        if let Some(difference) = self.differences.get_mut(beyond.height as usize) {
            difference.add(amount.negated(), beyond.mark);
        }
    }

    /// The sum at each height.
    fn into_sums(self) -> Vec<MarkedCount> {
        let stride = self.stride.height as usize;
        let mut sums = self.differences;
        for height in stride..sums.len() {
            let earlier = sums[height - stride];
            sums[height].add(earlier, self.stride.mark);
        }
        sums
    }
}

/// What the choices of one class have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PieceSum {
    value: i64,
    height: i64,
}

/// The choices of pieces that have one sum.
#[derive(Clone, Copy)]
struct SumClass {
    sum: PieceSum,
    choices: MarkedCount,
}

/// The classes whose smallest piece is of one term, and that are found but not yet listed, in ascending order.
struct ClassQueue {
    piece: Handful,
    waiting: VecDeque<SumClass>,
}

/// Lists the classes of pieces from S_4 up whose value fits some `room`, in ascending order of their sums.
///
/// A choice whose smallest piece is S_i is that piece and a choice of pieces from S_i up. Adding a piece keeps sums
/// in order, so each term needs only a queue, which never spans more than S_i values.
struct LargePieces {
    room: i64,
    /// The largest term first. Before them all comes one that holds the empty choice, and whose piece never fits.
    queues: Vec<ClassQueue>,
}

impl LargePieces {
    /// `pieces` has one of each large term, the smallest first.
    fn new(pieces: impl DoubleEndedIterator<Item = Handful>, room: i64) -> Self {
        let choices = MarkedCount { positions: 1.0, marks: 0.0 };
        let empty_choice = SumClass { sum: PieceSum { value: 0, height: 0 }, choices };
        let too_large = Handful { value: room + 1, ..Handful::default() };
        let mut queues = vec![ClassQueue { piece: too_large, waiting: VecDeque::from([empty_choice]) }];
        queues.extend(pieces.rev().map(|piece| ClassQueue { piece, waiting: VecDeque::new() }));
        Self { room, queues }
    }
}

impl Iterator for LargePieces {
    type Item = SumClass;

    fn next(&mut self) -> Option<SumClass> {
        let sum = self.queues.iter().filter_map(|queue| queue.waiting.front()).map(|class| class.sum).min()?;
        // Of this sum, with no piece below the term of the queue.
        let mut choices = MarkedCount::default();
        for queue in &mut self.queues {
            if let Some(class) = queue.waiting.pop_front_if(|class| class.sum == sum) {
                choices.add(class.choices, 0);
            }
            let extended = PieceSum { value: sum.value + queue.piece.value, height: sum.height + queue.piece.height };
            if choices.positions > 0.0 && extended.value <= self.room {
                let mut with_piece = MarkedCount::default();
                with_piece.add(choices, queue.piece.mark);
                queue.waiting.push_back(SumClass { sum: extended, choices: with_piece });
            }
        }
        Some(SumClass { sum, choices })
    }
}
