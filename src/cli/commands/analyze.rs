use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use zeckon::internal::Oracle;
use zeckon::{Error, Observer, Request, Result};

use crate::cli::args::{GameArgs, Search, request};
use crate::cli::input::Lines;
use crate::cli::output::{Format, OutputArgs, Sink, answer, describe, grundy_label, pairs, side_name};
use crate::cli::{Context, refusal};

/// Show every move from a position with its outcome, and a line of best play
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon analyze '1^3 2 5^2'
  zeckon analyze 9 --game tribonacci --format json
  zeckon solve 50 --save n50.zkt
  zeckon analyze '1^10 2^5 3^10' --table n50.zkt")]
pub struct Analyze {
    /// Such as '1^3 2 5^2', 1+1+1+2+5+5, 'F_1^3 F_2 F_4^2' or counts:3,1,0,2 (from the ones up); a bare integer is
    /// that many ones; - reads one from each line of standard input
    #[arg(allow_negative_numbers = true, required = true)]
    position: Vec<String>,

    /// Answer from this table instead of solving
    #[arg(long, value_name = "FILE")]
    table: Option<PathBuf>,

    /// The seat to move
    #[arg(long, value_name = "SEAT", default_value_t = 1)]
    to_move: usize,

    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    output: OutputArgs,
}

/// Calls `analyze` with each line of standard input that is no comment.
fn each_line(context: &Context, mut analyze: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let mut lines = Lines::new();
    for number in 1u64.. {
        let line = context.console.signals.waiting(|| lines.read())?;
        // Ctrl-C also ends the program that feeds this one, and the input then only seems whole.
        if context.console.cancelled() {
            return Err(Error::Cancelled);
        }
        let Some(line) = line else { break };
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        match analyze(&line) {
            Err(Error::Request(cause)) => return refusal(format!("line {number}: {cause}")),
            other => other?,
        }
    }
    Ok(())
}

fn write(sink: &mut Sink, request: &Request, oracle: &mut Oracle) -> Result<()> {
    let state = oracle.state(&request.start, request.to_move)?;
    let analysis = oracle.analyze(&state)?;
    let option = |choice: &zeckon::Choice| json!({ "move": choice.name, "position": choice.position.to_string(), "winning_move": choice.winning });
    let mut fields = answer(
        request,
        json!({
            "mover_wins": analysis.mover_wins,
            "winner": analysis.winner.unwrap_or(0),
            "grundy": oracle.grundy(),
            "moves_to_end": oracle.moves_to_end(&state),
            "best_line": analysis.best_line,
            "options": analysis.options.iter().map(option).collect::<Vec<_>>(),
        }),
    );
    if sink.format == Format::Csv {
        // Lines differ in length, and a position with no move still gets its row.
        fields["best_line"] = json!(analysis.best_line.join(", "));
        if analysis.options.is_empty() {
            fields["options"] = json!([{ "move": null, "position": null, "winning_move": null }]);
        }
    }
    let gap = if sink.records > 0 { "\n" } else { "" };
    sink.nested(&fields, "options", || {
        let (game, winner) = (describe(&request.game, &request.seating), side_name(&request.seating, analysis.winner));
        let width = analysis.options.iter().map(|choice| choice.position.to_string().len()).max().unwrap_or(0);
        let outcome = |choice: &zeckon::Choice| {
            format!("{:width$}  {}", choice.position, if choice.winning { "wins" } else { "does not win" })
        };
        let moves = pairs(analysis.options.iter().map(|choice| (choice.name.as_str(), outcome(choice))));
        let known =
            [(grundy_label(&request.seating), oracle.grundy()), ("moves to the end", oracle.moves_to_end(&state))];
        let known = known.into_iter().filter_map(|(label, value)| Some((label, value?.to_string())));
        let line =
            if analysis.best_line.is_empty() { "none: no move is left".into() } else { analysis.best_line.join(", ") };
        let (start, n, seat) = (&request.start, request.start.total(), request.to_move);
        format!(
            "{gap}{game}: {start} (n = {n}), seat {seat} to move: {winner} has a winning strategy.\n{moves}\n{}",
            pairs(known.chain([("best line", line)]))
        )
    })
}

impl Analyze {
    pub fn run(self, context: &Context) -> Result<()> {
        let table = self.table.as_deref().map(|path| self.game.open_table(path)).transpose()?;
        let (game, seating) = match &table {
            Some(table) => (table.game().clone(), table.seating().clone()),
            None => (self.game.game()?, self.game.seating()?),
        };
        let (solver, mut sink) = (self.search.resources.solver(context)?, self.output.open(context, &[])?);
        if table.is_some() {
            self.search.note_if_unused(context);
        }
        let mut stored = table.as_ref().map(Oracle::of_table);
        let mut analyze = |text: &str| {
            let request =
                request(game.clone(), game.position(text)?, seating.clone(), self.to_move, self.search.engine);
            match &mut stored {
                Some(oracle) => write(&mut sink, &request, oracle),
                None => write(&mut sink, &request, &mut Oracle::solve(&solver, &request, &mut None)?),
            }
        };
        let outcome = match self.position.join(" ").as_str() {
            "-" => each_line(context, analyze),
            text => analyze(text),
        };
        sink.close(outcome)
    }
}
