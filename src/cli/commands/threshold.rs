use std::ops::RangeInclusive;

use clap::Args;
use serde_json::json;
use zeckon::internal::{admit, threshold};
use zeckon::{Game, Observer, Request, Result, Seating};

use crate::cli::args::{GameArgs, Search, quantity, request};
use crate::cli::output::{Columns, OutputArgs, answer, side_name};
use crate::cli::{Context, refusal};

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
pub struct Threshold {
    /// Solve every n from 1 to this
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = quantity::limit)]
    up_to: u64,

    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    output: OutputArgs,
}

fn span(text: &str) -> Option<RangeInclusive<u64>> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    Some(first.trim().parse().ok()?..=last.trim_start_matches('=').trim().parse().ok()?).filter(|span| !span.is_empty())
}

impl Threshold {
    fn games(&self) -> Result<Vec<Game>> {
        let Some(grid) = self.game.game.as_ref().filter(|text| text.contains("..")) else {
            return Ok(vec![self.game.game()?]);
        };
        let Some((cs, ks)) = grid.replace(['(', ')'], "").split_once(',').and_then(|(c, k)| span(c).zip(span(k)))
        else {
            return refusal(format!("'{grid}' is not a grid of games; write rising ranges such as 1..8,1..4"));
        };
        let pairs: Vec<_> = cs.flat_map(|c| ks.clone().map(move |k| (c, k))).take(MAX_GAMES + 1).collect();
        if pairs.len() > MAX_GAMES {
            return refusal(format!("a grid may have at most {MAX_GAMES} games"));
        }
        pairs.into_iter().map(|(c, k)| Ok(self.game.played(Game::nacci(c, k)?))).collect()
    }

    /// The request for the limit.
    fn request(&self, game: Game) -> Result<Request> {
        let more = self.game.players.as_deref().and_then(|players| players.strip_prefix("c+")?.parse::<u32>().ok());
        let seating = match more.zip(game.parameters()) {
            Some((more, (c, _))) => Seating::players(c as usize + more as usize)?,
            None => self.game.seating()?,
        };
        let start = game.start(self.up_to)?;
        Ok(request(game, start, seating, 1, self.search.engine))
    }

    pub fn run(self, context: &Context) -> Result<()> {
        let requests = self.games()?.into_iter().map(|game| self.request(game)).collect::<Result<Vec<_>>>()?;
        let (solver, mut sink) = (self.search.resources.solver(context)?, self.output.open(context, &[])?);
        requests.iter().try_for_each(|request| admit(&solver, request, None))?;
        let heading = format!("Checked by search for n = 1 to {}; this proves nothing beyond it.", self.up_to);
        let columns = [
            ("game", 6),
            ("seats", 12),
            ("winner_name", 0),
            ("last_exception", 0),
            ("holds_from", 0),
            ("published_bound", 0),
            ("settled", 9),
        ];
        let mut columns = Columns::new(heading, columns);
        let outcome = requests.iter().try_for_each(|request| {
            let found = threshold(&solver, request)?;
            let holds_from = found.last_exception.map_or(1, |n| n + 1);
            let fields = json!({
                "checked_up_to": self.up_to,
                "winner": found.winner.unwrap_or(0),
                "winner_name": side_name(&request.seating, found.winner),
                "last_exception": found.last_exception,
                "holds_from": holds_from,
                "published_bound": found.published_bound,
                "settled": found.is_settled,
            });
            let fields = answer(request, fields);
            sink.result(&fields, || {
                let mut shown = fields.clone();
                if !found.is_settled {
                    shown["holds_from"] = json!(null);
                    shown["settled"] = json!("unsettled");
                }
                columns.fields(&shown)
            })?;
            if !found.is_settled {
                let cause = match found.published_bound {
                    Some(bound) => format!("the search ends below the published bound; raise --up-to to {bound}"),
                    None => format!("the final run, from n = {holds_from}, is under half the range; raise --up-to"),
                };
                context.console.note(&format!("warning: for {} {cause}", request.game));
            }
            Ok(())
        });
        sink.close(outcome)
    }
}
