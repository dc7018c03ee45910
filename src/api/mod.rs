//! The library's face: the public types, and thin methods that hand their work to [`plan`](crate::plan).
//!
//! `solver.rs` has the [`Solver`] and its methods for one request. Methods that build on those are beside their own
//! types: ranges in `each.rs` and `series_run.rs`, tables in `table.rs`, censuses, lists and trials in `inside.rs`,
//! published claims in `claims.rs`.

mod claims;
mod cluster;
mod devices;
mod distribution;
mod each;
mod estimate;
mod identity;
mod inside;
mod published;
mod record;
mod request;
mod series;
mod series_run;
mod solution;
mod solver;
mod table;
mod threshold;
mod totals;

pub use claims::{Counterexample, Verdict};
pub use cluster::Cluster;
pub use devices::Devices;
pub use distribution::{Bin, Distribution, Simulation};
pub use estimate::Estimate;
pub use inside::Analyst;
pub use published::Claim;
pub use request::{Count, Request};
pub use series::{Series, name_for};
pub use series_run::SeriesRun;
pub use solution::{Solution, VERSION};
pub use solver::{Solver, Task};
pub use table::Table;
pub use threshold::Threshold;
pub use totals::{Progression, Totals};

#[cfg(test)]
mod tests;
