//! The record of a position, and its row for people.

use clap::ValueEnum;
use serde_json::{Value, json};
use zeckon::records::{Record, question};
use zeckon::{Entry, Position, Request, Result};

use crate::cli::output::schema::Schema;
use crate::cli::output::sink::Sink;
use crate::cli::text::layout::{TextColumn, TextTable};
use crate::cli::text::words::{LAYER_IN_WORDS, title};

const POSITION_WIDTH: usize = 40;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum PositionValue {
    /// The Grundy value in the two-player game
    Grundy,
    /// moves_to_end: when the winner hurries and the loser stalls
    Depth,
    /// The number of pieces
    Pieces,
    /// Always shown
    Layer,
}

impl PositionValue {
    /// The field that it adds.
    fn field(self) -> Option<&'static str> {
        match self {
            Self::Grundy => Some("grundy"),
            Self::Depth => Some("moves_to_end"),
            Self::Pieces => Some("pieces"),
            Self::Layer => None,
        }
    }

    fn of(self, entry: &Entry) -> Value {
        match self {
            Self::Grundy => json!(entry.grundy()),
            Self::Depth => json!(entry.moves_to_end()),
            Self::Pieces => json!(entry.pieces()),
            Self::Layer => json!(entry.layer()),
        }
    }
}

/// The fields after the question. They are the same for every n, so a smaller one has zeros for the terms that it
/// lacks.
pub struct PositionFields {
    terms: usize,
    added: Vec<PositionValue>,
}

impl PositionFields {
    pub fn new(terms: usize, asked: &[PositionValue]) -> Self {
        let all = PositionValue::value_variants().iter().copied();
        Self { terms, added: all.filter(|value| asked.contains(value) && value.field().is_some()).collect() }
    }

    fn names(&self, terms: usize) -> Vec<String> {
        let counts = (1..=terms).map(|number| format!("s{number}"));
        let added = self.added.iter().filter_map(|value| value.field());
        counts.chain(["layer", "mover_wins"].into_iter().chain(added).map(String::from)).collect()
    }

    fn blank(&self, request: &Request) -> Record {
        let mut record = question(request);
        record.extend(self.names(self.terms).into_iter().map(|name| (name, Value::Null)));
        record
    }

    pub fn schema(&self, request: &Request, has_several_n: bool) -> Schema {
        let names = self.names(self.terms);
        let mut schema = Schema::about(request, self.blank(request)).with_picture();
        if has_several_n {
            schema = schema.showing(&["n"]);
        }
        schema.showing(&names)
    }
}

/// One record that is filled anew for each position, since there may be billions.
pub struct PositionRow<'a> {
    fields: &'a PositionFields,
    record: Record,
    /// The first fields, which stay the same.
    question_fields: usize,
    table: TextTable,
    /// Whether people are shown the position instead of its counts.
    shows_position: bool,
}

impl<'a> PositionRow<'a> {
    /// `gap` comes before the caption.
    pub fn new(request: &Request, fields: &'a PositionFields, gap: &str) -> Result<Self> {
        let terms = request.terms()?;
        // Nearly all of the Bergman game's many counts are 0.
        let shows_position = Position::exponent_of(terms[0]).is_some();
        let shown = fields.names(if shows_position { 0 } else { terms.len() });
        let digits_of_n = request.start.total().to_string().len();
        let mut columns: Vec<TextColumn> = shown.iter().map(|name| TextColumn::wide(name, digits_of_n)).collect();
        let mut caption = format!("{gap}{}", title(request));
        if shows_position {
            columns.insert(0, TextColumn::wide("position", POSITION_WIDTH));
        } else {
            let legend: Vec<String> = shown.iter().zip(&terms).map(|(name, term)| format!("{name}: {term}")).collect();
            caption += &format!("; counts of {}", legend.join(", "));
        }
        let table = TextTable::new(format!("{caption}\n{LAYER_IN_WORDS}"), columns);
        Ok(Self {
            fields,
            record: fields.blank(request),
            question_fields: question(request).len(),
            table,
            shows_position,
        })
    }

    pub fn write(&mut self, sink: &mut Sink, entry: &Entry) -> Result<()> {
        self.fill(entry);
        let Self { record, table, shows_position, .. } = self;
        sink.push(record, || {
            if !*shows_position {
                return table.row_of(record);
            }
            let mut with_position = record.clone();
            with_position.insert("position".into(), json!(entry.position().to_string()));
            table.row_of(&with_position)
        })
    }

    fn fill(&mut self, entry: &Entry) {
        let counts = (0..self.fields.terms).map(|term| json!(entry.counts().get(term).unwrap_or(&0)));
        let added = self.fields.added.iter().map(|value| value.of(entry));
        let values = counts.chain([json!(entry.layer()), json!(entry.mover_wins())]).chain(added);
        for (field, value) in self.record.values_mut().skip(self.question_fields).zip(values) {
            *field = value;
        }
    }
}
