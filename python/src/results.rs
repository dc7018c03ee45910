//! The results of a call that may have many. Python gets those that were finished, however the call ends.

use pyo3::prelude::*;
use pyo3::types::PyList;
use serde_json::Value;
use zeckon::records::Record;
use zeckon::{Series, Solver};

use crate::job::Job;

/// A result takes about so many times the bytes of its JSON, once it is that text and then also an object.
const BYTES_PER_JSON_BYTE: u64 = 5;
/// No result takes less.
const LEAST_BYTES: u64 = 1024;

/// Keeps records as JSON, within the solver's memory.
pub struct Keeper<'a> {
    solver: &'a Solver,
    texts: &'a mut Vec<String>,
    /// What has been set aside for results that are still to come.
    spare_bytes: u64,
}

impl Keeper<'_> {
    /// Fails at once if there is no room for a result of each request of `series`.
    pub fn expect(&mut self, series: &Series) -> zeckon::Result<()> {
        let starts = series.totals.as_ref().map_or(1, |totals| totals.iter().count());
        self.spare_bytes = LEAST_BYTES * (starts * series.seatings.len()) as u64;
        self.solver.set_aside(self.spare_bytes)
    }

    pub fn keep(&mut self, record: Record) -> zeckon::Result<()> {
        let mut text = Value::Object(record).to_string();
        text.shrink_to_fit();
        let bytes = BYTES_PER_JSON_BYTE * text.len() as u64;
        self.texts.push(text);
        let spared = bytes.min(self.spare_bytes);
        self.spare_bytes -= spared;
        self.solver.set_aside(bytes - spared)
    }
}

/// Does `work`, and adds to `finished` the JSON of each record that it keeps.
pub fn collect(
    job: Job,
    finished: &Bound<PyList>,
    work: impl FnOnce(&Solver, &mut Keeper) -> zeckon::Result<()> + Send,
) -> PyResult<()> {
    let mut texts = Vec::new();
    let outcome = job.run(|solver| work(solver, &mut Keeper { solver, texts: &mut texts, spare_bytes: 0 }));
    for text in texts {
        finished.append(text)?;
    }
    outcome
}
