//! The winners of many seatings at a glance: a row for each seating and a letter for each n, under the digits of n
//! written downward. Seatings whose teams have the same sizes stand together.
//!
//! ```text
//!                       1 11
//!           n  1234567890 12
//! 2 + 2  AABB  BAAABBABBB AA
//!        ABAB  BABBBBBBBB BB
//! ```

use std::fmt;

use zeckon::{Seating, Series, Side};

use crate::cli::text::words::{describe, grouped_by_sizes, has_two_sides, team_sizes};

/// Values of n across one panel.
const PANEL_WIDTH: usize = 60;
/// Values of n between two spaces.
const GROUP_WIDTH: usize = 10;
const NOBODY: char = '-';

pub struct WinnerGrid {
    caption: String,
    rows: Vec<GridRow>,
    /// The n that are solved for all seatings.
    columns: Vec<GridColumn>,
    /// The winners so far at the next n.
    unfinished: Vec<char>,
}

struct GridRow {
    /// The seating, after the sizes of its teams if it is the first of them.
    label: String,
    /// The seating's place among the seatings of the series.
    place: usize,
}

struct GridColumn {
    n: u64,
    /// The winner's letter for each seating of the series.
    winners: Vec<char>,
}

fn rows_of(seatings: &[Seating]) -> Vec<GridRow> {
    let seats = seatings.iter().map(|seating| seating.seats().len()).max().unwrap_or(0);
    let mut rows = Vec::new();
    let mut sizes_above = String::new();
    for seating in grouped_by_sizes(seatings.to_vec()) {
        let sizes = team_sizes(&seating);
        let label = format!("{}  {:>seats$}", if sizes == sizes_above { "" } else { &sizes }, seating.to_string());
        let place = seatings.iter().position(|listed| *listed == seating).expect("they are only reordered");
        rows.push(GridRow { label, place });
        sizes_above = sizes;
    }
    rows
}

impl WinnerGrid {
    /// At most what it keeps of one result, and then prints: a letter, and its share of a column of two.
    pub const RESULT_BYTES: u64 = 64;

    pub fn new(series: &Series) -> Self {
        let game = describe(&series.request.game, &Seating::default());
        let caption = if series.seatings.iter().all(has_two_sides) {
            format!("{game}: the alliance that can force a win")
        } else {
            format!("{game}: the side that can force a win, or {NOBODY} where nobody can")
        };
        Self { caption, rows: rows_of(&series.seatings), columns: Vec::new(), unfinished: Vec::new() }
    }

    /// Takes the winners in the order of the series: each n with each seating.
    pub fn add(&mut self, n: u64, winner: Option<Side>) {
        self.unfinished.push(winner.map_or(NOBODY, Side::letter));
        if self.unfinished.len() == self.rows.len() {
            self.columns.push(GridColumn { n, winners: std::mem::take(&mut self.unfinished) });
        }
    }

    fn write_panel(&self, f: &mut fmt::Formatter, panel: &[GridColumn]) -> fmt::Result {
        let width = self.rows.iter().map(|row| row.label.len()).max().unwrap_or(0);
        let places = panel.iter().map(|column| column.n.to_string().len()).max().unwrap_or(1);
        for place in 0..places {
            let digit = |column: &GridColumn| char::from(format!("{:places$}", column.n).as_bytes()[place]);
            let label = if place + 1 == places { "n" } else { "" };
            writeln!(f, "{label:>width$}  {}", across(panel, digit))?;
        }
        for row in &self.rows {
            writeln!(f, "{:>width$}  {}", row.label, across(panel, |column| column.winners[row.place]))?;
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
        writeln!(f, "{}", self.caption)?;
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
