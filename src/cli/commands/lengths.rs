use clap::{Args, ValueEnum};
use serde_json::json;
use zeckon::{Measure, Method, Request, Result, Solver};

use super::distribution;
use crate::cli::args::{GameArgs, Search, StartArgs};
use crate::cli::batch::{Batch, LongRun};
use crate::cli::output::{Columns, OutputArgs, Record, cell, describe, title};
use crate::cli::plot::{self, Histogram, PlotArgs};
use crate::cli::{Context, refusal};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum MeasureName {
    /// Every sequence of moves counts once
    Games,
    /// At each position every legal move is equally likely
    Random,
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

/// Find how long games last: the exact histogram, probabilities, or moments
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon lengths 60
  zeckon lengths 60 --measure random --plot random.svg --log
  zeckon lengths 10..100:10 --method moments --plot growth.pdf
  zeckon lengths 1..30 --format bfile --field games")]
pub struct Lengths {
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
    search: Search,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    pub long: LongRun,
}

fn fields(solver: &Solver, request: &Request, measure: (Measure, &str), method: (Method, &str)) -> Result<Record> {
    let found = solver.lengths(request, measure.0, method.0)?;
    let mut first =
        json!({ "measure": measure.1, "method": method.1, "shortest": found.shortest, "longest": found.longest });
    found.games.iter().for_each(|games| first["games"] = json!(games));
    found.relative_error.iter().for_each(|error| first["relative_error"] = json!(error));
    Ok(distribution::fields(request, first, &found))
}

impl Lengths {
    pub fn run(self, context: &Context) -> Result<()> {
        let (measure, in_words) = match self.measure {
            MeasureName::Games => ((Measure::Games, "games"), "every sequence of moves counted once"),
            MeasureName::Random => ((Measure::Random, "random"), "random play, each legal move equally likely"),
        };
        let method = match (self.method, self.measure) {
            (Some(MethodName::Exact), MeasureName::Random) => {
                return refusal("the random measure has no exact method; use --method float or moments");
            }
            (Some(MethodName::Exact) | None, MeasureName::Games) => (Method::Exact, "exact"),
            (Some(MethodName::Moments), _) => (Method::Moments, "moments"),
            _ => (Method::Float, "float"),
        };
        let batch = Batch::new(
            &self.n,
            &self.start,
            self.game.game()?,
            vec![self.game.seating()?],
            self.search.engine,
            &self.long,
        )?;
        let one = batch.has_one_start();
        if one && method.0 == Method::Moments && self.plot.plot.is_some() {
            return refusal("moments at one n have no histogram to plot; give a range of n, or use --method float");
        }
        let picture = self.plot.open(context)?;
        if picture.is_some() && batch.requests()?.next().is_none() {
            return refusal("this shard has no n, so there is nothing to plot; use fewer shards");
        }
        let mut integers = vec!["shortest", "longest"];
        if method.0 == Method::Exact {
            integers.push("games");
        } else if self.output.field.as_deref() == Some("games") {
            return refusal("only --measure games with --method exact counts the games; use those");
        }
        self.output.check(&integers)?;
        let command = json!({ "name": "lengths", "measure": measure.1, "method": method.1 });
        let solver = batch.solver(context, &self.search.resources, Some(method.0), command)?;
        let mut sink = batch.sink(context, &self.output, &integers)?;

        let name = if one { title(&batch.template) } else { describe(&batch.template.game, &batch.template.seating) };
        let heading = format!("{name}: lengths of games, {in_words}");
        let columns = [
            ("n", 6),
            ("shortest", 0),
            ("longest", 0),
            ("mean", 12),
            ("variance", 12),
            ("skewness", 10),
            ("excess_kurtosis", 0),
            ("seconds", 8),
        ];
        let (mut columns, mut growth, mut histogram) = (Columns::new(heading.clone(), columns), Vec::new(), None);
        let outcome =
            batch.run(
                context,
                &solver,
                |mut requests, emit| {
                    (&mut requests).try_for_each(|request| emit(&request, fields(&solver, &request, measure, method)?))
                },
                |fields| {
                    growth.push(["n", "mean", "variance"].map(|name| fields[name].as_f64().unwrap_or(0.0)));
                    histogram = Histogram::of(&fields).filter(|_| one);
                    sink.nested(&fields, "histogram", || {
                        let mut first = vec![("lengths", format!("{} to {}", fields["shortest"], fields["longest"]))];
                        first.extend(fields.get("games").map(|games| ("games", cell(games))));
                        first.extend(fields.get("relative_error").and_then(|error| {
                            Some(("relative error", format!("under {:.1e}", 1.05 * error.as_f64()?)))
                        }));
                        if one { distribution::in_full(&heading, &fields, first) } else { columns.fields(&fields) }
                    })
                },
            );
        sink.close(outcome)?;
        let titles = (name.as_str(), &*format!("Lengths of games: {in_words}"));
        let Some(picture) = picture else { return Ok(()) };
        let drawn = match &histogram {
            Some(histogram) => plot::histogram(histogram, titles, self.plot.log),
            None => plot::growth(&growth, titles, self.plot.log),
        };
        picture.save(context, drawn)
    }
}
