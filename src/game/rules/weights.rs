//! Other weights on the terms: for thinner layers, and for bounds.
//!
//! In a (c,k) game the carry into S(i+1) drops 1 level and the combine drops i. So a layer has children a dozen layers
//! on, and a pass over the game must hold a dozen layers at once.
//!
//! Let the *tier* of a position rise by 1 with the move that makes an S2, and by as little as it can with all others.
//! That comes to 1 for every combine and 0 for every other carry: in the Fibonacci game it is n less the number of
//! pieces. A *stretch* M adds M times the tier to the level. The combines now drop M + i and those carries still 1. The
//! positions spread over several times as many layers, of which a pass holds only M more. As M grows, what it holds
//! falls to the positions of one tier. In the Fibonacci game at n = 400:
//!
//! ```text
//!     stretch                    0      4      16     64
//!     share of the positions     4.2%   2.4%   1.5%   1.2%
//! ```
//!
//! # Prices
//!
//! Pieces get *prices* such that each move raises the total by at least, or at most, a given gain.
//!
//! Unreversed, a move of a complete game *makes* one piece that is larger than all else that it touches. So the prices
//! can be fixed from the ones up, each by the moves that make its term. In reversed play the moves are read backward,
//! so the prices are the same, and the total falls. Other rules may have moves that make nothing: these are left out,
//! and the caller must check them.

use num_integer::Integer;

use super::move_vector::MoveVector;
use super::{Rules, monovariant};

/// Prices are cut off here, so that sums of them cannot overflow. Those of a (c,k) game stay far below.
const HIGHEST_PRICE: i128 = 1 << 40;

/// How many more levels a combine drops than it has to. It changes the order of a search, and no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stretch(u8);

impl Stretch {
    pub const NONE: Self = Self(0);
    /// More would gain little.
    pub const MOST: Self = Self(64);
    /// The stretches that are used, from the thickest layers to the thinnest.
    pub const ALL: [Self; 4] = [Self::NONE, Self(4), Self(16), Self::MOST];

    /// `rules` with their levels stretched; or as they are, if some move would then no longer drop.
    pub fn apply(self, rules: &Rules) -> Rules {
        let makes_second_term = |played: usize| rules.moves[played].changes().last().is_some_and(|top| top.term == 1);
        let tiers = prices(rules, Rise::AtLeast, |played| makes_second_term(played).into());
        let per_tier = rules.direction() * i64::from(self.0);
        let weights: Vec<i64> =
            rules.weights.iter().zip(tiers).map(|(weight, tier)| weight - per_tier * tier).collect();
        match rules.moves.iter().map(|played| monovariant::drop(&weights, played)).collect() {
            Ok(drops) => Rules { weights, drops, ..rules.clone() },
            Err(_) => rules.clone(),
        }
    }
}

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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::{Game, Variant};

    #[test]
    fn combines_drop_further_and_carries_do_not() {
        for game in ["1,1", "1,2", "3,2"] {
            for variant in [Variant::Standard, Variant::Reversed] {
                let rules = Rules::at(&game.parse::<Game>().unwrap().with_variant(variant), 5000).unwrap();
                let drops = Stretch::MOST.apply(&rules).drops;
                assert_eq!(drops[..7], [65, 66, 1, 67, 1, 68, 1], "{game} {variant}");
            }
        }
    }
}
