//! A game with the values of all its positions in memory, for perfect play.

use super::dag::Dag;
use super::distance::Prospect;
use super::grundy;
use super::node::{NodeId, NodeValues};
use crate::error::Result;
use crate::game::{Rules, Seating};
use crate::gpu::Gpu;
use crate::layers::Stream;
use crate::run::Run;

/// Its positions are reached from [`NodeId::START`] by [`SolvedGraph::child`].
pub struct SolvedGraph {
    dag: Dag,
    /// In the order of [`Seating::contests`].
    outcomes: Vec<NodeValues<u32>>,
    prospects: Option<NodeValues<Prospect>>,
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
        let mut prospects = None;
        if seating.is_two_players() {
            prospects = Some(dag.all_prospects(rules.misere, run)?);
        }
        Ok(Self { dag, outcomes, prospects, grundy })
    }

    /// G of a position, in the contest with that index in [`Seating::contests`].
    pub fn value(&self, contest: usize, node: NodeId) -> u32 {
        self.outcomes[contest][node]
    }

    /// The turns to the end when the winner hurries and the loser stalls, if two lone players play.
    pub fn moves_to_end(&self, node: NodeId) -> Option<u32> {
        self.prospects.as_ref().map(|prospects| prospects[node].turns())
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
        self.dag.after(node, played)
    }
}
