//! Positions and moves counted by formula, for games that reach every partition of n.
//!
//! With p(r) the number of partitions of r into terms, there are p(n) positions. Those that hold given pieces worth v
//! are the partitions of n - v with those pieces added. So a move that takes pieces worth v is legal at p(n - v)
//! positions. No move of such a game gives a term that it takes, so it can be played j times in a row at p(n - j v).

use ethnum::U256;

pub use super::layer_share::{heaviest_layer, heaviest_layer_of};
use super::move_vector::value;
pub use super::partitions::partitions;
use super::partitions::{Counting, most_partitions};
use super::rules::{MAX_MOVES, Rules};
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
