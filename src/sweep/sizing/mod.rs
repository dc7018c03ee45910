//! Which order a sweep takes and what memory it needs, decided before it starts.
//!
//! Nearly all of that memory is the window, and three ways to size it follow each other:
//!
//! | File | Gives | For |
//! |---|---|---|
//! | [`outline`] | a rough figure, in a pass over the values up to n | ranking the orders ([`ladder`]) |
//! | [`envelope`] | a close figure, in a dozen such passes | the need of a large sweep |
//! | [`super::schedule`] | the exact figure, in a pass over all groups | the need of any other |
//!
//! Which of the last two applies depends on the sweep alone, so one order of one game has one need. [`footprint`] adds
//! the tables and the scratch memory, and [`choice`] walks down the ladder until an order fits.

mod choice;
mod envelope;
pub(super) mod footprint;
pub(super) mod ladder;
pub(super) mod outline;

pub use choice::{ChosenOrder, SweepSizing};
pub use outline::table_cells;

#[cfg(test)]
mod tests;
