//! Solutions as text for people.

use zeckon::{Request, Series, Solution};

use super::fields::{Statistic, count_fields};
use super::grid::WinnerGrid;
use crate::cli::record::Record;
use crate::cli::text::layout::{LabelledLines, TextColumn, TextTable};
use crate::cli::text::numbers::cell;
use crate::cli::text::words::{decomposition, describe, grundy_label, has_two_seats, side_name, title};

pub enum SolveView {
    /// One start, with a line for each field.
    InFull,
    /// A row for each n.
    Rows(TextTable),
    /// Every seating. It is shown when all are solved.
    Grid(WinnerGrid),
}

impl SolveView {
    pub fn of_one_seating(series: &Series) -> Self {
        if series.has_one_start() { Self::InFull } else { Self::Rows(table(&series.request)) }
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

fn table(request: &Request) -> TextTable {
    let mut caption = describe(&request.game, &request.seating);
    let counts = count_fields(request);
    if counts.contains(&Statistic::Grundy.name()) && !has_two_seats(&request.seating) {
        caption += "; grundy is of the two-player game";
    }
    let mut columns = vec![TextColumn::wide("n", 6), TextColumn::narrow("winner_name")];
    for name in counts {
        columns.push(match name {
            "positions" => TextColumn::wide(name, 17),
            "moves" => TextColumn::wide(name, 18),
            _ => TextColumn::narrow(name),
        });
    }
    columns.extend([TextColumn::narrow("engine"), TextColumn::narrow("device"), TextColumn::wide("seconds", 8)]);
    if request.double_check {
        columns.push(TextColumn::narrow("unchecked"));
    }
    TextTable::new(caption, columns)
}

fn in_full(request: &Request, solution: &Solution, record: &Record) -> String {
    let mut lines = LabelledLines::default();
    lines.add("decomposition", decomposition(request));
    for name in count_fields(request).into_iter().chain(["checked_by", "unchecked"]) {
        if let Some(value) = record.get(name)
            && !value.is_null()
        {
            lines.add(label(name, request), cell(value));
        }
    }
    lines.add("time", format!("{:.3} s, by the {} engine on {}", solution.seconds, solution.engine, solution.device));
    let winner = side_name(&request.seating, solution.winner);
    format!("{}: {winner} has a winning strategy.\n{lines}", title(request))
}

fn label(field: &str, request: &Request) -> String {
    match field {
        "unchecked" => "not checked".into(),
        _ if field == Statistic::Grundy.name() => grundy_label(&request.seating).into(),
        _ => field.replace('_', " "),
    }
}
