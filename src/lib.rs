//! An exhaustive solver for Zeckendorf games, on CPUs and GPUs.
//!
//! Players merge and split Fibonacci, Tribonacci or (c,k)-nacci numbers, and the last to move wins. Describe a
//! [`Game`], ask about it in a [`Request`], and hand that to a [`Solver`]:
//!
//! ```
//! use zeckon::{Game, Measure, Method, Options, Request, Side, Simulation, Solver};
//!
//! let solver = Solver::new(Options::default())?;
//! let mut request = Request::new(Game::fibonacci(), 10)?;
//! assert_eq!(solver.solve(&request)?.winner, Some(Side::B));
//!
//! let lengths = solver.lengths(&request, Measure::Games, Method::Exact)?;
//! assert_eq!(lengths.games, Some(856u32.into()));
//!
//! let sample = solver.simulate(&request, &Simulation::new(1000))?;
//! assert!(sample.shortest >= lengths.shortest);
//!
//! let (first_move, after) = solver.situation(&request)?.options().remove(0);
//! assert_eq!(first_move.to_string(), "1+1->2");
//! assert!(after.mover_wins()?);
//!
//! request.seating = "ABC".parse()?;
//! assert_eq!(solver.solve(&request)?.winner, None);
//! # Ok::<(), zeckon::Error>(())
//! ```
//!
//! The library answers all that the `zeckon` program does:
//!
//! | Command | Call |
//! |---|---|
//! | `solve` | [`Solver::solve`]; for a range, [`Solver::solve_each`] or, with shards and a checkpoint, a [`Series`] |
//! | `estimate` | [`Request::count`], [`Solver::estimate`], [`Solver::admit`] |
//! | `rules` | [`Game::terms_up_to`], [`Game::moves_in_play`], [`Game::why_play_ends`] |
//! | `lengths`, `simulate` | [`Solver::lengths`], [`Solver::lengths_series`], [`Solver::simulate`] |
//! | `analyze`, `play` | a [`Situation`], from [`Solver::situation`], an [`Analyst`] or a [`Table`] |
//! | `solve --strategy` | [`Solver::test_fixed_strategies`]; for any function, [`Solver::test_strategy`] |
//! | `census` | [`Solver::census`] |
//! | `positions` | [`Solver::positions`]; from a table, [`Solver::visit_selection`] |
//! | `graph` | [`Solver::game_graph`], [`Solver::strategy_graph`], [`Solver::layers`] |
//! | `verify` | [`Solver::verify`], [`Solver::verify_certificates`] |
//! | `prove` | [`Solver::prove`], which gives a [`Theorem`] with its [`Proof`]; [`ProofFiles`] |
//! | `theorems`, `threshold` | [`Solver::check_claims`], [`Solver::threshold`] |
//! | `devices`, and MPI | [`Devices::find`], [`Cluster`] |
//!
//! Most of these calls are short for [`Solver::answer`] with a [`Query`], which [`Solver::series`] asks of many n.
//!
//! The library never prints, and exits only if it is told to abort an MPI job. It reports progress and takes
//! cancellation through an [`Observer`]. [`records`] has each result as the fields that the program writes.
//!
//! The default feature `cli` builds the program; a crate that wants only the library can turn it off. The feature `mpi`
//! lets a [`Cluster`] join an MPI job.

#[cfg(not(all(target_endian = "little", target_pointer_width = "64")))]
compile_error!("zeckon needs a 64-bit little-endian machine");

mod analysis;
mod cluster;
mod device;
mod engines;
mod error;
mod game;
mod gpu;
mod proof;
mod run;
mod solver;
mod store;
mod table;
#[cfg(test)]
mod testing;
pub mod text;

pub use analysis::{Analysis, Choice, Decision, Edge, Situation, Trial, Vertex};
pub use cluster::Cluster;
pub use device::Device;
pub use engines::graph::{CensusBy, CensusClass};
pub use engines::lengths::{Bin, Measure, Method};
pub use engines::simulate::Strategy;
pub use error::{Error, Result};
pub use game::{
    Condition, Counted, Game, Move, MoveInPlay, Position, PositionKind, Seating, Selection, Side, Slice, Variant,
};
pub use gpu::AdapterInfo;
pub use num_bigint::BigUint;
pub use proof::{Diagram, DiagramBox, DiagramLink, Outcome, Paragraph, Proof, Shade, Typesetting};
pub use run::Observer;
pub use solver::*;
pub use store::Shard;
pub use table::Entry;

/// Output files that are whole or absent, written as the library writes its own.
pub mod files {
    pub use crate::error::AtPath;
    pub use crate::proof::is_certificate;
    pub use crate::store::{DraftComparison, Partial, append_whole, is_checkpoint_name, name_for, real_name};
}
