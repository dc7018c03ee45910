//! The `threshold` command: the last n at which the outcome changes, for one game or a grid of (c,k) games.

use std::ops::RangeInclusive;

use clap::Args;
use serde_json::{Value, json};
use zeckon::{Game, Observer, Request, Result, Seating, Solver, Task, Threshold};

use crate::cli::args::game::{GameArgs, seated_request};
use crate::cli::args::quantity;
use crate::cli::args::resources::SearchArgs;
use crate::cli::context::Context;
use crate::cli::errors::refusal;
use crate::cli::output::options::{Offering, OutputArgs};
use crate::cli::output::sink::Sink;
use crate::cli::record::{Record, answer, winner_field};
use crate::cli::text::layout::{TextColumn, TextTable};
use crate::cli::text::words::side_name;

const MAX_GAMES: usize = 10_000;

/// Find the last n at which a game's outcome changes, as far as it is searched
#[derive(Args)]
#[command(
    after_help = "--game may give ranges of C and K, and --players may be c+2, the fewest that the theorem covers.

Examples:
  zeckon threshold --game 2,1 --up-to 100
  zeckon threshold --game 1..3,1..2 --up-to 130
  zeckon threshold --game 1..4,2 --players c+2 --up-to 120
  zeckon threshold --teams AAAABB --up-to 60"
)]
pub struct ThresholdCommand {
    /// Solve every n from 1 to this
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = quantity::limit)]
    up_to: u64,

    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl ThresholdCommand {
    pub fn run(&self, context: &Context) -> Result<()> {
        let requests = self.requests()?;
        let solver = self.search.solver(context)?;
        let mut sink = self.output.check(Offering::Records)?.open(context)?;
        for request in &requests {
            solver.admit(request, Task::Solve)?;
        }
        let outcome = self.write_all(context, &solver, &requests, &mut sink);
        sink.close(outcome)
    }

    /// For each game, the request about the largest n.
    fn requests(&self) -> Result<Vec<Request>> {
        let mut requests = Vec::new();
        for game in self.games()? {
            let mut request = seated_request(&game, &self.seating(&game)?, game.start(self.up_to)?);
            request.engine = self.search.engine;
            requests.push(request);
        }
        Ok(requests)
    }

    fn games(&self) -> Result<Vec<Game>> {
        let grid = match &self.game.game {
            Some(text) if text.contains("..") => GameGrid::parse(text)?,
            _ => return Ok(vec![self.game.game()?]),
        };
        Ok(grid.games()?.into_iter().map(|game| self.game.with_manner_of_play(game)).collect())
    }

    /// The number of players may depend on the game, as `c+2`.
    fn seating(&self, game: &Game) -> Result<Seating> {
        if let Some(players) = &self.game.players
            && let Some(beyond_c) = players.strip_prefix("c+")
            && let Ok(beyond_c) = beyond_c.parse::<u32>()
            && let Some((c, _)) = game.parameters()
        {
            return Seating::players(c as usize + beyond_c as usize);
        }
        self.game.seating()
    }

    fn write_all(&self, context: &Context, solver: &Solver, requests: &[Request], sink: &mut Sink) -> Result<()> {
        let mut table = self.table();
        for request in requests {
            let found = solver.threshold(request, self.up_to)?;
            let record = threshold_record(request, &found);
            sink.write(&record, || table.row_of(&as_shown(&record, &found)))?;
            if !found.settled {
                context.console.note(&format!("warning: for {} {}", request.game, why_unsettled(&found)));
            }
        }
        Ok(())
    }

    fn table(&self) -> TextTable {
        let caption = format!("Checked by search for n = 1 to {}; this proves nothing beyond it.", self.up_to);
        let columns = vec![
            TextColumn::wide("game", 6),
            TextColumn::wide("seats", 12),
            TextColumn::narrow("winner_name"),
            TextColumn::narrow("last_exception"),
            TextColumn::narrow("holds_from"),
            TextColumn::narrow("published_bound"),
            TextColumn::wide("settled", "unsettled".len()),
        ];
        TextTable::new(caption, columns)
    }
}

fn threshold_record(request: &Request, found: &Threshold) -> Record {
    let fields = json!({
        "checked_up_to": found.checked_up_to,
        "winner": winner_field(found.winner),
        "winner_name": side_name(&request.seating, found.winner),
        "last_exception": found.last_exception,
        "holds_from": found.holds_from,
        "published_bound": found.published_bound,
        "settled": found.settled,
    });
    answer(request, fields)
}

/// The table shows no threshold that is not settled, so that nobody copies it into a paper.
fn as_shown(record: &Record, found: &Threshold) -> Record {
    let mut shown = record.clone();
    if !found.settled {
        shown["holds_from"] = Value::Null;
        shown["settled"] = json!("unsettled");
    }
    shown
}

fn why_unsettled(found: &Threshold) -> String {
    match found.published_bound {
        Some(bound) => format!("the search ends below the published bound; raise --up-to to {bound}"),
        None => format!("the final run, from n = {}, is under half the range; raise --up-to", found.holds_from),
    }
}

/// The (c,k) games of `1..8,1..4`.
struct GameGrid {
    c: RangeInclusive<u64>,
    k: RangeInclusive<u64>,
}

impl GameGrid {
    fn parse(text: &str) -> Result<Self> {
        let plain = text.replace(['(', ')'], "");
        if let Some((c, k)) = plain.split_once(',')
            && let Some(c) = rising_range(c)
            && let Some(k) = rising_range(k)
        {
            return Ok(Self { c, k });
        }
        refusal(format!("'{text}' is not a grid of games; write rising ranges such as 1..8,1..4"))
    }

    fn games(&self) -> Result<Vec<Game>> {
        let parameters = self.c.clone().flat_map(|c| self.k.clone().map(move |k| (c, k)));
        if parameters.clone().nth(MAX_GAMES).is_some() {
            return refusal(format!("a grid may have at most {MAX_GAMES} games"));
        }
        parameters.map(|(c, k)| Game::nacci(c, k)).collect()
    }
}

/// `1..8`, `1..=8` or one number.
fn rising_range(text: &str) -> Option<RangeInclusive<u64>> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let first = first.trim().parse().ok()?;
    let last = last.trim_start_matches('=').trim().parse().ok()?;
    if first <= last { Some(first..=last) } else { None }
}
