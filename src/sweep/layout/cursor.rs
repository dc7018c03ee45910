//! Goes through the names of a group, and ranks their children, at a few lookups for each.
//!
//! One name and the next mostly differ in their lowest terms only. In the sum that gives a rank ([`super::names`]),
//! the part of term i depends only on the grade and on the counts from term i up. So the parts of the terms above the
//! highest that changed stay as they were: for the name itself, and for its child by each step.

use super::geometry::{Geometry, SweepStep};
use super::names::{Grade, Names};

/// Terms below this add nothing to a rank.
const FIRST_RANKED: usize = 2;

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
