//! The `rules` command: the terms and the moves of a game at one total.

use clap::Args;
use zeckon::records::{self, Record};
use zeckon::{Observer, Position, Request, Result};

use crate::cli::args::game::{GameArgs, seated_request};
use crate::cli::args::quantity;
use crate::cli::context::Context;
use crate::cli::output::offering::Offering;
use crate::cli::output::options::OutputArgs;
use crate::cli::output::sink::Sink;
use crate::cli::text::layout::{TextColumn, TextTable};
use crate::cli::text::numbers::cell;
use crate::cli::text::words::title;

const MOVE_FIELDS: [&str; 3] = ["move", "kind", "last_resort"];

/// List the terms and every move in play at N
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon rules 20
  zeckon rules 50 --recurrence 2,1
  zeckon rules 12 --game quilt --format latex")]
pub struct RulesCommand {
    /// The total. A move is in play if that can pay for what it takes
    #[arg(allow_negative_numbers = true, value_parser = quantity::total)]
    n: u64,

    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    pub output: OutputArgs,
}

impl RulesCommand {
    pub fn run(&self, context: &Context) -> Result<()> {
        let game = self.game.game()?;
        let request = seated_request(&game, &self.game.seating()?, game.start(self.n)?);
        let names: Vec<String> = request.terms()?.into_iter().map(Position::term_name).collect();
        let terms = names.join(" ");
        let moves = records::moves_in_play(&request)?;

        let offering = Offering::about(&request).with(&["terms"]).with(&MOVE_FIELDS).showing(&MOVE_FIELDS);
        let mut sink = self.output.check(offering)?.open(context)?;
        if moves.is_empty() {
            context.console.note(&format!("no move is in play at n = {}; the terms are {terms}", self.n));
        }
        let outcome = write_all(&request, &terms, &moves, &mut sink);
        sink.close(outcome)
    }
}

fn write_all(request: &Request, terms: &str, moves: &[Record], sink: &mut Sink) -> Result<()> {
    let longest = moves.iter().map(|record| cell(&record["move"]).len()).max().unwrap_or(0);
    let columns =
        vec![TextColumn::wide("move", longest), TextColumn::wide("kind", 7), TextColumn::narrow("last_resort")];
    let mut table = TextTable::new(format!("{}; the terms are {terms}", title(request)), columns);
    for record in moves {
        sink.write(record, || table.row_of(record))?;
    }
    Ok(())
}
