//! Backward propagation: a position's value from its children's, a layer at a time.
//!
//! An accelerated turn may go any distance along one move's *ray*. So each position also keeps, for every move, the
//! join of all that lies along that ray, which is one step from the same join at the next position.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::Dag;
use crate::Result;
use crate::layers::links;
use crate::run::Run;

/// Positions in one task.
const CHUNK: usize = if cfg!(test) { 64 } else { 1 << 13 };

/// A value that follows from the values of the children, in any order.
pub trait Fold: Sync {
    type Value: Copy + Send + Sync;

    /// The join of no children.
    const NONE: Self::Value;

    fn join(a: Self::Value, b: Self::Value) -> Self::Value;

    /// The value of a position whose children join to `children`.
    fn settle(&self, children: Self::Value) -> Self::Value;

    /// The value of a position with no move.
    fn end(&self) -> Self::Value;

    /// What a position adds to [`Folded::tally`].
    fn tally(&self, _value: Self::Value, _children: Self::Value) -> u64 {
        0
    }
}

pub struct Folded<V> {
    /// By layer. Unless all were asked for, only the start's is sure to be there.
    pub values: Vec<Vec<V>>,
    pub tally: u64,
}

/// The edges of one move out of the layer being folded.
struct Exit {
    played: usize,
    target: usize,
    /// For each chunk, where its first edge arrives.
    partners: Vec<usize>,
}

impl Dag {
    /// The value of the start, and the tally.
    pub fn fold<F: Fold>(&self, fold: &F, run: &Run) -> Result<(F::Value, u64)> {
        self.propagate(fold, false, run).map(|folded| (folded.values[0][0], folded.tally))
    }

    /// The value of every position.
    pub fn fold_all<F: Fold>(&self, fold: &F, run: &Run) -> Result<Folded<F::Value>> {
        self.propagate(fold, true, run)
    }

    fn propagate<F: Fold>(&self, fold: &F, keep: bool, run: &Run) -> Result<Folded<F::Value>> {
        let (count, moves) = (self.layers.len(), self.drops.len());
        let mut folded = Folded { values: vec![Vec::new(); count], tally: 0 };
        // By layer and move: the join of a position's value and all further along the ray.
        let mut rays: Vec<Vec<Vec<F::Value>>> = vec![Vec::new(); count];
        let longest = self.drops.iter().copied().max().unwrap_or(0);
        let (mut oldest, mut held, mut done) = (count, 0, 0);
        let copies = 1 + if self.accelerated { moves } else { 0 };
        for (index, layer) in self.layers.iter().enumerate().rev() {
            while self.layers[oldest - 1].level - layer.level > longest {
                oldest -= 1;
                held -= self.layers[oldest].len() * (copies - usize::from(keep));
                rays[oldest] = Vec::new();
                if !keep {
                    folded.values[oldest] = Vec::new();
                }
            }
            held += layer.len() * copies;
            run.hold(self.bytes + (held * size_of::<F::Value>()) as u64)?;
            run.step("propagating", done, Some(self.positions))?;
            done += layer.len() as u64;

            run.timed("propagate", || {
                let exits = self.exits(index);
                let beyond = |exit: &Exit| match self.accelerated {
                    true => &rays[exit.target][exit.played][..],
                    false => &folded.values[exit.target][..],
                };
                let mut values = vec![F::NONE; layer.len()];
                let tallies = values.par_chunks_mut(CHUNK).enumerate().map(|(chunk, values)| {
                    dispatch!(Level::new(), _ => {
                        for exit in &exits {
                            self.join_children::<F>(index, exit, chunk, beyond(exit), values);
                        }
                        self.settle(fold, index, chunk, values)
                    })
                });
                let tally = tallies.sum::<u64>();
                let ray = |m: usize| {
                    let mut ray = if layer.arrivals.count(m) > 0 { values.clone() } else { Vec::new() };
                    if let Some(exit) = exits.iter().find(|exit| exit.played == m) {
                        ray.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, ray)| {
                            dispatch!(Level::new(), _ => self.join_children::<F>(index, exit, chunk, beyond(exit), ray));
                        });
                    }
                    ray
                };
                rays[index] = (0..copies - 1).into_par_iter().map(ray).collect();
                folded.values[index] = values;
                folded.tally += tally;
            });
        }
        Ok(folded)
    }

    fn exits(&self, index: usize) -> Vec<Exit> {
        let layer = &self.layers[index];
        let exit = |played: usize| {
            let target = self.target(index, played)?;
            let (arrivals, starts) = (&self.layers[target].arrivals, (0..layer.len()).step_by(CHUNK));
            let partners = dispatch!(Level::new(), _ => layer.departures.partners(arrivals, played, starts));
            Some(Exit { played, target, partners })
        };
        let together = if layer.len() > CHUNK { 1 } else { usize::MAX };
        (0..self.drops.len()).into_par_iter().with_min_len(together).filter_map(exit).collect()
    }

    #[inline(always)]
    fn join_children<F: Fold>(
        &self,
        index: usize,
        exit: &Exit,
        chunk: usize,
        children: &[F::Value],
        joins: &mut [F::Value],
    ) {
        let (here, there, first) = (&self.layers[index].departures, &self.layers[exit.target].arrivals, chunk * CHUNK);
        links(
            here,
            there,
            exit.played,
            first..first + joins.len(),
            exit.partners[chunk],
            #[inline(always)]
            |i, j, len| {
                let (joins, children) = (&mut joins[i - first..], &children[j..]);
                // A run is at most 64 long, so for small values one masked vector step covers it without a branch.
                match (joins.first_chunk_mut::<64>(), children.first_chunk::<64>()) {
                    (Some(joins), Some(children)) if size_of::<F::Value>() == 1 => {
                        for t in 0..64u8 {
                            let child = if t < len as u8 { children[usize::from(t)] } else { F::NONE };
                            joins[usize::from(t)] = F::join(joins[usize::from(t)], child);
                        }
                    }
                    _ => {
                        joins.iter_mut().zip(&children[..len]).for_each(|(join, &child)| *join = F::join(*join, child))
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn settle<F: Fold>(&self, fold: &F, index: usize, chunk: usize, values: &mut [F::Value]) -> u64 {
        let mut tally = 0;
        for (w, values) in values.chunks_mut(64).enumerate() {
            let movable = self.layers[index].departures.any(chunk * CHUNK / 64 + w);
            for (bit, value) in values.iter_mut().enumerate() {
                let children = *value;
                *value = if movable >> bit & 1 == 1 { fold.settle(children) } else { fold.end() };
                tally += fold.tally(*value, children);
            }
        }
        tally
    }
}
