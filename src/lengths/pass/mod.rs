//! A pass: one walk that pushes whole histograms forward.
//!
//! A node keeps one *cell* for each length in its *band*, from its shortest to its longest way in. Its band is the sum
//! of its parents' bands, each shifted to its place:
//!
//! ```text
//! length       7  8  9  10 11
//! parent       1  4  2            by a move that counts
//! parent                3  5      by one that does not
//! the node        1  4  5  5
//! ```
//!
//! A pass has one or more *channels*: one for each prime, or one of floats. Where a band lies and which bands it sums
//! do not depend on the channel. So the [`planner`] gives the bands places in [`pages`], and writes all sums down as a
//! [`script`], some layers at a time. A [`kernel`] performs that in every channel, on the [`cpu`] or on a [`gpu`],
//! while the planner goes on, and the CPU makes a [`check`] of what a GPU adds. Where memory allows, the [`driver`] keeps the script, and later passes need no planning.

mod check;
mod cpu;
mod driver;
mod gpu;
mod kernel;
mod pages;
mod planner;
mod script;
mod twins;

pub use driver::Passes;
pub use gpu::{list_bytes, slots};
pub use kernel::{CellKind, CellSize};
pub use pages::Paging;
pub use planner::kept_bytes;
pub use script::script_bytes;
