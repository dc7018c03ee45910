//! Lists of positions, and censuses of them.
//!
//! A short list is picked out of a sweep as that runs. A long one is read from a temporary table, and one with Grundy
//! values or depths comes from the graph engine.

use super::admission::{LayerRoute, admit_layers, naming_largest, on_best_device};
use super::engine::Engine;
use super::follow::sweep_job;
use super::gain::Work;
use super::perfect_play::{TemporaryFile, temporary_table};
use super::question::Question;
use super::route::{Route, choose};
use super::runner::Runner;
use super::sizing::Job;
use crate::error::{Error, Result, refuse};
use crate::game::{Selection, Sieve, Sifted};
use crate::graph::{CensusBy, CensusClass, CensusJob, Dag};
use crate::layers::Stream;
use crate::sweep::Probe;
use crate::table::from_graph::{self, FineValues, WantedValues};
use crate::table::{Entry, TableScan};

/// A list is short if its positions are found in so many steps of the sieve...
const SHORT_LIST_STEPS: u64 = 1 << 22;
/// ...and take no more than this share of the memory.
const SHORT_LIST_SHARE: u64 = 4;
/// The positions between two looks at the observer.
const REPORT_EVERY: u64 = 1024;

/// Admits a job that only the graph engine can do.
fn graph_route<'a>(runner: Runner<'a>, question: &Question, job: Job, work: &str) -> Result<LayerRoute<'a>> {
    if !matches!(question.engine, Engine::Auto | Engine::Graph) {
        refuse!("only the graph engine finds {work}; leave out `engine`");
    }
    runner.machine.require_alone("the graph engine")?;
    naming_largest(runner, question, |runner, question| {
        on_best_device(runner, || Work::expansion(question.positions), |gpu| admit_layers(runner, question, job, gpu))
    })
}

/// Where [`census`] would run, if it can.
pub fn admit_census<'a>(runner: Runner<'a>, question: &Question, by: CensusBy) -> Result<LayerRoute<'a>> {
    by.check(question.rules(), question.seating())?;
    graph_route(runner, question, Job::Census(by), "a census")
}

pub fn census(runner: Runner, question: &Question, by: CensusBy) -> Result<Vec<CensusClass>> {
    let LayerRoute { gpu, stretch } = admit_census(runner, question, by)?;
    let rules = &stretch.apply(question.rules());
    let job = CensusJob { rules, seating: question.seating(), seat: question.first_seat, gpu, run: &runner.run(gpu) };
    runner.machine.pool.install(|| job.take(by))
}

/// Shows `visit` the selected positions of `question`, in the order of a table.
pub fn positions(
    runner: Runner,
    question: &Question,
    selection: &Selection,
    visit: impl FnMut(Entry) -> Result<()>,
) -> Result<()> {
    let sieve = Sieve::new(selection, question.rules())?;
    if selection.wants_values() {
        return with_fine_values(runner, question, selection, visit);
    }
    if let Some(list) = ShortList::if_swept(runner, question, &sieve)? {
        return list.probe(runner, question, selection, visit);
    }
    let table = &temporary_table(runner, question)?;
    let values = &FineValues::default();
    TableScan { table, seat: question.first_seat, selection, values, run: &runner.run(None) }.visit(visit)
}

/// Fails as [`positions`] would before it starts.
pub fn admit_positions(runner: Runner, question: &Question, selection: &Selection) -> Result<()> {
    let sieve = Sieve::new(selection, question.rules())?;
    if selection.wants_values() {
        return admit_fine_values(runner, question, selection).map(drop);
    }
    match ShortList::if_swept(runner, question, &sieve)? {
        Some(list) => naming_largest(list.beside(runner), question, choose).map(drop),
        None => naming_largest(runner, &question.for_table(), choose).map(drop),
    }
}

fn wanted_by(selection: &Selection) -> WantedValues {
    WantedValues { grundy: selection.grundy, depth: selection.depth }
}

