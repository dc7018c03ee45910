//! What a job needs, and whether the machine has that.
//!
//! Each engine says what a job needs by the formulas with which it later declares what it holds. The [`Sizer`] is the
//! one way to those: an estimate, a refusal and the largest n that fits all come from it. These models are frozen. A new
//! job is sized by one that exists, or else is stopped when it outgrows its limit.

mod sizer;
mod stretches;

pub use sizer::{Job, Plan, Route, Site, Sizer, beyond_allowance};
pub use stretches::Forecasts;
