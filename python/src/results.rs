//! The results of a call that may have many. Python gets those that were finished, however the call ends.

use pyo3::prelude::*;
use pyo3::types::PyList;
use serde_json::Value;
use zeckon::records::Record;
use zeckon::{Series, Solver};

use crate::job::Job;

/// A result takes about so many times the bytes of its JSON, once it is that text and then also an object.
const BYTES_PER_JSON_BYTE: u64 = 5;
/// About what a result without a histogram takes.
const USUAL_BYTES: u64 = 2048;

/// Keeps records as JSON, within the solver's memory.
pub struct Keeper<'a> {
    solver: &'a Solver,
    texts: &'a mut Vec<String>,
    bytes: u64,
}

impl Keeper<'_> {
    /// Fails at once if there is no room for a result of each request of `series`.
    pub fn expect(&self, series: &Series) -> zeckon::Result<()> {
        self.solver.set_aside(series.expected_results().unwrap_or(0).saturating_mul(USUAL_BYTES))
    }

    pub fn keep(&mut self, record: Record) -> zeckon::Result<()> {
        let mut text = Value::Object(record).to_string();
        text.shrink_to_fit();
        self.bytes += BYTES_PER_JSON_BYTE * text.len() as u64;
        self.texts.push(text);
        self.solver.set_aside(self.bytes)
    }
}

/// Does `work`, and adds to `finished` the JSON of each record that it keeps.
pub fn collect(
    job: Job,
    finished: &Bound<PyList>,
    work: impl FnOnce(&Solver, &mut Keeper) -> zeckon::Result<()> + Send,
) -> PyResult<()> {
    let mut texts = Vec::new();
    let outcome = job.run(|solver| work(solver, &mut Keeper { solver, texts: &mut texts, bytes: 0 }));
    for text in texts {
        finished.append(text)?;
    }
    outcome
}
