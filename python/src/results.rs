//! Results on their way to Python, which gets those that were finished, however the call ends.

use pyo3::prelude::*;
use serde_json::json;
use zeckon::Solver;
use zeckon::records::Record;

use crate::exit::unless_exiting;
use crate::job::Job;

/// A result takes about so many times the bytes of its JSON, while it is kept here and then as an object.
const BYTES_PER_JSON_BYTE: u64 = 5;
/// About what a result without a histogram takes.
const USUAL_BYTES: u64 = 2048;

/// A result, as the function that makes its records. Those take several times its memory.
type Kept<'r> = Box<dyn Fn() -> Vec<Record> + Send + 'r>;

/// Keeps results within the solver's memory, until the job is over.
#[derive(Default)]
pub struct Keeper<'r> {
    results: Vec<Kept<'r>>,
    bytes: u64,
}

impl<'r> Keeper<'r> {
    /// Fails at once if there is no room for so many `results`.
    pub fn expect(&self, solver: &Solver, results: u64) -> zeckon::Result<()> {
        solver.set_aside(results.saturating_mul(USUAL_BYTES))
    }

    pub fn keep(&mut self, solver: &Solver, records: impl Fn() -> Vec<Record> + Send + 'r) -> zeckon::Result<()> {
        self.bytes += BYTES_PER_JSON_BYTE * json!(records()).to_string().len() as u64;
        self.results.push(Box::new(records));
        solver.set_aside(self.bytes)
    }
}

/// A record, or a list of them, as a dict or a list of dicts.
pub fn to_python<'py>(py: Python<'py>, records: impl Into<serde_json::Value>) -> PyResult<Bound<'py, PyAny>> {
    Ok(pythonize::pythonize(py, &records.into())?)
}

/// Does `work`, and then calls `take` with each record that it has kept.
pub fn collect<'r>(
    job: Job,
    take: &Bound<PyAny>,
    work: impl FnOnce(&Solver, &mut Keeper<'r>) -> zeckon::Result<()> + Send,
) -> PyResult<()> {
    let mut keeper = Keeper::default();
    let outcome = job.run(|solver| work(solver, &mut keeper));
    for record in keeper.results.into_iter().flat_map(|records| records()) {
        unless_exiting(|| take.call1((to_python(take.py(), record)?,)))?;
    }
    outcome
}
