//! The command line: one file for each command, over shared arguments, output and plots.

mod args;
mod batch;
mod commands;
mod console;
mod files;
mod input;
mod launch;
mod output;
mod plot;
mod progress;
mod signals;

use std::sync::Arc;

use clap::builder::Styles;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use zeckon::internal::{Peers, explained, is_deceptive};
use zeckon::{Error, Result};

use commands::Command;
use console::Console;
use files::Files;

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
4 a check found a disagreement, 129, 130 or 143 hung up, interrupted or terminated."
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
    pub files: Files,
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
    let (cli, matches) = match arguments() {
        Ok(parsed) => parsed,
        Err(error) => return Failure::Usage(error).report(),
    };
    launch::launch(cli.command.sharing(), |peers| {
        let leads = peers.rank() == 0;
        let files = Files::check(&matches, leads).map_err(|error| Failure::Run(error, None))?;
        let console = Arc::new(Console::new(cli.quiet, leads));
        let outcome = cli.command.run(&Context { console: console.clone(), peers, files });
        console.clear();
        outcome.map_err(|error| Failure::Run(error, console.signals.received()))
    })
}

fn arguments() -> Result<(Cli, ArgMatches), clap::Error> {
    let command = if has_deceptive_argument() { Cli::command().styles(Styles::plain()) } else { Cli::command() };
    let matches = command.try_get_matches()?;
    Ok((Cli::from_arg_matches(&matches)?, matches))
}

/// clap would echo such an argument as it is. Without styles, every escape in its message is the user's.
fn has_deceptive_argument() -> bool {
    std::env::args_os().skip(1).any(|argument| argument.to_string_lossy().contains(is_deceptive))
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
            Self::Run(Error::Io { source, .. }, signal) if source.kind() == std::io::ErrorKind::BrokenPipe => {
                // Ctrl-C reaches the reader too.
                signal.map_or(0, |signal| 128 + signal)
            }
            Self::Run(Error::Cancelled, Some(signal)) => 128 + signal,
            Self::Run(Error::Request(_), _) => 2,
            Self::Run(Error::TooBig(_), _) => 3,
            Self::Run(Error::Mismatch(_), _) => 4,
            Self::Run(..) => 1,
        }
    }

    /// Tells the user, and returns the exit status.
    pub fn report(self) -> u8 {
        match &self {
            Self::Usage(error) if error.use_stderr() && has_deceptive_argument() => {
                error.render().ansi().to_string().lines().for_each(|line| console::say(&explained(line)));
            }
            Self::Usage(error) => drop(error.print()),
            Self::Run(..) if self.status() == 0 => {}
            Self::Run(..) if self.status() > 128 => console::say("interrupted"),
            Self::Run(Error::Cancelled, _) => console::say("error: the time limit came before the end"),
            Self::Run(error, _) => console::say(&format!("error: {error}")),
        }
        self.status()
    }
}
