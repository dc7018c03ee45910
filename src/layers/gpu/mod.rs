//! Expansion on a GPU. The window of keys stays on the device, and only the planes come back.
//!
//! A union of sorted lists is found without merging, by letting every key of every list work out its own place. The
//! keys of each feeder get a range of *slots*, a thread to a slot, and the ranges are ordered by move. The stages are
//! the shaders of `shaders/layers/`:
//!
//! 1. `claim`: a slot whose move is legal searches the ranges of the earlier moves for the key that it leads to. If
//!    none leads there it *claims* the key, and otherwise it adds its move to the set of the slot that has. So each key
//!    of the layer is claimed exactly once, and within one range the claimed keys ascend.
//! 2. `scan`: prefix sums of the claims, so that those before any slot can be counted in five reads. Their total is
//!    the size of the layer.
//! 3. `place`: the rank of a key is the number of claimed keys below it. A slot that has claimed one finds its place in
//!    every range, adds up the claims before these places, and writes the key and its set at that rank.
//! 4. `link`: each key tests every move, the sets of moves are transposed into planes, and the keys' order is checked.
//!
//! The [`workshop`] records all four with no wait between them, and the [`expander`] decides what comes next. A layer
//! whose slots do not fit one binding is made in [pieces](super::pieces), and kept as their *segments*.

mod expander;
mod slots;
mod stages;
mod twins;
mod workshop;

pub use expander::GpuExpander;
