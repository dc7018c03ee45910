//! What a command writes its results to, whatever their format and wherever they go.
//!
//! Each record comes with a closure that makes the command's own text for it, which is called only if it is shown.

use std::sync::Arc;

use zeckon::Result;
use zeckon::records::Record;

use super::format::{Format, RecordWriter};
use super::outlet::Outlet;
use super::shaping::Shaping;
use crate::cli::console::Console;

pub struct Sink {
    writer: RecordWriter,
    shaping: Shaping,
    outlet: Outlet,
    console: Arc<Console>,
    has_records: bool,
}

impl Sink {
    pub(super) fn new(writer: RecordWriter, shaping: Shaping, outlet: Outlet, console: Arc<Console>) -> Self {
        Self { writer, shaping, outlet, console, has_records: false }
    }

    pub fn format(&self) -> Format {
        self.writer.format
    }

    /// Whether the command's own text is shown, in place of its records.
    pub fn shows_own_text(&self) -> bool {
        self.shaping.shows_own_text(self.format())
    }

    /// Whether all records must have the same plain cells.
    pub fn is_flat(&self) -> bool {
        self.shaping.is_flat
    }

    /// What sets a text for people off from the one before, if there is one.
    pub fn gap(&self) -> &'static str {
        if self.has_records { "\n" } else { "" }
    }

    /// Makes it an error that the reader has gone, even if files are still to be written.
    pub fn end_with_reader(&mut self) {
        self.outlet.outlives_reader = false;
    }

    /// Adds text of the command's own that belongs to no record.
    pub fn push_text(&mut self, text: &str) -> Result<()> {
        self.outlet.push(text)
    }

    /// Adds one of many records, which may wait in a buffer for more. If it takes several rows, all arrive or none.
    pub fn push(&mut self, record: &Record, own_text: impl FnOnce() -> String) -> Result<()> {
        let mut text = String::new();
        if self.shows_own_text() {
            text = own_text();
        } else {
            let is_as_offered = || record.keys().eq(self.shaping.blank.keys());
            debug_assert!(self.format() == Format::Bfile || is_as_offered(), "{record:?} was not offered");
            for row in self.shaping.rows(record) {
                text += &self.writer.text_of(&row, &*self.console)?;
            }
        }
        self.has_records = true;
        self.outlet.push(&text)
    }

    /// Writes a finished result at once.
    pub fn write(&mut self, record: &Record, own_text: impl FnOnce() -> String) -> Result<()> {
        self.push(record, own_text)?;
        self.outlet.flush()
    }

    /// Ends the output after work that ended in `outcome`. A file takes its name only if the work is whole.
    pub fn close(mut self, outcome: Result<()>) -> Result<()> {
        if self.has_records {
            return self.outlet.close(outcome);
        }
        // After an error, a heading alone is not worth keeping.
        outcome?;
        let opening = self.format().opening(&self.shaping.rows(&self.shaping.blank)[0]);
        self.outlet.push(&opening)?;
        self.outlet.close(Ok(()))
    }
}
