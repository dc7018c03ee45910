//! One layer as a method sees it: chunks of nodes, and the edges into each from the chunks of earlier layers.
//!
//! # Nodes
//!
//! In ordinary play a *node* is a position, and its *parents* are the positions one move before it.
//!
//! In accelerated play a turn repeats one move m any number of times, so a position p can be entered from every
//! position on the ray that leads to it. To keep the parents few, p has a further node for each move: its *ray node*
//! (p, m) stands for the turns of m that have come to p and go on. With q the position one m before p:
//!
//! ```text
//!     q ------> p           a turn ends at p, and if it counts, a game is longer there
//!        \   /
//!          X
//!        /   \
//!  (q, m) ---> (p, m)       the turn goes on, so the length does not grow yet
//! ```
//!
//! A ray node is in use only if m both arrives at its position and departs from it. Either way, a game is one path
//! through the nodes, with at most one node in each layer, and a node has at most two parents for each move.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::statistics::Measure;
use crate::engines::layers::{Feeder, Keys, Layer, Places};
use crate::game::{CountedMoves, Rules};

/// Positions in a word of a plane.
const PLANE_WORD_POSITIONS: usize = 64;
/// Finding the partners of one move in this many chunks is about as much work as one task.
const CHUNKS_PER_PARTNER_TASK: usize = 16;
/// A woken thread searches the queues of all the others for work. With more threads than this for each task, the
/// searching costs more than the tasks.
const MOST_THREADS_PER_TASK: usize = 16;

/// A game, as a walk over it sees it.
#[derive(Clone, Copy)]
pub struct WeighedGame<'a> {
    pub rules: &'a Rules,
    pub counted: &'a CountedMoves,
    pub measure: Measure,
    pub chunk_sizes: ChunkSizes,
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
        let chunk_starts = (0..layer.len()).step_by(game.chunk_sizes.chunk_positions());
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
        let chunks = self.layer.len().div_ceil(self.game.chunk_sizes.chunk_positions());
        (0..chunks).into_par_iter().with_min_len(least_share(chunks)).map(work).collect()
    }

    /// The positions of a chunk of any `layer`.
    #[inline(always)]
    fn positions(&self, layer: &Layer, chunk: usize) -> Range<usize> {
        let size = self.game.chunk_sizes.chunk_positions();
        chunk * size..layer.len().min((chunk + 1) * size)
    }

    #[inline(always)]
    pub fn nodes(&self, chunk: usize) -> ChunkNodes {
        let positions = self.positions(self.layer, chunk);
        let shares = match &self.keys {
            Some(keys) => positions.map(|position| self.game.turns_at(&keys.counts(position))).collect(),
            None => self.shares_from_planes(positions),
        };
        ChunkNodes { per_position: nodes_per_position(self.game.rules), shares }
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
                let source_chunk = from >> self.game.chunk_sizes.chunk_bits;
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

    /// Shows `visit` the further edges that those of `list` bring in accelerated play, as the module's picture has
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

/// The position itself, and then a ray node for each move if play is accelerated.
pub fn nodes_per_position(rules: &Rules) -> usize {
    if rules.accelerated { 1 + rules.moves.len() } else { 1 }
}

/// In a chunk of so many `positions`, the ray node of a move at the first position. Those at the others follow.
fn ray_node(positions: usize, played: usize) -> usize {
    (1 + played) * positions
}

/// The nodes of one chunk of a layer: all its positions, and then their ray nodes, move by move.
pub struct ChunkNodes {
    per_position: usize,
    /// By position: among how many turns its weight is shared, or 0 where the game ends.
    shares: Vec<u32>,
}

impl ChunkNodes {
    pub fn len(&self) -> usize {
        self.per_position * self.shares.len()
    }

    #[inline(always)]
    pub fn is_position(&self, node: usize) -> bool {
        node < self.shares.len()
    }

    /// What a node's weight is divided by before it is passed on.
    #[inline(always)]
    pub fn divisor(&self, node: usize) -> u32 {
        self.shares.get(node).map_or(1, |&shares| shares.max(1))
    }

    #[inline(always)]
    pub fn largest_divisor(&self) -> u32 {
        self.shares.iter().copied().fold(1, u32::max)
    }

    /// The nodes where the game ends.
    pub fn ends(&self) -> impl Iterator<Item = usize> {
        (0..self.shares.len()).filter(|&position| self.shares[position] == 0)
    }
}

/// The sizes by which work is cut up. They change no result, and the tests vary them from tiny up to these defaults.
#[derive(Clone, Copy, Debug)]
pub struct ChunkSizes {
    /// A chunk of a layer has 2 to this power of positions. It is from 6 to 9, so that a chunk is whole words of a
    /// plane, and within one tile.
    pub chunk_bits: u32,
    /// A page has at most 2 to this power of cells, unless the bands are too wide for that.
    pub page_bits: u32,
    /// The most bytes in a part of a script, but for its last layer.
    pub part_bytes: usize,
    /// Words of lists in one submission to a GPU.
    pub list_words: usize,
}

impl ChunkSizes {
    /// The mixtures of a chunk take 36 KiB, about a first-level cache. A page of residues takes 128 KiB, and stays in
    /// the second level while it is written. A part has enough layers for a thread to profit by what it has cached.
    /// 16 MiB of lists keep a submission short for watchdogs.
    pub const DEFAULT: Self = Self { chunk_bits: 9, page_bits: 15, part_bytes: 32 << 20, list_words: 1 << 22 };

    #[inline(always)]
    pub fn chunk_positions(self) -> usize {
        1 << self.chunk_bits
    }
}

/// Whether work of so many `tasks`, each a full chunk or page, is worth waking other threads for.
pub fn is_worth_sharing(tasks: usize) -> bool {
    tasks >= 2 && tasks * MOST_THREADS_PER_TASK >= rayon::current_num_threads()
}

/// The `with_min_len` of a loop of so many `tasks`. One that is too small to share is never split, so it stays on the
/// calling thread.
pub fn least_share(tasks: usize) -> usize {
    if is_worth_sharing(tasks) { 1 } else { usize::MAX }
}
