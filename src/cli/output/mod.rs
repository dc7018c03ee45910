//! Where results go, and in which format. A command makes records, and its own text for the `table` format.

mod text;

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, ValueEnum};
use serde_json::{Map, Value, json};
use zeckon::internal::{AtPath, Partial};
use zeckon::{Observer, Request, Result};

use super::console::Console;
use super::{Context, refusal};
pub use text::{Columns, cell, describe, grouped, pairs, rounded, side_name, title};

pub type Record = Map<String, Value>;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// For people; it may change
    Table,
    /// One array of records
    Json,
    /// A record on each line
    Jsonl,
    /// A header, then rows
    Csv,
    /// For the OEIS: `n value` on each line
    Bfile,
    /// Graphviz, for the graph command
    Dot,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// [default: table, or what the extension of -o says]
    #[arg(long)]
    pub format: Option<Format>,

    /// The integer field of a b-file [default: winner]
    #[arg(long)]
    pub field: Option<String>,

    /// Write to FILE.partial, which becomes FILE when whole
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

/// The fields of a `json!` object.
pub fn record(fields: Value) -> Record {
    fields.as_object().cloned().unwrap_or_default()
}

/// A record: the question, and then `fields`.
pub fn answer(request: &Request, fields: Value) -> Record {
    let mut question = record(json!({
        "game": request.game.to_string(),
        "variant": request.game.variant().to_string(),
        "misere": request.game.is_misere(),
        "seats": request.seating.to_string(),
        "start": request.start.to_string(),
        "n": request.start.total(),
        "version": env!("CARGO_PKG_VERSION"),
        "to_move": request.to_move,
    }));
    if let Value::Object(fields) = fields {
        question.extend(fields);
    }
    question
}

impl OutputArgs {
    fn file(&self) -> Option<&PathBuf> {
        self.output.as_ref().filter(|path| *path != "-")
    }

    fn format(&self) -> Result<Format> {
        let extension = |path: &PathBuf| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match (self.format, self.file().map(extension).as_deref()) {
            (Some(format), _) => Ok(format),
            (None, None) => Ok(Format::Table),
            (None, Some("json")) => Ok(Format::Json),
            (None, Some("jsonl" | "ndjson")) => Ok(Format::Jsonl),
            (None, Some("csv")) => Ok(Format::Csv),
            (None, Some("bfile")) => Ok(Format::Bfile),
            (None, Some("dot" | "gv")) => Ok(Format::Dot),
            (None, Some(_)) => refusal(
                "the extension of -o does not tell the format; use .csv, .json, .jsonl, .bfile or .dot, or add --format",
            ),
        }
    }

    /// Opens the output of a command whose b-file may show one of `integers`.
    pub fn open(&self, context: &Context, integers: &[&str]) -> Result<Sink> {
        if self.format()? == Format::Dot {
            return refusal("only the edges of the graph command can be written as DOT; use table, json, jsonl or csv");
        }
        self.open_any(context, integers)
    }

    /// As [`OutputArgs::open`], with DOT allowed.
    pub fn open_any(&self, context: &Context, integers: &[&str]) -> Result<Sink> {
        let (format, field) = (self.format()?, self.field.clone().unwrap_or("winner".into()));
        match format {
            Format::Bfile if integers.is_empty() => {
                return refusal("a b-file holds one integer for each n, which this request does not give; use csv");
            }
            Format::Bfile if !integers.contains(&field.as_str()) => {
                return refusal(format!(
                    "a b-file needs an integer field of this request; give --field one of {}",
                    integers.join(", ")
                ));
            }
            Format::Bfile => {}
            _ if self.field.is_some() => return refusal("--field picks the value of a b-file; add --format bfile"),
            _ => {}
        }
        let partial = self.file().filter(|_| context.leads()).map(|path| Partial::create(path)).transpose()?;
        let out: Box<dyn Write + Send> = match &partial {
            Some(partial) => Box::new(partial.file.try_clone().at(&partial.path)?),
            None if context.leads() => Box::new(context.console.stdout()),
            None => Box::new(std::io::sink()),
        };
        let name = self.file().cloned().unwrap_or("standard output".into());
        Ok(Sink {
            format,
            field,
            out: BufWriter::with_capacity(1 << 16, out),
            partial,
            name,
            records: 0,
            console: context.console.clone(),
        })
    }
}

pub struct Sink {
    pub format: Format,
    /// How many records have been written.
    pub records: u64,
    field: String,
    out: BufWriter<Box<dyn Write + Send>>,
    partial: Option<Partial>,
    name: PathBuf,
    console: Arc<Console>,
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

impl Sink {
    /// Writes text of the command's own.
    pub fn text(&mut self, text: &str) -> Result<()> {
        if self.partial.is_none() {
            self.console.clear();
        }
        self.out.write_all(text.as_bytes()).at(&self.name)
    }

    /// Writes a record, or in the `table` and `dot` formats its `text`.
    pub fn write(&mut self, record: &Record, text: impl FnOnce() -> String) -> Result<()> {
        let json = || serde_json::to_string(record).expect("a record has a JSON form");
        let text = match self.format {
            Format::Table | Format::Dot => text(),
            Format::Json => format!("{}\n{}", if self.records == 0 { "[" } else { "," }, json()),
            Format::Jsonl => json() + "\n",
            Format::Bfile => format!("{} {}\n", record["n"], csv_cell(&record[&self.field])),
            Format::Csv => {
                let mut csv = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
                let header = (self.records == 0).then(|| csv.write_record(columns(record).map(|(name, _)| name)));
                header
                    .unwrap_or(Ok(()))
                    .and(csv.write_record(columns(record).map(|(_, value)| csv_cell(value))))
                    .expect("rows match their header");
                String::from_utf8_lossy(&csv.into_inner().expect("writing to memory cannot fail")).into_owned()
            }
        };
        self.records += 1;
        self.text(&text)
    }

    /// Writes and flushes a finished result.
    pub fn result(&mut self, record: &Record, text: impl FnOnce() -> String) -> Result<()> {
        self.write(record, text)?;
        self.out.flush().at(&self.name)
    }

    /// As [`Sink::result`], but CSV gets a row for each object in the list `field`.
    pub fn nested(&mut self, record: &Record, field: &str, text: impl FnOnce() -> String) -> Result<()> {
        let Some(items) = record.get(field).and_then(Value::as_array).filter(|_| self.format == Format::Csv) else {
            return self.result(record, text);
        };
        let mut row = record.clone();
        row.shift_remove(field);
        for item in items {
            row.extend(self::record(item.clone()));
            self.write(&row, String::new)?;
        }
        self.out.flush().at(&self.name)
    }

    /// Ends the output after work that ended in `outcome`. A file takes its name only if the work is whole.
    pub fn close(mut self, outcome: Result<()>) -> Result<()> {
        let end = match self.records {
            _ if self.format != Format::Json => "",
            0 => {
                if outcome.is_ok() {
                    "[]\n"
                } else {
                    ""
                }
            }
            _ => "\n]\n",
        };
        let outcome = outcome.and(self.text(end).and_then(|()| self.out.flush().at(&self.name)));
        match self.partial {
            Some(partial) if outcome.is_ok() => partial.commit(),
            Some(partial) if self.records > 0 => {
                partial
                    .keep()
                    .inspect(|path| self.console.note(&format!("what was finished is in {}", path.display())));
                outcome
            }
            _ => outcome,
        }
    }

    /// Writes the only record, and closes.
    pub fn only(mut self, record: &Record, text: impl FnOnce() -> String) -> Result<()> {
        let outcome = self.result(record, text);
        self.close(outcome)
    }
}
