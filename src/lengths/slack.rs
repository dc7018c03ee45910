//! A bound on the width of the band of any position of a complete game, from its counts alone.
//!
//! Give the pieces *high* [prices](crate::game::prices), at which every move raises the total by at least what it adds
//! to the length, and *low* ones, at which it raises it by at most that. (A turn of accelerated play is any number of
//! moves, so there the low prices are 0.) Then the length of any way from the ones to a position p lies between the low
//! and the high price of p. The band of p is thus no wider than
//!
//! ```text
//! slack(p) + 1,    where    slack(p) = high(p) - low(p).
//! ```
//!
//! This is close. If all moves count, a piece's low price is the number of combines that make it, and combines alone
//! give a way that meets that bound. A carry raises the high price by exactly 1, and most positions can be reached by
//! carries and only a few combines. No move lowers the slack, so it is largest at the decomposition. Reversed play
//! starts there, and its slack is what has been lost since.

use crate::game::prices::{Rise, prices};
use crate::game::{CountedMoves, Rules};
use crate::layers::MarkedCount;

pub struct SlackGauge {
    /// By term, the slack of one piece.
    pub per_piece: Vec<i64>,
    /// The width of the widest band.
    pub band: f64,
    reversed: bool,
}

impl SlackGauge {
    pub fn new(rules: &Rules, counted: &CountedMoves) -> Self {
        let gain = |played| i64::from(counted.of(played));
        let high = prices(rules, Rise::AtLeast, gain);
        let low = prices(rules, Rise::AtMost, |played| if rules.accelerated { 0 } else { gain(played) });
        let per_piece: Vec<i64> = high.iter().zip(low).map(|(high, low)| high - low).collect();
        Self { band: price_of_decomposition(rules, &per_piece) + 1.0, per_piece, reversed: rules.reversed }
    }

    /// The cells of some positions, whose marks are [`SlackGauge::per_piece`].
    pub fn cells(&self, count: MarkedCount) -> f64 {
        if self.reversed { count.positions * self.band - count.marks } else { count.positions + count.marks }
    }
}

/// No game has more single moves than this.
pub fn most_moves(rules: &Rules) -> f64 {
    price_of_decomposition(rules, &prices(rules, Rise::AtLeast, |_| 1))
}

fn price_of_decomposition(rules: &Rules, prices: &[i64]) -> f64 {
    rules.decomposition().into_iter().zip(prices).map(|(count, &price)| f64::from(count) * price as f64).sum()
}
