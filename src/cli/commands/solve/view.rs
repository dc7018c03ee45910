//! Solutions as text for people, and which of their fields say something about a game.
//!
//! # The grid of winners
//!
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

use zeckon::records::{self, Record};
use zeckon::{Request, Result, Seating, Series, Side, Solution, SolveQuery, Stats, Variant};

use crate::cli::output::{CheckedOutput, OutputArgs, Schema};
use crate::cli::refusal;
use crate::cli::text::{LabelledLines, TextColumn, TextTable, cell};
use crate::cli::words::{describe, devices, grouped_by_sizes, grundy_label, has_two_sides, team_sizes, title};

const TERMINAL_POSITIONS: &str = "terminal_positions";
/// Values of n across one panel.
const PANEL_WIDTH: usize = 60;
/// Values of n between two spaces.
const GROUP_WIDTH: usize = 10;
const NOBODY: char = '-';

/// The fields that count something, of those that say something about `request`.
fn count_fields(request: &Request) -> Vec<String> {
    let mut names = Vec::from(["positions", "moves", "losing_positions", TERMINAL_POSITIONS].map(String::from));
    names.extend(records::fields(&request.stats.then(Stats::default)).into_iter().map(|(name, _)| name));
    names.retain(|name| match name.as_str() {
        "losing_positions" | "best_play_length" => request.seating.is_two_players(),
        // A (c,k) game has one end, unless it has a black hole.
        TERMINAL_POSITIONS => {
            request.game.parameters().is_none() || matches!(request.game.variant(), Variant::BlackHole(_))
        }
        "grundy" => !request.game.is_misere(),
        _ => true,
    });
    names
}

/// The [`count_fields`] that some seating of `series` gives a value. Two seats give the most.
fn count_fields_of_any(series: &Series) -> Vec<String> {
    let mut request = series.request.clone();
    if let Some(seating) = series.seatings.iter().find(|seating| seating.is_two_players()) {
        request.seating = seating.clone();
    }
    count_fields(&request)
}

pub fn check_output<'a>(output: &'a OutputArgs, series: &Series) -> Result<CheckedOutput<'a>> {
    let plain = count_fields_of_any(series);
    let mut with_stats = series.clone();
    with_stats.request.stats = true;
    match count_fields_of_any(&with_stats).iter().find(|name| output.names(name) && !plain.contains(name)) {
        Some(field) => refusal(format!("{field} is found only with --stats; add it")),
        None => output.check(schema(series)),
    }
}

fn schema(series: &Series) -> Schema {
    let schema = Schema::of(&SolveQuery, &series.request);
    let counts = count_fields_of_any(series);
    if series.seatings.len() > 1 {
        let schema = schema.showing(&["seats", "n", "winner_name"]);
        return if series.request.stats { schema.showing(&counts) } else { schema };
    }
    let mut integers = [&["winner".to_owned()], &counts[..]].concat();
    if !counts.iter().any(|name| name == TERMINAL_POSITIONS) {
        integers.push(TERMINAL_POSITIONS.into());
    }
    schema.showing(&["n", "winner_name"]).showing(&counts).with_b_file_of(&integers)
}

pub enum SolveView {
    /// One start, with a line for each field.
    InFull,
    /// A row for each n and seating.
    Rows(TextTable),
    /// The winners alone, of many seatings. It is shown when all are solved.
    Grid(WinnerGrid),
}

impl SolveView {
    pub fn of(series: &Series) -> Self {
        let has_more_to_show = series.request.stats || series.request.double_check;
        match series.seatings.len() {
            1 if series.has_one_start() => Self::InFull,
            2.. if !has_more_to_show => Self::Grid(WinnerGrid::new(series)),
            _ => Self::Rows(table(series)),
        }
    }

    /// What is shown as soon as `request` is solved.
    pub fn text(&mut self, request: &Request, solution: &Solution, record: &Record) -> String {
        match self {
            Self::InFull => in_full(request, solution, record),
            Self::Rows(table) => table.row_of(record),
            Self::Grid(grid) => {
                grid.add(request.start.total(), solution.winner);
                String::new()
            }
        }
    }

    /// What is shown after the last solution.
    pub fn closing_text(&self) -> String {
        match self {
            Self::InFull | Self::Rows(_) => String::new(),
            Self::Grid(grid) => grid.to_string(),
        }
    }
}

/// The game, with its seating if it has only one.
pub fn describe_series(series: &Series) -> String {
    match &series.seatings[..] {
        [seating] => describe(&series.request.game, seating),
        _ => describe(&series.request.game, &Seating::default()),
    }
}

/// The n, the seating if there are several, and the winner.
pub fn leading_columns(series: &Series) -> Vec<TextColumn> {
    let mut columns = vec![TextColumn::wide("n", 6)];
    if series.seatings.len() > 1 {
        let most_seats = series.seatings.iter().map(|seating| seating.seats().len()).max().unwrap_or(0);
        columns.push(TextColumn::wide("seats", most_seats));
    }
    columns.push(TextColumn::narrow("winner_name"));
    columns
}

fn table(series: &Series) -> TextTable {
    let request = &series.request;
    let mut caption = describe_series(series);
    let counts = count_fields_of_any(series);
    if counts.iter().any(|name| name == "grundy") && !series.seatings.iter().all(Seating::is_two_players) {
        caption += "; grundy is of the two-player game";
    }
    let mut columns = leading_columns(series);
    for name in counts.iter().map(String::as_str) {
        columns.push(match name {
            "positions" => TextColumn::wide(name, 17),
            "moves" => TextColumn::wide(name, 18),
            _ => TextColumn::narrow(name),
        });
    }
    columns.extend([TextColumn::narrow("engine"), TextColumn::narrow("devices"), TextColumn::wide("seconds", 8)]);
    if request.double_check {
        columns.push(TextColumn::narrow("unchecked"));
    }
    TextTable::new(caption, columns)
}

fn in_full(request: &Request, solution: &Solution, record: &Record) -> String {
    let mut lines = LabelledLines::default();
    lines.add("decomposition", solution.decomposition.to_sum());
    for name in count_fields(request).iter().map(String::as_str).chain(["checked_by", "unchecked"]) {
        if let Some(value) = record.get(name)
            && !value.is_null()
        {
            lines.add(label(name, request), cell(value));
        }
    }
    let devices = devices(solution.device, solution.devices.as_deref());
    lines.add("time", format!("{:.3} s, by the {} engine on {devices}", solution.seconds, solution.engine));
    format!("{}: {} has a winning strategy.\n{lines}", title(request), solution.winner_name)
}

fn label(field: &str, request: &Request) -> String {
    match field {
        "unchecked" => "not checked".into(),
        "grundy" => grundy_label(&request.seating).into(),
        _ => field.replace('_', " "),
    }
}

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

    fn new(series: &Series) -> Self {
        let game = describe(&series.request.game, &Seating::default());
        let caption = if series.seatings.iter().all(has_two_sides) {
            format!("{game}: the alliance that can force a win")
        } else {
            format!("{game}: the side that can force a win, or {NOBODY} where nobody can")
        };
        Self { caption, rows: rows_of(&series.seatings), columns: Vec::new(), unfinished: Vec::new() }
    }

    /// Takes the winners in the order of the series: each n with each seating.
    fn add(&mut self, n: u64, winner: Option<Side>) {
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
