use clap::Args;
use serde_json::json;
use zeckon::{Engine, Result, Simulation, Strategy};

use super::distribution;
use crate::cli::Context;
use crate::cli::args::{GameArgs, Resources, StartArgs, quantity};
use crate::cli::output::{OutputArgs, cell, grouped, title};
use crate::cli::plot::{self, Histogram, PlotArgs};

/// Play games out, at random or by fixed strategies, for n far beyond search
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon simulate 1000 --samples 1e4 --seed 7
  zeckon simulate 1e4 --strategy combine-smallest
  zeckon simulate 500 --players 3 --strategy random,split-smallest,random --plot sample.png")]
pub struct Simulate {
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
    resources: Resources,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    plot: PlotArgs,
}

impl Simulate {
    pub fn run(self, context: &Context) -> Result<()> {
        let request = self.start.request(self.n, &self.game, Engine::Auto)?;
        let (picture, mut sink) = (self.plot.open(context)?, self.output.open(context, &["sample_min", "sample_max"])?);
        let usual = if self.strategy.contains(&Strategy::Random) {
            (100_000_000 / request.start.total().max(1)).clamp(16, 100_000)
        } else {
            1
        };
        let mut simulation = Simulation::new(self.samples.unwrap_or(usual));
        (simulation.seed, simulation.strategies) = (self.seed, self.strategy.clone());
        let found = self.resources.solver(context)?.simulate(&request, &simulation)?;

        let (samples, strategies) =
            (simulation.samples, self.strategy.iter().map(Strategy::to_string).collect::<Vec<_>>().join(","));
        let first = json!({
            "strategy": strategies,
            "samples": samples,
            "seed": self.seed,
            "sample_min": found.shortest,
            "sample_max": found.longest,
            "mean_error": (samples > 1).then(|| (found.variance / (samples - 1) as f64).sqrt()),
        });
        let fields = distribution::fields(&request, first, &found);
        let play = if strategies == "random" {
            "random play, each legal move equally likely".into()
        } else {
            format!("played by {strategies}")
        };
        let in_words =
            format!("{} simulated game{}, {play}", grouped(&samples.to_string()), if samples == 1 { "" } else { "s" });
        let outcome = sink.nested(&fields, "histogram", || {
            let first = vec![
                ("sample", format!("{} to {}, seed {}", found.shortest, found.longest, self.seed)),
                ("error of the mean", cell(&fields["mean_error"])),
            ];
            distribution::in_full(&format!("{}: {in_words}", title(&request)), &fields, first)
        });
        sink.close(outcome)?;
        let draw = |histogram| plot::histogram(&histogram, (&title(&request), &in_words), self.plot.log);
        picture
            .zip(Histogram::of(&fields))
            .map_or(Ok(()), |(picture, histogram)| picture.save(context, draw(histogram)))
    }
}
