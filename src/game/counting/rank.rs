//! The partitions of n into terms, numbered from 0.
//!
//! They are ordered by the count of the largest term, then of the next, down to S2, each ascending; so n ones is
//! first and the greedy decomposition last. Let p(i, r) count the partitions of r into the terms 0 to i. Those that
//! have at least a pieces of term i number p(i, r - a Si), so those that have fewer number
//!
//! ```text
//! p(i, r) - p(i, r - a Si).
//! ```
//!
//! A partition's rank is the sum of that over its terms, where r is what the larger terms leave of n.
//!
//! Only the *middle* terms, above S2 and below the largest, need a table over all r. For S2 the difference is a, and
//! for the largest term r is n. So a game of up to three terms, which may have far fewer positions than n, has none.

use std::ops::Range;

use super::{GameSize, partitions};
use crate::error::{Result, refuse};
use crate::game::Rules;

/// Far beyond any disk, and it leaves room to add and scale ranks within 64 bits.
const MAX_RANKED: u64 = u64::MAX >> 8;
/// The index of S3.
const FIRST_MIDDLE: usize = 2;

pub struct Ranking {
    terms: Vec<u64>,
    n: u64,
    positions: u64,
    /// p(i, r) for each middle term i, by r.
    middle: Vec<Vec<u64>>,
    /// By a, the partitions of n with fewer than a pieces of the largest term. Empty unless that is above S2.
    fewer_of_largest: Vec<u64>,
}

fn middle_terms(terms: &[u64]) -> Range<usize> {
    FIRST_MIDDLE..terms.len() - 1
}

impl Ranking {
    pub fn new(rules: &Rules) -> Result<Self> {
        let positions = GameSize::positions(rules)?;
        if positions > u128::from(MAX_RANKED) {
            refuse!("n = {} has too many positions to number", rules.n);
        }
        let mut ranking = Self {
            terms: rules.terms.clone(),
            n: rules.n,
            positions: positions.as_u64(),
            middle: Vec::new(),
            fewer_of_largest: Vec::new(),
        };
        for term in middle_terms(&rules.terms) {
            let without = (0..rules.n + 1).map(|r| ranking.ways(term - 1, r)).collect();
            ranking.middle.push(partitions(&[1, rules.terms[term]], without));
        }
        if rules.terms.len() > FIRST_MIDDLE {
            ranking.fewer_of_largest = ranking.sums_over_largest();
        }
        Ok(ranking)
    }

    fn sums_over_largest(&self) -> Vec<u64> {
        let largest = self.terms.len() - 1;
        let most = self.n / self.terms[largest];
        let mut sums = Vec::with_capacity(most as usize + 1);
        let mut fewer = 0;
        for count in 0..=most {
            sums.push(fewer);
            fewer += self.ways(largest - 1, self.n - count * self.terms[largest]);
        }
        sums
    }

    /// The most memory that [`Self::new`] takes, and so the most that the ranking keeps.
    pub fn bytes_for(rules: &Rules) -> f64 {
        let terms = &rules.terms;
        let mut entries = terms.len() as u64 + middle_terms(terms).len() as u64 * (rules.n + 1);
        if terms.len() > FIRST_MIDDLE {
            entries += rules.n / terms[terms.len() - 1] + 1;
        }
        // A list that grows may have room for twice what it holds.
        let list_of_tables = 2 * terms.len() * size_of::<Vec<u64>>();
        let kept = entries as f64 * size_of::<u64>() as f64 + list_of_tables as f64;
        // The counting is over before the tables are made.
        kept.max(GameSize::bytes_for(rules))
    }

    pub fn positions(&self) -> u64 {
        self.positions
    }

    /// p(`term`, `r`), for S2 or a middle term.
    #[inline]
    fn ways(&self, term: usize, r: u64) -> u64 {
        if term < FIRST_MIDDLE {
            // Both are below 2^32, where division is faster.
            return u64::from(r as u32 / self.terms[1] as u32) + 1;
        }
        self.middle[term - FIRST_MIDDLE][r as usize]
    }

    #[inline]
    pub fn rank(&self, counts: &[u32]) -> u64 {
        let mut rank = counts.get(1).map_or(0, |&of_s2| u64::from(of_s2));
        let largest = self.terms.len() - 1;
        if largest < FIRST_MIDDLE {
            return rank;
        }
        rank += self.fewer_of_largest[counts[largest] as usize];
        let mut r = self.n - u64::from(counts[largest]) * self.terms[largest];
        for (ways, term) in self.middle.iter().zip(middle_terms(&self.terms)).rev() {
            let left = r - u64::from(counts[term]) * self.terms[term];
            rank += ways[r as usize] - ways[left as usize];
            r = left;
        }
        rank
    }

    pub fn unrank(&self, mut rank: u64) -> Vec<u32> {
        let mut counts = vec![0; self.terms.len()];
        let mut r = self.n;
        for term in (FIRST_MIDDLE..self.terms.len()).rev() {
            // Each piece passes over the partitions that have no further piece of this term.
            while let Some(beyond) = rank.checked_sub(self.ways(term - 1, r)) {
                rank = beyond;
                r -= self.terms[term];
                counts[term] += 1;
            }
        }
        if let Some(s2) = self.terms.get(1) {
            counts[1] = rank as u32;
            r -= rank * s2;
        }
        counts[0] = r as u32;
        counts
    }

    /// Steps to the next partition that differs in term `lowest` or above. False after the last.
    ///
    /// As in an odometer, the lowest count that can grow does, and those below it turn back into ones.
    #[inline]
    pub fn advance(&self, counts: &mut [u32], lowest: usize) -> bool {
        let mut ones = u64::from(counts[0]);
        for term in 1..self.terms.len() {
            if term >= lowest && ones >= self.terms[term] {
                counts[term] += 1;
                counts[0] = (ones - self.terms[term]) as u32;
                return true;
            }
            ones += u64::from(counts[term]) * self.terms[term];
            counts[term] = 0;
        }
        counts[0] = ones as u32;
        false
    }
}
