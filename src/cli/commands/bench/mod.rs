//! The `bench` command: the same jobs, timed on the CPU and on a GPU.
//!
//! The `agenda` decides which jobs run at which n, and refuses what cannot run. `timing` runs a `workload` on each
//! device of the `test_bed`, and `report` turns the times into records, a table and a picture.

mod agenda;
mod command;
mod report;
mod test_bed;
mod timing;
mod workload;

pub use command::BenchCommand;
