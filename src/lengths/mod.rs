//! The distribution of game lengths: exact, floating, and as moments.

mod job;
mod legacy;
mod mixture;
mod options;
mod sizing;
mod statistics;
mod weight;

pub use job::{LengthsJob, find};
pub use legacy::{LIST_BYTES, bands, exact, float, moments, slots, summary, width};
pub use options::{Measure, Method};
pub use sizing::{check_bindings, need};
pub use statistics::{Frequency, Lengths};

#[cfg(test)]
mod tests;
