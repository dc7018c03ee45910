//! Win and loss for every position of the ordered game, at one bit each.
//!
//! Play from n ones reaches every *list* of terms that adds up to n. For any piece above 1 can be taken apart by
//! undoing a merge, and that leads back from any list to the ones. So a position needs no key, only its *rank*.
//!
//! # Ranks
//!
//! Lists are sorted by their last piece, then by the one before, and so on. The lists that share an *ending* then lie
//! in one range, in the order of their *beginnings*, which are all lists of the value that is left. At n = 4:
//!
//! ```text
//!     rank     0        1      2      3    4      5    6
//!     list     1 1 1 1  2 1 1  1 2 1  3 1  1 1 2  2 2  1 3
//!              '------- end in 1 -------'  ' end in 2 '
//! ```
//!
//! Every move leaves a larger piece at the right of the two that it takes, so it raises the rank, and the table can be
//! solved from its end. A move on the first two pieces of an ending changes nothing else, and so maps the whole range
//! of that ending onto another, in order. That is one OR of two runs of [`bits`].
//!
//! The [`search`] therefore goes down the tree of endings. On its way it ORs into each range the children by the move
//! that has just been fixed. Once the beginnings are so few that they fit a word, what remains are the moves among
//! them, which are those of a small game: a [`stub`].

mod bits;
mod ranks;
mod search;
mod stub;
#[cfg(test)]
mod tests;

pub use search::{OrderedTable, table_bytes};
