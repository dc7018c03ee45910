//! Adds bands on all cores.
//!
//! The work is bound by memory. So a thread takes one channel through many layers before it turns to another, and
//! finds the parents of a node in the layers that it has just read or written. Threads that have no channel of their
//! own help with the pages of a layer.
//!
//! A band is summed a *block* of up to four vectors at a time, in registers. The parents are read off the grid of the
//! vectors, and their lanes outside the parent are masked off:
//!
//! ```text
//! block     |................|................|................|................|
//! parent     -----###########|################|################|####------------
//!            offset
//! ```

mod adders;
mod kernel;

pub use kernel::kernel;
