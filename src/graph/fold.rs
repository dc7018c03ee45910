//! What a fold must say of its values.

use super::node::NodeId;

/// A value of a position that follows from those of its children: `settle(join of the children's values)`.
///
/// The children come in no fixed order or grouping, so `join` must be commutative and associative.
pub trait Fold: Sync {
    type Value: Copy + Send + Sync;

    /// The join of no children.
    const NONE: Self::Value;

    fn join(a: Self::Value, b: Self::Value) -> Self::Value;

    /// The value of a position that has moves, and whose children join to `children`.
    fn settle(&self, children: Self::Value) -> Self::Value;

    /// The value of a position with no move.
    fn end(&self) -> Self::Value;

    /// What a position adds to the *tally*, a sum over the whole game.
    #[inline(always)]
    fn tally(&self, _value: Self::Value, _children: Self::Value) -> u64 {
        0
    }

    /// For a fold that knows more of a position than its children: may change the settled values of one word of a
    /// layer, the at most 64 positions from `first` on. Returns what to add to the tally.
    #[inline(always)]
    fn amend(&self, _first: NodeId, _values: &mut [Self::Value]) -> u64 {
        0
    }
}
