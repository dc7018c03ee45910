//! The questions that are asked of a game's DAG, each answered by a fold.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::fold::Fold;
use super::folds::{
    BestPlayFold, BestPlayValue, ContestOutcome, DistanceFold, Distances, OutcomeFold, TurnFold, fits_a_byte,
};
use super::grundy;
use super::propagation::{Keep, Propagation};
use super::skeleton::{NodeId, NodeValues, Skeleton, lists_bytes};
use crate::engines::layers::{FedLayer, Keys, Stream};
use crate::error::Result;
use crate::game::{Contest, Rules, Seating};
use crate::gpu::Gpu;
use crate::run::Run;

/// The positions of one task of a fold.
pub const CHUNK_LEN: usize = 1 << 13;

/// Every position and move of a game. Each method declares its memory to the `run` that it is given.
pub struct Dag {
    pub positions: u64,
    pub(super) skeleton: Skeleton,
    chunk_len: usize,
    /// The bytes of the values of all positions that the DAG has handed out. The caller is taken to hold them still.
    kept_bytes: AtomicU64,
}

impl Dag {
    /// Runs `stream`, which is that of `rules`, to its end.
    pub fn build(rules: &Rules, stream: Stream, run: &Run) -> Result<Self> {
        let skeleton = Skeleton::build(rules, stream, run)?;
        Ok(Self { positions: skeleton.positions, skeleton, chunk_len: CHUNK_LEN, kept_bytes: AtomicU64::new(0) })
    }

    /// The same DAG, folded in tasks of `words` times 64 positions.
    #[cfg(test)]
    pub fn with_chunk_words(self, words: usize) -> Self {
        Self { chunk_len: 64 * words, ..self }
    }

    /// The memory of its layers.
    pub fn bytes(&self) -> u64 {
        self.skeleton.bytes
    }

    /// The turns, summed over all positions.
    pub fn turns(&self, run: &Run) -> Result<u64> {
        if !self.skeleton.accelerated {
            return Ok(self.skeleton.edges);
        }
        Ok(self.propagation(run).fold(&TurnFold, Keep::Start)?.tally)
    }

    /// The positions with no move.
    pub fn terminal_positions(&self) -> u64 {
        self.skeleton.layers.par_iter().map(|layer| layer.departures.vacant()).sum()
    }

    pub fn decide(&self, contest: &Contest, misere: bool, run: &Run) -> Result<ContestOutcome> {
        let propagation = self.propagation(run);
        if fits_a_byte(contest) {
            let folded = propagation.fold(&OutcomeFold::<u8>::new(contest, misere), Keep::Start)?;
            Ok(ContestOutcome { start: folded.start.into(), set_bits: folded.tally })
        } else {
            let folded = propagation.fold(&OutcomeFold::<u32>::new(contest, misere), Keep::Start)?;
            Ok(ContestOutcome { start: folded.start, set_bits: folded.tally })
        }
    }

    /// G of every position. Later calls count these values as held.
    pub fn all_outcomes(&self, contest: &Contest, misere: bool, run: &Run) -> Result<NodeValues<u32>> {
        self.keep_all(&OutcomeFold::<u32>::new(contest, misere), run)
    }

    /// The distances of the start.
    pub fn distances(&self, misere: bool, run: &Run) -> Result<Distances> {
        let fold = DistanceFold { best_play: BestPlayFold { misere } };
        Ok(self.propagation(run).fold(&fold, Keep::Start)?.start.distances())
    }

    /// The Grundy value of the start under normal play. If some position's passes 4095, it is `None`, and the
    /// observer is told why.
    pub fn grundy(&self, run: &Run) -> Result<Option<u32>> {
        let mut of_start = None;
        let is_whole = grundy::show_values(self.propagation(run), |band| {
            if band.layer == NodeId::START.layer {
                of_start = of_start.or(band.value(NodeId::START.index));
            }
        })?;
        if !is_whole {
            grundy::note_left_out(run);
            return Ok(None);
        }
        Ok(of_start)
    }

    /// The Grundy value of every position, unless one passes 4095. Later calls count these values as held.
    pub fn all_grundy_values(&self, run: &Run) -> Result<Option<NodeValues<u16>>> {
        let layers = &self.skeleton.layers;
        let bytes = lists_bytes(layers.len() as f64, self.positions as f64, size_of::<u16>()) as u64;
        self.kept_bytes.fetch_add(bytes, Relaxed);
        let propagation = self.propagation(run);
        run.hold(propagation.bytes_beside)?;

        let mut by_layer: Vec<Vec<u16>> = layers.iter().map(|layer| vec![0; layer.len()]).collect();
        let is_whole = grundy::show_values(propagation, |band| {
            for (index, kept) in by_layer[band.layer].iter_mut().enumerate() {
                if let Some(value) = band.value(index) {
                    *kept = value as u16;
                }
            }
        })?;
        Ok(is_whole.then_some(NodeValues { by_layer }))
    }

