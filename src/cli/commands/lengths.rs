//! The `lengths` command: the distribution of the lengths of games, for one n or many.

use clap::{Args, ValueEnum};
use serde_json::json;
use zeckon::records::{self, Record};
use zeckon::{Distribution, Measure, Method, Result, Series};

use super::distribution::{self, Detail};
use crate::cli::args::counted::CountArgs;
use crate::cli::args::game::GameArgs;
use crate::cli::args::long_run::LongRunArgs;
use crate::cli::args::resources::SearchArgs;
use crate::cli::args::start::StartArgs;
use crate::cli::context::Context;
use crate::cli::errors::refusal;
use crate::cli::output::offering::Offering;
use crate::cli::output::options::{CheckedOutput, OutputArgs};
use crate::cli::plot::gallery::{Drawable, Gallery};
use crate::cli::plot::options::PlotArgs;
use crate::cli::series::{open_sink, run_to_the_end};
use crate::cli::text::layout::{LabelledLines, TextColumn, TextTable};
use crate::cli::text::numbers::{decimal_count, upper_bound};
use crate::cli::text::words::{RANDOM_PLAY, describe, lengths_in, title};

/// The most digits of a number of games that fit a column, a line with their commas, and a screen.
const DIGITS_IN_COLUMN: usize = 14;
const DIGITS_IN_LINE: usize = 54;
const DIGITS_ON_SCREEN: usize = 2000;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum MeasureName {
    /// Every sequence of moves counts once
    Games,
    /// At each position every legal move is equally likely
    Random,
}

impl MeasureName {
    fn measure(self) -> Measure {
        match self {
            Self::Games => Measure::Games,
            Self::Random => Measure::Random,
        }
    }

    fn in_words(self) -> &'static str {
        match self {
            Self::Games => "every sequence of moves counted once",
            Self::Random => RANDOM_PLAY,
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum MethodName {
    /// The number of games of each length
    Exact,
    /// The probability of each length, with a stated relative error
    Float,
    /// Mean, variance, skewness and kurtosis alone, which reaches larger n
    Moments,
    /// The number of all games, and the shortest and longest, alone
    Count,
}

impl MethodName {
    fn method(self) -> Method {
        match self {
            Self::Exact => Method::Exact,
            Self::Float => Method::Float,
            Self::Moments => Method::Moments,
            Self::Count => Method::Count,
        }
    }

    fn counts_games(self) -> bool {
        matches!(self, Self::Exact | Self::Count)
    }
}

/// Find how long games last: the exact histogram, probabilities, or moments
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon lengths 60
  zeckon lengths 60 --measure random --plot random.svg --log
  zeckon lengths 10..100:10 --method moments --plot growth.pdf
  zeckon lengths 25..100:25 --count splits --plot splits.png --overlay
  zeckon lengths 1..100 --method count --format bfile --field games")]
pub struct LengthsCommand {
    /// One n, several, or a range, as for solve
    #[arg(allow_negative_numbers = true)]
    n: Vec<String>,

    /// How games are weighed
    #[arg(long, default_value = "games", ignore_case = true)]
    measure: MeasureName,

    /// What is computed [default: exact for games, float for random]
    #[arg(long, ignore_case = true)]
    method: Option<MethodName>,

    #[command(flatten)]
    count: CountArgs,
    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    pub long_run: LongRunArgs,
}

impl LengthsCommand {
    pub fn run(&self, context: &Context) -> Result<()> {
        let method = self.method()?;
        let series = self.series(context)?;
        let mut gallery = self.gallery(context, &series, method)?;
        let output = self.check_output(&series, method)?;
        let solver = self.search.solver(context)?;
        let run = solver.lengths_series(&series, self.measure.measure(), method.method())?;
        self.long_run.begin(context);
        let mut sink = open_sink(context, &series, output)?;

        let subject = format!("{}, {}", lengths_in(&series.request.counted), self.measure.in_words());
        let subtitle = format!("The {subject}");
        let mut table = lengths_table(&series, method, &subject);
        let outcome = run_to_the_end(context, &series, &run, |request, found| {
            let record = records::lengths(request, self.measure.measure(), method.method(), &found);
            sink.write(&record, || {
                if series.has_one_start() {
                    in_full(&format!("{}: {subject}", title(request)), method, &found)
                } else {
                    table_row(&mut table, &record, &found)
                }
            })?;
            gallery.as_mut().map_or(Ok(()), |gallery| gallery.add(request, found, &subtitle))
        });
        sink.close(outcome.and_then(|()| gallery.map_or(Ok(()), |gallery| gallery.finish(&subtitle))))
    }

    fn method(&self) -> Result<MethodName> {
        match (self.method, self.measure) {
            (Some(MethodName::Exact), MeasureName::Random) => {
                refusal("the random measure has no exact method; use --method float or moments")
            }
            (Some(method), _) => Ok(method),
            (None, MeasureName::Games) => Ok(MethodName::Exact),
            (None, MeasureName::Random) => Ok(MethodName::Float),
        }
    }

    fn series(&self, context: &Context) -> Result<Series> {
        let mut series = self.start.series(&self.n, &self.game.game()?, &self.game.seating()?)?;
        series.request.engine = self.search.engine;
        series.request.counted = self.count.counted(&series.request.game)?;
        self.long_run.apply(context, &mut series)?;
        Ok(series)
    }

    fn gallery<'a>(
        &'a self,
        context: &'a Context,
        series: &'a Series,
        method: MethodName,
    ) -> Result<Option<Gallery<'a>>> {
        let drawable = match method {
            MethodName::Exact | MethodName::Float => Drawable::Histogram,
            MethodName::Count if self.plot.path(&self.output)?.is_some() => {
                return refusal("--method count finds nothing to plot; leave out the picture, or use --method float");
            }
            MethodName::Moments | MethodName::Count => Drawable::Moments,
        };
        Gallery::open(context, &self.plot, &self.output, series, drawable)
    }

