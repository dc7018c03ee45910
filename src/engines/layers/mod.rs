//! Frontier expansion: the positions of a game as a forward stream of sorted layers, with two-bit edges.
//!
//! # Layers
//!
//! Each term has a weight such that move m lowers the total weight by a constant `drop[m]` of at least 1. The *level*
//! of a position is how far its weight lies below the start's, and the positions of one level form a [`Layer`]. Move m
//! leads from the layer at level l into the one at l + `drop[m]`, and into no other. So layers can be made in the
//! order of their levels, each from a few [`Feeder`]s: a move, and the earlier layer that it comes from.
//!
//! # Why two bits for each position and move describe all edges
//!
//! A position is packed into an integer, its *key* (see [`packing`]), and a layer lists its keys in ascending order.
//! Wherever move m is legal it adds one constant to the key, and x < y gives x + c < y + c. So the move maps the
//! positions that it *departs* from one to one, and in order, onto the positions that it *arrives* at:
//!
//! > The k-th departure of move m from a layer leads to the k-th arrival of move m in the layer `drop[m]` below.
//!
//! It is therefore enough to keep, for each position and move, one bit that says whether the move departs from there
//! and one that says whether it arrives. Here is the move `1+1->2`, of drop 1, in the Fibonacci game at n = 13, where
//! 1, 2, 3 and 5 weigh 0, -1, -3 and -7:
//!
//! ```text
//!     level 9       departs                   arrives   level 10
//!     1 2^3 3^2        0        .--- first --->  1      1^2 2 3^3
//!     1^4 3^3          1 -------'  .- second ->  1      1^2 2^3 5
//!     1^4 2^2 5        1 ----------'             0      1^5 3 5
//! ```
//!
//! The bits of one move in one layer are a *plane* (see [`planes`]). Counting along two planes recovers every edge,
//! without a key. Keys are needed only to make later layers, so they are held in a *window*, and are dropped once the
//! stream has passed the last layer that theirs feeds.
//!
//! # Making a layer
//!
//! For the same reason, each feeder's keys are still sorted after its move. A layer is the union of these sorted
//! lists; the lists that held a key are its arrivals, and the moves that are legal there its departures.
//!
//! | File | Its job |
//! |---|---|
//! | [`stream`] | The driver: which layer is next, what leaves the window, and the checks. |
//! | [`layer`] | A layer, and what the driver asks of a device. [`cpu`] and [`gpu`] answer with identical bits. |
//! | [`pieces`] | Cuts a large layer by ranges of keys, into tasks for the CPU or bindings for the GPU. |
//! | [`union`] | The CPU's union of sorted lists. |
//! | [`counting`], [`sizes`] | The size of each layer of a complete game and of a window, before the search. |

mod counting;
mod cpu;
mod gpu;
mod layer;
mod packing;
mod pieces;
mod planes;
mod sizes;
mod stream;
#[cfg(test)]
mod tests;
mod union;

pub use counting::{LayerCounter, MarkedCount};
pub use layer::{Feeder, Layer};
pub use packing::Keys;
pub use planes::{Places, Planes, links};
pub use sizes::{Extent, LayerSizes, StreamMemory, WindowLoad, layer_bytes};
pub use stream::{FedLayer, Stream};
