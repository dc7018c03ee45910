//! A census of the positions of a game.

use super::admission::{LayerRoute, admit_graph_job};
use super::placement::admit_and_run;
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
    let admit = |runner| admit_census(runner, question, by);
    let done = admit_and_run(runner, admit, |&LayerRoute { gpu, stretch }, run| {
        let rules = &stretch.apply(question.rules());
        let job = CensusJob { rules, seating: question.seating(), seat: question.first_seat, gpu, run };
        runner.machine.pool.install(|| job.take(by))
    })?;
    Ok(done.found)
}
