//! The CPU's kernel: 16 blocks at once, a block to a lane, with the widest vectors that this CPU has.
//!
//! Rows are short and each needs the one before, so vectors along a row or a column would idle. But the blocks of a
//! layer do not depend on each other, and many have their rows in the same places ([`tiling`]). A [`worker`] takes such
//! a tile through four [`stages`], a few hundred words at a time:
//!
//! 1. *Gather*: OR together the children by aligned steps, as they lie in the window.
//! 2. *Load*: [`transpose`] the result into the [`sheets`], and with it the few children whose rows are shifted.
//! 3. *Follow* the tile's [`program`], which has one instruction for each word.
//! 4. *Store*: transpose the solved words back.
//!
//! Meanwhile a [`lookahead`] fetches the next children from memory.
//! The [`kernel`] finds the [`links`] of a layer, and shares its tiles among threads.

mod kernel;
mod lanes;
mod line;
mod links;
mod lookahead;
mod plan;
mod program;
mod scratch;
mod sheets;
mod stages;
mod tiling;
mod transpose;
mod window;
mod worker;

pub use kernel::VectorKernel;
pub use scratch::Scratch;
