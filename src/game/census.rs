//! Positions and moves counted by formula, for games that reach every partition of n.
//!
//! With p(r) the number of partitions of r into terms, there are p(n) positions, and a move that takes pieces worth v
//! is legal at p(n - v) of them.

use std::ops::AddAssign;

use ethnum::U256;

use super::{Rules, value};
use crate::Result;
use crate::error::refuse;

/// The largest n that is counted. Fibonacci has the most partitions, and there they stay below 2^210.
pub const MAX_COUNTED: u64 = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Census {
    pub positions: U256,
    /// Turns, summed over all positions.
    pub moves: U256,
}

impl Census {
    /// The counts for `rules`; only an upper bound unless they are complete.
    pub fn of(rules: &Rules) -> Result<Self> {
        if rules.n > MAX_COUNTED {
            refuse!("n = {} is too large to count or search; the limit is {MAX_COUNTED}", rules.n);
        }
        let n = rules.n as usize;
        let p = partitions(&rules.terms, vec![U256::ONE; n + 1]);
        let most = if rules.accelerated { n } else { 1 };
        let turns = |taken: usize| (taken..=n).step_by(taken).take(most).map(|all| p[n - all]).sum::<U256>();
        Ok(Self {
            positions: p[n],
            moves: rules.moves.iter().map(|m| turns(value(&rules.terms, &m.take) as usize)).sum(),
        })
    }
}

/// Given a table over r for the first term alone, adds the other terms: the result at r sums over all their counts.
pub fn partitions<T: Copy + AddAssign>(terms: &[u64], mut table: Vec<T>) -> Vec<T> {
    for &term in terms.iter().skip(1) {
        for r in term as usize..table.len() {
            let fewer = table[r - term as usize];
            table[r] += fewer;
        }
    }
    table
}

/// Roughly the share of all mass that lies in the heaviest layer, taking the level to be Gaussian.
///
/// `mass[r]` is the mass with r left for the terms that are not listed, and each of `terms` has a weight.
pub fn heaviest_layer(terms: &[u64], weights: &[i64], mass: Vec<f64>) -> f64 {
    let mut sums: Vec<[f64; 3]> = mass.into_iter().map(|mass| [mass, 0.0, 0.0]).collect();
    for (&term, &weight) in terms.iter().zip(weights) {
        let w = weight as f64;
        for r in term as usize..sums.len() {
            let ([a, b, c], sum) = (sums[r - term as usize], &mut sums[r]);
            *sum = [sum[0] + a, sum[1] + b + w * a, sum[2] + c + 2.0 * w * b + w * w * a];
        }
    }
    let [a, b, c] = sums[sums.len() - 1];
    let variance = (c / a - (b / a).powi(2)).max(0.0);
    (std::f64::consts::TAU * variance).sqrt().recip().min(1.0)
}
