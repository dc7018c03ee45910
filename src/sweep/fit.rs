//! Which games the sweep can solve.

use crate::game::Rules;
use crate::game::prices::{Rise, prices};

/// The sweep's tables grow with the levels. A (c,k) game has fewer than 3 for each unit of value.
const MOST_LEVELS_PER_VALUE: i64 = 1 << 10;

/// What keeps the sweep from solving `rules`, if anything does.
pub fn obstacle(rules: &Rules) -> Option<String> {
    if rules.accelerated {
        return Some("accelerated play".into());
    }
    if let Some(doubt) = rules.doubt {
        return Some(format!("a game that may not reach every partition of n or may have several ends ({doubt})"));
    }
    // At these prices every move rises, so no order's levels are higher, but for its stretch.
    let mut priced = prices(rules, Rise::AtLeast, |_| 1).into_iter().zip(&rules.terms);
    if priced.any(|(price, &term)| price > MOST_LEVELS_PER_VALUE * term as i64) {
        return Some("a game in which some move skips so much play that the layers would be too many".into());
    }
    None
}
