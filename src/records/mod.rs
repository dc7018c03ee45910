//! Results as named fields in a fixed order, as the program writes them and the Python module gives them.
//!
//! `docs/commands.md` lists the fields. They are only ever added to. A count that can pass 2^53 is a decimal string.
//!
//! ```
//! use zeckon::{Game, Options, Request, Solver, records};
//!
//! let request = Request::new(Game::fibonacci(), 100)?;
//! let record = records::solution(&request, &Solver::new(Options::default())?.solve(&request)?)?;
//! assert_eq!(record["winner_name"], "player 2");
//! assert_eq!(record["positions"], "97075");
//! # Ok::<(), zeckon::Error>(())
//! ```

mod common;
mod distributions;
mod outcomes;
mod without_search;

pub use common::{Record, question};
pub use distributions::{lengths, simulation};
pub use outcomes::{analysis, census_class, solution, threshold, trial, verdict};
pub use without_search::{adapter, estimate, moves_in_play};
