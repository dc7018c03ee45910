//! The survey: one walk that finds the moments of the length, from a few numbers for each node.
//!
//! A node keeps the [`Summary`] of the ways into it, and the probability of each of their lengths modulo the number of
//! seats. Both are a [`Mixture`] of its parents'. The survey is all of `Method::Moments`. For the other methods it also
//! tells how much memory their passes take, how many primes they need, and what their result must add up to.

use fearless_simd::{Level, dispatch};

use super::mixture::{Mixture, Summary};
use super::nodes::ChunkNodes;
use super::peaks::Peaks;
use super::view::{EdgeRun, LayerView, WeighedGame};
use super::walk::{LayerVisitor, walk};
use super::weight::Weight;
use crate::error::Result;
use crate::layers::Stream;
use crate::run::Run;

#[derive(Default)]
pub struct Survey {
    /// Of all complete games.
    pub summary: Summary,
    /// At r, the probability that the length is r modulo the number of seats.
    pub modulo_seats: Vec<f64>,
    pub layers: u64,
    /// Positions with no move.
    pub ends: u64,
    pub largest_divisor: u32,
    pub peaks: Peaks,
}

impl Survey {
    pub fn of(game: WeighedGame, stream: Stream, seats: usize, run: &Run) -> Result<Self> {
        let mut surveyor = Surveyor {
            survey: Self { modulo_seats: vec![0.0; seats], ..Self::default() },
            complete_games: Mixture::EMPTY,
            seats,
            window_layers: 0,
            window_nodes: 0,
            window_cells: 0,
        };
        walk(game, stream, &mut surveyor, "moments", run)?;
        let mut survey = surveyor.survey;
        survey.summary = surveyor.complete_games.finish(&mut survey.modulo_seats);
        // The ways into a node all go on to an end by the same moves, so no band is wider than that of complete games.
        survey.peaks.band = survey.summary.width().into();
        Ok(survey)
    }

    /// The bytes of each node in the window.
    pub fn node_bytes(seats: usize) -> usize {
        size_of::<Summary>() + seats * size_of::<f64>()
    }
}

/// What the window keeps of a chunk.
struct SurveyedChunk {
    summaries: Vec<Summary>,
    /// By node, and then by remainder.
    modulo_seats: Vec<f64>,
    /// The cells that its bands take in a pass.
    cells: u64,
}

/// A chunk, and what the survey notes of it once.
struct ChunkReport {
    kept: SurveyedChunk,
    ends: Vec<usize>,
    edges: u64,
    largest_divisor: u32,
}

/// The nodes of a chunk while their parents are added.
struct ChunkMixtures {
    seats: usize,
    mixtures: Vec<Mixture>,
    /// The sums of each mixture, by node and then by remainder.
    modulo_seats: Vec<f64>,
    edges: u64,
}

impl ChunkMixtures {
    #[inline(always)]
    fn new(nodes: usize, seats: usize) -> Self {
        Self { seats, mixtures: vec![Mixture::EMPTY; nodes], modulo_seats: vec![0.0; nodes * seats], edges: 0 }
    }

    /// Gives node 0 the one way into the start, which has no moves.
    fn add_start(&mut self) {
        self.mixtures[0].add(&Summary::point(0, Weight::ONE), &[1.0], &mut self.modulo_seats[..1]);
    }

    #[inline(always)]
    fn add(&mut self, run: EdgeRun<SurveyedChunk>) {
        let seats = self.seats;
        let parts = &run.parents.summaries[run.first_parent..][..run.len];
        let averages = &run.parents.modulo_seats[run.first_parent * seats..];
        let sums = &mut self.modulo_seats[run.first_node * seats..];
        for (t, (mixture, part)) in self.mixtures[run.first_node..].iter_mut().zip(parts).enumerate() {
            // A constant length lets the usual case unroll.
            match seats {
                2 => mixture.add(part, &averages[2 * t..][..2], &mut sums[2 * t..][..2]),
                _ => mixture.add(part, &averages[seats * t..][..seats], &mut sums[seats * t..][..seats]),
            }
        }
        self.edges += run.len as u64;
    }

