//! The options of `solve`, the series that they ask for, and its run.

use std::path::PathBuf;

use clap::Args;
use zeckon::{Request, Result, Seating, Series};

use super::fields::{Statistic, count_fields, solution_record};
use super::grid::WinnerGrid;
use super::view::SolveView;
use crate::cli::args::game::GameArgs;
use crate::cli::args::long_run::LongRunArgs;
use crate::cli::args::resources::SearchArgs;
use crate::cli::args::start::StartArgs;
use crate::cli::context::Context;
use crate::cli::errors::refusal;
use crate::cli::output::format::Format;
use crate::cli::output::options::{CheckedOutput, Offering, OutputArgs};
use crate::cli::series::{open_sink, run_to_the_end};

const MAX_ALL_SEATS: usize = 12;
/// clap takes `{n}` for a line break, so a code that resets the style, and shows as nothing, stands inside it.
const SAVE_HELP: &str = "Write the value of every position to this table; with several n, the name needs {\x1b[0mn}";

/// Find who has a winning strategy, and count positions, moves and losing positions
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon solve 200
  zeckon solve 2..100 --variant reversed --format bfile
  zeckon solve 60 --game tribonacci --teams AAAABB
  zeckon solve 1..40 --teams all:4
  zeckon solve --from '1^3 2 5^2' --stats
  zeckon solve 100 --double-check --save n100.zkt")]
pub struct SolveCommand {
    /// One n (200, 1e3), several (10 20 30), or a range (2..300, 100..500:50, or 2.. until memory or time ends)
    #[arg(allow_negative_numbers = true)]
    n: Vec<String>,

    /// Also find the shortest and longest game, the Grundy value and the length under best play
    #[arg(long)]
    stats: bool,

    /// Solve again by the most different route that fits, fail if the two disagree, and prove a saved table
    #[arg(long)]
    double_check: bool,

    #[arg(long, value_name = "FILE", help = SAVE_HELP)]
    save: Option<PathBuf>,

    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    pub long_run: LongRunArgs,
}

impl SolveCommand {
    pub fn run(&self, context: &Context) -> Result<()> {
        let series = self.series(context)?;
        if let Some(pattern) = &self.save {
            context.files.check_outputs_of(&series, pattern)?;
        }
        let output = self.check_output(&series.request)?;
        let solver = self.search.solver(context)?;
        let run = solver.solve_series(&series)?;
        self.long_run.begin(context);
        let mut sink = open_sink(context, &series, output)?;

        let mut view = if self.takes_all_seatings() && sink.format() == Format::Table {
            SolveView::Grid(WinnerGrid::new(&series))
        } else {
            SolveView::of_one_seating(&series)
        };
        let outcome = run_to_the_end(context, &series, &run, |request, solution| {
            let record = solution_record(request, &solution)?;
            sink.write(&record, || view.text(request, &solution, &record))
        });
        let ended = sink.push_text(&view.closing_text());
        sink.close(outcome.and(ended))
    }

    fn takes_all_seatings(&self) -> bool {
        self.game.seats_of_all_seatings().is_some()
    }

    fn series(&self, context: &Context) -> Result<Series> {
        let seatings = match self.game.seats_of_all_seatings() {
            Some(seats) => all_seatings(seats)?,
            None => vec![self.game.seating()?],
        };
        let mut series = self.start.series(&self.n, &self.game.game()?, &seatings[0])?;
        series.seatings = seatings;
        series.request.engine = self.search.engine;
        series.request.stats = self.stats;
        series.request.double_check = self.double_check;
        series.request.save = self.save.clone();
        self.long_run.apply(context, &mut series)?;
        Ok(series)
    }

    fn check_output(&self, request: &Request) -> Result<CheckedOutput<'_>> {
        if self.takes_all_seatings() {
            return self.output.check(Offering::Records);
        }
        if !self.stats
            && let Some(field) = &self.output.field
            && Statistic::known_for(request).any(|statistic| statistic.name() == field)
        {
            return refusal(format!("{field} is found only with --stats; add it"));
        }
        let mut integers = vec!["winner"];
        integers.extend(count_fields(request));
        self.output.check(Offering::Integers(&integers))
    }
}

/// Every seating of so many seats into two alliances, with A in the first.
fn all_seatings(text: &str) -> Result<Vec<Seating>> {
    let seats = match text.trim().parse() {
        Ok(seats @ 2..=MAX_ALL_SEATS) => seats,
        _ => return refusal(format!("--teams all:P takes 2 to {MAX_ALL_SEATS} seats, not '{text}'")),
    };
    // A seating is a binary number with A for 0 and B for 1. It starts with a 0, and is not all zeros.
    let mut seatings = Vec::new();
    for number in 1..1u32 << (seats - 1) {
        let letters = format!("{number:0seats$b}").replace('0', "A").replace('1', "B");
        seatings.push(letters.parse()?);
    }
    Ok(seatings)
}
