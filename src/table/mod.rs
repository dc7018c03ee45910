//! Tables: the value of every position of one game, in a file. `docs/formats.md` gives the format.
//!
//! A file is a fixed prefix, a JSON header, compressed blocks and an index, each under a CRC-32. Positions are in the
//! order of [`Ranking`](crate::game::rank::Ranking). A complete game needs no more than that; any other is *keyed*: it
//! also stores the counts of each position. A block holds one *plane* of bits for each bit of G of each contest.
//!
//! A table is built [`from_sweeps`] or [`from_graph`], with the same bytes either way. It is read through a [`Cursor`],
//! listed by [`scan()`] and proved by [`verify()`].

mod block;
mod cursor;
pub mod draft;
mod entry;
mod format;
pub mod from_graph;
pub mod from_sweeps;
mod header;
mod lookup;
mod read;
mod scan;
mod verify;
mod write;

pub use cursor::Cursor;
pub use entry::Entry;
pub use header::Subject;
pub use lookup::mover_wins_each;
pub use read::TableFile;
pub use scan::{TableScan, scan};
pub use verify::{proof_bytes, verify};
pub use write::OpenFile;
#[cfg(test)]
pub use write::write;
