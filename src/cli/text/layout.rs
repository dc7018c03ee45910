//! Text in columns: a list of labelled values for one result, and a table for many.
//!
//! A row of a table is shown when its n is solved, which may be hours before the next. So no column can wait to learn
//! its widest cell, and each has a width that is fixed in advance.

use std::fmt;

use zeckon::records::Record;
use zeckon::text::harmless;

use super::numbers::{FIELDS_OF_NAMES, cell, probability, upper_bound};

/// Indented lines of a label and a value, with the values under each other.
#[derive(Default)]
pub struct LabelledLines(Vec<LabelledLine>);

struct LabelledLine {
    label: String,
    value: String,
}

impl LabelledLines {
    pub fn add(&mut self, label: impl ToString, value: impl ToString) {
        self.0.push(LabelledLine { label: label.to_string(), value: value.to_string() });
    }
}

impl fmt::Display for LabelledLines {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let width = self.0.iter().map(|line| line.label.chars().count()).max().unwrap_or(0);
        for LabelledLine { label, value } in &self.0 {
            writeln!(f, "  {label:width$}  {value}")?;
        }
        Ok(())
    }
}

pub struct TextColumn {
    /// As a field is named. Its heading has spaces for the underscores.
    name: String,
    width: usize,
}

impl TextColumn {
    /// As wide as its name.
    pub fn narrow(name: &str) -> Self {
        Self::wide(name, 0)
    }

    /// At least `width` wide.
    pub fn wide(name: &str, width: usize) -> Self {
        Self { name: name.to_owned(), width: width.max(name.len()) }
    }

    fn cell_in(&self, record: &Record) -> String {
        let value = &record[&self.name];
        if let Some(name) = value.as_str()
            && FIELDS_OF_NAMES.contains(&self.name.as_str())
        {
            return harmless(name).into();
        }
        match (self.name.as_str(), value.as_f64()) {
            ("seconds", Some(seconds)) => format!("{seconds:.3}"),
            ("probability", Some(real)) => probability(real),
            ("relative_error", Some(bound)) => upper_bound(bound),
            _ => cell(value),
        }
    }
}

/// Right-aligned columns. The first row brings the caption and the columns' headings with it.
pub struct TextTable {
    columns: Vec<TextColumn>,
    /// With its end of line, until it is shown.
    caption: Option<String>,
}

impl TextTable {
    pub fn new(caption: String, columns: Vec<TextColumn>) -> Self {
        Self { columns, caption: Some(caption + "\n") }
    }

    /// One without a caption, whose columns are the fields of its `first` record, with room for longer cells.
    pub fn fitted_to(first: &Record) -> Self {
        const SPARE_WIDTH: usize = 6;
        let column = |(name, value): (&String, _)| TextColumn::wide(name, cell(value).chars().count() + SPARE_WIDTH);
        Self { columns: first.iter().map(column).collect(), caption: Some(String::new()) }
    }

    pub fn row(&mut self, cells: &[String]) -> String {
        let row = self.line(cells);
        let Some(caption) = self.caption.take() else { return row };
        let headings: Vec<String> = self.columns.iter().map(|column| column.name.replace('_', " ")).collect();
        format!("{caption}{}{row}", self.line(&headings))
    }

    /// The row of the fields that the columns are named after.
    pub fn row_of(&mut self, record: &Record) -> String {
        let cells: Vec<String> = self.columns.iter().map(|column| column.cell_in(record)).collect();
        self.row(&cells)
    }

    fn line(&self, cells: &[String]) -> String {
        let mut padded = Vec::with_capacity(cells.len());
        for (cell, column) in cells.iter().zip(&self.columns) {
            padded.push(format!("{cell:>width$}", width = column.width));
        }
        padded.join("  ") + "\n"
    }
}
