//! Keeps what sizing works out for the job that follows, and lets sweeps of neighbouring n share one geometry.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::layout::{Board, Geometry, Names, Order};
use super::schedule::{Load, Schedule};
use crate::error::Result;
use crate::game::Rules;

/// Only a geometry of at most so many bytes serves an n below its top, or is kept beside the next job's. So a job's
/// tables are its own or this small, whatever ran before it. Larger ones take a negligible part of their sweep's time.
pub const SHARED_BYTES: usize = 1 << 20;
/// The geometries kept for later requests; threads near a change of terms use two.
const KEPT_GEOMETRIES: usize = 2;
/// The schedules whose loads are kept; each thread of a range may have sized a sweep that it has yet to start.
const KEPT_LOADS: usize = 64;

/// The loads of one schedule, and all that they depend on.
struct KnownLoads {
    geometry: Weak<Geometry>,
    n: usize,
    planes: usize,
    cell_bytes: usize,
    by_rank: Arc<[Load]>,
}

/// What was worked out last, newest first.
#[derive(Default)]
pub struct GeometryCache {
    geometries: Mutex<Vec<Arc<Geometry>>>,
    loads: Mutex<VecDeque<KnownLoads>>,
}

/// `top`, if a geometry that reaches so far is small enough to share, and else n.
fn shared_top(rules: &Rules, order: Order, top: u64) -> u64 {
    // Each value takes more than a byte, and this keeps the count of cells from overflowing.
    if top <= rules.n || top > SHARED_BYTES as u64 {
        return rules.n;
    }
    let high_terms = order.high_terms(rules);
    let cells = Names::count_cells(&high_terms, top as usize);
    if Geometry::bytes_for(top as usize, high_terms.len(), cells) <= SHARED_BYTES { top } else { rules.n }
}

impl GeometryCache {
    /// Drops what was worked out for a sweep that will not run.
    pub fn clear(&self) {
        self.geometries.lock().clear();
    }

    /// A geometry for `rules`. A small one also serves every n up to `top`, which must have the same terms.
    pub(super) fn get(&self, rules: &Rules, order: Order, top: u64) -> Result<Arc<Geometry>> {
        let is_small = |geometry: &Arc<Geometry>| geometry.bytes() <= SHARED_BYTES;
        let suits = |geometry: &&Arc<Geometry>| {
            geometry.serves(rules, order) && (geometry.top == rules.n as usize || is_small(geometry))
        };
        let mut kept = self.geometries.lock();
        if let Some(geometry) = kept.iter().find(suits) {
            return Ok(geometry.clone());
        }
        kept.retain(is_small);
        kept.truncate(KEPT_GEOMETRIES - 1);
        let geometry = Arc::new(Geometry::new(rules, order, shared_top(rules, order, top))?);
        kept.insert(0, geometry.clone());
        Ok(geometry)
    }

    /// The load of each of so many `ranks`.
    pub(super) fn loads(&self, board: &Board, ranks: usize) -> Arc<[Load]> {
        // A weak reference keeps its address from being used again, so equal addresses mean one geometry.
        let geometry = Arc::downgrade(&board.geometry);
        let is_same = |known: &&KnownLoads| {
            let is_same_board = known.geometry.ptr_eq(&geometry) && known.n == board.n && known.planes == board.planes;
            is_same_board && known.cell_bytes == board.cell_bytes && known.by_rank.len() == ranks
        };
        if let Some(known) = self.loads.lock().iter().find(is_same) {
            return known.by_rank.clone();
        }
        let by_rank: Arc<[Load]> = Schedule::new(board, ranks).loads().into();
        let mut kept = self.loads.lock();
        kept.truncate(KEPT_LOADS - 1);
        kept.push_front(KnownLoads {
            geometry,
            n: board.n,
            planes: board.planes,
            cell_bytes: board.cell_bytes,
            by_rank: by_rank.clone(),
        });
        by_rank
    }
}
