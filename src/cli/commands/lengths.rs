//! The `lengths` command: the distribution of the lengths of games, for one n or many.

use clap::{Args, ValueEnum};
use serde_json::json;
use zeckon::{Distribution, Measure, Method, Request, Result, Series};

use super::distribution;
use crate::cli::args::game::GameArgs;
use crate::cli::args::long_run::LongRunArgs;
use crate::cli::args::resources::SearchArgs;
use crate::cli::args::start::StartArgs;
use crate::cli::context::Context;
use crate::cli::errors::refusal;
use crate::cli::output::options::{CheckedOutput, Offering, OutputArgs};
use crate::cli::plot::growth::{self, GrowthPoint};
use crate::cli::plot::histogram;
use crate::cli::plot::options::PlotArgs;
use crate::cli::plot::page::Titles;
use crate::cli::plot::picture::Picture;
use crate::cli::record::{Record, answer};
use crate::cli::series::{open_sink, run_to_the_end};
use crate::cli::text::layout::{LabelledLines, TextColumn, TextTable};
use crate::cli::text::numbers::cell;
use crate::cli::text::words::{RANDOM_PLAY, describe, title};

/// A bound that is shown to two figures is first raised by this factor, so that rounding cannot lower it.
const ROUNDING_ROOM: f64 = 1.05;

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
}

impl MethodName {
    fn method(self) -> Method {
        match self {
            Self::Exact => Method::Exact,
            Self::Float => Method::Float,
            Self::Moments => Method::Moments,
        }
    }
}

/// Find how long games last: the exact histogram, probabilities, or moments
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon lengths 60
  zeckon lengths 60 --measure random --plot random.svg --log
  zeckon lengths 10..100:10 --method moments --plot growth.pdf
  zeckon lengths 1..30 --format bfile --field games")]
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
        let picture = self.picture(context, &series, method)?;
        let output = self.check_output(method)?;
        let solver = self.search.solver(context)?;
        let run = solver.lengths_series(&series, self.measure.measure(), method.method())?;
        self.long_run.begin(context);
        let mut sink = open_sink(context, &series, output)?;

        let mut view = LengthsView::new(&series, self.measure);
        let outcome = run_to_the_end(context, &series, &run, |request, found| {
            let record = self.record(request, method, &found);
            view.add(request, found);
            sink.write_nested(&record, "histogram", || view.latest_text(&record))
        });
        sink.close(outcome)?;

        let Some(picture) = picture else { return Ok(()) };
        let drawn = match &view.only {
            Some(found) => histogram::draw(found, &view.titles, self.plot.scale()),
            None => growth::draw(&view.growth, &view.titles, self.plot.scale()),
        };
        picture.save(context, drawn)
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
        self.long_run.apply(context, &mut series)?;
        Ok(series)
    }

    /// The picture that this rank is to draw. One that would have nothing in it is refused.
    fn picture(&self, context: &Context, series: &Series, method: MethodName) -> Result<Option<Picture>> {
        if self.plot.plot.is_some() && series.has_one_start() && method == MethodName::Moments {
            return refusal("moments at one n have no histogram to plot; give a range of n, or use --method float");
        }
        let picture = self.plot.picture(context)?;
        if picture.is_some() && series.requests()?.next().is_none() {
            return refusal("this shard has no n, so there is nothing to plot; use fewer shards");
        }
        Ok(picture)
    }

    fn check_output(&self, method: MethodName) -> Result<CheckedOutput<'_>> {
        let mut integers = vec!["shortest", "longest"];
        if method == MethodName::Exact {
            integers.push("games");
        } else if self.output.field.as_deref() == Some("games") {
            return refusal("only --measure games with --method exact counts the games; use those");
        }
        self.output.check(Offering::Integers(&integers))
    }

    fn record(&self, request: &Request, method: MethodName, found: &Distribution) -> Record {
        let fields = json!({
            "measure": as_typed(self.measure),
            "method": as_typed(method),
            "shortest": found.shortest,
            "longest": found.longest,
        });
        let mut record = answer(request, fields);
        if let Some(games) = &found.games {
            record.insert("games".into(), json!(games));
        }
        if let Some(error) = found.relative_error {
            record.insert("relative_error".into(), json!(error));
        }
        record.extend(distribution::fields(found));
        record
    }
}

fn as_typed(value: impl ValueEnum) -> String {
    value.to_possible_value().expect("no value is hidden").get_name().to_owned()
}

/// The results so far, as far as the text and the picture need them.
struct LengthsView {
    titles: Titles,
    heading: String,
    table: TextTable,
    has_one_start: bool,
    /// The result of a series of one start.
    only: Option<Distribution>,
    growth: Vec<GrowthPoint>,
}

impl LengthsView {
    fn new(series: &Series, measure: MeasureName) -> Self {
        let request = &series.request;
        let has_one_start = series.has_one_start();
        let subject = if has_one_start { title(request) } else { describe(&request.game, &request.seating) };
        let heading = format!("{subject}: lengths of games, {}", measure.in_words());
        let columns = vec![
            TextColumn::wide("n", 6),
            TextColumn::narrow("shortest"),
            TextColumn::narrow("longest"),
            TextColumn::wide("mean", 12),
            TextColumn::wide("variance", 12),
            TextColumn::wide("skewness", 10),
            TextColumn::narrow("excess_kurtosis"),
            TextColumn::wide("seconds", 8),
        ];
        Self {
            titles: Titles { title: subject, subtitle: format!("Lengths of games: {}", measure.in_words()) },
            table: TextTable::new(heading.clone(), columns),
            heading,
            has_one_start,
            only: None,
            growth: Vec::new(),
        }
    }

    fn add(&mut self, request: &Request, found: Distribution) {
        if self.has_one_start {
            self.only = Some(found);
        } else {
            self.growth.push(GrowthPoint { n: request.start.total(), mean: found.mean, variance: found.variance });
        }
    }

    /// The text of the result that was added last, whose record this is.
    fn latest_text(&mut self, record: &Record) -> String {
        let Some(found) = &self.only else { return self.table.row_of(record) };
        let mut lines = LabelledLines::default();
        lines.add("lengths", format!("{} to {}", found.shortest, found.longest));
        if let Some(games) = record.get("games") {
            lines.add("games", cell(games));
        }
        if let Some(error) = found.relative_error {
            lines.add("relative error", format!("under {:.1e}", ROUNDING_ROOM * error));
        }
        distribution::in_full(&self.heading, found, lines)
    }
}
