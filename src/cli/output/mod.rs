//! Where results go, and in which format. A command makes records, and its own text for the `table` format.

mod outlet;
mod sink;
mod text;

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::{Map, Value, json};
use zeckon::{Request, Result};

use super::{Context, refusal};
use outlet::Outlet;
pub use sink::Sink;
pub use text::{Columns, cell, describe, grouped, grundy_label, pairs, rounded, side_name, title};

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
    fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != "-")
    }

    fn format(&self) -> Result<Format> {
        let extension = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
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

    fn field(&self) -> &str {
        self.field.as_deref().unwrap_or("winner")
    }

    /// Refuses options that do not fit a command whose b-file may show one of `integers`.
    pub fn check(&self, integers: &[&str]) -> Result<()> {
        match self.format()? {
            Format::Dot => {
                refusal("only the edges of the graph command can be written as DOT; use table, json, jsonl or csv")
            }
            _ => self.check_field(integers),
        }
    }

    fn check_field(&self, integers: &[&str]) -> Result<()> {
        let is_b_file = self.format()? == Format::Bfile;
        if integers.is_empty() && (is_b_file || self.field.is_some()) {
            refusal(
                "a b-file holds one integer for each n, which this request does not give; \
                 use csv, with no --field",
            )
        } else if is_b_file && !integers.contains(&self.field()) {
            refusal(format!(
                "a b-file needs an integer field of this request; give --field one of {}",
                integers.join(", ")
            ))
        } else if !is_b_file && self.field.is_some() {
            refusal("--field picks the value of a b-file; add --format bfile")
        } else {
            Ok(())
        }
    }

    /// Checks the options, and opens the output.
    pub fn open(&self, context: &Context, integers: &[&str]) -> Result<Sink> {
        self.check(integers)?;
        self.open_any(context, integers)
    }

    /// As [`OutputArgs::open`], with DOT allowed.
    pub fn open_any(&self, context: &Context, integers: &[&str]) -> Result<Sink> {
        self.check_field(integers)?;
        let format = self.format()?;
        let outlet = Outlet::open(context, self.file(), if format == Format::Json { "\n]\n" } else { "" })?;
        Ok(Sink::new(context, outlet, format, self.field()))
    }
}
