//! The sweep engine: win and loss for a whole game, a machine word of positions at a time.
//!
//! A complete game reaches every partition of n, so a position needs no key, only one bit at a known place
//! ([`layout`]). A move is legal exactly when no count goes negative. So with zeros beyond every row, "has a move to a
//! losing position" is an OR of shifted child rows, and the one move inside a row is the carry of an addition
//! ([`kernel`]). The [`driver`] walks the layers, and holds only what later ones need ([`schedule`]).
//!
//! Before a sweep, [`SweepSizing`] picks an order that fits the memory. A [`SweepJob`] then runs it to its end, through
//! checkpoints. `docs/sweep.md` has a picture, and works a small game through.

mod cache;
mod checkpoint;
mod cost;
mod driver;
mod fit;
mod job;
mod kernel;
mod layout;
mod probe;
mod schedule;
mod sizing;
mod timing;

pub use cache::GeometryCache;
pub use checkpoint::SweepSlot;
pub use driver::SweepTotals;
pub use fit::obstacle;
pub use job::{SolvedGame, SweepJob};
pub use kernel::gpu::Bindings;
pub use layout::{BlockSize, Order};
pub use probe::Probe;
pub use sizing::{ChosenOrder, SweepSizing, table_cells};

#[cfg(test)]
mod tests;
