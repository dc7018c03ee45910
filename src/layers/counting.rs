//! The exact number of positions at each level of a complete game.
//!
//! The positions are the partitions of n. With c_i pieces of the term S_i, one has the *value* Σ c_i S_i, which the
//! ones fill up to n, and the *height* Σ c_i h_i, where h_i = |weight of S_i|. In a (c,k) game h_1 = 0 and h_2 = 1.
//! The height is the level or, in reversed play, the last level less the level.
//!
//! A table over value and height would have some n² cells. It is never stored, and its two busiest terms are summed in
//! closed form:
//!
//! - The choices of pieces from S_4 up fall into *classes* of one value and one height. [`LargePieces`] lists the
//!   classes that occur, so a game with few positions has few.
//! - Take a class of height g that leaves r of n. With c_3 pieces of S_3, the choices of c_2 give one position at each
//!   height from `g + c_3 h_3` up to, but without, `g + c_3 h_3 + (r - c_3 S_3) / S_2 + 1`: a run that *opens* at the
//!   first and *closes* at the second. The size of a layer is the runs opened so far less those closed.
//! - As c_3 grows by 1 the opening moves by h_3, and as it grows by S_2 the closing moves by S_2 h_3 - S_3. So the
//!   openings of a class are one arithmetic progression and its closings at most S_2, each added in constant time.
//!
//! Floats count exactly up to 2^53, which is far beyond the games that are counted here.

use std::collections::VecDeque;

use crate::game::Rules;

/// A game with more positions is beyond any machine, and is not counted.
const MAX_POSITIONS: f64 = 1e12;
/// The classes after which counting gives up, having taken some hundredths of a second.
const MAX_CLASSES: usize = 1 << 21;
/// The index of S_4.
const FIRST_LARGE_TERM: usize = 3;

/// The positions at each of the `levels` levels of a complete game, unless counting them would take too long.
pub fn positions_by_level(rules: &Rules, levels: usize) -> Option<Vec<f64>> {
    if fewest_positions(rules) > MAX_POSITIONS {
        return None;
    }
    let &[_, s2, s3, ..] = &rules.terms[..] else {
        // The count of S_2 is the height, and determines the position.
        return Some(vec![1.0; levels]);
    };
    let h3 = rules.weights[2].unsigned_abs();
    // The second stride is positive: h_3 = c + 2 and S_2 = c + 1, and S_3 is at most (c + 1)².
    let mut openings = Progressions::new(levels, h3);
    let mut closings = Progressions::new(levels, s2 * h3 - s3);
    for (listed, class) in LargePieces::new(rules).enumerate() {
        if listed == MAX_CLASSES {
            return None;
        }
        let g = class.sum.height;
        let r = rules.n - class.sum.value;
        let c3_choices = r / s3 + 1;
        openings.add(g, c3_choices, class.choices);
        for c3 in 0..c3_choices.min(s2) {
            let closing = g + c3 * h3 + (r - c3 * s3) / s2 + 1;
            closings.add(closing, (c3_choices - c3).div_ceil(s2), class.choices);
        }
    }

    let mut sizes = openings.into_sums();
    let mut open_runs = 0.0;
    for (size, closed) in sizes.iter_mut().zip(closings.into_sums()) {
        open_runs += *size - closed;
        *size = open_runs;
    }
    if rules.reversed {
        sizes.reverse();
    }
    Some(sizes)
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
    stride: u64,
    differences: Vec<f64>,
}

impl Progressions {
    fn new(heights: usize, stride: u64) -> Self {
        Self { stride, differences: vec![0.0; heights] }
    }

    /// Adds `amount` at `len` heights from `first` on, as far as there are heights.
    fn add(&mut self, first: u64, len: u64, amount: f64) {
        if let Some(difference) = self.differences.get_mut(first as usize) {
            *difference += amount;
        }
        if let Some(difference) = self.differences.get_mut((first + len * self.stride) as usize) {
            *difference -= amount;
        }
    }

    /// The sum at each height.
    fn into_sums(self) -> Vec<f64> {
        let stride = self.stride as usize;
        let mut sums = self.differences;
        for height in stride..sums.len() {
            sums[height] += sums[height - stride];
        }
        sums
    }
}

/// What some pieces add up to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PieceSum {
    value: u64,
    height: u64,
}

/// The number of choices of pieces that have one sum.
#[derive(Clone, Copy)]
struct SumClass {
    sum: PieceSum,
    choices: f64,
}

/// The classes whose smallest piece is of one term, and that are found but not yet listed, in ascending order.
struct ClassQueue {
    piece: PieceSum,
    waiting: VecDeque<SumClass>,
}

/// Lists the classes of pieces from S_4 up with a value of at most n, in ascending order of their sums.
///
/// A choice whose smallest piece is S_i is that piece and a choice of pieces from S_i up. Adding a piece keeps sums
/// in order, so each term needs only a queue, which never spans more than S_i values.
struct LargePieces {
    n: u64,
    /// The largest term first. Before them all comes one that holds the empty choice, and whose piece never fits.
    queues: Vec<ClassQueue>,
}

impl LargePieces {
    fn new(rules: &Rules) -> Self {
        let empty_choice = SumClass { sum: PieceSum { value: 0, height: 0 }, choices: 1.0 };
        let too_large = PieceSum { value: rules.n + 1, height: 0 };
        let mut queues = vec![ClassQueue { piece: too_large, waiting: VecDeque::from([empty_choice]) }];
        for term in (FIRST_LARGE_TERM..rules.terms.len()).rev() {
            let piece = PieceSum { value: rules.terms[term], height: rules.weights[term].unsigned_abs() };
            queues.push(ClassQueue { piece, waiting: VecDeque::new() });
        }
        Self { n: rules.n, queues }
    }
}

impl Iterator for LargePieces {
    type Item = SumClass;

    fn next(&mut self) -> Option<SumClass> {
        let sum = self.queues.iter().filter_map(|queue| queue.waiting.front()).map(|class| class.sum).min()?;
        // Of this sum, with no piece below the term of the queue.
        let mut choices = 0.0;
        for queue in &mut self.queues {
            if let Some(class) = queue.waiting.pop_front_if(|class| class.sum == sum) {
                choices += class.choices;
            }
            let extended = PieceSum { value: sum.value + queue.piece.value, height: sum.height + queue.piece.height };
            if choices > 0.0 && extended.value <= self.n {
                queue.waiting.push_back(SumClass { sum: extended, choices });
            }
        }
        Some(SumClass { sum, choices })
    }
}
