//! The thresholds of a grid of (c,k) games as a table for a paper: a row for each c and seating, and a column for each
//! k.

use serde_json::{Value, json};
use zeckon::records::{Record, fields};
use zeckon::{Request, Result, Threshold};

use crate::cli::output::schema::Schema;
use crate::cli::output::sink::Sink;

pub struct ThresholdGrid {
    /// The columns, from `c` on.
    fields: Vec<String>,
    last_k: u64,
    /// How many rows each c has.
    seatings: usize,
    /// The rows of the c that is being searched.
    rows: Vec<Record>,
    /// The thresholds in those rows.
    cells: usize,
    /// What stands before the first row.
    comment: String,
}

fn parameters(request: &Request) -> (u64, u64) {
    request.game.parameters().expect("a grid has only (c,k) games")
}

fn column_of(k: u64) -> String {
    format!("k = {k}")
}

impl ThresholdGrid {
    /// `requests` are in the order of c, then of k, and then of the seatings.
    pub fn new(requests: &[Request]) -> Self {
        let (_, first_k) = parameters(&requests[0]);
        let (_, last_k) = parameters(&requests[requests.len() - 1]);
        let mut fields = vec!["c".into(), "seats".into()];
        fields.extend((first_k..=last_k).map(column_of));
        let seatings = requests.iter().take_while(|request| request.game == requests[0].game).count();
        Self { fields, last_k, seatings, rows: Vec::new(), cells: 0, comment: comment(&requests[0]) }
    }

    pub fn schema(&self) -> Schema {
        Schema::new(self.fields.iter().map(|name| (name.clone(), Value::Null)).collect()).showing(&self.fields)
    }

    /// Takes the thresholds in the order of their requests, and writes the rows of each c when they are full.
    pub fn add(&mut self, request: &Request, found: &Threshold, sink: &mut Sink) -> Result<()> {
        let (c, k) = parameters(request);
        let seating = self.cells % self.seatings;
        self.cells += 1;
        if seating == self.rows.len() {
            self.rows.push(fields(&json!({ "c": c, "seats": request.seating.to_string() })));
        }
        let winner = found.winner.map_or("nobody".into(), |side| side.letter().to_string());
        let known = if found.settled { found.holds_from.to_string() } else { found.finding.clone() };
        self.rows[seating].insert(column_of(k), json!(format!("{known} ({winner})")));
        if k == self.last_k && seating + 1 == self.seatings {
            self.write_rows(sink)?;
        }
        Ok(())
    }

    /// Writes the rows that have been begun. If the run has ended early, their last cells are empty.
    pub fn write_rows(&mut self, sink: &mut Sink) -> Result<()> {
        self.cells = 0;
        for mut row in std::mem::take(&mut self.rows) {
            for field in &self.fields {
                row.entry(field).or_insert(Value::Null);
            }
            sink.push_text(&std::mem::take(&mut self.comment))?;
            sink.write(&row, String::new)?;
        }
        Ok(())
    }
}

fn comment(request: &Request) -> String {
    let ending = if request.game.is_misere() { "misere" } else { "normal" };
    format!(
        "% Variant {}, {ending} play. The side in brackets wins for every n from a lone number on, by a search and a \
         published theorem.\n",
        request.game.variant(),
    )
}
