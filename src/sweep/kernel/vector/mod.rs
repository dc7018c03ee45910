//! The CPU's kernel: 16 blocks at once, a block to a lane, with the widest vectors that this CPU has.
//!
//! Rows are short and each needs the one before, so vectors along a row or a column would idle. But the blocks of a
//! layer do not depend on each other, and many have their rows in the same places ([`tiling`]). Each column of such a
//! tile goes through these stages, which a [`worker`] drives:
//!
//! 1. The children by aligned steps are ORed into the blocks, as they lie ([`gather`]).
//! 2. The result is transposed into a [`sheet`] by [`square`]s, and so are the few children whose rows are shifted.
//! 3. One [`walk`] over the words of the [`column`](mod@column) settles all lanes ([`settling`]).
//! 4. The sheet is transposed back.
//!
//! The [`kernel`] finds the [`links`] of a layer, and shares its tiles among threads.

mod column;
mod gather;
mod inlet;
mod kernel;
mod lanes;
mod line;
mod links;
mod plan;
mod scratch;
mod settling;
mod sheet;
mod square;
mod tiling;
mod transpose;
mod walk;
mod window;
mod worker;

pub use kernel::VectorKernel;
pub use scratch::{Scratch, worker_bytes};
pub use settling::MOST_INNER_STEPS;
