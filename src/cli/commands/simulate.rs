//! The `simulate` command: the lengths of a sample of games.

use clap::Args;
use zeckon::records;
use zeckon::{Counted, Request, Result, Series, Simulation, Strategy};

use super::distribution::{self, Detail};
use crate::cli::args::counted::CountArgs;
use crate::cli::args::game::GameArgs;
use crate::cli::args::long_run::TimeLimitArgs;
use crate::cli::args::quantity;
use crate::cli::args::resources::ResourceArgs;
use crate::cli::args::start::StartArgs;
use crate::cli::context::Context;
use crate::cli::output::offering::Offering;
use crate::cli::output::options::OutputArgs;
use crate::cli::plot::gallery::{Drawable, Gallery};
use crate::cli::plot::options::PlotArgs;
use crate::cli::series::{answer_each, open_sink};
use crate::cli::text::layout::{LabelledLines, TextColumn, TextTable};
use crate::cli::text::numbers::{cell, grouped};
use crate::cli::text::words::{RANDOM_PLAY, counted_unit, describe, plural, title};

/// Play games out, at random or by fixed strategies, for n far beyond search
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon simulate 1000 --samples 1e4 --seed 7
  zeckon simulate 1e4 --strategy combine-smallest
  zeckon simulate 1e3 1e4 1e5 --count splits --plot splits.png --overlay
  zeckon simulate 500 --players 3 --strategy random,split-smallest,random --plot sample.png")]
pub struct SimulateCommand {
    /// One n up to 1e9, several, or a range, as for solve
    #[arg(allow_negative_numbers = true)]
    n: Vec<String>,

    /// How many games [default: 1e8 / n, from 16 to 100000; 1 if no seat plays at random]
    #[arg(long, value_name = "K", value_parser = quantity::count)]
    samples: Option<u64>,

    /// The same seed gives the same games on every device and with any number of threads
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,

    /// random, combine-largest, split-largest, combine-smallest or split-smallest: one for all, or one for each seat
    #[arg(long, value_name = "NAME", value_delimiter = ',', default_value = "random")]
    strategy: Vec<Strategy>,

    #[command(flatten)]
    count: CountArgs,
    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    limit: TimeLimitArgs,
}

impl SimulateCommand {
    pub fn run(&self, context: &Context) -> Result<()> {
        let mut series = self.start.series(&self.n, &self.game.game()?, &self.game.seating()?)?;
        series.request.counted = self.count.counted(&series.request.game)?;
        let mut gallery = Gallery::open(context, &self.plot, &self.output, &series, Drawable::Histogram)?;
        let output = self.output.check(offering(&series.request))?;
        let solver = self.resources.solver(context)?;
        self.limit.begin(context);
        let mut sink = open_sink(context, &series, output)?;

        let subtitle = self.describe_series(&series);
        let mut table = sample_table(&series, &subtitle);
        let simulate = |request: &Request| solver.simulate(request, &self.simulation(request));
        let outcome = answer_each(context, &series, simulate, |request, found| {
            let simulation = self.simulation(request);
            let sample = describe_sample(&simulation, &request.counted);
            let record = records::simulation(request, &simulation, &found);
            sink.write(&record, || {
                if !series.has_one_start() {
                    return table.row_of(&record);
                }
                let mut lines = LabelledLines::default();
                lines.add("sample", format!("{} to {}, seed {}", found.shortest, found.longest, simulation.seed));
                lines.add("error of the mean", cell(&record["mean_error"]));
                distribution::in_full(&format!("{}: {sample}", title(request)), &found, lines)
            })?;
            gallery.as_mut().map_or(Ok(()), |gallery| gallery.add(request, found, &sample))
        });
        sink.close(outcome.and_then(|()| gallery.map_or(Ok(()), |gallery| gallery.finish(&subtitle))))
    }

    /// It names the number of games only if every n has the same.
    fn describe_series(&self, series: &Series) -> String {
        let request = &series.request;
        let simulation = self.simulation(request);
        if series.has_one_start() || self.samples.is_some() {
            return describe_sample(&simulation, &request.counted);
        }
        format!("simulated games, {}", describe_play(&simulation, &request.counted))
    }

    fn simulation(&self, request: &Request) -> Simulation {
        let mut simulation = Simulation::usual(request.start.total(), self.strategy.clone());
        simulation.samples = self.samples.unwrap_or(simulation.samples);
        simulation.seed = self.seed;
        simulation
    }
}

fn offering(request: &Request) -> Offering {
    let own_fields = ["strategy", "samples", "seed", "sample_min", "sample_max", "mean_error"];
    distribution::offer(Offering::about(request).with(&own_fields), request, Detail::Counts)
        .showing(&["strategy", "n", "samples", "sample_min", "sample_max", "mean", "mean_error", "variance"])
        .with_b_file_of(&["sample_min", "sample_max"])
}

fn sample_table(series: &Series, subtitle: &str) -> TextTable {
    let mut columns = vec![
        TextColumn::wide("n", 10),
        TextColumn::narrow("samples"),
        TextColumn::narrow("sample_min"),
        TextColumn::narrow("sample_max"),
    ];
    columns.extend(distribution::moment_columns());
    columns.push(TextColumn::narrow("mean_error"));
    columns.push(TextColumn::wide("seconds", 8));
    TextTable::new(format!("{}: {subtitle}", describe(&series.request.game, &series.request.seating)), columns)
}

fn describe_sample(simulation: &Simulation, counted: &Counted) -> String {
    let samples = simulation.samples;
    let play = describe_play(simulation, counted);
    format!("{} simulated game{}, {play}", grouped(&samples.to_string()), plural(samples))
}

fn describe_play(simulation: &Simulation, counted: &Counted) -> String {
    let manner = match simulation.strategies[..] {
        [Strategy::Random] => RANDOM_PLAY.into(),
        _ => format!("played by {}", simulation.strategy_names()),
    };
    match counted {
        Counted::Moves => manner,
        other => format!("{manner}, counting {}", counted_unit(other)),
    }
}
