//! A fold over a whole game, from its last layer to its first, holding only what earlier layers will still read.
//!
//! Where turns are single moves, that is the values of the layers within the longest drop.
//!
//! An accelerated turn may go any distance along the *ray* of one move m: from x to m(x), m(m(x)) and so on. Let
//! R_m(y) be the join of the values of y and of all positions beyond it on that ray. Then
//!
//! ```text
//!     value(x) = settle(join of R_m(m(x)) over the legal moves m)
//!     R_m(x)   = join(value(x), R_m(m(x))), or just value(x) where m is not legal
//! ```
//!
//! so each single move is followed twice, however long its ray. The R_m of a layer are read only by the one layer
//! that lies `drop[m]` before it. They are thus made and used in the same order, and wait in a queue for each move.

use std::collections::VecDeque;

use super::fold::{Fold, LayerExit, LayerFold};
use super::skeleton::{NodeId, NodeValues, Skeleton, lists_bytes};
use crate::error::Result;
use crate::run::Run;

/// The values that a fold returns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Start,
    All,
}

pub struct Folded<V> {
    pub start: V,
    /// With [`Keep::Start`], only the start's is sure to be there.
    pub values: NodeValues<V>,
    pub tally: u64,
}

/// What a fold runs over, and within which limits.
#[derive(Clone, Copy)]
pub struct Propagation<'a> {
    pub skeleton: &'a Skeleton,
    /// The positions of one task, a multiple of 64.
    pub chunk_len: usize,
    /// What the job holds apart from the fold, the skeleton included.
    pub bytes_beside: u64,
    pub run: &'a Run<'a>,
}

impl Propagation<'_> {
    pub fn fold<F: Fold>(&self, fold: &F, keep: Keep) -> Result<Folded<F::Value>> {
        self.fold_showing(fold, keep, |_, _| {})
    }

    /// Folds, and shows `visit` the number and the values of each layer as soon as it is folded.
    pub fn fold_showing<F: Fold>(
        &self,
        fold: &F,
        keep: Keep,
        mut visit: impl FnMut(usize, &[F::Value]),
    ) -> Result<Folded<F::Value>> {
        let Skeleton { layers, positions, .. } = self.skeleton;
        let mut later = LaterLayers::new(self.skeleton);
        let mut positions_done = 0;
        let mut tally = 0;
        for (number, layer) in layers.iter().enumerate().rev() {
            if keep == Keep::Start {
                later.release_unread_from(number);
            }
            self.run.hold(self.bytes_beside + later.bytes_with(number))?;
            self.run.step("propagating", positions_done, Some(*positions))?;
            tally += self.run.timed("propagate", || later.add(number, fold, self.chunk_len));
            visit(number, &later.values[number]);
            positions_done += layer.len() as u64;
        }
        let values = NodeValues { by_layer: later.values };
        Ok(Folded { start: values[NodeId::START], values, tally })
    }
}

/// What is held of the layers that have been folded.
struct LaterLayers<'a, V> {
    skeleton: &'a Skeleton,
    /// The most levels between a layer and the last whose values it reads.
    values_read_within: u64,
    /// By layer. Those from `released` on are empty again.
    values: Vec<Vec<V>>,
    released: usize,
    /// By move: the rays that are not yet read, that of the last layer first.
    rays: Vec<VecDeque<Vec<V>>>,
    /// In `values` and `rays` together.
    held_values: usize,
}

impl<'a, V: Copy + Send + Sync> LaterLayers<'a, V> {
    fn new(skeleton: &'a Skeleton) -> Self {
        let longest_drop = skeleton.drops.iter().copied().max().unwrap_or(0);
        Self {
            skeleton,
            values_read_within: if skeleton.accelerated { 0 } else { longest_drop },
            values: vec![Vec::new(); skeleton.layers.len()],
            released: skeleton.layers.len(),
            rays: vec![VecDeque::new(); skeleton.drops.len()],
            held_values: 0,
        }
    }

    /// Drops the values that neither the layer `number` nor an earlier one will read.
    fn release_unread_from(&mut self, number: usize) {
        let layers = &self.skeleton.layers;
        while layers[self.released - 1].level - layers[number].level > self.values_read_within {
            self.released -= 1;
            self.held_values -= std::mem::take(&mut self.values[self.released]).len();
        }
    }

    /// The bytes that are held while the layer `number` is added.
    fn bytes_with(&self, number: usize) -> u64 {
        let layer = &self.skeleton.layers[number];
        let own_rays = if self.skeleton.accelerated { layer.arrivals.occupied().count() } else { 0 };
        let waiting_rays: usize = self.rays.iter().map(VecDeque::len).sum();
        let lists = self.values.len() + waiting_rays + own_rays;
        let values = self.held_values + layer.len() * (1 + own_rays);
        lists_bytes(lists as f64, values as f64, size_of::<V>()) as u64
    }

    /// Folds the layer `number`, which is just before those folded so far. Returns its tally.
    fn add<F: Fold<Value = V>>(&mut self, number: usize, fold: &F, chunk_len: usize) -> u64 {
        let layer = &self.skeleton.layers[number];
        let exits = layer.departures.occupied().map(|played| self.exit(number, played)).collect();
        let layer_fold = LayerFold::new(fold, number, layer, chunk_len, exits);
        let mut values = vec![F::NONE; layer.len()];
        let tally = layer_fold.settle(&mut values);

        if self.skeleton.accelerated {
            for ray in layer_fold.rays(&values) {
                self.held_values += ray.joins.len();
                self.rays[ray.played].push_back(ray.joins);
            }
            for played in layer.departures.occupied() {
                let read = self.rays[played].pop_front().expect("the exit has read it");
                self.held_values -= read.len();
            }
        }
        self.held_values += values.len();
        self.values[number] = values;
        tally
    }

    fn exit(&self, number: usize, played: usize) -> LayerExit<'_, V> {
        let after = self.skeleton.layer_after(number, played);
        let beyond = if self.skeleton.accelerated { &self.rays[played][0] } else { &self.values[after] };
        LayerExit { played, arrivals: &self.skeleton.layers[after].arrivals, beyond }
    }
}
