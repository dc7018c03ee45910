//! Positions and moves counted by formula, for games that reach every partition of n.
//!
//! With p(r) the number of partitions of r into terms, there are p(n) positions. Those that hold given pieces worth v
//! are the partitions of n - v with those pieces added. So a move that takes pieces worth v is legal at p(n - v)
//! positions. No move of such a game gives a term that it takes, so it can be played j times in a row at p(n - j v).
//!
//! # Counting partitions
//!
//! Let p(i, r) count the partitions of r into the terms 0 to i, where term 0 is 1. Each has no piece of term i, or is
//! one of r - Si with such a piece added. So
//!
//! ```text
//! p(i, r) = p(i - 1, r) + p(i, r - Si)  =  sum over a >= 0 of p(i - 1, r - a Si),
//! p(0, r) = 1,    p(1, r) = floor(r / S2) + 1.
//! ```
//!
//! The first form fills a table of every r up to n, in n steps for each term. The second is a recursion that visits
//! only the r that can occur, and needs no memory. That is far cheaper where the terms lie far apart, as for a large c.
//!
//! # The heaviest layer
//!
//! The share of a game that lies in its heaviest layer is only estimated, for sizing, and is no bound.
//!
//! The level of a partition is the sum of its pieces' weights. It adds up many counts, so take it to be Gaussian, with
//! the variance σ² that it truly has. Levels are whole numbers, so the share at the likeliest level is the height of
//! the bell there, 1 / sqrt(2 π σ²), or all of it if that is more than 1.
//!
//! The variance comes from the sums of 1, x and x² over all partitions, where x is the level. Adding a piece of weight
//! w to each turns them into the sums of 1, x + w and x² + 2 w x + w². So they obey the recurrence that counts
//! partitions, with that shift.

pub mod rank;

use std::ops::AddAssign;

use ethnum::U256;

use super::{MAX_MOVES, Rules, value};
use crate::error::{Result, refuse};

/// The largest n that is counted. Up to it, no (c,k) game has 2^210 positions.
///
/// Each Si is at least the Fibonacci term Fi. Writing Fi and Si - Fi ones for each Si keeps the counts above the ones,
/// so it maps partitions one to one into Fibonacci's. Those grow with n, and a test counts them at this n.
pub const MAX_COUNTED: u64 = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GameSize {
    pub positions: U256,
    /// Turns, summed over all positions.
    pub moves: U256,
}

impl GameSize {
    /// The counts for `rules`, as if they were complete.
    pub fn of(rules: &Rules) -> Result<Self> {
        check_countable(rules)?;
        let p = counting(rules).prepare(&rules.terms, rules.n);
        let mut moves = U256::ZERO;
        for taken in values_taken(rules) {
            for times in 1..=most_times(rules, taken) {
                moves += p(rules.n - times * taken);
            }
        }
        Ok(Self { positions: p(rules.n), moves })
    }

    /// The positions alone.
    pub fn positions(rules: &Rules) -> Result<U256> {
        check_countable(rules)?;
        let p = Counting::cheapest(&rules.terms, rules.n, 1).prepare(&rules.terms, rules.n);
        Ok(p(rules.n))
    }

    /// The positions of a complete game, if they can be counted.
    pub fn known_positions(rules: &Rules) -> Option<f64> {
        if !rules.is_complete() {
            return None;
        }
        Some(Self::positions(rules).ok()?.as_f64())
    }

    /// The most memory that any of these counts takes. A game that is too large to count takes none.
    pub fn bytes_for(rules: &Rules) -> f64 {
        if check_countable(rules).is_err() {
            return 0.0;
        }
        counting(rules).bytes(rules.n)
    }

    /// At least as many turns as any position of a complete game has.
    pub fn most_turns(rules: &Rules) -> u64 {
        values_taken(rules).map(|taken| most_times(rules, taken)).sum()
    }
}

