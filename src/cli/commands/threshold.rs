//! The `threshold` command: the last n at which the outcome changes, for one game or a grid of (c,k) games.

use clap::Args;
use serde_json::json;
use zeckon::records::Record;
use zeckon::{Game, Request, Result, SolveQuery, Solver, Threshold, Variant};

use crate::cli::Context;
use crate::cli::args::{CasesArgs, quantity};
use crate::cli::grid::{self, Grid};
use crate::cli::output::{Format, OutputArgs, Schema, Sink};
use crate::cli::text::{TextColumn, TextTable};
use crate::cli::words::team_sizes;

/// Find the last n at which a game's outcome changes, as far as it is searched
#[derive(Args)]
#[command(
    after_help = "--game may give ranges of C and K, and --players may be c+2, the fewest that the theorem covers.

Examples:
  zeckon threshold --game 2,1 --up-to 100
  zeckon threshold --game 1..3,1..2 --up-to 130
  zeckon threshold --game 1..4,2 --players c+2 --up-to 120
  zeckon threshold --teams all:5:3 --up-to 60"
)]
pub struct ThresholdCommand {
    /// Solve every n from 1 to this
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = quantity::limit)]
    up_to: u64,

    #[command(flatten)]
    cases: CasesArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl ThresholdCommand {
    pub fn run(&self, context: &Context) -> Result<()> {
        let requests = self.cases.requests(self.up_to)?;
        let solver = self.cases.search.resources.solver(context)?;
        let mut grid = None;
        if self.cases.grid_of_games().is_some() && self.output.is_usual_latex()? {
            grid = Some(Grid::new(&requests, "a search and a theorem"));
        }
        let schema = grid.as_ref().map_or_else(|| schema(&requests), Grid::schema);
        let mut sink = self.output.check(schema)?.open(context)?;
        for request in &requests {
            solver.admit(request, &SolveQuery)?;
        }
        let outcome = self.write_all(&solver, &requests, grid.as_mut(), &mut sink);
        let kept = grid.map_or(Ok(()), |mut grid| grid.write_rows(&mut sink));
        sink.close(outcome.and(kept))
    }

    fn write_all(
        &self,
        solver: &Solver,
        requests: &[Request],
        mut grid: Option<&mut Grid>,
        sink: &mut Sink,
    ) -> Result<()> {
        let mut table = ThresholdTable::new(self.up_to, requests);
        let may_hide_the_end = matches!(sink.format(), Format::Table | Format::Latex) && self.output.picks_columns();
        for request in requests {
            let (found, outcome) = solver.threshold_so_far(request, self.up_to);
            match (found, &mut grid) {
                (None, _) => {}
                (Some(found), Some(grid)) => {
                    let known = if found.settled { found.holds_from.to_string() } else { found.finding };
                    grid.add(request, &grid::cell(known, found.winner), sink)?;
                }
                (Some(found), None) => {
                    let mut record = found.record(request);
                    if may_hide_the_end && !found.settled {
                        add_the_end(&mut record, &found);
                    }
                    sink.write(&record, || table.row(request, &record))?;
                }
            }
            outcome?;
        }
        Ok(())
    }
}

/// The rows for people. Where a game has several seatings, those whose teams have the same sizes stand together.
struct ThresholdTable {
    table: TextTable,
    /// The game and the sizes of the row above.
    last_group: Option<(Game, String)>,
}

impl ThresholdTable {
    fn new(up_to: u64, requests: &[Request]) -> Self {
        let mut caption = format!(
            "A search of n = 1 to {up_to}. An outcome is settled if the search reaches a published bound or a proof."
        );
        let game = &requests[0].game;
        if game.variant() != Variant::Standard || game.is_misere() {
            let ending = if game.is_misere() { "misère" } else { "normal" };
            caption += &format!("\nVariant {}, {ending} play.", game.variant());
        }
        let has_groups = requests.windows(2).any(|pair| pair[0].game == pair[1].game);
        let mut columns = vec![TextColumn::wide("game", 6)];
        if has_groups {
            let widest = requests.iter().map(|request| team_sizes(&request.seating).len()).max().unwrap_or(0);
            columns.push(TextColumn::wide("teams", widest));
        }
        columns.extend([
            TextColumn::wide("seats", 12),
            TextColumn::narrow("winner_name"),
            TextColumn::narrow("last_exception"),
            TextColumn::narrow("published_bound"),
            TextColumn::narrow("proved_from"),
            TextColumn::wide("finding", format!("unchanged from {up_to} to {up_to}").len()),
        ]);
        Self { table: TextTable::new(caption, columns), last_group: None }
    }

    fn row(&mut self, request: &Request, record: &Record) -> String {
        let sizes = team_sizes(&request.seating);
        let group = Some((request.game.clone(), sizes.clone()));
        let is_new_group = group != self.last_group;
        self.last_group = group;
        let mut shown = record.clone();
        shown.insert("teams".into(), json!(if is_new_group { &sizes } else { " " }));
        self.table.row_of(&shown)
    }
}

fn schema(requests: &[Request]) -> Schema {
    let blank = Threshold::default().record(&requests[0]);
    Schema::about(&requests[0], blank).showing(&["game", "seats", "winner_name", "finding"])
}

/// Whatever its columns, a table shows no unsettled change without the end of the search, since it may go into a paper.
fn add_the_end(record: &mut Record, found: &Threshold) {
    let end = found.checked_up_to;
    record["holds_from"] = json!(format!("{} to {end}", found.holds_from));
    record["last_exception"] =
        json!(format!("{} (up to {end})", found.last_exception.map_or("none".into(), |n| n.to_string())));
}
