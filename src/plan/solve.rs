//! Who wins: along one route, then perhaps along a second, and into a table if one is wanted.

use std::path::Path;

use super::admission::{admit, naming_largest};
use super::double_check::{Agreement, TABLE, double_check, second_routes};
use super::engine::Engine;
use super::findings::Findings;
use super::follow::{check_disk, follow};
use super::placement::{JobDone, admit_and_run};
use super::question::Question;
use super::route::{Attempt, Route, choose};
use super::runner::{Cost, Runner};
use super::sizing::Job;
use crate::error::{Error, Result};
use crate::game::Seating;
use crate::store::Partial;
use crate::table::{OpenFile, draft};

pub struct Answer {
    pub findings: Findings,
    pub losing_positions: Option<u64>,
    pub engine: Engine,
    /// Of the first route alone.
    pub cost: Cost,
    /// In words, the second route that agreed.
    pub checked_by: Option<String>,
    /// The results that it did not find for itself.
    pub unchecked: Vec<&'static str>,
}

impl Answer {
    /// Before any double check.
    pub fn new(findings: Findings, seating: &Seating, engine: Engine, cost: Cost) -> Self {
        let losing_positions = seating.is_two_players().then_some(findings.set_bits[0]);
        Self { findings, losing_positions, engine, cost, checked_by: None, unchecked: Vec::new() }
    }

    pub fn note(&mut self, agreement: Agreement) {
        self.checked_by = Some(agreement.route);
        self.unchecked = agreement.unchecked;
    }
}

/// The first route, if all else that the question asks for fits too.
fn admitted_route<'a>(runner: Runner<'a>, question: &Question) -> Result<Route<'a>> {
    let first = choose(runner, question)?;
    if question.wants.double_check {
        if question.wants.table {
            admit(runner.sizer(None), question, Job::TableProof)?;
        }
        second_routes(runner, question, first)?;
    }
    Ok(first)
}

/// Fails as [`solve`] would before it starts.
pub fn admit_solve(runner: Runner, question: &Question) -> Result<()> {
    naming_largest(runner, question, admitted_route).map(drop)
}

/// Call it on one of the machine's threads.
pub fn solve(runner: Runner, question: &Question, table_path: Option<&Path>) -> Result<Answer> {
    let mut table = None;
    let admit = |runner| naming_largest(runner, question, admitted_route);
    let JobDone { found, placed: route, cost } = admit_and_run(runner, admit, |&route, run| {
        let Some(path) = table_path else {
            return follow(runner, question, route, Attempt::First, None, run);
        };
        // A table is written only once the search is over, so an attempt that fails leaves the draft empty.
        let table = match &mut table {
            Some(table) => table,
            None => table.insert(draft::claim(path, runner.observer)?),
        };
        let path = &table.path.clone();
        check_disk(runner, question, route, path)?;
        let output = OpenFile { file: table.begin(runner.observer)?, path };
        follow(runner, question, route, Attempt::First, Some(output), run)
    })?;
    let mut answer = Answer::new(found, question.seating(), route.engine(), cost);
    if question.wants.double_check {
        let checked = check_again(runner, question, route, &mut answer, table.as_mut());
        // A check that could not end has found no fault, and the table may have taken days.
        if matches!(checked, Err(ref error) if !matches!(error, Error::Mismatch(_) | Error::Damaged { .. }))
            && let Some(table) = &mut table
        {
            table.keep();
            if let Some(draft) = table.kept() {
                runner
                    .observer
                    .note(&format!("the table is whole but not checked, and is kept as {}", draft.display()));
            }
        }
        checked?;
    }
    if let Some(table) = &mut table {
        table.commit(runner.observer)?;
    }
    Ok(answer)
}

/// Has a second route confirm the `answer` of the `first`, and proves its `table`.
fn check_again<'a>(
    runner: Runner<'a>,
    question: &Question,
    first: Route<'a>,
    answer: &mut Answer,
    table: Option<&mut Partial>,
) -> Result<()> {
    answer.note(double_check(runner, question, first, &answer.findings)?);
    if let Some(table) = table
        && !draft::prove(table, &runner.run(None))?
    {
        answer.unchecked.push(TABLE);
    }
    Ok(())
}
