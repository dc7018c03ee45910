//! The formats: their names, their extensions, and how each writes a record.

use std::path::Path;

use clap::ValueEnum;
use zeckon::{Observer, Result};

use super::b_file::BFile;
use super::csv_rows;
use crate::cli::errors::refusal;
use crate::cli::record::Record;

// The comments on the variants are their help.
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

/// The text of a format that belongs to no record.
pub(super) struct Brackets {
    /// What comes before the ending if there are no records.
    pub in_place_of_records: &'static str,
    /// What follows the last record, even of a run that fails.
    pub ending: &'static str,
}

impl Format {
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Table => &[],
            Self::Json => &["json"],
            Self::Jsonl => &["jsonl", "ndjson"],
            Self::Csv => &["csv"],
            Self::Bfile => &["bfile"],
            Self::Dot => &["dot", "gv"],
        }
    }

    /// The format that the extension of `path` stands for.
    pub(super) fn of_file(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        for &format in Self::value_variants() {
            if format.extensions().contains(&extension.as_str()) {
                return Ok(format);
            }
        }
        let usual = Self::value_variants().iter().filter_map(|format| format.extensions().first());
        let known = usual.map(|extension| format!(".{extension}")).collect::<Vec<_>>().join(", ");
        refusal(format!("the extension of -o does not tell the format; use one of {known}, or add --format"))
    }

    /// Whether all records must have the same plain cells, so that a list of objects takes a row for each.
    pub fn is_flat(self) -> bool {
        match self {
            Self::Csv => true,
            Self::Table | Self::Json | Self::Jsonl | Self::Bfile | Self::Dot => false,
        }
    }

    pub(super) fn brackets(self) -> Brackets {
        match self {
            Self::Json => Brackets { in_place_of_records: "[", ending: "\n]\n" },
            Self::Table | Self::Jsonl | Self::Csv | Self::Bfile | Self::Dot => {
                Brackets { in_place_of_records: "", ending: "" }
            }
        }
    }
}

/// Turns the records of one output into text.
pub(super) struct RecordWriter {
    pub format: Format,
    pub has_written: bool,
    b_file: BFile,
}

impl RecordWriter {
    pub fn new(format: Format, b_file_field: String) -> Self {
        Self { format, has_written: false, b_file: BFile::new(b_file_field) }
    }

    /// The text of the next record. In the formats that a command writes by itself, that is its `own_text`.
    pub fn text_of(
        &mut self,
        record: &Record,
        own_text: impl FnOnce() -> String,
        observer: &dyn Observer,
    ) -> Result<String> {
        let is_first = !self.has_written;
        let text = match self.format {
            Format::Table | Format::Dot => own_text(),
            Format::Json if is_first => format!("[\n{}", json_object(record)),
            Format::Json => format!(",\n{}", json_object(record)),
            Format::Jsonl => json_object(record) + "\n",
            Format::Csv if is_first => csv_rows::header(record) + &csv_rows::row(record),
            Format::Csv => csv_rows::row(record),
            Format::Bfile => self.b_file.line(record, observer)?,
        };
        self.has_written = true;
        Ok(text)
    }
}

fn json_object(record: &Record) -> String {
    serde_json::to_string(record).expect("a record has a JSON form")
}
