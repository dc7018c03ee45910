//! A census of the positions of a game.

use super::admission::{LayerRoute, admit_graph_job};
use super::question::Question;
use super::runner::Runner;
use super::sizing::Job;
use crate::error::Result;
use crate::graph::{CensusBy, CensusClass, CensusJob};

/// Where [`census()`] would run, if it can.
pub fn admit_census<'a>(runner: Runner<'a>, question: &Question, by: CensusBy) -> Result<LayerRoute<'a>> {
    by.check("by", question.rules(), question.seating())?;
    admit_graph_job(runner, question, Job::Census(by), "a census")
}

pub fn census(runner: Runner, question: &Question, by: CensusBy) -> Result<Vec<CensusClass>> {
    let LayerRoute { gpu, stretch } = admit_census(runner, question, by)?;
    let rules = &stretch.apply(question.rules());
    let job = CensusJob { rules, seating: question.seating(), seat: question.first_seat, gpu, run: &runner.run(gpu) };
    runner.machine.pool.install(|| job.take(by))
}
