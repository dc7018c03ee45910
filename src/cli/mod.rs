//! The command line: one file for each command, over shared arguments, output and plots.

mod args;
mod batch;
mod commands;
mod console;
mod launch;
mod output;
mod plot;

use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser};
use zeckon::internal::Peers;
use zeckon::{Error, Result};

use commands::Command;
use console::Console;

/// Solves Zeckendorf games exhaustively, on CPUs and GPUs.
///
/// Players merge and split Fibonacci, Tribonacci or (c,k)-nacci numbers, starting from n ones; the last to move wins.
#[derive(Parser)]
#[command(
    name = "zeckon",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  zeckon solve 200                       who wins on n = 200
  zeckon lengths 100 --plot lengths.png  how long games last
  zeckon bench                           this machine's CPU against its GPU

Exit status: 0 done, 1 the run failed, 2 the request is wrong, 3 too big for the memory allowed,
4 a check found a disagreement, 130 or 143 interrupted or terminated."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Show no progress bar
    #[arg(long, short, global = true)]
    quiet: bool,
}

/// What every command is run with.
pub struct Context {
    pub console: Arc<Console>,
    pub peers: Arc<dyn Peers>,
}

impl Context {
    /// Whether this is the rank that writes.
    pub fn leads(&self) -> bool {
        self.peers.rank() == 0
    }
}

pub fn refusal<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::Request(message.into()))
}

/// Runs the program, and returns its exit status.
pub fn main() -> u8 {
    launch::launch(|peers| {
        let matches = Cli::command().try_get_matches().map_err(Failure::Usage)?;
        let cli = Cli::from_arg_matches(&matches).map_err(Failure::Usage)?;
        args::check_files(&matches).map_err(|error| Failure::Run(error, None))?;
        let console = Arc::new(Console::new(cli.quiet, peers.rank() == 0));
        let outcome = cli.command.run(&Context { console: console.clone(), peers });
        console.clear();
        outcome.map_err(|error| Failure::Run(error, console.signal()))
    })
}

pub enum Failure {
    Usage(clap::Error),
    /// With the number of the signal that came, if one did.
    Run(Error, Option<u8>),
}

impl Failure {
    pub fn status(&self) -> u8 {
        match self {
            Self::Usage(error) => error.exit_code() as u8,
            Self::Run(Error::Io { source, .. }, _) if source.kind() == std::io::ErrorKind::BrokenPipe => 0,
            Self::Run(Error::Cancelled, Some(signal)) => 128 + signal,
            Self::Run(Error::Request(_), _) => 2,
            Self::Run(Error::TooBig(_), _) => 3,
            Self::Run(Error::Mismatch(_), _) => 4,
            Self::Run(..) => 1,
        }
    }

    pub fn report(&self) {
        match self {
            Self::Usage(error) => drop(error.print()),
            Self::Run(..) if self.status() == 0 => {}
            Self::Run(Error::Cancelled, None) => console::say("error: the time limit came before the end"),
            Self::Run(Error::Cancelled, Some(_)) => console::say("interrupted"),
            Self::Run(error, _) => console::say(&format!("error: {error}")),
        }
    }
}
