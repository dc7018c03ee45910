//! What a fold must say of its values, and a fold over one layer, given what lies beyond each of its moves.
//!
//! The layer is cut into *chunks*, each a task that writes only its own values. For each move it walks the edges from
//! its first partner on, and joins runs of children into runs of values. A layer of one chunk is folded on the calling
//! thread, since waking others would take longer.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::skeleton::NodeId;
use crate::engines::layers::{Layer, Planes, links};

/// The chunks' worth of values from which the rays of a layer are shared among threads.
const CHUNKS_TO_SHARE_RAYS: usize = 4;

/// A value of a position that follows from those of its children: `settle(join of the children's values)`.
///
/// The children come in no fixed order or grouping, so `join` must be commutative and associative.
pub trait Fold: Sync {
    type Value: Copy + Send + Sync;

    /// The join of no children.
    const NONE: Self::Value;

    fn join(a: Self::Value, b: Self::Value) -> Self::Value;

    /// The value of a position that has moves, and whose children join to `children`.
    fn settle(&self, children: Self::Value) -> Self::Value;

    /// The value of a position with no move.
    fn end(&self) -> Self::Value;

    /// What a position adds to the *tally*, a sum over the whole game.
    #[inline(always)]
    fn tally(&self, _value: Self::Value, _children: Self::Value) -> u64 {
        0
    }

    /// For a fold that knows more of a position than its children: may change the settled values of one word of a
    /// layer, the at most 64 positions from `first` on. Returns what to add to the tally.
    #[inline(always)]
    fn amend(&self, _first: NodeId, _values: &mut [Self::Value]) -> u64 {
        0
    }
}

/// A move that is legal somewhere in the layer.
pub struct LayerExit<'a, V> {
    pub played: usize,
    /// The arrivals of the layer that the move leads to.
    pub arrivals: &'a Planes,
    /// For each position of that layer, what a move to there adds to the join of the children.
    pub beyond: &'a [V],
}

/// For each position of a layer, the join of its value and of all values further along the ray of one move.
/// [`propagation`](super::propagation) says what a ray is.
pub struct Ray<V> {
    pub played: usize,
    pub joins: Vec<V>,
}

pub struct LayerFold<'a, F: Fold> {
    fold: &'a F,
    /// As in [`NodeId::layer`].
    number: usize,
    layer: &'a Layer,
    /// The positions of a chunk, a multiple of 64.
    chunk_len: usize,
    exits: Vec<LayerExit<'a, F::Value>>,
    /// By exit and chunk: where the first edge arrives.
    partners: Vec<Vec<usize>>,
}

impl<'a, F: Fold> LayerFold<'a, F> {
    pub fn new(
        fold: &'a F,
        number: usize,
        layer: &'a Layer,
        chunk_len: usize,
        exits: Vec<LayerExit<'a, F::Value>>,
    ) -> Self {
        let partners_of = |exit: &LayerExit<F::Value>| {
            let starts = (0..layer.len()).step_by(chunk_len);
            dispatch!(Level::new(), _ => layer.departures.partners(exit.arrivals, exit.played, starts))
        };
        let partners = if layer.len() > chunk_len {
            exits.par_iter().map(partners_of).collect()
        } else {
            exits.iter().map(partners_of).collect()
        };
        Self { fold, number, layer, chunk_len, exits, partners }
    }

    /// Turns `values`, which are all [`Fold::NONE`], into those of the layer. Returns their tally.
    pub fn settle(&self, values: &mut [F::Value]) -> u64 {
        self.sum_over_chunks(values, |chunk, values| {
            dispatch!(Level::new(), _ => {
                for exit in 0..self.exits.len() {
                    self.join_beyond(exit, chunk, values);
                }
                self.settle_chunk(chunk, values)
            })
        })
    }

    /// The rays of the moves that arrive in the layer, given its `values`.
    pub fn rays(&self, values: &[F::Value]) -> Vec<Ray<F::Value>> {
        // Allocated by this thread, whose free memory the next layers can use, whichever threads fill them.
        let unfilled = |played| Ray { played, joins: Vec::with_capacity(values.len()) };
        let mut rays: Vec<_> = self.layer.arrivals.occupied().map(unfilled).collect();
        if rays.len() * values.len() > CHUNKS_TO_SHARE_RAYS * self.chunk_len {
            rays.par_iter_mut().for_each(|ray| self.fill_ray(ray, values));
        } else {
            for ray in &mut rays {
                self.fill_ray(ray, values);
            }
        }
        rays
    }

    fn fill_ray(&self, ray: &mut Ray<F::Value>, values: &[F::Value]) {
        ray.joins.extend_from_slice(values);
        if let Some(exit) = self.exits.iter().position(|exit| exit.played == ray.played) {
            self.sum_over_chunks(&mut ray.joins, |chunk, joins| {
                dispatch!(Level::new(), _ => self.join_beyond(exit, chunk, joins));
                0
            });
        }
    }

    /// Sums `task(chunk, its values)`.
    fn sum_over_chunks(&self, values: &mut [F::Value], task: impl Fn(usize, &mut [F::Value]) -> u64 + Sync) -> u64 {
        if values.len() <= self.chunk_len {
            return task(0, values);
        }
        values.par_chunks_mut(self.chunk_len).enumerate().map(|(chunk, values)| task(chunk, values)).sum()
    }

    /// Joins what lies beyond an exit into the `joins` of one chunk.
    #[inline(always)]
    fn join_beyond(&self, exit: usize, chunk: usize, joins: &mut [F::Value]) {
        let LayerExit { played, arrivals, beyond } = self.exits[exit];
        let first = chunk * self.chunk_len;
        links(
            &self.layer.departures,
            arrivals,
            played,
            first..first + joins.len(),
            self.partners[exit][chunk],
            #[inline(always)]
            |parent, child, len| join_run::<F>(&mut joins[parent - first..], &beyond[child..], len),
        );
    }

    /// Replaces the join of each position's children by its value. Returns the tally.
    #[inline(always)]
    fn settle_chunk(&self, chunk: usize, values: &mut [F::Value]) -> u64 {
        let first_word = chunk * self.chunk_len / 64;
        let mut tally = 0;
        for (word, values) in (first_word..).zip(values.chunks_mut(64)) {
            let have_moves = self.layer.departures.any(word);
            for (bit, value) in values.iter_mut().enumerate() {
                let children = *value;
                *value = if (have_moves >> bit) & 1 == 1 { self.fold.settle(children) } else { self.fold.end() };
                tally += self.fold.tally(*value, children);
            }
            tally += self.fold.amend(NodeId { layer: self.number, index: 64 * word }, values);
        }
        tally
    }
}

/// Joins the first `len` of `children`, at most 64, into the first `len` of `joins`.
#[inline(always)]
fn join_run<F: Fold>(joins: &mut [F::Value], children: &[F::Value], len: usize) {
    match (joins.first_chunk_mut::<64>(), children.first_chunk::<64>()) {
        // For values of one byte, one masked vector step covers any run without a branch.
        (Some(joins), Some(children)) if size_of::<F::Value>() == 1 => {
            // Every child is read, wanted or not, since AVX2 has no masked load of bytes.
            for ((place, join), &child) in (0..64u8).zip(joins).zip(children) {
                let wanted = if place < len as u8 { child } else { F::NONE };
                *join = F::join(*join, wanted);
            }
        }
        _ => {
            for (join, &child) in joins.iter_mut().zip(&children[..len]) {
                *join = F::join(*join, child);
            }
        }
    }
}
