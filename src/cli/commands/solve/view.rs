//! Solutions as text for people.

use zeckon::records::Record;
use zeckon::{Request, Seating, Series, Solution};

use super::fields::{count_fields, count_fields_of_any};
use super::grid::WinnerGrid;
use crate::cli::text::layout::{LabelledLines, TextColumn, TextTable};
use crate::cli::text::numbers::cell;
use crate::cli::text::words::{describe, devices, grundy_label, title};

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
