//! The number of turns in a game, which in accelerated play are more than its edges.

use super::fold::Fold;

/// Every position has the value 1, so the children of one join to their number. The tally sums that.
pub struct TurnFold;

impl Fold for TurnFold {
    type Value = u64;
    const NONE: u64 = 0;

    fn join(a: u64, b: u64) -> u64 {
        a + b
    }

    fn settle(&self, _children: u64) -> u64 {
        1
    }

    fn end(&self) -> u64 {
        1
    }

    fn tally(&self, _value: u64, children: u64) -> u64 {
        children
    }
}
