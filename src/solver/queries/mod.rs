//! The things that a solver can be asked, each in a file with its options, its result, its planning and its run.
//!
//! Most are a [`Query`], which a [`Series`](crate::Series) can ask of many n. `solve/` is a folder, since a double check
//! and small games side by side need room. The others hand their results to a visitor (`layers`, `positions`), give
//! something to ask further (`analyze`, `tables`), or are built on a query (`threshold`, `theorems`).

mod analyze;
mod census;
mod estimate;
mod layers;
mod lengths;
mod positions;
mod published;
mod query;
mod simulate;
mod solve;
mod tables;
mod theorems;
mod threshold;
mod trial;

pub use analyze::Analyst;
pub use census::CensusQuery;
pub use estimate::{Estimate, EstimateQuery};
pub use layers::LayerSize;
pub use lengths::{Distribution, LengthsQuery};
pub use published::Claim;
pub use query::{Emit, Query};
pub use simulate::Simulation;
pub use solve::SolveQuery;
pub use tables::Table;
pub use theorems::{Counterexample, Verdict};
pub use threshold::Threshold;
pub use trial::TrialQuery;
