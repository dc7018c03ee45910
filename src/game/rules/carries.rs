//! The carries of any increasing terms from 1.
//!
//! A multiset of terms is *greedy* if it is the greedy decomposition of its sum. That is so exactly if, for every i,
//! its pieces up to Si add up to less than S(i+1). A *carry* takes a multiset that is not greedy, but becomes so when
//! any one piece is removed, and gives the greedy decomposition of its sum. The word is meant as in a number system.
//!
//! # There is at most one carry for each pair of terms
//!
//! Let a carry take M, whose largest piece is Si and whose smallest is Sj, and let G be M less one Sj. Removing Si
//! leaves M greedy, so its pieces up to any Sm below Si add up to less than S(m+1). M itself is not greedy, so
//!
//! ```text
//! sum(G)  <=  S(i+1) - 1  <  sum(G) + Sj.
//! ```
//!
//! Thus S(i+1) - 1 is sum(G) and a rest below Sj. G with the decomposition of that rest is still greedy, since the
//! rest is less than the Sj that M has in its place. So G is the decomposition of S(i+1) - 1, without its pieces below
//! Sj. That leaves one candidate for each i and j, and it is a carry if its smaller pieces pass the test above.

use super::move_vector::{MoveVector, value};
use crate::game::notation::greedy;

/// The carries among `terms` that a total of `n` can pay for, by the largest term that they take.
pub fn carries(terms: &[u64], n: u64) -> impl Iterator<Item = MoveVector> {
    let affordable_terms = terms.partition_point(|&term| term <= n);
    (1..affordable_terms).flat_map(move |next| {
        let just_below = greedy(terms, terms[next] - 1);
        (0..next).filter_map(move |smallest| {
            let mut take = just_below.clone();
            take[..smallest].fill(0);
            take[smallest] += 1;
            let sum = value(terms, &take) as u64;
            let is_carry = sum <= n && is_greedy_below(terms, &take, next - 1);
            is_carry.then(|| MoveVector::new(take, greedy(terms, sum)))
        })
    })
}

/// Whether the pieces that are smaller than the term with the index `top` are greedy.
fn is_greedy_below(terms: &[u64], counts: &[u32], top: usize) -> bool {
    let mut sum = 0;
    (0..top).all(|term| {
        sum += terms[term] * u64::from(counts[term]);
        sum < terms[term + 1]
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::prelude::*;

    use super::*;
    use crate::testing::{any_terms, seeded};

    /// Every multiset of `terms` whose sum is at most `n`.
    fn multisets(terms: &[u64], n: u64) -> Vec<Vec<u32>> {
        let Some((&largest, smaller)) = terms.split_last() else { return vec![Vec::new()] };
        let mut all = Vec::new();
        for count in 0..=n / largest {
            for mut counts in multisets(smaller, n - count * largest) {
                counts.push(count as u32);
                all.push(counts);
            }
        }
        all
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn they_are_those_of_the_definition(terms in any_terms(), n in 1..32u64) {
            let decomposed = |counts: &[u32]| greedy(&terms, value(&terms, counts) as u64);
            let is_greedy_without = |counts: &[u32], term: usize| {
                let mut rest = counts.to_vec();
                rest[term] -= 1;
                decomposed(&rest) == rest
            };
            let mut expected = HashSet::new();
            for take in multisets(&terms, n) {
                let give = decomposed(&take);
                if give != take && (0..terms.len()).all(|term| take[term] == 0 || is_greedy_without(&take, term)) {
                    expected.insert(MoveVector::new(take, give));
                }
            }
            let found: Vec<MoveVector> = carries(&terms, n).collect();
            assert_eq!(found.len(), expected.len());
            assert_eq!(HashSet::from_iter(found), expected);
        }
    }
}
