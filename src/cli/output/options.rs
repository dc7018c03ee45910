//! The options that choose an output, and whether they fit a command.

use std::path::{Path, PathBuf};

use clap::Args;
use zeckon::Result;

use super::format::{Format, RecordWriter};
use super::outlet::Outlet;
use super::sink::Sink;
use crate::cli::context::Context;
use crate::cli::errors::refusal;

const USUAL_FIELD: &str = "winner";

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

/// What a command has to write, which decides the formats that fit it.
#[derive(Clone, Copy)]
pub enum Offering<'a> {
    Records,
    /// A record for each n. A b-file may show one of these fields.
    Integers(&'a [&'a str]),
    /// The edges of a graph, which can also be written as DOT.
    Edges,
}

/// Options that fit their command. Nothing is touched until they are opened.
pub struct CheckedOutput<'a> {
    format: Format,
    b_file_field: &'a str,
    /// None for standard output.
    file: Option<&'a Path>,
}

impl OutputArgs {
    pub fn check(&self, offering: Offering) -> Result<CheckedOutput<'_>> {
        let file = self.output.as_deref().filter(|path| *path != "-");
        let format = match (self.format, file) {
            (Some(format), _) => format,
            (None, Some(path)) => Format::of_file(path)?,
            (None, None) => Format::Table,
        };
        if format == Format::Dot && !matches!(offering, Offering::Edges) {
            return refusal(
                "only the edges of the graph command can be written as DOT; use another format, such as csv",
            );
        }
        let b_file_field = self.b_file_field(format, offering)?;
        Ok(CheckedOutput { format, b_file_field, file })
    }

    fn b_file_field(&self, format: Format, offering: Offering) -> Result<&str> {
        let field = self.field.as_deref().unwrap_or(USUAL_FIELD);
        if format != Format::Bfile && self.field.is_none() {
            return Ok(field);
        }
        let Offering::Integers(integers) = offering else {
            return refusal(
                "a b-file holds one integer for each n, which this request does not give; use csv, with no --field",
            );
        };
        if format != Format::Bfile {
            return refusal("--field picks the value of a b-file; add --format bfile");
        }
        if !integers.contains(&field) {
            let choices = integers.join(", ");
            return refusal(format!("a b-file needs an integer field of this request; give --field one of {choices}"));
        }
        Ok(field)
    }
}

impl CheckedOutput<'_> {
    pub fn open(self, context: &Context) -> Result<Sink> {
        let outlet = Outlet::open(context, self.file, self.format.brackets().ending)?;
        let writer = RecordWriter::new(self.format, self.b_file_field.to_owned());
        Ok(Sink::new(writer, outlet, context.console.clone()))
    }
}
