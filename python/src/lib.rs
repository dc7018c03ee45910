//! `zeckon._native`, the compiled part of the Python module. It uses the library's public API alone.
//!
//! Each function takes a dictionary of the caller's keywords (`keywords.rs`), makes requests of them (`requests.rs`),
//! and runs a job that Python can watch and stop (`job.rs`). Its answer is the library's records as dicts
//! (`results.rs`), of which the package in `python/zeckon` makes objects; or else a table or an array.

mod errors;
mod exit;
mod job;
mod keywords;
mod positions;
mod queries;
mod requests;
mod results;
mod strategy;
mod table;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::exit::end_callbacks;
    #[pymodule_export]
    use crate::positions::{plane, positions};
    #[pymodule_export]
    use crate::queries::{analyze, devices, rules, search, terms};
    #[pymodule_export]
    use crate::strategy::{Move, Position, refute};
    #[pymodule_export]
    use crate::table::{Table, open_table, solve_table};

    /// The library's, which its records give.
    #[pymodule_export]
    const VERSION: &str = zeckon::VERSION;
}
