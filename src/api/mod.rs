//! The library's face: it checks a request, picks an engine and a device, sees that the job fits, and runs it.

mod admission;
mod card;
pub mod distribution;
mod double_check;
mod draft;
pub mod estimate;
pub mod export;
mod gain;
pub mod lengths;
mod machine;
pub mod options;
mod range;
pub mod request;
mod route;
mod save;
pub mod simulate;
pub mod solve;
pub mod solver;
pub mod strategy;
mod sweeping;
pub mod table;
pub mod verify;

#[cfg(test)]
mod tests;
