//! Positions.

use std::fmt;

use super::MAX_TOTAL;
use crate::Result;
use crate::error::refuse;

/// A multiset of terms. It prints as `1^3 2 5^2`; [`Game::position`](super::Game::position) reads it back.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position(pub(super) Vec<(u64, u64)>);

impl Position {
    pub(crate) fn new(terms: &[u64], counts: &[u32]) -> Self {
        Self(terms.iter().zip(counts).filter(|(_, count)| **count > 0).map(|(&s, &count)| (s, count.into())).collect())
    }

    /// Each term that is present, with its count, smallest first.
    pub fn pieces(&self) -> &[(u64, u64)] {
        &self.0
    }

    /// The sum of the pieces.
    pub fn total(&self) -> u64 {
        self.0.iter().map(|(term, count)| term * count).sum()
    }

    /// The pieces as a move shows them: `1+1+2`, `1^5+6`, or `0` for none.
    pub(super) fn as_sum(&self) -> String {
        let pieces = self.0.iter().flat_map(|&(term, count)| match count {
            0..=4 => vec![term.to_string(); count as usize],
            _ => vec![format!("{term}^{count}")],
        });
        pieces.reduce(|sum, piece| sum + "+" + &piece).unwrap_or("0".into())
    }

    /// The count of each of `terms`.
    pub(crate) fn counts(&self, terms: &[u64]) -> Result<Vec<u32>> {
        let mut counts = vec![0; terms.len()];
        for &(piece, count) in &self.0 {
            match terms.binary_search(&piece) {
                Ok(index) => counts[index] = count as u32,
                Err(_) => refuse!("{piece} is not a piece of this game; its terms are {}", listed(terms)),
            }
        }
        Ok(counts)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_empty() {
            return f.pad("{}");
        }
        // A lone piece keeps its exponent, since a bare integer means that many ones.
        let write = |&(term, count): &(u64, u64)| match count {
            1 if self.0.len() > 1 => term.to_string(),
            _ => format!("{term}^{count}"),
        };
        f.pad(&self.0.iter().map(write).collect::<Vec<_>>().join(" "))
    }
}

pub fn check_total(n: u64) -> Result<()> {
    if !(1..=MAX_TOTAL).contains(&n) {
        refuse!("n must be from 1 to {MAX_TOTAL}, not {n}");
    }
    Ok(())
}

/// The counts that take as much of `n` as possible from the largest term down.
pub fn greedy(terms: &[u64], mut n: u64) -> Vec<u32> {
    let mut counts = vec![0; terms.len()];
    for (count, term) in counts.iter_mut().zip(terms).rev() {
        *count = (n / term) as u32;
        n %= term;
    }
    counts
}

pub fn listed(terms: &[u64]) -> String {
    let first: Vec<String> = terms.iter().take(12).map(u64::to_string).collect();
    first.join(", ") + if terms.len() > 12 { ", ..." } else { "" }
}
