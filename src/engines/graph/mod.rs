//! The graph engine: the layers of a game kept as a DAG, and folds that run backward over it.
//!
//! The planes of all [layers](crate::engines::layers) describe every edge of a game in two bits for each position and
//! move. No key is kept, so a position is known only as a [`NodeId`], and is reached by following moves from the start.
//!
//! Whatever is asked of a position (who wins, in how many moves, its Grundy value) follows from the same of its
//! children, and these lie in later layers. So each answer is one *fold* from the last layer to the first.
//!
//! | File | Its job |
//! |---|---|
//! | [`skeleton`] | The layers, and where a move leads from one position. |
//! | [`fold`] | What a fold must say of its values, and a fold over one layer, whose edges it walks in runs. |
//! | [`folds`], [`grundy`] | The folds themselves: who wins, distances, turns and Grundy values. |
//! | [`propagation`] | A fold over the whole game. |
//! | [`dag`] | The questions that a caller asks, each answered by a fold; and every value at once, for perfect play. |
//! | [`classes`] | A census of the positions by one value. |
//! | [`sizing`] | The memory of a job, before it starts. |

mod classes;
mod dag;
mod fold;
mod folds;
mod grundy;
mod propagation;
mod sizing;
mod skeleton;
#[cfg(test)]
mod tests;

pub use classes::{CensusBy, CensusClass, CensusJob};
pub use dag::{Dag, Reexpansion, SolvedGraph};
pub use folds::{BestPlayValue, ContestOutcome, Distances};
pub use grundy::too_large as grundy_too_large;
pub use sizing::{Purpose, need};
pub use skeleton::{NodeId, NodeValues};
