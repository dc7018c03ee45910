//! A census of the positions of a game.

use serde::Serialize;

use super::Query;
use crate::engines::graph::{CensusBy, CensusClass, CensusJob};
use crate::error::Result;
use crate::solver::records::{self, Record};
use crate::solver::{CheckedRequest, Job, Plan, Request, Runner, Solver, admit_graph_job};

/// Asks how many positions have each value of one quantity.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct CensusQuery {
    /// The quantity.
    pub by: CensusBy,
}

impl CensusQuery {
    /// The census `by` this quantity.
    pub fn new(by: CensusBy) -> Self {
        Self { by }
    }
}

impl Solver {
    /// Sorts all positions of `request` by one quantity, with its seat to move at each. The classes come by rising
    /// value, and none is empty.
    pub fn census(&self, request: &Request, by: CensusBy) -> Result<Vec<CensusClass>> {
        self.answer(request, &CensusQuery { by })
    }
}

impl Query for CensusQuery {
    type Answer = Vec<CensusClass>;
    const NAME: &str = "census";

    fn records(&self, request: &Request, classes: &Vec<CensusClass>) -> Vec<Record> {
        classes.iter().map(|class| records::of(request, &(self, class))).collect()
    }

    fn blank(&self, _: &Request) -> Vec<CensusClass> {
        vec![CensusClass::default()]
    }

    fn plan<'a>(&self, runner: Runner<'a>, request: &CheckedRequest) -> Result<Plan<'a>> {
        self.by.check("by", request.rules()?, &request.seating)?;
        admit_graph_job(runner, request, Job::Census(self.by), "a census")
    }

    fn run<'a>(&self, runner: Runner<'a>, request: &CheckedRequest, plan: Plan<'a>) -> Result<Vec<CensusClass>> {
        let done = runner.execute(self, request, plan, |plan, run| {
            let rules = &plan.stretch().apply(request.rules()?);
            CensusJob { rules, seating: &request.seating, seat: request.first_seat, gpu: plan.gpu, run }.take(self.by)
        })?;
        Ok(done.found)
    }
}
