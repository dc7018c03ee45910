//! The number p(r) of partitions of r into terms.
//!
//! Let p(i, r) count those into the terms 0 to i, where term 0 is 1. A partition has no piece of term i, or is one of
//! r - Si with such a piece added. So
//!
//! ```text
//! p(i, r) = p(i - 1, r) + p(i, r - Si)  =  sum over a >= 0 of p(i - 1, r - a Si),
//! p(0, r) = 1,    p(1, r) = floor(r / S2) + 1.
//! ```
//!
//! The first form fills a table of every r up to n, in n steps for each term. The second is a recursion that visits
//! only the r that can occur, and needs no memory. That is far cheaper where the terms lie far apart, as for a large c.

use std::ops::AddAssign;

use ethnum::U256;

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

/// An upper bound on p(n), and so on p(r) for every smaller r.
///
/// A partition is fixed by its counts a of the m terms above 1, which are a whole point with a · S <= n. The unit cubes
/// that rise from those points are disjoint, and lie in the simplex x >= 0, x · S <= n + sum(S). Its volume is
/// (n + sum(S))^m / (m! product(S)).
pub fn most_partitions(terms: &[u64], n: u64) -> f64 {
    let above_one = &terms[1..];
    let reach = (n + above_one.iter().sum::<u64>()) as f64;
    (1..).zip(above_one).map(|(dimension, &term)| reach / (f64::from(dimension) * term as f64)).product()
}

/// A way to find p(r) for any r up to n. A table has the narrowest integers that are sure to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    Recursion,
    Table64,
    Table128,
    Table256,
}

impl Counting {
    /// The cheapest way to find `lookups` values.
    pub fn cheapest(terms: &[u64], n: u64, lookups: u64) -> Self {
        // The recursion ends once for each choice of counts of the terms above S2, and no count passes n / Si.
        let ends: f64 = terms.iter().skip(2).map(|term| (n / term + 1) as f64).product();
        // A bit to spare covers the rounding of the bound.
        let bits = most_partitions(terms, n).log2() + 1.0;
        if ends * lookups as f64 <= n as f64 {
            Self::Recursion
        } else if bits <= 64.0 {
            Self::Table64
        } else if bits <= 128.0 {
            Self::Table128
        } else {
            Self::Table256
        }
    }

    /// The memory that [`Self::prepare`] takes.
    pub fn bytes(self, n: u64) -> f64 {
        let entry = match self {
            Self::Recursion => 0,
            Self::Table64 => size_of::<u64>(),
            Self::Table128 => size_of::<u128>(),
            Self::Table256 => size_of::<U256>(),
        };
        entry as f64 * (n + 1) as f64
    }

    /// The function p, for r up to `n`.
    pub fn prepare(self, terms: &[u64], n: u64) -> Box<dyn Fn(u64) -> U256 + '_> {
        match self {
            Self::Recursion => Box::new(|r| by_recursion(terms, r).into()),
            Self::Table64 => Box::new(by_table(terms, n, 1u64)),
            Self::Table128 => Box::new(by_table(terms, n, 1u128)),
            Self::Table256 => Box::new(by_table(terms, n, U256::ONE)),
        }
    }
}

fn by_table<T: Copy + AddAssign + Into<U256>>(terms: &[u64], n: u64, one: T) -> impl Fn(u64) -> U256 {
    let table = partitions(terms, vec![one; n as usize + 1]);
    move |r| table[r as usize].into()
}

/// p(r). It fits 64 bits if the recursion ends at most n times, as each end adds at most n + 1.
fn by_recursion(terms: &[u64], r: u64) -> u64 {
    match *terms {
        [] | [_] => 1,
        [_, s2] => r / s2 + 1,
        [ref smaller @ .., largest] => (0..=r / largest).map(|count| by_recursion(smaller, r - count * largest)).sum(),
    }
}
