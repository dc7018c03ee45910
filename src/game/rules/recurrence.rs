//! The games of recurrences.
//!
//! # The (c,k)-nacci games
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
//!
//! # Any recurrence
//!
//! With the coefficients c1 to cL, S1 = 1 and S(i+1) = c1 Si + c2 S(i-1) + ..., plus 1 while fewer than L terms precede
//! it. The moves are the [`carries()`] of those terms, and the *defining sums*: the right side of the recurrence, for
//! S(i+1).

use std::fmt;

use super::carries::carries;
use super::move_vector::{MoveVector, value};
use crate::error::{Result, refuse};
use crate::game::notation::MAX_TOTAL;
use crate::game::notation::parsing::list_items;
use crate::text::quantities::whole_number;

const MAX_COEFFICIENTS: usize = 64;
const EXAMPLE: &str = "write its coefficients, such as 1,0,1 for S(i+1) = S(i) + S(i-2)";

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

#[derive(Clone, Debug, PartialEq)]
pub struct Recurrence {
    coefficients: Vec<u64>,
}

impl Recurrence {
    pub fn new(coefficients: &[u64]) -> Result<Self> {
        if !(1..=MAX_COEFFICIENTS).contains(&coefficients.len()) {
            refuse!("a recurrence has from 1 to {MAX_COEFFICIENTS} coefficients; {EXAMPLE}");
        }
        if let Some(large) = coefficients.iter().find(|&&coefficient| coefficient > MAX_TOTAL) {
            refuse!("a coefficient may be at most {MAX_TOTAL}, not {large}");
        }
        if coefficients[0] == 0 {
            refuse!(
                "the first coefficient of a recurrence must be at least 1, or its terms need not increase; \
                 a rule file can list other first terms, with 'carries = true'"
            );
        }
        let recurrence = Self { coefficients: coefficients.to_vec() };
        if coefficients.iter().sum::<u64>() == 1 {
            let last = coefficients.len();
            refuse!("the terms of the recurrence {recurrence} do not grow beyond {last}; raise a coefficient");
        }
        Ok(recurrence)
    }

    /// Reads `1,0,1`, `(1, 0, 1)`, `[1, 0, 1]` or `1 0 1`.
    pub fn parse(text: &str) -> Result<Self> {
        let list = text.trim().trim_matches(['(', ')', '[', ']']).trim();
        let mut coefficients = Vec::new();
        for word in list_items(list) {
            if word.strip_prefix(['-', '−']).and_then(whole_number).is_some() {
                refuse!(
                    "a coefficient cannot be negative, as {word} is, since a move takes that many pieces; \
                     a rule file can have such a recurrence, with 'carries = true'"
                );
            }
            let Some(coefficient) = whole_number(word) else { refuse!("'{text}' is not a recurrence; {EXAMPLE}") };
            coefficients.push(coefficient);
        }
        Self::new(&coefficients)
    }

    /// The (c,k) game that it is, if it has two or more coefficients and they are equal.
    pub fn as_nacci(&self) -> Option<Nacci> {
        let (&c, others) = self.coefficients.split_first()?;
        let is_nacci = !others.is_empty() && others.iter().all(|&other| other == c);
        is_nacci.then_some(Nacci { c: c as u32, k: others.len() as u32 })
    }

    /// The terms up to `n`.
    pub fn terms(&self, n: u64) -> Vec<u64> {
        let mut terms = vec![1];
        loop {
            let summands = self.coefficients.iter().zip(terms.iter().rev());
            let sum: u128 = summands.map(|(&coefficient, &term)| u128::from(coefficient * term)).sum();
            let next = sum + u128::from(terms.len() < self.coefficients.len());
            if next > u128::from(n) {
                return terms;
            }
            terms.push(next as u64);
        }
    }

    /// The moves that a total of `n` can pay for, on its `terms`. One may come twice.
    pub fn moves(&self, terms: &[u64], n: u64) -> impl Iterator<Item = MoveVector> {
        let defining_sums = (1..terms.len()).map(|made| self.defining_sum(made, terms.len()));
        defining_sums.chain(carries(terms, n))
    }

    fn defining_sum(&self, made: usize, term_count: usize) -> MoveVector {
        let mut sum = only_giving(made, term_count);
        for (count, &coefficient) in sum.take[..made].iter_mut().rev().zip(&self.coefficients) {
            *count = coefficient as u32;
        }
        if made < self.coefficients.len() {
            sum.take[0] += 1;
        }
        sum
    }
}

impl fmt::Display for Recurrence {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let words: Vec<String> = self.coefficients.iter().map(u64::to_string).collect();
        f.write_str(&words.join(","))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn equal_coefficients_give_the_terms_and_moves_of_a_nacci_game() {
        for (c, k) in (1..6).flat_map(|c| (1..6).map(move |k| (c, k))) {
            let recurrence = Recurrence::new(&vec![c; k + 1]).unwrap();
            let nacci = recurrence.as_nacci().unwrap();
            for n in [1, 2, 7, 100, 12_345, MAX_TOTAL] {
                let terms = nacci.terms(n);
                assert_eq!(recurrence.terms(n), terms);
                let mut expected = nacci.moves(terms.len());
                expected.retain(|played| value(&terms, &played.take) <= u128::from(n));
                assert_eq!(HashSet::<MoveVector>::from_iter(recurrence.moves(&terms, n)), HashSet::from_iter(expected));
            }
        }
    }

    #[test]
    fn it_is_read_as_people_write_it() {
        for text in ["1,0,1", " (1, 0, 1) ", "[1, 0, 1]", "1 0 1"] {
            assert_eq!(Recurrence::parse(text).unwrap().terms(30), [1, 2, 3, 4, 6, 9, 13, 19, 28]);
        }
    }

    #[test]
    fn one_without_a_game_is_refused_with_the_cause() {
        for (text, cause) in [
            ("0,1,1", "first coefficient"),
            ("3,-1", "negative"),
            ("−1,2", "negative"),
            ("1", "do not grow beyond 1"),
            ("1,0,0", "do not grow beyond 3"),
            ("", "from 1 to 64"),
            ("1,,1", "not a recurrence"),
            ("1.5,1", "not a recurrence"),
            ("2000000000", "at most"),
        ] {
            let message = Recurrence::parse(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