    /// How best play ends from every position. Later calls count these values as held.
    pub fn all_best_play_values(&self, misere: bool, run: &Run) -> Result<NodeValues<BestPlayValue>> {
        self.keep_all(&BestPlayFold { misere }, run)
    }

    /// The memory of its layers, and of the values that it has handed out.
    pub fn held_bytes(&self) -> u64 {
        self.bytes() + self.kept_bytes.load(Relaxed)
    }

    pub(super) fn keep_all<F: Fold>(&self, fold: &F, run: &Run) -> Result<NodeValues<F::Value>> {
        let values = self.propagation(run).fold(fold, Keep::All)?.values;
        self.kept_bytes.fetch_add(values.bytes(), Relaxed);
        Ok(values)
    }

    pub(super) fn propagation<'a>(&'a self, run: &'a Run) -> Propagation<'a> {
        Propagation { skeleton: &self.skeleton, chunk_len: self.chunk_len, bytes_beside: self.held_bytes(), run }
    }
}

/// The counts of every node. A DAG keeps no keys, so they come from expanding the game a second time.
pub struct Reexpansion<'a> {
    /// A stream of the rules that the DAG was built from.
    pub stream: Stream<'a>,
    pub positions: u64,
    /// What the job holds beside the stream.
    pub other_bytes: u64,
    pub run: &'a Run<'a>,
}

impl Reexpansion<'_> {
    /// Calls `visit` with the number, the keys and the length of each layer.
    pub fn for_each_layer(mut self, mut visit: impl FnMut(usize, &Keys, usize)) -> Result<()> {
        let mut number = 0;
        while let Some(FedLayer { layer, .. }) = self.stream.advance(self.run)? {
            self.run.step("ordering", self.stream.positions, Some(self.positions))?;
            self.run.hold(self.stream.bytes() + self.other_bytes)?;
            visit(number, &self.stream.keys(&layer)?, layer.len());
            number += 1;
        }
        Ok(())
    }
}

/// A game with the values of all its positions in memory, for perfect play. Its positions are reached from
/// [`NodeId::START`] by [`SolvedGraph::child`].
pub struct SolvedGraph {
    dag: Dag,
    /// In the order of [`Seating::contests`].
    outcomes: Vec<NodeValues<u32>>,
    best_play: Option<NodeValues<BestPlayValue>>,
    grundy: Option<NodeValues<u16>>,
}

impl SolvedGraph {
    /// Expands the game on `gpu`, or else on the CPU, and folds it on the threads of the current pool.
    pub fn new(rules: &Rules, seating: &Seating, gpu: Option<&Gpu>, run: &Run) -> Result<Self> {
        let dag = Dag::build(rules, Stream::new(rules, gpu)?, run)?;
        let contests = seating.contests();
        // A game that cannot keep its values fails at once, rather than after some folds.
        let lists_kept = contests.len() + usize::from(seating.is_two_players());
        run.hold(dag.bytes() + dag.positions * (lists_kept * size_of::<u32>()) as u64)?;

        // This comes first, as its fold is the widest.
        let mut grundy = None;
        if !rules.misere {
            grundy = dag.all_grundy_values(run)?;
            if grundy.is_none() {
                grundy::note_left_out(run);
            }
        }
        let mut outcomes = Vec::new();
        for contest in &contests {
            outcomes.push(dag.all_outcomes(contest, rules.misere, run)?);
        }
        let best_play =
            if seating.is_two_players() { Some(dag.all_best_play_values(rules.misere, run)?) } else { None };
        Ok(Self { dag, outcomes, best_play, grundy })
    }

    /// G of a position, in the contest with that index in [`Seating::contests`].
    pub fn value(&self, contest: usize, node: NodeId) -> u32 {
        self.outcomes[contest][node]
    }

    /// The turns to the end when the winner hurries and the loser stalls, if two lone players play.
    pub fn moves_to_end(&self, node: NodeId) -> Option<u32> {
        self.best_play.as_ref().map(|values| values[node].turns())
    }

    /// The Grundy value of a position, unless play is misère or some position's passes 4095.
    pub fn grundy(&self, node: NodeId) -> Option<u32> {
        self.grundy.as_ref().map(|values| values[node].into())
    }

    pub fn bytes(&self) -> u64 {
        self.dag.held_bytes()
    }

    /// Where a single move leads from a position, if it is legal there.
    pub fn child(&self, node: NodeId, played: usize) -> Option<NodeId> {
        self.dag.skeleton.child(node, played)
    }
}