    fn check_output(&self, series: &Series, method: MethodName) -> Result<CheckedOutput<'_>> {
        let mut integers = vec!["shortest", "longest"];
        if method.counts_games() {
            integers.push("games");
        } else if self.output.names("games") {
            return refusal("only --measure games with --method exact or count finds the number of games; use those");
        }
        self.output.check(offering(series, self.measure, method).with_b_file_of(&integers))
    }
}

fn offering(series: &Series, measure: MeasureName, method: MethodName) -> Offering {
    let (own_fields, detail): (&[&str], _) = match method {
        MethodName::Exact => (&["games"], Detail::Counts),
        MethodName::Float => (&["relative_error"], Detail::Probabilities),
        MethodName::Moments => (&[], Detail::Moments),
        MethodName::Count => (&["games"], Detail::NoMoments),
    };
    let offering =
        Offering::about(&series.request).with(&["measure", "method", "shortest", "longest"]).with(own_fields);
    let offering = if measure == MeasureName::Games { offering } else { offering.showing(&["measure"]) };
    offering_shown(distribution::offer(offering, &series.request, detail), series, method)
}

/// A table for a paper has the histogram of one start, or a row for each n.
fn offering_shown(offering: Offering, series: &Series, method: MethodName) -> Offering {
    match method {
        MethodName::Exact if series.has_one_start() => offering.showing(&["n", "length", "count", "probability"]),
        MethodName::Float if series.has_one_start() => {
            offering.showing(&["n", "length", "probability", "log10_probability"])
        }
        MethodName::Count => offering.showing(&["n", "shortest", "longest", "games"]),
        _ => offering.showing(&["n", "shortest", "longest", "mean", "variance", "skewness", "kolmogorov"]),
    }
}

fn lengths_table(series: &Series, method: MethodName, subject: &str) -> TextTable {
    let mut columns = vec![TextColumn::wide("n", 6), TextColumn::narrow("shortest"), TextColumn::narrow("longest")];
    if method.counts_games() {
        columns.push(TextColumn::wide("games", "about 1.234567e1000".len()));
    }
    if method != MethodName::Count {
        columns.extend(distribution::moment_columns());
    }
    if matches!(method, MethodName::Exact | MethodName::Float) {
        columns.push(TextColumn::narrow("kolmogorov"));
    }
    columns.push(TextColumn::wide("seconds", 8));
    TextTable::new(format!("{}: {subject}", describe(&series.request.game, &series.request.seating)), columns)
}

fn table_row(table: &mut TextTable, record: &Record, found: &Distribution) -> String {
    let mut shown = record.clone();
    if let Some(games) = &found.games {
        shown["games"] = json!(decimal_count(games, DIGITS_IN_COLUMN));
    }
    table.row_of(&shown)
}

/// The text for a single start.
fn in_full(heading: &str, method: MethodName, found: &Distribution) -> String {
    let mut lines = LabelledLines::default();
    lines.add("lengths", format!("{} to {}", found.shortest, found.longest));
    if let Some(games) = &found.games {
        lines.add("games", decimal_count(games, DIGITS_IN_LINE));
        if (DIGITS_IN_LINE + 1..=DIGITS_ON_SCREEN).contains(&games.len()) {
            // Unbroken, so that it can be copied however the terminal wraps it.
            lines.add("exactly", games);
        }
    }
    if let Some(error) = found.relative_error {
        lines.add("relative error", format!("under {}", upper_bound(error)));
    }
    if method == MethodName::Count {
        distribution::add_time(&mut lines, found);
        return format!("{heading}\n\n{lines}");
    }
    distribution::in_full(heading, found, lines)
}
