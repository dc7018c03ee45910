//! The options that say where play starts.

use clap::Args;
use zeckon::{Game, Position, Request, Result, Seating, Series};

use super::game::{GameArgs, seated_request};
use super::totals::parse_totals;
use crate::cli::errors::refusal;

#[derive(Args)]
#[command(next_help_heading = "Game")]
pub struct StartArgs {
    /// Start at this position instead of at N, such as '1^3 2 5^2' or counts:3,1,0,2
    #[arg(long, value_name = "POSITION", conflicts_with = "n")]
    from: Option<String>,

    /// The seat that moves first
    #[arg(long, value_name = "SEAT", default_value_t = 1)]
    to_move: usize,
}

impl StartArgs {
    /// The position of `--from`, or the usual start of `n`, if either is given.
    pub fn position(&self, n: Option<u64>, game: &Game) -> Result<Option<Position>> {
        Ok(match (&self.from, n) {
            (Some(text), _) => Some(game.position(text)?),
            (None, Some(n)) => Some(game.start(n)?),
            (None, None) => None,
        })
    }

    /// The request about `start`, with the seat of these options to move.
    pub fn request_at(&self, game: &Game, seating: &Seating, start: Position) -> Request {
        let mut request = seated_request(game, seating, start);
        request.to_move = self.to_move;
        request
    }

    /// The request for one `n`, or for `--from`.
    pub fn request(&self, n: Option<u64>, game_args: &GameArgs) -> Result<Request> {
        let game = game_args.game()?;
        let Some(start) = self.position(n, &game)? else { return refusal("give N, such as 100, or --from POSITION") };
        Ok(self.request_at(&game, &game_args.seating()?, start))
    }

    /// The series over the n that `words` list, or of the one position of `--from`. Its request is of the largest n.
    pub fn series(&self, words: &[String], game: &Game, seating: &Seating) -> Result<Series> {
        if let Some(text) = &self.from {
            let request = self.request_at(game, seating, game.position(text)?);
            return Ok(Series::new(request, None));
        }
        let totals = parse_totals(words)?;
        let request = self.request_at(game, seating, game.start(totals.largest())?);
        Ok(Series::new(request, Some(totals)))
    }
}
