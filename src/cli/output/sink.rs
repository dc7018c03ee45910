//! Records as text, in each format.

use std::sync::Arc;

use serde_json::Value;
use zeckon::{Observer, Result};

use super::outlet::Outlet;
use super::{Format, Record};
use crate::cli::console::Console;
use crate::cli::{Context, refusal};

pub struct Sink {
    pub format: Format,
    /// How many records have been written.
    pub records: u64,
    b_file: BFile,
    outlet: Outlet,
}

/// The lines `n value` of one field.
struct BFile {
    field: String,
    last_n: Option<u64>,
    has_warned: bool,
    console: Arc<Console>,
}

impl BFile {
    fn line(&mut self, record: &Record) -> Result<String> {
        let n = record["n"].as_u64().expect("a record that has a b-file has its n");
        let value = &record[&self.field];
        if value.is_null() {
            return refusal(format!("{} is not known at n = {n}, and a b-file has no gaps; use csv", self.field));
        }
        if let Some(last) = self.last_n.replace(n)
            && n != last + 1
            && !self.has_warned
        {
            self.console.note(&format!(
                "warning: n = {n} follows n = {last}, and the OEIS takes only a b-file in which n rises by 1"
            ));
            self.has_warned = true;
        }
        Ok(format!("{n} {}\n", csv_cell(value)))
    }
}

/// The CSV columns of a record: a list becomes `name_1`, `name_2`, ... and an object `name_key`.
fn columns(record: &Record) -> impl Iterator<Item = (String, &Value)> {
    record.iter().flat_map(|(name, value)| match value {
        Value::Array(items) => (1..).zip(items).map(|(index, item)| (format!("{name}_{index}"), item)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, item)| (format!("{name}_{key}"), item)).collect(),
        _ => vec![(name.clone(), value)],
    })
}

fn csv_cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        // A spreadsheet would run this as a formula.
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn csv_row(record: &Record, with_header: bool) -> String {
    let mut csv = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    if with_header {
        csv.write_record(columns(record).map(|(name, _)| name)).expect("writing to memory cannot fail");
    }
    csv.write_record(columns(record).map(|(_, value)| csv_cell(value))).expect("a row matches its header");
    String::from_utf8(csv.into_inner().expect("writing to memory cannot fail")).expect("every cell is text")
}

impl Sink {
    /// `field` is that of a b-file.
    pub(super) fn new(context: &Context, outlet: Outlet, format: Format, field: &str) -> Self {
        let b_file =
            BFile { field: field.to_owned(), last_n: None, has_warned: false, console: context.console.clone() };
        Self { format, records: 0, b_file, outlet }
    }

    /// Makes it an error that the reader has gone, even if files are still to be written.
    pub fn end_with_reader(&mut self) {
        self.outlet.outlives_reader = false;
    }

    /// Writes text of the command's own.
    pub fn text(&mut self, text: &str) -> Result<()> {
        self.outlet.push(text)
    }

    /// Writes a record, or in the `table` and `dot` formats its `text`.
    pub fn write(&mut self, record: &Record, text: impl FnOnce() -> String) -> Result<()> {
        let json = || serde_json::to_string(record).expect("a record has a JSON form");
        let text = match self.format {
            Format::Table | Format::Dot => text(),
            Format::Json => format!("{}\n{}", if self.records == 0 { "[" } else { "," }, json()),
            Format::Jsonl => json() + "\n",
            Format::Bfile => self.b_file.line(record)?,
            Format::Csv => csv_row(record, self.records == 0),
        };
        self.records += 1;
        self.text(&text)
    }

    /// Writes and flushes a finished result.
    pub fn result(&mut self, record: &Record, text: impl FnOnce() -> String) -> Result<()> {
        self.write(record, text)?;
        self.outlet.flush()
    }

    /// As [`Sink::result`], but CSV gets a row for each object in the list `field`: all of them, or none.
    pub fn nested(&mut self, record: &Record, field: &str, text: impl FnOnce() -> String) -> Result<()> {
        let (Format::Csv, Some(Value::Array(items))) = (self.format, record.get(field)) else {
            return self.result(record, text);
        };
        let mut row = record.clone();
        row.shift_remove(field);
        let mut rows = String::new();
        for item in items {
            row.extend(super::record(item.clone()));
            rows += &csv_row(&row, self.records == 0);
            self.records += 1;
        }
        self.text(&rows)?;
        self.outlet.flush()
    }

    /// Ends the output after work that ended in `outcome`. A file takes its name only if the work is whole.
    pub fn close(mut self, outcome: Result<()>) -> Result<()> {
        if self.records == 0 && outcome.is_err() {
            // A heading alone is not worth keeping.
            return outcome;
        }
        if self.records == 0 && self.format == Format::Json {
            // The outlet adds the closing bracket.
            self.text("[")?;
        }
        self.outlet.close(outcome)
    }

    /// Writes the only record, and closes.
    pub fn only(mut self, record: &Record, text: impl FnOnce() -> String) -> Result<()> {
        let outcome = self.result(record, text);
        self.close(outcome)
    }
}
