//! The survey: one walk that finds the moments of the length, from a few numbers for each node.
//!
//! A node keeps a [`Digest`] of the ways into it, which is a [`Mixture`] of its parents'. The survey is all of
//! `Method::Moments`. For the other methods it also tells how much memory their passes take, how many primes they need,
//! and what their result must add up to.

use fearless_simd::{Level, dispatch};
use parking_lot::Mutex;

use super::forecast::{self, Peaks};
use super::mixture::{Digest, Mixture, Summary, Weight};
use super::view::{LayerView, NodeEdge, WeighedGame, nodes_per_position};
use super::walk::{LayerVisitor, LayerWalk};
use crate::engines::layers::Stream;
use crate::engines::prefetch;
use crate::error::Result;
use crate::run::Run;

/// The numbers of remainders for which the survey is compiled. It takes the least that has room for the seats.
const REMAINDERS: [usize; 5] = [2, 4, 8, 16, 26];
/// How far ahead of an edge's parent the digests are asked for.
const PARENTS_AHEAD: usize = 12;

#[derive(Default)]
pub struct Survey {
    /// The summary of all complete games.
    pub summary: Summary,
    /// At r, the probability that the number of turns is r modulo the number of seats.
    pub modulo_seats: Vec<f64>,
    pub layers: u64,
    /// No game passes through more positions than this, those within an accelerated turn included.
    pub longest_chain: u64,
    pub nodes: u64,
    pub edges: u64,
    /// Positions with no move.
    pub ends: u64,
    pub largest_divisor: u32,
    pub peaks: Peaks,
}

impl Survey {
    pub fn of(game: WeighedGame, stream: Stream, seats: usize, run: &Run) -> Result<Self> {
        match remainders(seats) {
            2 => Surveyor::<2>::survey(game, stream, seats, run),
            4 => Surveyor::<4>::survey(game, stream, seats, run),
            8 => Surveyor::<8>::survey(game, stream, seats, run),
            16 => Surveyor::<16>::survey(game, stream, seats, run),
            _ => Surveyor::<26>::survey(game, stream, seats, run),
        }
    }

    /// The bytes of each node in the window.
    pub fn node_bytes(seats: usize) -> usize {
        size_of::<Digest<0>>() + remainders(seats) * size_of::<f64>()
    }
}

fn remainders(seats: usize) -> usize {
    REMAINDERS.into_iter().find(|&room| room >= seats).expect("a game has at most 26 seats")
}

/// What the window keeps of a chunk.
struct SurveyedChunk<const R: usize> {
    digests: Vec<Digest<R>>,
    /// The cells that its bands take in a pass.
    cells: u64,
}

/// The lists of full chunks that have left the window.
///
/// An allocator keeps what is freed for the thread that first asked for it. The threads' shares of the window vary, so
/// without these the process would hold the sum of their peaks.
struct SpareLists<const R: usize> {
    full_len: usize,
    lists: Mutex<Vec<Vec<Digest<R>>>>,
}

impl<const R: usize> SpareLists<R> {
    /// An empty list with room for `len` digests.
    fn take(&self, len: usize) -> Vec<Digest<R>> {
        let spare = if len == self.full_len { self.lists.lock().pop() } else { None };
        spare.unwrap_or_else(|| Vec::with_capacity(len))
    }

    fn put_back(&mut self, mut list: Vec<Digest<R>>) {
        if list.len() == self.full_len {
            list.clear();
            self.lists.get_mut().push(list);
        }
    }
}

/// A chunk, and what the survey notes of it once.
struct ChunkReport<const R: usize> {
    kept: SurveyedChunk<R>,
    ends: Vec<usize>,
    edges: u64,
    largest_divisor: u32,
}