    /// Makes each node what its children see: its games are a turn longer, and share its weight.
    #[inline(always)]
    fn pass_on(mut self, nodes: &ChunkNodes, view: &LayerView<SurveyedChunk>) -> ChunkReport {
        let mut summaries = Vec::with_capacity(nodes.len());
        let mut cells = 0;
        let mut largest_divisor = 1;
        let remainders = self.modulo_seats.chunks_exact_mut(self.seats);
        for (node, (mixture, modulo_seats)) in self.mixtures.iter().zip(remainders).enumerate() {
            if mixture.is_empty() {
                // A ray node that is not in use, and so is no parent.
                summaries.push(Summary::default());
                continue;
            }
            let turns = if view.is_start() { 0 } else { nodes.turns(node) };
            let divisor = nodes.divisor(node);
            let summary = mixture.pass_on(modulo_seats, divisor, turns);
            if turns == 1 {
                rotate_up(modulo_seats);
            }
            cells += u64::from(summary.width());
            largest_divisor = largest_divisor.max(divisor);
            summaries.push(summary);
        }
        let kept = SurveyedChunk { summaries, modulo_seats: self.modulo_seats, cells };
        ChunkReport { kept, ends: nodes.ends().collect(), edges: self.edges, largest_divisor }
    }
}

/// `rotate_right(1)`, without a call for every node.
#[inline(always)]
fn rotate_up(values: &mut [f64]) {
    for index in 1..values.len() {
        values.swap(0, index);
    }
}

#[inline(always)]
fn survey_chunk(view: &LayerView<SurveyedChunk>, chunk: usize, seats: usize) -> ChunkReport {
    let nodes = view.nodes(chunk);
    let mut mixtures = ChunkMixtures::new(nodes.len(), seats);
    if view.is_start() {
        mixtures.add_start();
    }
    view.edges(
        chunk,
        #[inline(always)]
        |run| mixtures.add(run),
    );
    mixtures.pass_on(&nodes, view)
}

struct Surveyor {
    /// Its `modulo_seats` are the sums of `complete_games` until the walk ends.
    survey: Survey,
    complete_games: Mixture,
    seats: usize,
    window_layers: u64,
    window_nodes: u64,
    window_cells: u64,
}

impl Surveyor {
    fn end_games_at(&mut self, chunk: &SurveyedChunk, end: usize) {
        let averages = &chunk.modulo_seats[end * self.seats..][..self.seats];
        self.complete_games.add(&chunk.summaries[end], averages, &mut self.survey.modulo_seats);
        self.survey.ends += 1;
    }
}

impl LayerVisitor for Surveyor {
    type Kept = SurveyedChunk;

    fn visit(&mut self, view: &LayerView<SurveyedChunk>, stream_bytes: u64, run: &Run) -> Result<Vec<SurveyedChunk>> {
        let seats = self.seats;
        self.survey.layers += 1;
        self.window_layers += 1;
        self.window_nodes += view.node_count() as u64;
        run.hold(stream_bytes + self.window_nodes * Survey::node_bytes(seats) as u64)?;

        let report_on = |chunk| dispatch!(Level::new(), _ => survey_chunk(view, chunk, seats));
        let reports = run.timed("moments", || view.map_chunks(report_on));
        let mut layer_edges = 0;
        for report in &reports {
            for &end in &report.ends {
                self.end_games_at(&report.kept, end);
            }
            self.survey.largest_divisor = self.survey.largest_divisor.max(report.largest_divisor);
            self.window_cells += report.kept.cells;
            layer_edges += report.edges;
        }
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

    fn release(&mut self, chunks: Vec<SurveyedChunk>) {
        self.window_layers -= 1;
        for chunk in chunks {
            self.window_nodes -= chunk.summaries.len() as u64;
            self.window_cells -= chunk.cells;
        }
    }
}