fn admit_fine_values<'a>(runner: Runner<'a>, question: &Question, selection: &Selection) -> Result<LayerRoute<'a>> {
    if selection.grundy {
        // A Grundy value is that of the two-player game, whatever the seating.
        CensusBy::Grundy.check(question.rules(), &Default::default())?;
    }
    if selection.depth {
        CensusBy::Depth.check(question.rules(), question.seating())?;
    }
    graph_route(runner, question, Job::FineValues(wanted_by(selection)), "`values`")
}

fn with_fine_values(
    runner: Runner,
    question: &Question,
    selection: &Selection,
    visit: impl FnMut(Entry) -> Result<()>,
) -> Result<()> {
    let LayerRoute { gpu, stretch } = admit_fine_values(runner, question, selection)?;
    let subject = &question.stretched(stretch).subject;
    let file = TemporaryFile::new()?;
    let run = &runner.run(gpu);
    let values = &runner.machine.pool.install(|| {
        let dag = Dag::build(&subject.rules, Stream::new(&subject.rules, gpu)?, run)?;
        from_graph::build(subject, dag, wanted_by(selection), gpu, file.output(), run)
    })?;
    let table = &file.into_table()?;
    TableScan { table, seat: question.first_seat, selection, values, run }.visit(visit)
}

/// The counts of a few positions, one after another.
struct ShortList {
    counts: Vec<u32>,
    terms: usize,
}

impl ShortList {
    /// What `sieve` keeps, if that is little and the sweep is to answer.
    fn if_swept(runner: Runner, question: &Question, sieve: &Sieve) -> Result<Option<Self>> {
        runner.machine.require_alone("a list of positions")?;
        // If not even the sweep alone fits, the refusal is that of whichever route is taken.
        let is_swept = match choose(runner.trial(), question) {
            Ok(route) => matches!(route, Route::Sweep(_)),
            Err(Error::TooBig(_)) => question.sweep_obstacle().is_none() && question.engine != Engine::Graph,
            Err(error) => return Err(error),
        };
        if !is_swept {
            return Ok(None);
        }
        let most_bytes = runner.sizer(None).room() / SHORT_LIST_SHARE;
        let mut list = Self { counts: Vec::new(), terms: question.rules().terms.len() };
        let mut steps = 0;
        let walked = sieve.walk(|sifted| {
            steps += 1;
            if let Sifted::Kept(counts) = sifted {
                list.counts.extend(counts);
            }
            if steps > SHORT_LIST_STEPS || list.bytes() > most_bytes { Err(Error::Cancelled) } else { Ok(()) }
        });
        list.counts.shrink_to_fit();
        Ok(walked.is_ok().then_some(list))
    }

    fn positions(&self) -> std::slice::ChunksExact<'_, u32> {
        self.counts.chunks_exact(self.terms)
    }

    /// With those of its probe.
    fn bytes(&self) -> u64 {
        (size_of_val(&self.counts[..]) + self.positions().len() * Probe::POSITION_BYTES) as u64
    }

    fn beside<'a>(&self, runner: Runner<'a>) -> Runner<'a> {
        Runner { held_bytes: runner.held_bytes + self.bytes(), ..runner }
    }

    fn probe(
        &self,
        runner: Runner,
        question: &Question,
        selection: &Selection,
        mut visit: impl FnMut(Entry) -> Result<()>,
    ) -> Result<()> {
        let runner = self.beside(runner);
        let Route::Sweep(route) = naming_largest(runner, question, choose)? else {
            unreachable!("the engine does not depend on the memory");
        };
        let verdict = question.seating().verdict_for(question.first_seat);
        let run = &runner.run(route.gpu);
        let job = sweep_job(runner, question, route, run)?;
        let values = runner.machine.pool.install(|| job.probe(&verdict.contest, self.positions(), run))?;
        for (done, (counts, &value)) in (0u64..).zip(self.positions().zip(&values)) {
            if done.is_multiple_of(REPORT_EVERY) {
                run.step("listing", done, Some(values.len() as u64))?;
            }
            let entry = Entry::new(counts, question.rules(), verdict.mover_wins(value));
            if entry.has_outcome_of(selection.only) {
                visit(entry)?;
            }
        }
        Ok(())
    }
}
