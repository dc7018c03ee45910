//! The commands.

mod analyze;
mod bench;
mod devices;
mod distribution;
mod estimate;
mod graph;
mod lengths;
mod play;
mod positions;
mod simulate;
mod solve;
mod theorems;
mod threshold;
mod verify;

use std::io::Write;

use clap::{CommandFactory, Subcommand};
use zeckon::Result;
use zeckon::internal::AtPath;

use super::launch::Sharing;
use super::{Cli, Context};

#[derive(Subcommand)]
pub enum Command {
    Solve(solve::Solve),
    Estimate(estimate::Estimate),
    Lengths(lengths::Lengths),
    Simulate(simulate::Simulate),
    Analyze(analyze::Analyze),
    Positions(positions::Positions),
    Play(play::Play),
    Graph(graph::Graph),
    Verify(verify::Verify),
    Theorems(theorems::Theorems),
    Threshold(threshold::Threshold),
    Bench(bench::Bench),
    Devices(devices::Devices),
    /// Print a script that completes these commands in a shell
    #[command(after_help = "Examples:\n  zeckon completions bash\n  zeckon completions zsh")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn sharing(&self) -> Sharing {
        match self {
            Self::Solve(command) => Sharing::Work(command.long.shard),
            Self::Lengths(command) => Sharing::Work(command.long.shard),
            Self::Estimate(command) if command.output.output.is_none() => Sharing::Trivial,
            Self::Devices(command) if command.output.output.is_none() => Sharing::Trivial,
            Self::Completions { .. } => Sharing::Trivial,
            _ => Sharing::Impossible,
        }
    }

    pub fn run(self, context: &Context) -> Result<()> {
        // A game has no file to put in order.
        if !matches!(self, Self::Play(_)) {
            context.console.signals.catch();
        }
        match self {
            Self::Solve(command) => command.run(context),
            Self::Estimate(command) => command.run(context),
            Self::Lengths(command) => command.run(context),
            Self::Simulate(command) => command.run(context),
            Self::Analyze(command) => command.run(context),
            Self::Positions(command) => command.run(context),
            Self::Play(command) => command.run(context),
            Self::Graph(command) => command.run(context),
            Self::Verify(command) => command.run(context),
            Self::Theorems(command) => command.run(context),
            Self::Threshold(command) => command.run(context),
            Self::Bench(command) => command.run(context),
            Self::Devices(command) => command.run(context),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "zeckon", &mut script);
                std::io::stdout().write_all(&script).at("standard output".as_ref())
            }
        }
    }
}
