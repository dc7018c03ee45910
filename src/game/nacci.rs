//! The (c,k)-nacci games, all from one definition.
//!
//! S1 = 1, and S(i+1) is c times the sum of the k + 1 terms before it, plus 1 while there are not yet that many.
//! Two moves make S(i+1). The *combine* takes the right side of that recurrence. The *carry* takes c + 1 of Si, and
//! gives back the change, (c + 1) Si - S(i+1), which the recurrences for Si and S(i+1) yield:
//!
//! | | The combine takes | The carry gives, besides S(i+1) |
//! |---|---|---|
//! | i <= k | c + 1 of S1, and c each of S2 to Si | nothing |
//! | i = k + 1 | c each of S1 to Si | one S1 |
//! | i > k + 1 | c each of S(i-k) to Si | c of S(i-k-1) |
//!
//! For i = 1 the two are one move, which must not be counted twice.
//!
//! Play from n ones reaches every partition of n into terms. A combine gives a single piece, so any piece above 1 can
//! be taken apart by undoing one, and that leads back from any partition to n ones.
//!
//! A carry that gives change is what the manual calls a *split*. The word is meant as in a number system, and has
//! nothing to do with the adder in the sweep.
//!
//! Indices in the code count from 0, so S(i+1) has the index `made` = i.

use super::move_vector::{MoveVector, value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nacci {
    pub c: u32,
    pub k: u32,
}

impl Nacci {
    pub const FIBONACCI: Self = Self { c: 1, k: 1 };
    pub const TRIBONACCI: Self = Self { c: 1, k: 2 };

    /// The terms up to `n`.
    pub fn terms(self, n: u64) -> Vec<u64> {
        let k = self.k as usize;
        let mut terms = vec![1];
        loop {
            let sum: u64 = terms.iter().rev().take(k + 1).sum();
            let next = u64::from(self.c) * sum + u64::from(terms.len() <= k);
            if next > n {
                return terms;
            }
            terms.push(next);
        }
    }

    /// The moves among the first `term_count` terms, by the term they make, the combine before the carry.
    pub fn moves(self, term_count: usize) -> Vec<MoveVector> {
        let mut moves = Vec::new();
        for made in 1..term_count {
            moves.push(self.combine(made, term_count));
            if made > 1 {
                moves.push(self.carry(made, term_count));
            }
        }
        moves
    }

    /// Where [`Self::moves`] has the carry into the term `made`.
    pub fn carry_index(made: usize) -> usize {
        2 * (made - 1)
    }

    fn combine(self, made: usize, term_count: usize) -> MoveVector {
        let k = self.k as usize;
        let mut combine = only_giving(made, term_count);
        combine.take[made.saturating_sub(k + 1)..made].fill(self.c);
        if made <= k {
            combine.take[0] += 1;
        }
        combine
    }

    fn carry(self, made: usize, term_count: usize) -> MoveVector {
        let k = self.k as usize;
        let mut carry = only_giving(made, term_count);
        carry.take[made - 1] = self.c + 1;
        if made == k + 1 {
            carry.give[0] = 1;
        } else if made > k + 1 {
            carry.give[made - k - 2] = self.c;
        }
        carry
    }

    /// The (c,k) game that has these `terms` up to `n` and, among those that n can pay for, these distinct `moves`.
    pub fn recognise(terms: &[u64], moves: &[MoveVector], n: u64) -> Option<Self> {
        // S2 is c + 1. If it is beyond n, then any c from n up will do; and so will any k from the number of terms up.
        let c = terms.get(1).map_or(n, |second| second - 1) as u32;
        let mut candidates = (1..=terms.len() as u32).map(|k| Self { c, k });
        candidates.find(|candidate| {
            if candidate.terms(n) != terms {
                return false;
            }
            let mut affordable = candidate.moves(terms.len());
            affordable.retain(|played| value(terms, &played.take) <= u128::from(n));
            affordable.len() == moves.len() && affordable.iter().all(|played| moves.contains(played))
        })
    }
}

/// Gives one piece of the term `made`, and as yet takes nothing.
fn only_giving(made: usize, term_count: usize) -> MoveVector {
    let mut give = vec![0; term_count];
    give[made] = 1;
    MoveVector::new(vec![0; term_count], give)
}
