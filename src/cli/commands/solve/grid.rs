//! The winners of every seating at a glance: a row for each seating and a letter for each n, under the digits of n
//! written downward.
//!
//! ```text
//!                1 11
//!    n  1234567890 12
//! AABB  BAAABBABBB AA
//! ```

use std::fmt;

use zeckon::{Seating, Series};

use crate::cli::text::words::{describe, side_letter};

/// Values of n across one panel.
const PANEL_WIDTH: usize = 60;
/// Values of n between two spaces.
const GROUP_WIDTH: usize = 10;

pub struct WinnerGrid {
    /// The game, in words.
    game: String,
    seatings: Vec<Seating>,
    /// The n that are solved for all seatings.
    columns: Vec<GridColumn>,
    /// The winners so far at the next n.
    unfinished: Vec<char>,
}

struct GridColumn {
    n: u64,
    /// The winner's letter for each seating.
    winners: Vec<char>,
}

impl WinnerGrid {
    pub fn new(series: &Series) -> Self {
        Self {
            game: describe(&series.request.game, &Seating::default()),
            seatings: series.seatings.clone(),
            columns: Vec::new(),
            unfinished: Vec::new(),
        }
    }

    /// Takes the winners in the order of the series: each n with each seating.
    pub fn add(&mut self, n: u64, winner: Option<u8>) {
        self.unfinished.push(winner.map_or('-', side_letter));
        if self.unfinished.len() == self.seatings.len() {
            self.columns.push(GridColumn { n, winners: std::mem::take(&mut self.unfinished) });
        }
    }

    fn write_panel(&self, f: &mut fmt::Formatter, panel: &[GridColumn]) -> fmt::Result {
        let seats = self.seatings[0].seats().len();
        let places = panel.iter().map(|column| column.n.to_string().len()).max().unwrap_or(1);
        for place in 0..places {
            let digit = |column: &GridColumn| char::from(format!("{:places$}", column.n).as_bytes()[place]);
            let label = if place + 1 == places { "n" } else { "" };
            writeln!(f, "{label:>seats$}  {}", across(panel, digit))?;
        }
        for (row, seating) in self.seatings.iter().enumerate() {
            writeln!(f, "{seating}  {}", across(panel, |column| column.winners[row]))?;
        }
        Ok(())
    }
}

/// Nothing, if nothing was solved.
impl fmt::Display for WinnerGrid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.columns.is_empty() && self.unfinished.is_empty() {
            return Ok(());
        }
        writeln!(f, "{}: the alliance that can force a win", self.game)?;
        for panel in self.columns.chunks(PANEL_WIDTH) {
            writeln!(f)?;
            self.write_panel(f, panel)?;
        }
        Ok(())
    }
}

/// A character for each column, in groups.
fn across(panel: &[GridColumn], character: impl Fn(&GridColumn) -> char) -> String {
    let groups: Vec<String> = panel.chunks(GROUP_WIDTH).map(|group| group.iter().map(&character).collect()).collect();
    groups.join(" ")
}
