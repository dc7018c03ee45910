//! The formats: their names, their extensions, and how each writes a record.

use std::path::Path;

use clap::ValueEnum;
use zeckon::files::DraftComparison;
use zeckon::records::Record;
use zeckon::{Observer, Result};

use super::b_file::BFile;
use super::{csv_rows, drafts, latex};
use crate::cli::errors::refusal;
use crate::cli::text::layout::TextTable;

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
    /// A booktabs table of the main fields, for a paper
    Latex,
    /// For the OEIS: `n value` on each line
    Bfile,
    /// Graphviz, for the graph command
    Dot,
}

impl Format {
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Table => &[],
            Self::Json => &["json"],
            Self::Jsonl => &["jsonl", "ndjson"],
            Self::Csv => &["csv"],
            Self::Latex => &["tex"],
            Self::Bfile => &["bfile"],
            Self::Dot => &["dot", "gv"],
        }
    }

    /// The format that the name of `path` stands for.
    pub(super) fn of_file(path: &Path) -> Result<Self> {
        if is_named_as_in_the_oeis(path) {
            return Ok(Self::Bfile);
        }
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
            Self::Csv | Self::Latex => true,
            Self::Table | Self::Json | Self::Jsonl | Self::Bfile | Self::Dot => false,
        }
    }

    /// What comes before the records, of which `first` is the first or, if there are none, a blank.
    pub(super) fn opening(self, first: &Record) -> String {
        match self {
            Self::Json => "[".into(),
            Self::Csv => csv_rows::header(first),
            Self::Latex => latex::heading(first),
            Self::Table | Self::Jsonl | Self::Bfile | Self::Dot => String::new(),
        }
    }

    pub(super) fn comparison_of_drafts(self) -> DraftComparison {
        match self {
            Self::Json | Self::Jsonl => drafts::repeats_json,
            Self::Csv => drafts::repeats_csv,
            Self::Table | Self::Latex | Self::Bfile | Self::Dot => drafts::repeats_lines,
        }
    }

    /// What follows the last record, even of a run that fails.
    pub(super) fn ending(self) -> &'static str {
        match self {
            Self::Json => "\n]\n",
            Self::Latex => latex::ENDING,
            Self::Table | Self::Jsonl | Self::Csv | Self::Bfile | Self::Dot => "",
        }
    }
}

/// Such as `b389619.txt`.
fn is_named_as_in_the_oeis(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let number = name.strip_prefix('b').and_then(|rest| rest.strip_suffix(".txt")).unwrap_or_default();
    !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())
}

/// Turns the records of one output into text.
pub(super) struct RecordWriter {
    pub format: Format,
    has_written: bool,
    b_file: BFile,
    /// For people who pick their own columns.
    table: Option<TextTable>,
}

impl RecordWriter {
    pub fn new(format: Format, b_file_field: String) -> Self {
        Self { format, has_written: false, b_file: BFile::new(b_file_field), table: None }
    }

    /// The text of the next record.
    pub fn text_of(&mut self, record: &Record, observer: &dyn Observer) -> Result<String> {
        let text = match self.format {
            Format::Table | Format::Dot => {
                self.table.get_or_insert_with(|| TextTable::fitted_to(record)).row_of(record)
            }
            Format::Json if self.has_written => format!(",\n{}", json_object(record)),
            Format::Json => format!("\n{}", json_object(record)),
            Format::Jsonl => json_object(record) + "\n",
            Format::Csv => csv_rows::row(record),
            Format::Latex => latex::row(record),
            Format::Bfile => self.b_file.line(record, observer)?,
        };
        let is_first = !std::mem::replace(&mut self.has_written, true);
        Ok(if is_first { self.format.opening(record) + &text } else { text })
    }
}

fn json_object(record: &Record) -> String {
    serde_json::to_string(record).expect("a record has a JSON form")
}
