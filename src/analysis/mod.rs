//! Perfect play in a solved game.
//!
//! An [`Oracle`] knows the value of every position, from a table, from a game graph in memory or, in the ordered game,
//! from the reference solver. A [`Situation`] is a position with a seat to move, and shares the oracle that answers for
//! it. An [`Analysis`] is all that is known of one, and [`graph`] walks a whole game, or a winning strategy in it. A
//! [`Trial`] asks the other way round, whether a given strategy wins.

pub mod graph;
mod oracle;
mod situation;
mod swept_values;
mod trial;

pub use graph::{Edge, Vertex};
pub use oracle::Oracle;
pub use situation::{Analysis, Choice, Situation};
pub use swept_values::SweptValues;
pub use trial::{Decision, Trial, TrialSearch};
