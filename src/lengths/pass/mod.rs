//! A pass: one walk that pushes whole histograms forward.
//!
//! A node keeps one *cell* for each length in its *band*, from its shortest to its longest way in. Its band is the sum
//! of its parents' bands, each shifted to its place:
//!
//! ```text
//! length       7  8  9  10 11
//! parent       1  4  2
//! parent             3  5
//! the node        1  4  5  5      one turn later
//! ```
//!
//! A pass has one or more *channels*: one for each prime, or one of floats. Where a band lies and which bands it sums
//! do not depend on the channel. So the [`driver`] works that out once for each layer ([`chunk`]), and gives the bands
//! places in [`pages`]. A [`kernel`] then adds them in every channel, on the [`cpu`] or on a [`gpu`].

mod chunk;
mod cpu;
mod driver;
mod gpu;
mod kernel;
mod pages;
mod twins;

pub use chunk::{kept_bytes, planning_bytes};
pub use cpu::page_bytes;
pub use driver::PassPlan;
pub use gpu::{list_bytes, slots};
pub use kernel::{CellKind, CellSize};
pub use pages::Paging;
