//! The `threshold` command: the last n at which the outcome changes, for one game or a grid of (c,k) games.

use clap::Args;
use serde_json::{Value, json};
use zeckon::records::{Record, fields};
use zeckon::text::rising_range;
use zeckon::{Game, Request, Result, Seating, SolveQuery, Solver, Threshold, Variant};

use crate::cli::args::{GameArgs, SearchArgs, quantity, seated_request};
use crate::cli::output::{Format, OutputArgs, Schema, Sink};
use crate::cli::text::{TextColumn, TextTable};
use crate::cli::words::{grouped_by_sizes, team_sizes};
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
  zeckon threshold --teams all:5:3 --up-to 60"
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
        let solver = self.search.resources.solver(context)?;
        let mut grid = None;
        if self.grid_of_games().is_some() && self.output.format()? == Format::Latex && !self.output.picks_columns() {
            grid = Some(ThresholdGrid::new(&requests));
        }
        let schema = grid.as_ref().map_or_else(|| schema(&requests), ThresholdGrid::schema);
        let mut sink = self.output.check(schema)?.open(context)?;
        for request in &requests {
            solver.admit(request, &SolveQuery)?;
        }
        let outcome = self.write_all(&solver, &requests, grid.as_mut(), &mut sink);
        let kept = grid.map_or(Ok(()), |mut grid| grid.write_rows(&mut sink));
        sink.close(outcome.and(kept))
    }

    /// For each game and seating, the request about the largest n.
    fn requests(&self) -> Result<Vec<Request>> {
        let mut requests = Vec::new();
        for game in self.games()? {
            for seating in self.seatings(&game)? {
                let mut request = seated_request(&game, &seating, game.start(self.up_to)?);
                request.engine = self.search.engine;
                requests.push(request);
            }
            if requests.len() > MAX_GAMES {
                return refusal(format!("the games and seatings make more than {MAX_GAMES} cases; ask for fewer"));
            }
        }
        Ok(requests)
    }

    /// The text of `--game`, if it has ranges.
    fn grid_of_games(&self) -> Option<&str> {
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

    fn write_all(
        &self,
        solver: &Solver,
        requests: &[Request],
        mut grid: Option<&mut ThresholdGrid>,
        sink: &mut Sink,
    ) -> Result<()> {
        let mut table = ThresholdTable::new(self.up_to, requests);
        let may_hide_the_end = matches!(sink.format(), Format::Table | Format::Latex) && self.output.picks_columns();
        for request in requests {
            let (found, outcome) = solver.threshold_so_far(request, self.up_to);
            match (found, &mut grid) {
                (None, _) => {}
                (Some(found), Some(grid)) => grid.add(request, &found, sink)?,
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
            "A search of n = 1 to {up_to}. An outcome is settled if the search reaches the bound of a theorem."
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

/// The (c,k) games of `1..8,1..4`.
fn parse_grid(text: &str) -> Result<Vec<Game>> {
    let plain = text.replace(['(', ')'], "");
    let ranges = plain.split_once(',').and_then(|(c, k)| rising_range(c).zip(rising_range(k)));
    let Some((all_c, all_k)) = ranges else {
        return refusal(format!("'{text}' is not a grid of games; write rising ranges such as 1..8,1..4"));
    };
    let parameters = all_c.flat_map(|c| all_k.clone().map(move |k| (c, k)));
    if parameters.clone().nth(MAX_GAMES).is_some() {
        return refusal(format!("a grid may have at most {MAX_GAMES} games"));
    }
    parameters.map(|(c, k)| Game::nacci(c, k)).collect()
}

/// The thresholds of a grid of (c,k) games as a table for a paper: a row for each c and seating, and a column for each
/// k.
struct ThresholdGrid {
    /// The columns, from `c` on.
    fields: Vec<String>,
    last_k: u64,
    /// How many rows each c has.
    seatings: usize,
    /// The rows of the c that is being searched.
    rows: Vec<Record>,
    /// The thresholds in those rows.
    cells: usize,
    /// What stands before the first row.
    comment: String,
}

fn parameters(request: &Request) -> (u64, u64) {
    request.game.parameters().expect("a grid has only (c,k) games")
}

fn column_of(k: u64) -> String {
    format!("k = {k}")
}

impl ThresholdGrid {
    /// `requests` are in the order of c, then of k, and then of the seatings.
    fn new(requests: &[Request]) -> Self {
        let (_, first_k) = parameters(&requests[0]);
        let (_, last_k) = parameters(&requests[requests.len() - 1]);
        let mut fields = vec!["c".into(), "seats".into()];
        fields.extend((first_k..=last_k).map(column_of));
        let seatings = requests.iter().take_while(|request| request.game == requests[0].game).count();
        Self { fields, last_k, seatings, rows: Vec::new(), cells: 0, comment: comment(&requests[0]) }
    }

    fn schema(&self) -> Schema {
        Schema::new(self.fields.iter().map(|name| (name.clone(), Value::Null)).collect()).showing(&self.fields)
    }

    /// Takes the thresholds in the order of their requests, and writes the rows of each c when they are full.
    fn add(&mut self, request: &Request, found: &Threshold, sink: &mut Sink) -> Result<()> {
        let (c, k) = parameters(request);
        let seating = self.cells % self.seatings;
        self.cells += 1;
        if seating == self.rows.len() {
            self.rows.push(fields(&json!({ "c": c, "seats": request.seating.to_string() })));
        }
        let winner = found.winner.map_or("nobody".into(), |side| side.letter().to_string());
        let known = if found.settled { found.holds_from.to_string() } else { found.finding.clone() };
        self.rows[seating].insert(column_of(k), json!(format!("{known} ({winner})")));
        if k == self.last_k && seating + 1 == self.seatings {
            self.write_rows(sink)?;
        }
        Ok(())
    }

    /// Writes the rows that have been begun. If the run has ended early, their last cells are empty.
    fn write_rows(&mut self, sink: &mut Sink) -> Result<()> {
        self.cells = 0;
        for mut row in std::mem::take(&mut self.rows) {
            for field in &self.fields {
                row.entry(field).or_insert(Value::Null);
            }
            sink.push_text(&std::mem::take(&mut self.comment))?;
            sink.write(&row, String::new)?;
        }
        Ok(())
    }
}

fn comment(request: &Request) -> String {
    let ending = if request.game.is_misere() { "misere" } else { "normal" };
    format!(
        "% Variant {}, {ending} play. The side in brackets wins for every n from a lone number on, by a search and a \
         published theorem.\n",
        request.game.variant(),
    )
}
