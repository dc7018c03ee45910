//! Prices of pieces, chosen so that each move raises the total by at least, or at most, a given gain.
//!
//! Unreversed, a move of a complete game *makes* one piece that is larger than all else that it touches. So the prices
//! can be fixed from the ones up, each by the moves that make its term. In reversed play the moves are read backward,
//! so the prices are the same, and the total falls. Other rules may have moves that make nothing: these are left out,
//! and the caller must check them.

use num_integer::Integer;

use super::move_vector::MoveVector;
use super::rules::Rules;

/// Prices are cut off here, so that sums of them cannot overflow. Those of a (c,k) game stay far below.
const HIGHEST_PRICE: i128 = 1 << 40;

/// How the rise of each move must stand to its gain.
#[derive(Clone, Copy)]
pub enum Rise {
    AtLeast,
    AtMost,
}

/// By term, the least or the greatest price at which the move with the index `played` rises as `gain(played)` asks.
/// A one is free.
pub fn prices(rules: &Rules, rise: Rise, gain: impl Fn(usize) -> i64) -> Vec<i64> {
    let change = |vector: &MoveVector, term: usize| i128::from(rules.direction() * vector.change(term));
    let mut prices = vec![0; rules.terms.len()];
    for made in 1..prices.len() {
        let mut worths = Vec::new();
        for (played, vector) in rules.moves.iter().enumerate() {
            let pieces = change(vector, made);
            if pieces > 0 && vector.changes().all(|changed| changed.term <= made) {
                let rise_below: i128 = (0..made).map(|term| i128::from(prices[term]) * change(vector, term)).sum();
                let worth = i128::from(gain(played)) - rise_below;
                worths.push(match rise {
                    Rise::AtLeast => Integer::div_ceil(&worth, &pieces),
                    Rise::AtMost => Integer::div_floor(&worth, &pieces),
                });
            }
        }
        let price = match rise {
            Rise::AtLeast => worths.into_iter().max(),
            Rise::AtMost => worths.into_iter().min(),
        };
        prices[made] = price.unwrap_or(0).clamp(-HIGHEST_PRICE, HIGHEST_PRICE) as i64;
    }
    prices
}
