//! The options that mean the same in every command.

pub mod quantity;
pub mod totals;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use zeckon::internal::{AtPath, MAX_RULE_FILE_BYTES, Setup};
use zeckon::{
    Device, Engine, Error, Game, Observer, Options, Position, Request, Result, Seating, Solver, Table, Variant,
};

use super::{Context, refusal};

#[derive(Args, Clone)]
#[command(next_help_heading = "Game")]
pub struct GameArgs {
    /// fibonacci (the default), tribonacci, or C,K: each term is C times the sum of the K+1 before it, so that
    /// Fibonacci is 1,1 (arXiv:1809.04883 counts K one higher)
    #[arg(long, allow_hyphen_values = true)]
    pub game: Option<String>,

    /// A rule file, instead of --game
    #[arg(long, value_name = "FILE", conflicts_with = "game")]
    pub rules: Option<PathBuf>,

    /// standard (the default), reversed, accelerated, or black-hole:S4 (the hole is on the fourth term)
    #[arg(long)]
    pub variant: Option<Variant>,

    /// The last mover loses (two sides only)
    #[arg(long)]
    pub misere: bool,

    /// The side of each seat, such as AAAABB [default: AB]
    #[arg(long, value_name = "SEATS")]
    pub teams: Option<String>,

    /// P players, each alone; 3 is short for --teams ABC
    #[arg(long, value_name = "P", conflicts_with = "teams", allow_hyphen_values = true)]
    pub players: Option<String>,
}

fn read_rules(path: &Path) -> Result<Game> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(MAX_RULE_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)).at(path)?;
    // The byte-order mark decides, so that Notepad's UTF-16 reads like UTF-8.
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    let game = match malformed {
        _ if bytes.len() > MAX_RULE_FILE_BYTES => {
            refusal(format!("a rule file may be at most {} KiB", MAX_RULE_FILE_BYTES >> 10))
        }
        true => refusal("this is not UTF-8 text; save it as UTF-8"),
        false => Game::from_rules(&text),
    };
    game.map_err(|cause| Error::Request(format!("{}: {cause}", path.display())))
}

impl GameArgs {
    pub fn played(&self, game: Game) -> Game {
        game.with_variant(self.variant.unwrap_or_default()).with_misere(self.misere)
    }

    pub fn game(&self) -> Result<Game> {
        Ok(self.played(match (&self.rules, &self.game) {
            (Some(path), _) => read_rules(path)?,
            (None, Some(name)) => name.parse()?,
            (None, None) => Game::fibonacci(),
        }))
    }

    pub fn seating(&self) -> Result<Seating> {
        match (&self.teams, &self.players) {
            (Some(seats), _) if seats.to_lowercase().starts_with("all:") => {
                refusal("only solve takes --teams all:P; name one seating, such as AAB")
            }
            (Some(seats), _) => seats.parse(),
            (None, Some(count)) => Seating::players(
                count.trim().parse().or_else(|_| refusal(format!("'{count}' is not a number of players")))?,
            ),
            (None, None) => Ok(Seating::default()),
        }
    }

    /// Opens a table, which must be of the game as far as these options name one.
    pub fn open_table(&self, path: &Path) -> Result<Table> {
        let table = Table::open(path)?;
        let (theirs, named) = (table.game(), self.game.is_some() || self.rules.is_some());
        let ours = if named { self.game()? } else { theirs.clone() };
        let ours =
            ours.with_variant(self.variant.unwrap_or(theirs.variant())).with_misere(self.misere || theirs.is_misere());
        let seating =
            if self.teams.is_some() || self.players.is_some() { self.seating()? } else { table.seating().clone() };
        if (&ours, &seating) != (theirs, table.seating()) {
            let (theirs, ours) =
                (super::output::describe(theirs, table.seating()), super::output::describe(&ours, &seating));
            let difference =
                if theirs == ours { "its terms or moves differ".into() } else { format!("{theirs}, not {ours}") };
            return refusal(format!(
                "{} is a table of another game: {difference}; leave out the game's options",
                path.display()
            ));
        }
        Ok(table)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Game")]
pub struct StartArgs {
    /// Start at this position instead of at N, such as '1^3 2 5^2' or counts:3,1,0,2
    #[arg(long, value_name = "POSITION", conflicts_with = "n")]
    pub from: Option<String>,

    /// The seat that moves first
    #[arg(long, value_name = "SEAT", default_value_t = 1)]
    pub to_move: usize,
}

pub fn request(game: Game, start: Position, seating: Seating, to_move: usize, engine: Engine) -> Request {
    let mut request = Request::from_position(game, start);
    (request.seating, request.to_move, request.engine) = (seating, to_move, engine);
    request
}

impl StartArgs {
    /// The request for one `n`, or for `--from`.
    pub fn request(&self, n: Option<u64>, options: &GameArgs, engine: Engine) -> Result<Request> {
        let game = options.game()?;
        let start = match (n, &self.from) {
            (_, Some(position)) => game.position(position)?,
            (Some(n), None) => game.start(n)?,
            (None, None) => return refusal("give N, such as 100, or --from POSITION"),
        };
        Ok(request(game, start, options.seating()?, self.to_move, engine))
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Resources")]
pub struct Resources {
    /// auto (a hardware GPU where the job is big enough to gain), cpu, gpu, gpu:INDEX or gpu:software
    #[arg(long, default_value_t)]
    pub device: Device,

    /// CPU threads [default: one for each core]
    #[arg(long, value_name = "T")]
    pub threads: Option<usize>,

    /// Host memory, such as 8G or 512MB [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = quantity::bytes)]
    pub memory: Option<u64>,

    /// GPU memory [default: most of what is free on the card under Vulkan, else 4G]
    #[arg(long, value_name = "SIZE", value_parser = quantity::bytes)]
    pub gpu_memory: Option<u64>,
}

impl Resources {
    pub fn solver(&self, context: &Context) -> Result<Solver> {
        let mut options = Options::default();
        (options.device, options.threads, options.memory, options.gpu_memory) =
            (self.device, self.threads, self.memory, self.gpu_memory);
        Setup { observer: context.console.clone(), peers: context.peers.clone() }.start(options)
    }
}

/// The resources of a command that searches.
#[derive(Args)]
#[command(next_help_heading = "Resources")]
pub struct Search {
    /// auto (the fastest that can answer), graph, sweep or reference
    #[arg(long, default_value_t)]
    pub engine: Engine,

    #[command(flatten)]
    pub resources: Resources,
}

impl Search {
    /// For a command that reads its answers from a table.
    pub fn note_if_unused(&self, context: &Context) {
        if self.engine != Engine::Auto || !matches!(self.resources.device, Device::Auto | Device::Cpu) {
            context.console.note("the answers are read from the table, so no engine or GPU is used");
        }
    }
}
