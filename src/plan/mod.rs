//! How a question is answered: by which engine, on which device, and in how much memory.
//!
//! A [`Machine`] is what a solver may use, and a [`Question`] a request that has been checked. Every answer takes three
//! steps:
//!
//! 1. *Sizing* (`sizing.rs`). Each engine says what a [`Job`] needs, by the formulas with which it later declares what
//!    it holds. The [`Sizer`] is the one way to those: an estimate, an admission and the largest n that fits all come
//!    from it.
//! 2. *Admission* (`admission.rs`) refuses a job that does not fit. `placement.rs` picks its device, by a `race.rs`
//!    where it has the choice, and moves it to the CPU if a GPU fails.
//! 3. The job runs, with the memory that is left after the program's own. For who wins, that is along a `Route`
//!    (`route.rs`, `follow.rs`, `solve.rs`), or for several n at once in `family.rs`. The other jobs are in
//!    `census.rs`, `distributions.rs`, `layers.rs`, `listing.rs`, `perfect_play.rs` and `shelf.rs`.
//!
//! The ordered game has none of those engines, and takes all three steps in `ordered.rs`.

mod admission;
mod card;
mod census;
mod distributions;
mod double_check;
mod engine;
mod family;
mod findings;
mod follow;
mod host;
mod layers;
mod listing;
mod machine;
mod options;
mod ordered;
mod perfect_play;
mod placement;
mod question;
mod race;
mod route;
mod runner;
mod shelf;
mod sizing;
mod solve;
mod stretches;
mod wishes;

pub use census::{admit_census, census};
pub use distributions::{admit_lengths, check_method, lengths, simulate};
pub use double_check::{MOVES, checkable_named};
pub use engine::Engine;
pub use family::{families, solve_family};
pub use findings::Stats;
pub use layers::{LayerSize, layers};
pub use listing::{admit_positions, positions};
pub use machine::Machine;
pub use options::{Neighbours, Options};
pub use ordered::{OrderedJob, OrderedQuestion};
pub use perfect_play::{TABLE_CACHE_BYTES, oracle, table_cache_bytes, temporary_table};
pub use question::{Question, check_seating, key};
pub use route::is_small;
pub use runner::{Cost, Profile, Runner};
pub use shelf::Shelf;
pub use sizing::{Job, Site, Sizer, beyond_allowance};
pub use solve::{Answer, admit_solve, solve};
pub use stretches::Forecasts;
pub use wishes::Wishes;
