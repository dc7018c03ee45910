//! One layer as a method sees it: chunks of nodes, and the edges into each from the chunks of earlier layers.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::grain::{LengthsGrain, least_share};
use super::nodes::{ChunkNodes, nodes_per_position, ray_node};
use super::options::Measure;
use crate::game::{CountedMoves, Rules};
use crate::layers::{Feeder, Keys, Layer, Places};

/// Positions in a word of a plane.
const PLANE_WORD_POSITIONS: usize = 64;
/// Finding the partners of one move in this many chunks is about as much work as one task.
const CHUNKS_PER_PARTNER_TASK: usize = 16;

/// A game, as a walk over it sees it.
#[derive(Clone, Copy)]
pub struct WeighedGame<'a> {
    pub rules: &'a Rules,
    pub counted: &'a CountedMoves,
    pub measure: Measure,
    pub grain: LengthsGrain,
}

impl WeighedGame<'_> {
    /// Whether the turns of a position must be counted from its pieces. The planes tell only which moves are legal.
    pub fn needs_keys(&self) -> bool {
        self.rules.accelerated && self.measure == Measure::Random
    }

    /// Among how many turns the weight of the start is shared.
    pub fn start_divisor(&self) -> u32 {
        match self.measure {
            Measure::Games => 1,
            Measure::Random => self.turns_at(&self.rules.start).max(1),
        }
    }

    fn turns_at(&self, counts: &[u32]) -> u32 {
        self.rules.turn_count(counts).try_into().unwrap_or(u32::MAX)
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

/// Some edges of one move, from one chunk of an earlier layer.
pub struct EdgeList<'a, T> {
    /// What the method has kept of that chunk.
    pub source: &'a T,
    /// What each edge adds to the length of a game: 1 or 0.
    pub gain: u32,
    first_node: usize,
    first_parent: usize,
    /// The two ends of each edge, counted from those firsts.
    nodes: &'a [u16],
    parents: &'a [u16],
}

/// A node of the chunk being made, and one of its parents in the chunk of an [`EdgeList`].
#[derive(Clone, Copy)]
pub struct NodeEdge {
    pub node: usize,
    pub parent: usize,
}

impl<T> EdgeList<'_, T> {
    /// Both ends ascend.
    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = NodeEdge> {
        let Self { first_node, first_parent, .. } = *self;
        self.nodes.iter().zip(self.parents).map(
            #[inline(always)]
            move |(&node, &parent)| NodeEdge {
                node: first_node + usize::from(node),
                parent: first_parent + usize::from(parent),
            },
        )
    }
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

    /// Those of a chunk of any `layer`.
    #[inline(always)]
    fn positions(&self, layer: &Layer, chunk: usize) -> Range<usize> {
        let size = self.game.grain.chunk_positions();
        chunk * size..layer.len().min((chunk + 1) * size)
    }

    #[inline(always)]
    pub fn nodes(&self, chunk: usize) -> ChunkNodes {
        let positions = self.positions(self.layer, chunk);
        let shares = match &self.keys {
            Some(keys) => positions.map(|position| self.game.turns_at(&keys.counts(position))).collect(),
            None => self.shares_from_planes(positions),
        };
        ChunkNodes::new(nodes_per_position(self.game.rules), shares)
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
                    for played in departures.occupied() {
                        add_bits(shares, departures.word(played, word));
                    }
                }
            }
        }
        shares
    }

    /// Shows `visit` all edges into a chunk, move by move. Floating sums depend on this order.
    #[inline(always)]
    pub fn edges(&self, chunk: usize, mut visit: impl FnMut(EdgeList<T>)) {
        let positions = self.positions(self.layer, chunk);
        let mut arrivals = Places::EMPTY;
        let mut departures = Places::EMPTY;
        for inflow in &self.inflows {
            let Feeder { played, layer: source } = inflow.feeder;
            let mut unpaired = arrivals.list(&self.layer.arrivals, *played, positions.clone(), positions.start);
            let mut from = inflow.partners[chunk];
            let until = inflow.partners.get(chunk + 1).copied().unwrap_or(source.len());
            // The k-th arrival is the partner of the k-th departure, and those lie in a few consecutive chunks.
            while !unpaired.is_empty() {
                let source_chunk = from >> self.game.grain.chunk_bits;
                let sources = self.positions(source, source_chunk);
                let parents = departures.list(&source.departures, *played, from..until.min(sources.end), sources.start);
                let nodes = unpaired.split_off(..parents.len()).expect("as many moves arrive as departed");
                from = sources.end;

                let gain = self.game.counted.of(*played);
                let list = EdgeList {
                    source: &inflow.kept[source_chunk],
                    gain,
                    first_node: 0,
                    first_parent: 0,
                    nodes,
                    parents,
                };
                if self.game.rules.accelerated {
                    self.ray_edges(inflow.feeder, &list, &positions, &sources, &mut visit);
                }
                visit(list);
            }
        }
    }

    /// Shows `visit` the further edges that those of `list` bring in accelerated play, as [`nodes`](super::nodes) draws
    /// them. The list leads from the chunk of the positions `sources` to that of `positions`.
    #[inline(never)]
    fn ray_edges(
        &self,
        feeder: &Feeder,
        list: &EdgeList<T>,
        positions: &Range<usize>,
        sources: &Range<usize>,
        visit: &mut impl FnMut(EdgeList<T>),
    ) {
        let played = feeder.played;
        let mut nodes = Vec::with_capacity(list.nodes.len());
        let mut parents = Vec::with_capacity(list.nodes.len());
        for (from_ray, to_ray) in [(true, false), (false, true), (true, true)] {
            nodes.clear();
            parents.clear();
            for (&node, &parent) in list.nodes.iter().zip(list.parents) {
                let was_under_way = feeder.layer.arrivals.get(played, sources.start + usize::from(parent));
                let goes_on = self.layer.departures.get(played, positions.start + usize::from(node));
                if (was_under_way || !from_ray) && (goes_on || !to_ray) {
                    nodes.push(node);
                    parents.push(parent);
                }
            }
            visit(EdgeList {
                source: list.source,
                gain: if to_ray { 0 } else { list.gain },
                first_node: if to_ray { ray_node(positions.len(), played) } else { 0 },
                first_parent: if from_ray { ray_node(sources.len(), played) } else { 0 },
                nodes: &nodes,
                parents: &parents,
            });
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
