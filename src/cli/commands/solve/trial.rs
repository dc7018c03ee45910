//! `solve --strategy`: whether a fixed strategy wins against every reply, and if not, a game that beats it.

use std::fmt;
use std::str::FromStr;
use std::time::Instant;

use serde_json::json;
use zeckon::records::{self, Record};
use zeckon::{Error, Request, Result, Series, Solver, Strategy};

use super::view::{describe_series, leading_columns};
use crate::cli::context::Context;
use crate::cli::errors::refusal;
use crate::cli::output::offering::Offering;
use crate::cli::output::sink::Sink;
use crate::cli::series::answer_each;
use crate::cli::text::layout::{LabelledLines, TextColumn, TextTable};
use crate::cli::text::numbers::cell;
use crate::cli::text::words::title;

const PERFECT_PLAY: &str = "any";

/// How one seat plays: by a fixed strategy, or perfectly.
#[derive(Clone, Copy)]
pub struct SeatPlay(Option<Strategy>);

impl FromStr for SeatPlay {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.trim().eq_ignore_ascii_case(PERFECT_PLAY) {
            return Ok(Self(None));
        }
        match text.parse() {
            Ok(strategy) => Ok(Self(Some(strategy))),
            Err(_) => {
                refusal(format!("'{text}' is not a strategy; write {PERFECT_PLAY} or one such as split-smallest"))
            }
        }
    }
}

impl fmt::Display for SeatPlay {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Some(strategy) => strategy.fmt(f),
            None => f.write_str(PERFECT_PLAY),
        }
    }
}

pub fn offering(series: &Series) -> Offering {
    let offering = Offering::about(&series.request).with(&[
        "winner",
        "winner_name",
        "strategy",
        "strategy_wins",
        "refutation",
        "searched",
        "seconds",
    ]);
    // A b-file has no heading, so in one the winner against a strategy would pass for the game's own.
    let offering = if series.seatings.len() > 1 {
        offering.showing(&["seats"])
    } else {
        offering.with_b_file_of(&["strategy_wins"])
    };
    offering.showing(&["strategy", "n", "winner_name", "strategy_wins"])
}

fn strategies(plays: &[SeatPlay]) -> Vec<Option<Strategy>> {
    plays.iter().map(|play| play.0).collect()
}

/// Refuses strategies that do not suit some seating of `series`, by trying them where play is over at once.
pub fn check(solver: &Solver, series: &Series, plays: &[SeatPlay]) -> Result<()> {
    let mut request = series.request.clone();
    request.start = request.game.start(1)?;
    for seating in &series.seatings {
        if seating.seats().len() != plays.len() {
            return refusal(format!("--strategy needs a name for each seat of {seating}; any stands for perfect play"));
        }
        request.seating = seating.clone();
        solver.test_fixed_strategies(&request, &strategies(plays))?;
    }
    Ok(())
}

/// Tests the strategies of `plays`, one for each seat, in each game of `series`.
pub fn run(context: &Context, solver: &Solver, series: &Series, plays: &[SeatPlay], sink: &mut Sink) -> Result<()> {
    let strategies = strategies(plays);
    let names = plays.iter().map(SeatPlay::to_string).collect::<Vec<_>>().join(",");
    let is_single = series.has_one_start() && series.seatings.len() == 1;
    let mut table = table(series, &names);
    let test = |request: &Request| {
        let began = Instant::now();
        let trial = solver.test_fixed_strategies(request, &strategies)?;
        Ok(records::trial(request, &names, &trial, began.elapsed().as_secs_f64()))
    };
    answer_each(context, series, test, |request, record| {
        sink.write(
            &record,
            || if is_single { in_full(request, &names, &record) } else { table_row(&mut table, &record) },
        )
    })
}

fn table(series: &Series, names: &str) -> TextTable {
    let mut columns = leading_columns(series);
    columns.extend([
        TextColumn::narrow("strategy_wins"),
        TextColumn::wide("searched", 11),
        TextColumn::narrow("refutation"),
    ]);
    TextTable::new(format!("{}, played by {names}", describe_series(series)), columns)
}

/// A long refutation is cut short.
fn table_row(table: &mut TextTable, record: &Record) -> String {
    const MOST_MOVES: usize = 5;
    let mut shown = record.clone();
    if let Some(line) = record["refutation"].as_str() {
        let moves: Vec<&str> = line.split(", ").collect();
        if moves.len() > MOST_MOVES {
            shown["refutation"] = json!(format!("{}, ... ({} moves)", moves[..MOST_MOVES].join(", "), moves.len()));
        } else if line.is_empty() {
            shown["refutation"] = json!("no move is left");
        }
    }
    table.row_of(&shown)
}

fn in_full(request: &Request, names: &str, record: &Record) -> String {
    let mut lines = LabelledLines::default();
    lines.add("winner", cell(&record["winner_name"]));
    let verdict = match record["refutation"].as_str() {
        Some(line) => {
            lines.add("refutation", if line.is_empty() { "no move is left" } else { line });
            "can be beaten"
        }
        None => "wins against every reply",
    };
    lines.add("positions searched", cell(&record["searched"]));
    format!("{}, played by {names}: the strategy {verdict}.\n{lines}", title(request))
}
