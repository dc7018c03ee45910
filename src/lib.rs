//! An exhaustive solver for Zeckendorf games, on CPUs and GPUs.
//!
//! Players merge and split Fibonacci, Tribonacci or (c,k)-nacci numbers, and the last to move wins. Describe a
//! [`Game`], ask about it in a [`Request`], and hand that to a [`Solver`]:
//!
//! ```
//! use zeckon::{Game, Measure, Method, Options, Request, Simulation, Solver};
//!
//! let solver = Solver::new(Options::default())?;
//! let mut request = Request::new(Game::fibonacci(), 10)?;
//! assert_eq!(solver.solve(&request)?.winner, Some(2));
//!
//! let lengths = solver.lengths(&request, Measure::Games, Method::Exact)?;
//! assert_eq!(lengths.games.as_deref(), Some("856"));
//!
//! let sample = solver.simulate(&request, &Simulation::new(1000))?;
//! assert!(sample.shortest >= lengths.shortest);
//!
//! request.seating = "ABC".parse()?;
//! assert_eq!(solver.solve(&request)?.winner, None);
//! # Ok::<(), zeckon::Error>(())
//! ```
//!
//! A solved game can be saved, and asked for its winning moves as a [`Table`]. The library never prints or exits: it
//! reports progress and takes cancellation through an [`Observer`].

#[cfg(not(all(target_endian = "little", target_pointer_width = "64")))]
compile_error!("zeckon needs a 64-bit little-endian machine");

mod api;
mod claims;
mod cluster;
mod error;
mod game;
mod gpu;
mod graph;
mod layers;
mod lengths;
mod reference;
mod run;
mod simulate;
mod store;
mod sweep;
mod table;
#[cfg(test)]
mod testing;
mod text;

pub use api::distribution::{Bin, Distribution};
pub use api::lengths::Method;
pub use api::options::{Device, Options};
pub use api::request::{Engine, Request};
pub use api::simulate::Simulation;
pub use api::solve::{Solution, Stats};
pub use api::solver::Solver;
pub use api::strategy::{Analysis, Choice};
pub use api::table::Table;
pub use error::{Error, Result};
pub use game::{Game, Move, Position, Seating, Variant};
pub use lengths::Measure;
pub use run::Observer;
pub use simulate::Strategy;

/// What the `zeckon` program needs beyond the API. It is no part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::api::estimate::{Estimate, estimate, positions, terms, work};
    pub use crate::api::export::{Edge, Vertex, export, layer_sizes, scan};
    pub use crate::api::solver::{Profile, Setup, admit, checkpoint, set_checkpoint, start_device, threads};
    pub use crate::api::strategy::{Oracle, State};
    pub use crate::api::verify::verify;
    pub use crate::claims::{Claim, Threshold, Verdict, claims, threshold};
    #[cfg(feature = "mpi")]
    pub use crate::cluster::World;
    pub use crate::cluster::{Alone, Peers};
    pub use crate::error::AtPath;
    pub use crate::game::{MAX_RULE_FILE_BYTES, MAX_TOTAL, whole_number};
    pub use crate::gpu::{AdapterInfo, adapters, missing_driver, visible_cards};
    pub use crate::run::size;
    pub use crate::store::{Checkpoint, Partial, Shard, append_whole, real_name};
    pub use crate::text::{explained, is_deceptive, visible};

    /// The text of a game's rule file.
    pub fn rule_text(game: &crate::Game) -> Option<&str> {
        game.rule_text()
    }
}