#[inline(always)]
fn survey_chunk<const R: usize>(
    view: &LayerView<SurveyedChunk<R>>,
    chunk: usize,
    seats: usize,
    spare: &SpareLists<R>,
) -> ChunkReport<R> {
    let nodes = view.nodes(chunk);
    let mut mixtures = vec![Mixture::EMPTY; nodes.len()];
    if view.is_start() {
        mixtures[0].add(&Digest::point(0, Weight::ONE), 0);
    }
    let mut edges = 0;
    view.edges(
        chunk,
        #[inline(always)]
        |list| {
            let digests = &list.source.digests[..];
            let mixtures = &mut mixtures[..];
            for NodeEdge { node, parent } in list.iter() {
                prefetch::to_first_level(digests.as_ptr().wrapping_add(parent + PARENTS_AHEAD));
                mixtures[node].add(&digests[parent], list.gain);
            }
            edges += list.iter().len() as u64;
        },
    );

    // Each node becomes what its children see: its games are a turn longer, and share its weight.
    let mut kept = SurveyedChunk { digests: spare.take(nodes.len()), cells: 0 };
    for (node, mixture) in mixtures.iter().enumerate() {
        if mixture.is_empty() {
            // A ray node that is not in use, and so is no parent.
            kept.digests.push(Digest::point(0, Weight::ONE));
            continue;
        }
        let mut digest = mixture.digest(nodes.divisor(node));
        if nodes.is_position(node) && !view.is_start() {
            digest.add_turn(seats);
        }
        kept.cells += u64::from(digest.width());
        kept.digests.push(digest);
    }
    ChunkReport { kept, ends: nodes.ends().collect(), edges, largest_divisor: nodes.largest_divisor() }
}

struct Surveyor<const R: usize> {
    survey: Survey,
    complete_games: Mixture<R>,
    seats: usize,
    spare: SpareLists<R>,
    window_layers: u64,
    window_nodes: u64,
    window_cells: u64,
}

impl<const R: usize> Surveyor<R> {
    fn survey(game: WeighedGame, stream: Stream, seats: usize, run: &Run) -> Result<Survey> {
        let full_len = game.chunk_sizes.chunk_positions() * nodes_per_position(game.rules);
        let surveyor = Self {
            survey: Survey::default(),
            complete_games: Mixture::EMPTY,
            seats,
            spare: SpareLists { full_len, lists: Mutex::default() },
            window_layers: 0,
            window_nodes: 0,
            window_cells: 0,
        };
        let Self { mut survey, complete_games, .. } =
            LayerWalk::new(game, stream, surveyor, run)?.finish("moments", run)?;
        let games = complete_games.digest(1);
        survey.summary = games.summary();
        survey.modulo_seats = games.shares_by_remainder()[..seats].to_vec();
        survey.longest_chain = match (game.counted.is_all(), game.rules.is_complete()) {
            // A single move is always a turn, so the longest game has as many turns as any has single moves.
            (true, _) => u64::from(survey.summary.longest) + 1,
            (false, true) => forecast::most_moves(game.rules) as u64 + 1,
            // Thinner layers are more, and make this bound looser.
            (false, false) => survey.layers,
        };
        // The ways into a node all go on to an end by the same moves, so no band is wider than that of complete games.
        survey.peaks.band = games.width().into();
        Ok(survey)
    }
}

impl<const R: usize> LayerVisitor for Surveyor<R> {
    type Kept = SurveyedChunk<R>;

    fn visit(&mut self, view: &LayerView<Self::Kept>, stream_bytes: u64, run: &Run) -> Result<Vec<Self::Kept>> {
        let seats = self.seats;
        self.window_layers += 1;
        self.window_nodes += view.node_count() as u64;
        run.hold(stream_bytes + self.window_nodes * Survey::node_bytes(seats) as u64)?;

        let report_on = |chunk| dispatch!(Level::new(), _ => survey_chunk(view, chunk, seats, &self.spare));
        let reports = run.timed("moments", || view.map_chunks(report_on));
        let mut layer_edges = 0;
        for report in &reports {
            for &end in &report.ends {
                self.complete_games.add(&report.kept.digests[end], 0);
                self.survey.ends += 1;
            }
            self.survey.largest_divisor = self.survey.largest_divisor.max(report.largest_divisor);
            self.window_cells += report.kept.cells;
            layer_edges += report.edges;
        }
        self.survey.layers += 1;
        self.survey.nodes += view.node_count() as u64;
        self.survey.edges += layer_edges;
        self.survey.peaks.raise_to(&Peaks {
            window_layers: self.window_layers as f64,
            window_nodes: self.window_nodes as f64,
            window_cells: self.window_cells as f64,
            layer_nodes: view.node_count() as f64,
            layer_edges: layer_edges as f64,
            stream_bytes: stream_bytes as f64,
            band: 0.0,
        });
        Ok(reports.into_iter().map(|report| report.kept).collect())
    }

    fn release(&mut self, chunks: Vec<Self::Kept>) {
        self.window_layers -= 1;
        for chunk in chunks {
            self.window_nodes -= chunk.digests.len() as u64;
            self.window_cells -= chunk.cells;
            self.spare.put_back(chunk.digests);
        }
    }
}
