//! One layer as a method sees it: chunks of nodes, and the edges into each from the chunks of earlier layers.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::grain::{LengthsGrain, least_share};
use super::nodes::{ChunkNodes, nodes_per_position};
use super::options::Measure;
use crate::game::Rules;
use crate::layers::{Feeder, Keys, Layer, links};

/// Positions in a word of a plane.
const PLANE_WORD_POSITIONS: usize = 64;
/// Finding the partners of one move in this many chunks is about as much work as one task.
const CHUNKS_PER_PARTNER_TASK: usize = 4;

/// A game, as a walk over it sees it.
#[derive(Clone, Copy)]
pub struct WeighedGame<'a> {
    pub rules: &'a Rules,
    pub measure: Measure,
    pub grain: LengthsGrain,
}

impl WeighedGame<'_> {
    /// Whether the turns of a position must be counted from its pieces. The planes tell only which moves are legal.
    pub fn needs_keys(&self) -> bool {
        self.rules.accelerated && self.measure == Measure::Random
    }
}

/// The edges of one move into the layer.
struct Inflow<'a, T> {
    feeder: &'a Feeder,
    /// What the method has kept of each chunk of the feeder's layer.
    kept: &'a [T],
    /// By chunk of this layer: the position in the feeder's layer from which the first edge comes.
    partners: Vec<usize>,
}

/// For t below `len`, node `first_node` + t of a chunk has node `first_parent` + t of the chunk `parents` as a parent.
pub struct EdgeRun<'a, T> {
    pub first_node: usize,
    pub parents: &'a T,
    pub first_parent: usize,
    pub len: usize,
}

/// A layer, with the `T` that a method has kept of each chunk of its feeders.
pub struct LayerView<'a, T> {
    game: WeighedGame<'a>,
    layer: &'a Layer,
    inflows: Vec<Inflow<'a, T>>,
    /// Only if [`WeighedGame::needs_keys`].
    keys: Option<Keys>,
}

impl<'a, T: Sync> LayerView<'a, T> {
    /// `kept` has an entry for each of the `feeders`.
    pub fn new(
        game: WeighedGame<'a>,
        layer: &'a Layer,
        feeders: &'a [Feeder],
        kept: Vec<&'a [T]>,
        keys: Option<Keys>,
    ) -> Self {
        let chunk_starts = (0..layer.len()).step_by(game.grain.chunk_positions());
        let inflow = |(feeder, kept): (&'a Feeder, &'a [T])| {
            let departures = &feeder.layer.departures;
            let partners =
                dispatch!(Level::new(), _ => layer.arrivals.partners(departures, feeder.played, chunk_starts.clone()));
            Inflow { feeder, kept, partners }
        };
        let tasks = chunk_starts.len() / CHUNKS_PER_PARTNER_TASK;
        let inflows = feeders.par_iter().zip(kept).with_min_len(least_share(tasks)).map(inflow).collect();
        Self { game, layer, inflows, keys }
    }

    /// Whether this is the layer of the start, which is then node 0 of chunk 0.
    pub fn is_start(&self) -> bool {
        self.inflows.is_empty()
    }

    pub fn node_count(&self) -> usize {
        self.layer.len() * nodes_per_position(self.game.rules)
    }

    /// The result of `work` on each chunk.
    pub fn map_chunks<R: Send>(&self, work: impl Fn(usize) -> R + Send + Sync) -> Vec<R> {
        let chunks = self.layer.len().div_ceil(self.game.grain.chunk_positions());
        (0..chunks).into_par_iter().with_min_len(least_share(chunks)).map(work).collect()
    }

    fn positions(&self, chunk: usize) -> Range<usize> {
        let size = self.game.grain.chunk_positions();
        chunk * size..self.layer.len().min((chunk + 1) * size)
    }

    #[inline(always)]
    pub fn nodes(&self, chunk: usize) -> ChunkNodes {
        let shares = match &self.keys {
            Some(keys) => {
                self.positions(chunk).map(|position| self.accelerated_turns(&keys.counts(position))).collect()
            }
            None => self.shares_from_planes(self.positions(chunk)),
        };
        ChunkNodes::new(nodes_per_position(self.game.rules), shares)
    }

    fn accelerated_turns(&self, counts: &[u32]) -> u32 {
        self.game.rules.moves.iter().map(|played| played.repeats(counts)).fold(0, u32::saturating_add)
    }

    /// The number of legal moves at each position; where every game counts once, only whether there is one.
    #[inline(always)]
    fn shares_from_planes(&self, positions: Range<usize>) -> Vec<u32> {
        let departures = &self.layer.departures;
        let mut shares = vec![0; positions.len()];
        for (word, shares) in (positions.start / PLANE_WORD_POSITIONS..).zip(shares.chunks_mut(PLANE_WORD_POSITIONS)) {
            match self.game.measure {
                Measure::Games => add_bits(shares, departures.any(word)),
                Measure::Random => {
                    for played in 0..self.game.rules.moves.len() {
                        add_bits(shares, departures.word(played, word));
                    }
                }
            }
        }
        shares
    }

    /// Shows `visit` all edges into a chunk, move by move. Floating sums depend on this order.
    #[inline(always)]
    pub fn edges(&self, chunk: usize, mut visit: impl FnMut(EdgeRun<'a, T>)) {
        let chunk_bits = self.game.grain.chunk_bits;
        let within_chunk = self.game.grain.chunk_positions() - 1;
        let per_position = nodes_per_position(self.game.rules);
        for inflow in &self.inflows {
            let played = inflow.feeder.played;
            let source = &*inflow.feeder.layer;
            links(
                &self.layer.arrivals,
                &source.departures,
                played,
                self.positions(chunk),
                inflow.partners[chunk],
                #[inline(always)]
                |to, from, len| {
                    // A run stays within one word of each plane, and so within one chunk of each layer.
                    let parents = &inflow.kept[from >> chunk_bits];
                    if per_position == 1 {
                        visit(EdgeRun {
                            first_node: to & within_chunk,
                            parents,
                            first_parent: from & within_chunk,
                            len,
                        });
                        return;
                    }
                    let own_and_ray = [0, 1 + played];
                    for (to, from) in (to..to + len).zip(from..) {
                        let goes_on = self.layer.departures.get(played, to);
                        let was_under_way = source.arrivals.get(played, from);
                        for node in own_and_ray.into_iter().take(1 + usize::from(goes_on)) {
                            for parent in own_and_ray.into_iter().take(1 + usize::from(was_under_way)) {
                                let first_node = (to & within_chunk) * per_position + node;
                                let first_parent = (from & within_chunk) * per_position + parent;
                                visit(EdgeRun { first_node, parents, first_parent, len: 1 });
                            }
                        }
                    }
                },
            );
        }
    }
}

/// Adds bit i of `word` to `counts[i]`.
#[inline(always)]
fn add_bits(counts: &mut [u32], word: u64) {
    for (bit, count) in counts.iter_mut().enumerate() {
        *count += (word >> bit & 1) as u32;
    }
}
