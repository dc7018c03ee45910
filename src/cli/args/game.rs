//! The options that name a game, its seating, and the moves that make up its length.

use std::path::{Path, PathBuf};

use clap::Args;
use zeckon::{Counted, Game, Position, Request, Result, Seating, Table, Variant};

use crate::cli::refusal;
use crate::cli::words::describe;

#[derive(Args)]
#[command(next_help_heading = "Game")]
pub struct GameArgs {
    /// fibonacci (the default), tribonacci, nonconstant, quilt, bergman, or C,K: each term is C times the sum of the
    /// K+1 before it, so that Fibonacci is 1,1 (arXiv:1809.04883 counts K one higher)
    #[arg(long, allow_hyphen_values = true)]
    pub game: Option<String>,

    /// The game of any recurrence, instead of --game: 1,0,1 has the terms S(i+1) = S(i) + S(i-2)
    #[arg(long, value_name = "COEFFICIENTS", allow_hyphen_values = true, conflicts_with_all = ["game", "rules"])]
    recurrence: Option<String>,

    /// A rule file, instead of --game
    #[arg(long, value_name = "FILE", conflicts_with = "game")]
    rules: Option<PathBuf>,

    /// standard (the default), reversed, accelerated, ordered, or black-hole:S4 (the hole is on the fourth term)
    #[arg(long)]
    variant: Option<Variant>,

    /// The last mover loses (two sides only)
    #[arg(long)]
    misere: bool,

    /// The side of each seat, such as AAAABB. For solve, threshold and prove also a list, or all:6:3 for every seating of 6
    /// seats in 3 teams [default: AB]
    #[arg(long, value_name = "SEATS")]
    teams: Option<String>,

    /// P players, each alone; 3 is short for --teams ABC. For solve, threshold and prove also a range, such as 3..6
    #[arg(long, value_name = "P", conflicts_with = "teams", allow_hyphen_values = true)]
    pub players: Option<String>,
}

impl GameArgs {
    pub fn game(&self) -> Result<Game> {
        let game = self.named_game()?.unwrap_or_else(Game::fibonacci);
        Ok(self.with_manner_of_play(game))
    }

    /// `game` with the variant of these options, and misère if they say so.
    pub fn with_manner_of_play(&self, game: Game) -> Game {
        game.with_variant(self.variant.unwrap_or_default()).with_misere(self.misere)
    }

    fn named_game(&self) -> Result<Option<Game>> {
        if let Some(coefficients) = &self.recurrence {
            return format!("recurrence:{coefficients}").parse().map(Some);
        }
        Ok(match (&self.rules, &self.game) {
            (Some(path), _) => Some(Game::from_rule_file(path)?),
            (None, Some(name)) => Some(name.parse()?),
            (None, None) => None,
        })
    }

    pub fn seating(&self) -> Result<Seating> {
        Ok(self.named_seating()?.unwrap_or_default())
    }

    /// For a command that takes several.
    pub fn seatings(&self) -> Result<Vec<Seating>> {
        Ok(self.named_seatings()?.unwrap_or_else(|| vec![Seating::default()]))
    }

    fn named_seatings(&self) -> Result<Option<Vec<Seating>>> {
        Ok(match (&self.teams, &self.players) {
            (Some(teams), _) => Some(Seating::parse_teams(teams)?),
            (None, Some(players)) => Some(Seating::parse_players(players)?),
            (None, None) => None,
        })
    }

    fn named_seating(&self) -> Result<Option<Seating>> {
        match self.named_seatings()?.as_deref() {
            None => Ok(None),
            Some([seating]) => Ok(Some(seating.clone())),
            Some(_) => refusal("only solve, threshold and prove take several seatings; name one seating, such as AAB"),
        }
    }

    /// Opens a table, which must be of the game as far as these options name one.
    pub(super) fn open_table(&self, path: &Path) -> Result<Table> {
        let table = Table::open(path)?;
        let stored = table.game();
        let game = self
            .named_game()?
            .unwrap_or_else(|| stored.clone())
            .with_variant(self.variant.unwrap_or(stored.variant()))
            .with_misere(self.misere || stored.is_misere());
        let seating = self.named_seating()?.unwrap_or_else(|| table.seating().clone());
        if game == *stored && seating == *table.seating() {
            return Ok(table);
        }

        let theirs = describe(stored, table.seating());
        let ours = describe(&game, &seating);
        let difference =
            if theirs == ours { "its terms or moves differ".into() } else { format!("{theirs}, not {ours}") };
        refusal(format!("{} is a table of another game: {difference}; leave out the game's options", path.display()))
    }
}

/// The request about `start`, with the first seat to move and the engine left to the library.
pub fn seated_request(game: &Game, seating: &Seating, start: Position) -> Request {
    let mut request = Request::from_position(game.clone(), start);
    request.seating = seating.clone();
    request
}

#[derive(Args)]
pub struct CountArgs {
    /// What makes up the length of a game: moves, splits, combines, or one move such as '2+2->1+3'
    #[arg(long, value_name = "WHAT", default_value = "moves")]
    count: String,
}

impl CountArgs {
    pub fn counted(&self, game: &Game) -> Result<Counted> {
        Counted::parse(&self.count, game)
    }
}
