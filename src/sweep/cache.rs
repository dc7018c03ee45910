//! Lets sweeps of neighbouring n share one geometry.

use std::sync::{Arc, Mutex};

use super::layout::{Geometry, Order};
use crate::Result;
use crate::game::Rules;

/// The geometries kept for later requests; threads near a change of terms use two.
const KEPT: usize = 2;
/// Larger geometries are not worth keeping beside the next job's.
const SMALL_BYTES: usize = 1 << 20;

/// The geometries that were made last, newest first.
#[derive(Default)]
pub struct GeometryCache(Mutex<Vec<Arc<Geometry>>>);

impl GeometryCache {
    /// A geometry for `rules`. A new one also serves every n up to `top`, which must have the same terms.
    pub fn get(&self, rules: &Rules, order: Order, top: u64) -> Result<Arc<Geometry>> {
        let mut kept = self.0.lock().expect("nothing panics while holding the lock");
        if let Some(geometry) = kept.iter().find(|geometry| geometry.serves(rules, order)) {
            return Ok(geometry.clone());
        }
        kept.retain(|geometry| geometry.bytes() < SMALL_BYTES);
        kept.truncate(KEPT - 1);
        let geometry = Arc::new(Geometry::new(rules, order, top.max(rules.n))?);
        kept.insert(0, geometry.clone());
        Ok(geometry)
    }
}
