//! The names and shapes that other folders still call.

use super::dag::Dag;
use super::distance::{BestPlayFold, Distances};
use super::node::NodeId;
use crate::error::Result;
use crate::game::{Contest, Rules};
use crate::layers::Extent;
use crate::run::Run;

pub type Node = (usize, usize);

pub mod values {
    pub use super::super::distance::Distances;
    pub use super::super::outcome::OutcomeFold as Outcome;

    pub struct Distance(pub bool);
}

pub struct AllValues<V> {
    pub values: Vec<Vec<V>>,
}

pub trait FoldAll {
    type Value;
    fn all(&self, dag: &Dag, run: &Run) -> Result<Vec<Vec<Self::Value>>>;
}

impl FoldAll for values::Outcome<'_, u32> {
    type Value = u32;
    fn all(&self, dag: &Dag, run: &Run) -> Result<Vec<Vec<u32>>> {
        Ok(dag.keep_all(self, run)?.by_layer)
    }
}

impl FoldAll for values::Distance {
    type Value = Distances;
    fn all(&self, dag: &Dag, run: &Run) -> Result<Vec<Vec<Distances>>> {
        let prospects = dag.keep_all(&BestPlayFold { misere: self.0 }, run)?.by_layer;
        let widen = |best_play| Distances { shortest: 0, longest: 0, best_play };
        Ok(prospects.into_iter().map(|layer| layer.iter().map(|each| widen(each.turns())).collect()).collect())
    }
}

impl Dag {
    pub fn bytes_for(rules: &Rules, extent: &Extent, value: usize) -> f64 {
        let rays = if rules.accelerated { rules.moves.len() } else { 0 };
        extent.positions * rules.moves.len() as f64 / 4.0 + extent.window * (value * (1 + rays)) as f64
    }

    pub fn child(&self, (layer, index): Node, played: usize) -> Option<Node> {
        self.after(NodeId { layer, index }, played).map(|node| (node.layer, node.index))
    }

    pub fn outcome(&self, contest: &Contest, misere: bool, run: &Run) -> Result<(u32, u64)> {
        self.decide(contest, misere, run).map(|outcome| (outcome.start, outcome.set_bits))
    }

    pub fn fold(&self, fold: &values::Distance, run: &Run) -> Result<(Distances, u64)> {
        Ok((self.distances(fold.0, run)?, 0))
    }

    pub fn fold_all<F: FoldAll>(&self, fold: &F, run: &Run) -> Result<AllValues<F::Value>> {
        Ok(AllValues { values: fold.all(self, run)? })
    }
}
