//! The options that choose an output, and whether they fit a command.

use std::path::{Path, PathBuf};

use clap::Args;
use zeckon::Result;

use super::format::{Format, RecordWriter};
use super::outlet::Outlet;
use super::schema::Schema;
use super::shaping::Shaping;
use super::sink::Sink;
use crate::cli::context::Context;
use crate::cli::errors::refusal;
use crate::cli::picture_format::PictureFormat;

const USUAL_FIELD: &str = "winner";

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// [default: table, or what the name after -o says]
    #[arg(long)]
    format: Option<Format>,

    /// Write only these fields, in this order, such as n,winner
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    columns: Option<Vec<String>>,

    /// The integer field of a b-file [default: winner]
    #[arg(long)]
    field: Option<String>,

    /// Write to FILE.partial, which becomes FILE when whole. The name of a picture means --plot
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

/// Options that fit their command. Nothing is touched until they are opened.
pub struct CheckedOutput<'a> {
    format: Format,
    shaping: Shaping,
    b_file_field: &'a str,
    /// None for standard output.
    file: Option<&'a Path>,
}

impl OutputArgs {
    /// The file of `-o`, if that stands for `--plot`.
    pub fn picture(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| self.format.is_none() && PictureFormat::of_file(path).is_some())
    }

    /// The file of the records; None for standard output.
    fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != "-" && self.picture().is_none())
    }

    pub fn format(&self) -> Result<Format> {
        match (self.format, self.file()) {
            (Some(format), _) => Ok(format),
            (None, Some(path)) => Format::of_file(path),
            (None, None) => Ok(Format::Table),
        }
    }

    /// Whether `--field` or `--columns` names this field.
    pub fn names(&self, field: &str) -> bool {
        self.field.iter().chain(self.columns.iter().flatten()).any(|name| name == field)
    }

    pub fn picks_columns(&self) -> bool {
        self.columns.is_some()
    }

    /// For a command whose picture may be all that is wanted.
    pub fn asks_for_records(&self) -> bool {
        self.format.is_some() || self.picks_columns() || (self.output.is_some() && self.picture().is_none())
    }

    pub fn check(&self, schema: Schema) -> Result<CheckedOutput<'_>> {
        if self.picture().is_some() && !schema.has_picture {
            return refusal("this request has no picture; give -o the name of records, such as out.csv");
        }
        let format = self.format()?;
        if format == Format::Dot && !schema.is_of_edges {
            return refusal(
                "only the edges of the graph command can be written as DOT; use another format, such as csv",
            );
        }
        let b_file_field = self.b_file_field(format, &schema)?;
        let columns = self.columns(format, &schema)?;
        let needs_rows = format.is_flat() || (format == Format::Table && columns.is_some());
        Ok(CheckedOutput {
            format,
            shaping: Shaping::new(schema, columns, needs_rows),
            b_file_field,
            file: self.file(),
        })
    }

    fn columns(&self, format: Format, schema: &Schema) -> Result<Option<Vec<String>>> {
        match (&self.columns, format) {
            (Some(_), Format::Bfile) => refusal("a b-file has n and one --field; leave out --columns"),
            (Some(_), Format::Dot) => refusal("DOT has no columns; leave out --columns"),
            (Some(typed), _) => schema.columns_named(typed).map(Some),
            (None, Format::Latex) => Ok(Some(schema.main_fields.clone())),
            (None, _) => Ok(None),
        }
    }

    fn b_file_field(&self, format: Format, schema: &Schema) -> Result<&str> {
        let field = self.field.as_deref().unwrap_or(USUAL_FIELD);
        if format != Format::Bfile && self.field.is_none() {
            return Ok(field);
        }
        let Some(integers) = &schema.integers else {
            return refusal(
                "a b-file holds one integer for each n, which this request does not give; use csv, with no --field",
            );
        };
        if format != Format::Bfile {
            return refusal("--field picks the value of a b-file; add --format bfile");
        }
        if !integers.iter().any(|name| name == field) {
            let choices = integers.join(", ");
            return refusal(format!("a b-file needs an integer field of this request; give --field one of {choices}"));
        }
        Ok(field)
    }
}

impl CheckedOutput<'_> {
    pub fn shows_own_text(&self) -> bool {
        self.shaping.shows_own_text(self.format)
    }

    pub fn open(self, context: &Context) -> Result<Sink> {
        let outlet = Outlet::open(context, self.file, self.format)?;
        let writer = RecordWriter::new(self.format, self.b_file_field.to_owned());
        Ok(Sink::new(writer, self.shaping, outlet, context.console.clone()))
    }
}
