//! The plain solver that everything else is tested against.
//!
//! It finds the positions by playing every turn, knows them again by a hash map, and follows the definitions to the
//! letter. No answer of it rests on the monovariant, on a counting formula, or on any trick of the engines. Formulas
//! serve only to tell beforehand how much memory it will take.

mod games;
mod search;
mod sizing;
mod solver;
#[cfg(test)]
mod tests;

pub use sizing::ReferenceTask;
pub use solver::Reference;
