//! A move as two vectors.
//!
//! A position is a count for each term. A move *takes* a count of each term and *gives* a count of each. It *finds its
//! pieces* where every count is at least what it takes, and leads to counts - take + give. What it gives back does not
//! lower what it needs: `2+2->1+2` needs two pieces of 2, though it changes their count by only one.
//!
//! An ordinary move is legal wherever it finds its pieces. A *last resort* also needs that no ordinary move does, which
//! [`Rules::is_legal`](crate::game::Rules::is_legal) tests.

use crate::game::{Move, Position};

/// What a move takes and gives, as a count for each term.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MoveVector {
    pub take: Vec<u32>,
    pub give: Vec<u32>,
    pub is_last_resort: bool,
}

/// A move needs `count` pieces of the term with the index `term`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TermCount {
    pub term: usize,
    pub count: u32,
}

/// A move changes the count of the term with the index `term` by `by`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TermChange {
    pub term: usize,
    pub by: i64,
}

impl MoveVector {
    /// An ordinary move.
    pub fn new(take: Vec<u32>, give: Vec<u32>) -> Self {
        Self { take, give, is_last_resort: false }
    }

    /// The index of the largest term that it takes or gives.
    pub fn top_term(&self) -> usize {
        (0..self.take.len()).rfind(|&term| self.take[term] > 0 || self.give[term] > 0).expect("a move takes something")
    }

    /// Whether `counts` has all that it takes.
    #[inline]
    pub fn finds_pieces(&self, counts: &[u32]) -> bool {
        counts.iter().zip(&self.take).all(|(count, take)| count >= take)
    }

    /// The terms that it takes, smallest first.
    pub fn needs(&self) -> impl Iterator<Item = TermCount> {
        let all = self.take.iter().enumerate().map(|(term, &count)| TermCount { term, count });
        all.filter(|need| need.count > 0)
    }

    /// The terms whose counts it changes, smallest first.
    pub fn changes(&self) -> impl Iterator<Item = TermChange> {
        let all = (0..self.take.len()).map(|term| TermChange { term, by: self.change(term) });
        all.filter(|change| change.by != 0)
    }

    /// The change in the count of a term; 0 for a term out of play.
    pub fn change(&self, term: usize) -> i64 {
        self.give.get(term).map_or(0, |&give| i64::from(give) - i64::from(self.take[term]))
    }

    /// Whether it gives more than one piece.
    pub fn is_split(&self) -> bool {
        self.give.iter().sum::<u32>() > 1
    }

    /// Whether it is a split if value that it loses on these whole `terms` counts as a piece that a black hole took.
    pub fn is_split_on(&self, terms: &[u64]) -> bool {
        let loses_value = value(terms, &self.give) < value(terms, &self.take);
        self.give.iter().sum::<u32>() + u32::from(loses_value) > 1
    }

    /// The counts after this move, if it finds its pieces.
    pub fn play(&self, counts: &[u32]) -> Option<Vec<u32>> {
        if !self.finds_pieces(counts) {
            return None;
        }
        Some((0..counts.len()).map(|term| counts[term] - self.take[term] + self.give[term]).collect())
    }

    /// How often in a row it can be played.
    pub fn repeats(&self, counts: &[u32]) -> u32 {
        if !self.finds_pieces(counts) {
            return 0;
        }
        // Only a term whose count falls can end the run. After the first play, each further one uses up that fall.
        let falling = (0..counts.len()).filter(|&term| self.take[term] > self.give[term]);
        let limit = |term: usize| 1 + (counts[term] - self.take[term]) / (self.take[term] - self.give[term]);
        falling.map(limit).min().unwrap_or(0)
    }

    /// The move as people know it, played `times` in one turn.
    pub fn named(&self, terms: &[u64], times: u32) -> Move {
        Move::new(Position::new(terms, &self.take), Position::new(terms, &self.give), times.into())
    }

    /// The move as people write it: `1+2->3`.
    pub fn name(&self, terms: &[u64]) -> String {
        self.named(terms, 1).to_string()
    }
}

/// The sum of `counts` pieces of `terms`.
pub fn value(terms: &[u64], counts: &[u32]) -> u128 {
    terms.iter().zip(counts).map(|(&term, &count)| u128::from(term) * u128::from(count)).sum()
}

/// The moves cut to their first `term_count` terms. Those that become equal count once, and as a last resort only if
/// all of them are one.
pub fn truncated(moves: Vec<MoveVector>, term_count: usize) -> Vec<MoveVector> {
    let mut distinct: Vec<MoveVector> = Vec::new();
    for mut played in moves {
        played.take.truncate(term_count);
        played.give.truncate(term_count);
        match distinct.iter_mut().find(|other| other.take == played.take && other.give == played.give) {
            Some(same) => same.is_last_resort &= played.is_last_resort,
            None => distinct.push(played),
        }
    }
    distinct
}
