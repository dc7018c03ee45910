//! The `solve` command: who wins, for each n and each seating.
//!
//! The options become a series, which is run here. `view` makes the text for people, and `trial` that of `--strategy`.

mod trial;
mod view;

use std::path::PathBuf;

use clap::Args;
use zeckon::{Result, Series, TrialQuery};

use self::trial::SeatPlay;
use self::view::{SolveView, WinnerGrid, check_output};
use crate::cli::args::{LongRunArgs, SearchArgs, SeriesArgs};
use crate::cli::output::OutputArgs;
use crate::cli::{Context, write_series};

/// clap takes `{n}` for a line break, so a code that resets the style, and shows as nothing, stands inside it.
const SAVE_HELP: &str = "Write the value of every position to this table; with several n, the name needs {\x1b[0mn}";

/// Find who has a winning strategy, and count positions, moves and losing positions
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon solve 200
  zeckon solve 2..100 --variant reversed --format bfile
  zeckon solve 60 --game tribonacci --teams AAAABB
  zeckon solve 1..40 --teams all:5:3
  zeckon solve 2..30 --strategy any,split-smallest
  zeckon solve --from '1^3 2 5^2' --stats
  zeckon solve 100 --double-check --save n100.zkt")]
pub struct SolveCommand {
    /// Also find the shortest and longest game, the Grundy value and the length under best play
    #[arg(long)]
    stats: bool,

    /// Solve again by the most different route that fits, fail if the two disagree, and prove a saved table
    #[arg(long)]
    double_check: bool,

    #[arg(long, value_name = "FILE", help = SAVE_HELP)]
    save: Option<PathBuf>,

    /// Test a fixed strategy against every reply. For each seat: any (perfect play), combine-largest, split-largest,
    /// combine-smallest or split-smallest
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    #[arg(conflicts_with_all = ["stats", "double_check", "save", "checkpoint"])]
    strategy: Vec<SeatPlay>,

    #[command(flatten)]
    series: SeriesArgs,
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
        if !self.strategy.is_empty() {
            return self.test_strategy(context, &series);
        }
        if let Some(pattern) = &self.save {
            context.files.check_outputs_of(&series, pattern)?;
        }
        let output = check_output(&self.output, &series)?;
        let solver = self.search.resources.solver(context)?;
        let mut view = SolveView::of(&series);
        let keeps_results = output.shows_own_text() && matches!(view, SolveView::Grid(_));
        let result_bytes = if keeps_results { WinnerGrid::RESULT_BYTES } else { 0 };
        solver.set_aside(series.expected_results().unwrap_or(0).saturating_mul(result_bytes))?;
        let run = solver.solve_series(&series)?;
        self.long_run.begin(context);
        let mut sink = output.open(context)?;

        let mut kept_bytes = 0;
        let text = |request: &_, solution: &_, record: &_| view.text(request, solution, record);
        let outcome = write_series(context, &run, &mut sink, text, |_, _| {
            kept_bytes += result_bytes;
            solver.set_aside(kept_bytes)
        });
        let ended = sink.push_text(&view.closing_text());
        sink.close(outcome.and(ended))
    }

    fn test_strategy(&self, context: &Context, series: &Series) -> Result<()> {
        let query = TrialQuery::new(&Vec::from_iter(self.strategy.iter().map(|play| play.0)));
        let output = self.output.check(trial::schema(series, &query))?;
        let solver = self.search.resources.solver(context)?;
        trial::check(&solver, series, &query)?;
        let run = solver.series(series, query.clone())?;
        self.long_run.begin(context);
        let mut sink = output.open(context)?;
        let outcome = write_series(context, &run, &mut sink, trial::view(series, query.names()), |_, _| Ok(()));
        sink.close(outcome)
    }

    fn series(&self, context: &Context) -> Result<Series> {
        let mut series = self.series.with_any_seatings()?;
        series.request.engine = self.search.engine;
        series.request.stats = self.stats;
        series.request.double_check = self.double_check;
        series.request.save = self.save.clone();
        self.long_run.apply(context, &mut series)?;
        Ok(series)
    }
}
