//! The program, from its arguments to its exit status.

use std::sync::Arc;

use clap::builder::Styles;
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use zeckon::{Cluster, Neighbours};

use super::commands::CommandLine;
use super::console::{Console, Verbosity};
use super::context::Context;
use super::exit::{ProgramError, has_odd_argument};
use super::files::Files;
use super::launch::launch;

/// Runs the program, and returns its exit status.
pub fn main() -> u8 {
    match parse_arguments() {
        Ok((command_line, matches)) => {
            launch(command_line.sharing(), |cluster, neighbours| run(&command_line, &matches, cluster, neighbours))
        }
        Err(error) => ProgramError::Usage(error).report(),
    }
}

fn parse_arguments() -> Result<(CommandLine, ArgMatches), clap::Error> {
    let mut definition = CommandLine::command();
    if has_odd_argument() {
        // Without styles, every escape in clap's message is the user's, and can be written out.
        definition = definition.styles(Styles::plain());
    }
    let matches = definition.try_get_matches()?;
    Ok((CommandLine::from_arg_matches(&matches)?, matches))
}

/// Runs the command as one rank of `cluster`.
fn run(
    command_line: &CommandLine,
    matches: &ArgMatches,
    cluster: Cluster,
    neighbours: Neighbours,
) -> Result<(), ProgramError> {
    let files = Files::check(matches, &cluster)?;
    let verbosity = if cluster.rank() > 0 {
        Verbosity::Silent
    } else if command_line.quiet {
        Verbosity::Notes
    } else {
        Verbosity::NotesAndProgress
    };
    let context = Context { console: Arc::new(Console::new(verbosity)), cluster, neighbours, files };
    let outcome = command_line.run(&context);
    context.console.clear();
    outcome.map_err(|error| ProgramError::Run { error, signal: context.console.signals.received() })
}
