//! Lists of games and seatings, for the commands that are about every n of each.

use clap::Args;
use zeckon::text::rising_range;
use zeckon::{Game, Request, Result, Seating};

use super::game::{GameArgs, seated_request};
use super::resources::SearchArgs;
use crate::cli::refusal;
use crate::cli::words::grouped_by_sizes;

const MAX_CASES: usize = 10_000;

#[derive(Args)]
pub struct CasesArgs {
    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    pub search: SearchArgs,
}

impl CasesArgs {
    /// For each game and seating, the request about `n`.
    pub fn requests(&self, n: u64) -> Result<Vec<Request>> {
        let mut requests = Vec::new();
        for game in self.games()? {
            for seating in self.seatings(&game)? {
                let mut request = seated_request(&game, &seating, game.start(n)?);
                request.engine = self.search.engine;
                requests.push(request);
            }
            if requests.len() > MAX_CASES {
                return refusal(format!("the games and seatings make more than {MAX_CASES} cases; ask for fewer"));
            }
        }
        Ok(requests)
    }

    /// The text of `--game`, if it has ranges.
    pub fn grid_of_games(&self) -> Option<&str> {
        self.game.game.as_deref().filter(|text| text.contains(".."))
    }

    fn games(&self) -> Result<Vec<Game>> {
        let Some(grid) = self.grid_of_games() else { return Ok(vec![self.game.game()?]) };
        Ok(parse_grid(grid)?.into_iter().map(|game| self.game.with_manner_of_play(game)).collect())
    }

    /// The number of players may depend on the game, as `c+2`.
    fn seatings(&self, game: &Game) -> Result<Vec<Seating>> {
        if let Some(players) = &self.game.players
            && let Some(beyond_c) = players.strip_prefix("c+")
            && let Ok(beyond_c) = beyond_c.parse::<u32>()
            && let Some((c, _)) = game.parameters()
        {
            return Ok(vec![Seating::players(c as usize + beyond_c as usize)?]);
        }
        Ok(grouped_by_sizes(self.game.seatings()?))
    }
}

/// The (c,k) games of `1..8,1..4`.
fn parse_grid(text: &str) -> Result<Vec<Game>> {
    let plain = text.replace(['(', ')'], "");
    let ranges = plain.split_once(',').and_then(|(c, k)| rising_range(c).zip(rising_range(k)));
    let Some((all_c, all_k)) = ranges else {
        return refusal(format!("'{text}' is not a grid of games; write rising ranges such as 1..8,1..4"));
    };
    let parameters = all_c.flat_map(|c| all_k.clone().map(move |k| (c, k)));
    if parameters.clone().nth(MAX_CASES).is_some() {
        return refusal(format!("a grid may have at most {MAX_CASES} games"));
    }
    parameters.map(|(c, k)| Game::nacci(c, k)).collect()
}
