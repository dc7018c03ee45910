//! Who wins.
//!
//! `query.rs` plans and runs. `double_check.rs` solves again by another route, and
//! `side_by_side.rs` solves many small games at once.

mod double_check;
mod query;
mod side_by_side;

pub use query::SolveQuery;
