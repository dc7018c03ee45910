//! The thresholds of a grid of (c,k) games as a table for a paper: a row for each c and seating, and a column for each
//! k.

use serde_json::json;
use zeckon::records::Record;
use zeckon::{Request, Result, Threshold};

use crate::cli::output::offering::Offering;
use crate::cli::output::sink::Sink;
use crate::cli::record::record;
use crate::cli::text::words::side_letter;

const UNSETTLED: &str = "?";

pub struct ThresholdGrid {
    /// The columns, from `c` on.
    fields: Vec<String>,
    last_k: u64,
    /// How many rows each c has.
    seatings: usize,
    /// Those of the c that is being searched.
    rows: Vec<Record>,
    /// The thresholds so far.
    cells: usize,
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
        Self { fields, last_k, seatings, rows: Vec::new(), cells: 0 }
    }

    pub fn offering(&self) -> Offering {
        Offering::default().with(&self.fields).showing(&self.fields)
    }

    /// Takes the thresholds in the order of their requests, and writes each row when it is full.
    pub fn add(&mut self, request: &Request, found: &Threshold, sink: &mut Sink) -> Result<()> {
        let (c, k) = parameters(request);
        let seating = self.cells % self.seatings;
        self.cells += 1;
        if seating == self.rows.len() {
            self.rows.push(record(json!({ "c": c, "seats": request.seating.to_string() })));
        }
        let winner = found.winner.map_or("nobody".into(), |side| side_letter(side).to_string());
        let cell = json!(if found.settled { format!("{} ({winner})", found.holds_from) } else { UNSETTLED.into() });
        self.rows[seating].insert(column_of(k), cell);
        if k < self.last_k {
            return Ok(());
        }
        if !sink.has_records() {
            sink.push_text(&comment(request, found))?;
        }
        sink.write(&self.rows[seating], String::new)?;
        if seating + 1 == self.seatings {
            self.rows.clear();
        }
        Ok(())
    }
}

fn comment(request: &Request, found: &Threshold) -> String {
    let ending = if request.game.is_misere() { "misere" } else { "normal" };
    format!(
        "% Variant {}, {ending} play: the n from which the side in brackets wins, up to n = {}. \
         A {UNSETTLED} is not settled.\n",
        request.game.variant(),
        found.checked_up_to,
    )
}
