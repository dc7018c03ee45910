//! Lists of positions.
//!
//! A short list is picked out of a sweep as that runs. A long one is read from a temporary table, and one with Grundy
//! values or depths comes from the graph engine.

use std::sync::Arc;

use super::admission::{LayerRoute, admit_graph_job, naming_largest};
use super::follow::sweep_job;
use super::perfect_play::{TemporaryFile, temporary_table};
use super::placement::admit_and_run;
use super::question::Question;
use super::route::{Route, choose, sweep_on_best_device};
use super::runner::Runner;
use super::sizing::Job;
use crate::error::{Error, Result};
use crate::game::size::GameSize;
use crate::game::{Selection, Sieve, Sifted};
use crate::graph::{CensusBy, Dag};
use crate::layers::Stream;
use crate::sweep::Probe;
use crate::table::from_graph::{self, FineValues, WantedValues};
use crate::table::{Entry, TableFile, TableScan};

/// A list is short if the sieve finds at most so many positions, in at most so many steps...
const SHORT_LIST_POSITIONS: usize = 1 << 19;
const SHORT_LIST_STEPS: u64 = 1 << 21;
/// ...and they take no more than this share of the memory.
const SHORT_LIST_SHARE: u64 = 4;
/// The positions between two looks at the observer.
const REPORT_EVERY: u64 = 1024;

/// How a list is made.
enum ListRoute {
    /// It has so many positions, which are picked out of a sweep.
    Probe(usize),
    Table,
    FineValues,
}

fn list_route(runner: Runner, question: &Question, selection: &Selection) -> Result<ListRoute> {
    runner.machine.require_alone("a list of positions")?;
    if selection.wants_values() {
        return admit_fine_values(runner, question, selection).map(|_| ListRoute::FineValues);
    }
    naming_largest(runner, question, |runner, question| {
        let sieve = Sieve::new(selection, question.rules())?;
        if matches!(choose(runner.dry_run(), question)?, Route::Sweep(_))
            && let Some(len) = short_len(runner, question, &sieve)
            && let Route::Sweep(_) = choose(runner.beside(probe_bytes(question, len)), question)?
        {
            return Ok(ListRoute::Probe(len));
        }
        choose(runner.dry_run(), &question.for_table()).map(|_| ListRoute::Table)
    })
}

/// Fails as [`positions`] would before it starts.
pub fn admit_positions(runner: Runner, question: &Question, selection: &Selection) -> Result<()> {
    list_route(runner, question, selection).map(drop)
}

/// Shows `visit` the selected positions of `question`, in the order of a table.
pub fn positions(
    runner: Runner,
    question: &Question,
    selection: &Selection,
    visit: impl FnMut(Entry) -> Result<()>,
) -> Result<()> {
    if let Some(remark) = selection.remark(&question.rules().terms) {
        runner.observer.note(&remark);
    }
    let (table, values) = match list_route(runner, question, selection)? {
        ListRoute::Probe(len) => return probe(runner, question, selection, len, visit),
        ListRoute::Table => (temporary_table(runner, question)?, FineValues::default()),
        ListRoute::FineValues => table_with_fine_values(runner, question, selection)?,
    };
    TableScan { table: &table, seat: question.first_seat, selection, values: &values, run: &runner.run(None) }
        .visit(visit)
}

fn wanted_by(selection: &Selection) -> WantedValues {
    WantedValues { grundy: selection.grundy, depth: selection.depth }
}

fn admit_fine_values<'a>(runner: Runner<'a>, question: &Question, selection: &Selection) -> Result<LayerRoute<'a>> {
    if selection.grundy {
        // A Grundy value is that of the two-player game, whatever the seating.
        CensusBy::Grundy.check("values", question.rules(), &Default::default())?;
    }
    if selection.depth {
        CensusBy::Depth.check("values", question.rules(), question.seating())?;
    }
    admit_graph_job(runner, question, Job::FineValues(wanted_by(selection)), "`values`")
}

fn table_with_fine_values(
    runner: Runner,
    question: &Question,
    selection: &Selection,
) -> Result<(Arc<TableFile>, FineValues)> {
    let admit = |runner| admit_fine_values(runner, question, selection);
    let done = admit_and_run(runner, admit, |&LayerRoute { gpu, stretch }, run| {
        let subject = &question.stretched(stretch).subject;
        let file = TemporaryFile::new()?;
        let values = runner.machine.pool.install(|| {
            let dag = Dag::build(&subject.rules, Stream::new(&subject.rules, gpu)?, run)?;
            from_graph::build(subject, dag, wanted_by(selection), gpu, file.output(), run)
        })?;
        Ok((Arc::new(file.into_table()?), values))
    })?;
    Ok(done.found)
}

/// What a short list of `len` positions takes, beside its sweep.
fn probe_bytes(question: &Question, len: usize) -> u64 {
    (len * (size_of_val(&question.rules().start[..]) + Probe::POSITION_BYTES)) as u64
}

/// How many positions `sieve` keeps, if that is a short list.
fn short_len(runner: Runner, question: &Question, sieve: &Sieve) -> Option<usize> {
    struct TooLong;

    if sieve.keeps_all() {
        return None;
    }
    let mut len = 0;
    let mut steps = 0u64;
    let walked = sieve.walk(|sifted| {
        steps += 1;
        len += usize::from(matches!(sifted, Sifted::Kept(_)));
        // Whatever route is then taken stops at its first step.
        let is_cancelled = steps.is_multiple_of(REPORT_EVERY) && runner.observer.cancelled();
        if is_cancelled || steps > SHORT_LIST_STEPS || len > SHORT_LIST_POSITIONS { Err(TooLong) } else { Ok(()) }
    });
    let fits = probe_bytes(question, len) <= runner.sizer(None).room() / SHORT_LIST_SHARE;
    (walked.is_ok() && fits).then_some(len)
}

/// Lists the `len` selected positions, with their values from a sweep.
fn probe(
    runner: Runner,
    question: &Question,
    selection: &Selection,
    len: usize,
    mut visit: impl FnMut(Entry) -> Result<()>,
) -> Result<()> {
    let rules = question.rules();
    let mut all_counts = Vec::with_capacity(len * rules.terms.len());
    let mut steps = 0u64;
    Sieve::new(selection, rules)?.walk(|sifted| {
        steps += 1;
        if let Sifted::Kept(counts) = sifted {
            all_counts.extend(counts);
        }
        if steps.is_multiple_of(REPORT_EVERY) && runner.observer.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    })?;
    let positions = || all_counts.chunks_exact(rules.terms.len());

    let verdict = question.seating().verdict_for(question.first_seat);
    let runner = runner.beside(probe_bytes(question, len));
    let admit = |runner| sweep_on_best_device(runner, question);
    let swept = admit_and_run(runner, admit, |&route, run| {
        let job = sweep_job(runner, question, route, GameSize::of(rules)?, run)?;
        runner.machine.pool.install(|| job.probe(&verdict.contest, positions(), run))
    })?;
    let run = runner.run(None);
    for (done, (counts, value)) in (0u64..).zip(positions().zip(swept.found)) {
        if done.is_multiple_of(REPORT_EVERY) {
            run.step("listing", done, Some(len as u64))?;
        }
        let entry = Entry::new(counts, rules, verdict.mover_wins(value));
        if entry.has_outcome_of(selection.only) {
            visit(entry)?;
        }
    }
    Ok(())
}
