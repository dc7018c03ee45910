//! Who wins: by one plan, then perhaps by a second, and into a table if one is wanted.

use serde::Serialize;

use super::double_check::{double_check, second_plan};
use super::side_by_side::solve_in_batches;
use super::{Emit, Query, Restore};
use crate::engines::reference::ReferenceTask;
use crate::error::{Error, Result};
use crate::run::Observer;
use crate::solver::records::{self, Record};
use crate::solver::{
    Attempt, CheckedRequest, Done, Job, Plan, Request, Runner, Series, SeriesRun, Solution, Solver, Stats, admit,
    check_disk, choose, follow,
};
use crate::store::Partial;
use crate::table::{self, OpenFile};

/// Asks who has a winning strategy. Its options are fields of the [`Request`]: `stats`, `double_check` and `save`.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct SolveQuery;

impl Solver {
    /// Finds who has a winning strategy, by searching every position.
    pub fn solve(&self, request: &Request) -> Result<Solution> {
        self.answer(request, &SolveQuery)
    }

    /// Solves each request, and hands the solutions to `emit` in order as they are found. The first error ends it.
    pub fn solve_each(
        &self,
        requests: impl IntoIterator<Item = Request>,
        mut emit: impl FnMut(&Request, Solution) -> Result<()>,
    ) -> Result<()> {
        SolveQuery.answer_each(self.runner(), &mut requests.into_iter(), &mut emit)
    }

    /// [`Solver::series`] for [`Solver::solve`].
    pub fn solve_series(&self, series: &Series) -> Result<SeriesRun<'_, SolveQuery>> {
        self.series(series, SolveQuery)
    }
}

impl Query for SolveQuery {
    type Answer = Solution;
    const NAME: &str = "solve";
    const RESTORE: Option<Restore<Solution>> = Some(Solution::restore);
    const IGNORED: &[&str] = &["counted", "lost_value"];

    fn records(&self, request: &Request, solution: &Solution) -> Vec<Record> {
        let mut record = records::of(request, &(self, solution));
        record.retain(|name, _| request.double_check || !["checked_by", "unchecked"].contains(&name.as_str()));
        vec![record]
    }

    fn blank(&self, request: &Request) -> Solution {
        Solution { stats: request.stats.then(Stats::default), ..Solution::default() }
    }

    /// The plan of the first search, if all else that the request asks for fits too.
    fn plan<'a>(&self, runner: Runner<'a>, request: &CheckedRequest) -> Result<Plan<'a>> {
        if request.double_check && request.is_ordered() && request.ordered_obstacle().is_none() {
            // This route needs far more than the other, so a refusal is to name its size.
            admit(runner, request, Job::Reference(ReferenceTask::Solving), None)?;
        }
        let first = choose(runner, request)?;
        if request.double_check {
            if request.wants_table {
                admit(runner, request, Job::TableProof, None)?;
            }
            second_plan(runner, request, first)?;
        }
        Ok(first)
    }

    fn run<'a>(&self, runner: Runner<'a>, request: &CheckedRequest, plan: Plan<'a>) -> Result<Solution> {
        // A table is written only once the search is over, so an attempt that fails leaves the draft empty.
        let mut table = request.save.as_deref().map(|path| table::claim_draft(path, runner.observer)).transpose()?;
        let Done { found: mut solution, plan, cost } = runner.execute(self, request, plan, |plan, run| {
            let Some(table) = &mut table else { return follow(runner, request, plan, Attempt::First, None, run) };
            let path = &table.path.clone();
            check_disk(runner, request, plan, path)?;
            let output = OpenFile { file: table.begin(runner.observer)?, path };
            follow(runner, request, plan, Attempt::First, Some(output), run)
        })?;
        if request.double_check {
            let checked = double_check(runner, request, plan, &mut solution, table.as_mut());
            // A check that could not end has found no fault, and the table may have taken days.
            if matches!(checked, Err(ref error) if !matches!(error, Error::Mismatch(_) | Error::Damaged { .. })) {
                table.iter_mut().for_each(|table| keep_unchecked(table, runner.observer));
            }
            checked?;
        }
        if let Some(table) = &mut table {
            table.commit(runner.observer)?;
        }
        solution.finish(runner, request, plan.engine(), cost)
    }

    fn answer_each(
        &self,
        runner: Runner,
        requests: &mut dyn Iterator<Item = Request>,
        emit: Emit<Solution>,
    ) -> Result<()> {
        solve_in_batches(runner, requests, &|runner, request| runner.answer(self, request), emit)
    }
}

fn keep_unchecked(table: &mut Partial, observer: &dyn Observer) {
    table.keep();
    if let Some(draft) = table.kept() {
        observer.note(&format!("the table is whole but not checked, and is kept as {}", draft.display()));
    }
}
