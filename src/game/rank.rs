//! The partitions of n into terms, numbered from 0.
//!
//! They are ordered by the count of the largest term, then of the next, down to S2, each ascending; so n ones is
//! first and the greedy decomposition last. With p(i, r) the partitions of r into the first i + 1 terms, those that
//! have fewer than a pieces of term i number p(i, r) - p(i, r - a Si).

use super::Rules;
use super::census::Census;
use crate::Result;
use crate::error::refuse;

pub struct Ranking {
    terms: Vec<u64>,
    n: u64,
    ways: Vec<Vec<u64>>,
}

impl Ranking {
    pub fn new(rules: &Rules) -> Result<Self> {
        if Census::of(rules)?.positions > u128::from(u64::MAX >> 8) {
            refuse!("n = {} has too many positions to number", rules.n);
        }
        let mut ways = vec![vec![1; rules.n as usize + 1]];
        for &term in &rules.terms[1..] {
            ways.push(super::census::partitions(&[1, term], ways[ways.len() - 1].clone()));
        }
        Ok(Self { terms: rules.terms.clone(), n: rules.n, ways })
    }

    pub fn positions(&self) -> u64 {
        self.ways(self.terms.len() - 1, self.n)
    }

    /// The partitions of `r` into terms 0 to `term`.
    #[inline]
    pub fn ways(&self, term: usize, r: u64) -> u64 {
        self.ways[term][r as usize]
    }

    #[inline]
    pub fn rank(&self, counts: &[u32]) -> u64 {
        let (mut rank, mut r) = (0, self.n);
        for i in (1..self.terms.len()).rev() {
            let left = r - u64::from(counts[i]) * self.terms[i];
            rank += self.ways(i, r) - self.ways(i, left);
            r = left;
        }
        rank
    }

    pub fn unrank(&self, mut rank: u64) -> Vec<u32> {
        let (mut counts, mut r) = (vec![0; self.terms.len()], self.n);
        for i in (1..self.terms.len()).rev() {
            while rank >= self.ways(i - 1, r) {
                rank -= self.ways(i - 1, r);
                r -= self.terms[i];
                counts[i] += 1;
            }
        }
        counts[0] = r as u32;
        counts
    }

    /// Steps to the next partition that differs in term `lowest` or above. False after the last.
    #[inline]
    pub fn advance(&self, counts: &mut [u32], lowest: usize) -> bool {
        let mut free = u64::from(counts[0]);
        for i in 1..self.terms.len() {
            if i >= lowest && free >= self.terms[i] {
                counts[i] += 1;
                counts[0] = (free - self.terms[i]) as u32;
                return true;
            }
            free += u64::from(std::mem::take(&mut counts[i])) * self.terms[i];
        }
        counts[0] = free as u32;
        false
    }
}