fn check_countable(rules: &Rules) -> Result<()> {
    let n = rules.n;
    if n > MAX_COUNTED {
        refuse!("n = {n} is too large to count or search; the limit is {MAX_COUNTED}");
    }
    // Other games' terms can lie so close that the turns, up to n for each move and position, pass 256 bits.
    let most_turns = most_partitions(&rules.terms, n) * (n * MAX_MOVES as u64) as f64;
    if most_turns.log2() > 255.0 {
        refuse!("n = {n} has too many positions to count");
    }
    Ok(())
}

/// How [`GameSize::of`] counts: it needs p(n), and one more value for each move and number of times.
fn counting(rules: &Rules) -> Counting {
    Counting::cheapest(&rules.terms, rules.n, 1 + GameSize::most_turns(rules))
}

/// The value of the pieces that each move takes.
fn values_taken(rules: &Rules) -> impl Iterator<Item = u64> {
    rules.moves.iter().map(|played| value(&rules.terms, &played.take) as u64)
}

/// How often n can pay, in one turn, for a move that takes pieces worth `taken`.
fn most_times(rules: &Rules, taken: u64) -> u64 {
    let affordable = rules.n / taken;
    if rules.accelerated { affordable } else { affordable.min(1) }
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

/// The sums of 1, x and x² over some partitions, each taken with its mass.
#[derive(Clone, Copy, Default)]
struct LevelSums {
    mass: f64,
    levels: f64,
    squares: f64,
}

impl LevelSums {
    fn at_level_zero(mass: f64) -> Self {
        Self { mass, ..Self::default() }
    }

    /// Adds the partitions of `other`, each with `w` added to its level.
    fn add_shifted(&mut self, other: Self, w: f64) {
        self.mass += other.mass;
        self.levels = self.levels + other.levels + w * other.mass;
        self.squares = self.squares + other.squares + 2.0 * w * other.levels + w * w * other.mass;
    }

    fn heaviest_share(self) -> f64 {
        let mean = self.levels / self.mass;
        let variance = (self.squares / self.mass - mean.powi(2)).max(0.0);
        (std::f64::consts::TAU * variance).sqrt().recip().min(1.0)
    }
}

/// The share of all mass in the heaviest layer, for the partitions of n into `terms` and a remainder.
///
/// Each of `terms` has one of `weights`. A partition with the remainder r has `mass[r]`, and n is the last r.
pub fn heaviest_layer(terms: &[u64], weights: &[i64], mass: Vec<f64>) -> f64 {
    let mut sums: Vec<LevelSums> = mass.into_iter().map(LevelSums::at_level_zero).collect();
    for (&term, &weight) in terms.iter().zip(weights) {
        for r in term as usize..sums.len() {
            let fewer = sums[r - term as usize];
            sums[r].add_shifted(fewer, weight as f64);
        }
    }
    sums[sums.len() - 1].heaviest_share()
}

/// The share of a complete game's positions in its largest layer. One with far fewer than n takes no table.
pub fn heaviest_layer_of(rules: &Rules) -> f64 {
    // The ones are the remainder. They weigh nothing in a complete game.
    let terms = &rules.terms[1..];
    let weights = &rules.weights[1..];
    if most_partitions(&rules.terms, rules.n) <= rules.n as f64 {
        sums_by_recursion(terms, weights, rules.n).heaviest_share()
    } else {
        heaviest_layer(terms, weights, vec![1.0; rules.n as usize + 1])
    }
}

/// The sums over the partitions of `r` into `terms` and a remainder, each of which it visits.
fn sums_by_recursion(terms: &[u64], weights: &[i64], r: u64) -> LevelSums {
    let Some((&largest, smaller)) = terms.split_last() else { return LevelSums::at_level_zero(1.0) };
    let weight = weights[smaller.len()] as f64;
    let mut sums = LevelSums::default();
    for count in 0..=r / largest {
        sums.add_shifted(sums_by_recursion(smaller, weights, r - count * largest), count as f64 * weight);
    }
    sums
}
