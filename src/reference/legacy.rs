//! What `api/route.rs` calls in place of [`Reference::need`].

use super::{Reference, ReferenceTask};
use crate::game::Rules;

impl Reference {
    pub fn bytes(rules: &Rules, _positions: f64, _moves: f64) -> f64 {
        Self::need(rules, ReferenceTask::Solving).map_or(f64::INFINITY, |need| need.host)
    }
}
