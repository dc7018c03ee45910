//! The engines.

pub mod graph;
pub mod layers;
pub mod lengths;
pub mod ordered;
pub mod prefetch;
pub mod reference;
pub mod simulate;
pub mod sweep;
