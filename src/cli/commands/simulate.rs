//! The `simulate` command: the lengths of a sample of games.

use clap::Args;
use serde_json::json;
use zeckon::{Distribution, Request, Result, Simulation, Strategy};

use super::distribution;
use crate::cli::args::game::GameArgs;
use crate::cli::args::quantity;
use crate::cli::args::resources::ResourceArgs;
use crate::cli::args::start::StartArgs;
use crate::cli::context::Context;
use crate::cli::output::options::{Offering, OutputArgs};
use crate::cli::plot::histogram;
use crate::cli::plot::options::PlotArgs;
use crate::cli::plot::page::Titles;
use crate::cli::record::{Record, answer};
use crate::cli::text::layout::LabelledLines;
use crate::cli::text::numbers::{cell, grouped};
use crate::cli::text::words::{RANDOM_PLAY, plural, title};

/// A game lasts about n moves, so by default this many over n games are played, within the two bounds below.
const USUAL_MOVES: u64 = 100_000_000;
const FEWEST_USUAL_GAMES: u64 = 16;
const MOST_USUAL_GAMES: u64 = 100_000;

/// Play games out, at random or by fixed strategies, for n far beyond search
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon simulate 1000 --samples 1e4 --seed 7
  zeckon simulate 1e4 --strategy combine-smallest
  zeckon simulate 500 --players 3 --strategy random,split-smallest,random --plot sample.png")]
pub struct SimulateCommand {
    /// The number of ones, up to 1e9
    #[arg(allow_negative_numbers = true, value_parser = quantity::total)]
    n: Option<u64>,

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
    game: GameArgs,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    plot: PlotArgs,
}

impl SimulateCommand {
    pub fn run(&self, context: &Context) -> Result<()> {
        let request = self.start.request(self.n, &self.game)?;
        let picture = self.plot.picture(context)?;
        let mut sink = self.output.check(Offering::Integers(&["sample_min", "sample_max"]))?.open(context)?;
        let simulation = self.simulation(request.start.total());
        let found = self.resources.solver(context)?.simulate(&request, &simulation)?;

        let titles = Titles { title: title(&request), subtitle: describe_sample(&simulation) };
        let record = sample_record(&request, &simulation, &found);
        let outcome = sink.write_nested(&record, "histogram", || {
            let mut lines = LabelledLines::default();
            lines.add("sample", format!("{} to {}, seed {}", found.shortest, found.longest, simulation.seed));
            lines.add("error of the mean", cell(&record["mean_error"]));
            distribution::in_full(&format!("{}: {}", titles.title, titles.subtitle), &found, lines)
        });
        sink.close(outcome)?;
        if let Some(picture) = picture {
            picture.save(context, histogram::draw(&found, &titles, self.plot.scale()))?;
        }
        Ok(())
    }

    fn simulation(&self, n: u64) -> Simulation {
        let usual_samples = if self.strategy.contains(&Strategy::Random) {
            (USUAL_MOVES / n.max(1)).clamp(FEWEST_USUAL_GAMES, MOST_USUAL_GAMES)
        } else {
            1
        };
        let mut simulation = Simulation::new(self.samples.unwrap_or(usual_samples));
        simulation.seed = self.seed;
        simulation.strategies = self.strategy.clone();
        simulation
    }
}

fn sample_record(request: &Request, simulation: &Simulation, found: &Distribution) -> Record {
    let fields = json!({
        "strategy": strategy_names(simulation),
        "samples": simulation.samples,
        "seed": simulation.seed,
        "sample_min": found.shortest,
        "sample_max": found.longest,
        "mean_error": standard_error(found.variance, simulation.samples),
    });
    let mut record = answer(request, fields);
    record.extend(distribution::fields(found));
    record
}

/// Of the mean. The `variance` is the sample's own, so Bessel's correction makes the divisor one less.
fn standard_error(variance: f64, samples: u64) -> Option<f64> {
    if samples > 1 { Some((variance / (samples - 1) as f64).sqrt()) } else { None }
}

fn strategy_names(simulation: &Simulation) -> String {
    simulation.strategies.iter().map(Strategy::to_string).collect::<Vec<_>>().join(",")
}

fn describe_sample(simulation: &Simulation) -> String {
    let manner = match simulation.strategies[..] {
        [Strategy::Random] => RANDOM_PLAY.into(),
        _ => format!("played by {}", strategy_names(simulation)),
    };
    let samples = simulation.samples;
    format!("{} simulated game{}, {manner}", grouped(&samples.to_string()), plural(samples))
}
