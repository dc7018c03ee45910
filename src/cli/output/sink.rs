//! What a command writes its results to, whatever their format and wherever they go.
//!
//! Each record comes with a closure that makes the command's own text for it, which is called only if it is shown.

use std::sync::Arc;

use serde_json::Value;
use zeckon::Result;

use super::format::{Format, RecordWriter};
use super::outlet::Outlet;
use crate::cli::console::Console;
use crate::cli::record::{Record, record};

pub struct Sink {
    writer: RecordWriter,
    outlet: Outlet,
    console: Arc<Console>,
}

impl Sink {
    pub(super) fn new(writer: RecordWriter, outlet: Outlet, console: Arc<Console>) -> Self {
        Self { writer, outlet, console }
    }

    pub fn format(&self) -> Format {
        self.writer.format
    }

    pub fn has_records(&self) -> bool {
        self.writer.has_written
    }

    /// Makes it an error that the reader has gone, even if files are still to be written.
    pub fn end_with_reader(&mut self) {
        self.outlet.outlives_reader = false;
    }

    /// Adds text of the command's own that belongs to no record.
    pub fn push_text(&mut self, text: &str) -> Result<()> {
        self.outlet.push(text)
    }

    /// Adds one of many records, which may wait in a buffer for more.
    pub fn push(&mut self, record: &Record, own_text: impl FnOnce() -> String) -> Result<()> {
        let text = self.writer.text_of(record, own_text, &*self.console)?;
        self.outlet.push(&text)
    }

    /// Writes a finished result at once.
    pub fn write(&mut self, record: &Record, own_text: impl FnOnce() -> String) -> Result<()> {
        self.push(record, own_text)?;
        self.outlet.flush()
    }

    /// As [`Sink::write`], but a flat format gets a row for each object in the field `list`: all of them, or none.
    pub fn write_nested(&mut self, nested: &Record, list: &str, own_text: impl FnOnce() -> String) -> Result<()> {
        let items = match nested.get(list) {
            Some(Value::Array(items)) if self.format().is_flat() => items,
            _ => return self.write(nested, own_text),
        };
        let mut row = nested.clone();
        row.shift_remove(list);
        let mut rows = String::new();
        for item in items {
            row.extend(record(item.clone()));
            rows += &self.writer.text_of(&row, String::new, &*self.console)?;
        }
        self.outlet.push(&rows)?;
        self.outlet.flush()
    }

    /// Ends the output after work that ended in `outcome`. A file takes its name only if the work is whole.
    pub fn close(mut self, outcome: Result<()>) -> Result<()> {
        if !self.has_records() {
            // After an error, a heading alone is not worth keeping.
            outcome?;
            self.outlet.push(self.writer.format.brackets().in_place_of_records)?;
            return self.outlet.close(Ok(()));
        }
        self.outlet.close(outcome)
    }
}
