//! The value of every position, for perfect play: from a graph in memory where that is small, and else from a table.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use super::admission::{LayerRoute, admit_graph_job, naming_largest};
use super::engine::Engine;
use super::follow::{check_disk, follow};
use super::machine::Machine;
use super::placement::admit_and_run;
use super::question::Question;
use super::route::{Attempt, choose};
use super::runner::Runner;
use super::sizing::{Job, Site, Sizer};
use crate::error::{AtPath, Error, Result};
use crate::graph::SolvedGraph;
use crate::run::return_freed_memory;
use crate::strategy::Oracle;
use crate::table::{OpenFile, TableFile};

/// The most of a table's blocks that are kept.
pub const TABLE_CACHE_BYTES: usize = 24 << 20;
/// Past a graph of this size, a sweep of all partitions of the same total is the faster way to an answer.
const LARGEST_GRAPH_BYTES: u64 = 1 << 30;
const LARGEST_GRAPH_POSITIONS: f64 = 3e7;

/// The blocks that are kept of a table that `machine` has made.
pub fn table_cache_bytes(machine: &Machine) -> usize {
    let room = Sizer::new(machine, Site::Cpu, 0).room();
    TABLE_CACHE_BYTES.min(room as usize / 4)
}

/// A file for a table, that has no name.
pub struct TemporaryFile {
    file: File,
    /// What errors call it.
    path: PathBuf,
}

impl TemporaryFile {
    pub fn new() -> Result<Self> {
        let directory = std::env::temp_dir();
        let file = tempfile::tempfile_in(&directory).at(&directory)?;
        Ok(Self { file, path: directory.join("(temporary table)") })
    }

    pub fn output(&self) -> OpenFile<'_> {
        OpenFile { file: &self.file, path: &self.path }
    }

    pub fn into_table(self) -> Result<TableFile> {
        TableFile::open(self.file, &self.path)
    }
}

/// Solves `question` into a [`TemporaryFile`].
pub fn temporary_table(runner: Runner, question: &Question) -> Result<Arc<TableFile>> {
    let question = &question.for_table();
    let admit = |runner| naming_largest(runner, question, choose);
    let done = admit_and_run(runner, admit, |&route, run| {
        let file = TemporaryFile::new()?;
        check_disk(runner, question, route, &file.path)?;
        runner.machine.pool.install(|| follow(runner, question, route, Attempt::First, Some(file.output()), run))?;
        file.into_table()
    })?;
    Ok(Arc::new(done.found))
}

/// An oracle that knows the start of `question`, and all that follows it.
pub fn oracle(runner: Runner, question: &Question) -> Result<Oracle> {
    match graph_oracle(runner, question)? {
        Some(graph) => Ok(graph),
        None => table_oracle(runner, question),
    }
}

/// The sweep knows no other start, but the table of the whole game holds that of `question` too.
fn whole_game(question: &Question) -> Result<Question> {
    Ok(match question.rules().n {
        0 => question.for_table(),
        n => question.at(n)?.for_table(),
    })
}

fn is_large(question: &Question) -> bool {
    question.rules().is_complete() && question.positions.is_none_or(|count| count > LARGEST_GRAPH_POSITIONS)
}

/// The graph from the start of `question`, unless a table is to answer.
pub fn graph_oracle(runner: Runner, question: &Question) -> Result<Option<Oracle>> {
    match question.wants.engine {
        Engine::Sweep | Engine::Reference | Engine::Ordered => Ok(None),
        Engine::Graph => by_graph(runner, question, u64::MAX).map(Some),
        Engine::Auto if whole_game(question)?.sweep_obstacle().is_some() => {
            by_graph(runner, question, u64::MAX).map(Some)
        }
        Engine::Auto if is_large(question) => Ok(None),
        Engine::Auto => graph_within(runner, question, LARGEST_GRAPH_BYTES),
    }
}

pub fn table_oracle(runner: Runner, question: &Question) -> Result<Oracle> {
    return_freed_memory();
    Ok(Oracle::of_table(&temporary_table(runner, &whole_game(question)?)?, table_cache_bytes(runner.machine)))
}

/// The graph of the whole game that has the total of `question`, if it takes no more than `most_bytes`.
pub fn whole_graph_within(runner: Runner, question: &Question, most_bytes: u64) -> Result<Option<Oracle>> {
    let whole = whole_game(question)?;
    match question.wants.engine {
        Engine::Auto if !is_large(&whole) => graph_within(runner, &whole, most_bytes.min(LARGEST_GRAPH_BYTES)),
        Engine::Graph => graph_within(runner, &whole, most_bytes),
        _ => Ok(None),
    }
}

fn graph_within(runner: Runner, question: &Question, most_bytes: u64) -> Result<Option<Oracle>> {
    match by_graph(runner, question, most_bytes) {
        Err(Error::TooBig(_)) => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn by_graph(runner: Runner, question: &Question, most_bytes: u64) -> Result<Oracle> {
    // Graphs that were dropped, or given up half made, may have come before.
    return_freed_memory();
    let admit = |runner| admit_graph_job(runner, question, Job::SolvedGraph, "Grundy values");
    let done = admit_and_run(runner, admit, |&LayerRoute { gpu, stretch }, run| {
        let rules = &stretch.apply(question.rules());
        run.memory = run.memory.min(most_bytes);
        runner.machine.pool.install(|| SolvedGraph::new(rules, question.seating(), gpu, run))
    })?;
    Ok(Oracle::of_graph(&question.subject, done.found))
}
