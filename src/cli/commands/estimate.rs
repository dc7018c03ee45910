use clap::Args;
use serde_json::{Value, json};
use zeckon::internal::{self, size};
use zeckon::{Engine, Error, Observer, Request, Result};

use crate::cli::Context;
use crate::cli::args::{GameArgs, Resources, StartArgs};
use crate::cli::batch::{Batch, LongRun};
use crate::cli::output::{Columns, OutputArgs, answer, cell, describe, pairs, title};

/// An open range ends at the largest n that is counted.
const LAST: u64 = 1_000_000;

/// Count positions and moves, and size each job's memory, from formulas and without search
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon estimate 2021
  zeckon estimate 200..1000:200
  zeckon estimate 1200 --ranks 4
  zeckon estimate 1..50 --format bfile --field positions")]
pub struct Estimate {
    /// One n up to 1e6, several, or a range
    #[arg(allow_negative_numbers = true)]
    n: Vec<String>,

    /// Also size a sweep on this many MPI ranks
    #[arg(long, value_name = "R", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    ranks: u16,

    /// The threads of the run, which each need some memory [default: one for each core]
    #[arg(long, value_name = "T")]
    threads: Option<usize>,

    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    pub output: OutputArgs,
}

/// The decomposition of a request's n as a sum, largest term first.
pub fn decomposition(request: &Request) -> String {
    let pieces = request
        .game
        .decomposition(request.start.total())
        .map(|position| position.pieces().to_vec())
        .unwrap_or_default();
    if pieces.is_empty() {
        return "0".into();
    }
    let piece = |&(term, count): &(u64, u64)| if count == 1 { term.to_string() } else { format!("{term}^{count}") };
    pieces.iter().rev().map(piece).collect::<Vec<_>>().join(" + ")
}

impl Estimate {
    pub fn run(self, context: &Context) -> Result<()> {
        let long = LongRun::default();
        let batch =
            Batch::new(&self.n, &self.start, self.game.game()?, vec![self.game.seating()?], Engine::Auto, &long)?;
        let solver = Resources { threads: self.threads, ..Resources::default() }.solver(context)?;
        let estimate = |request: &Request| internal::estimate(&solver, request, self.ranks.into());
        let largest = estimate(&batch.template)?;
        if largest.positions.is_none() {
            context.console.note("no formula counts the positions that this game reaches; solve finds them, and stops if memory runs out");
        }
        let mut sink =
            self.output.open(context, if largest.positions.is_some() { &["positions", "moves"] } else { &[] })?;
        let columns = [
            ("n", 7),
            ("positions", 24),
            ("sweep", 9),
            ("graph", 9),
            ("exact", 9),
            ("moments", 9),
            ("rank", 9),
            ("rank_traffic", 0),
        ];
        let columns = &columns[..if self.ranks > 1 { 8 } else { 6 }];
        let mut table = Columns::new(
            describe(&batch.template.game, &batch.template.seating) + ": positions and memory",
            columns.iter().copied(),
        );
        let mut largest = Some(largest).filter(|_| batch.has_one_start());
        let outcome = batch.requests()?.take_while(|request| !batch.is_open() || request.start.total() <= LAST).try_for_each(|request| {
            if context.console.cancelled() {
                return Err(Error::Cancelled);
            }
            let (found, n) = (largest.take().map_or_else(|| estimate(&request), Ok)?, request.start.total());
            let greedy = request.game.decomposition(n)?.to_string();
            let mut fields = answer(&request, json!({ "decomposition": greedy, "positions": found.positions, "moves": found.moves, "ranks": self.ranks }));
            let number = |bytes: f64| if bytes < 9e15 { json!(bytes as u64) } else { json!(bytes) };
            fields.extend(found.bytes.iter().map(|(name, bytes)| (format!("{name}_bytes"), bytes.map_or(Value::Null, number))));
            let bytes = |name: &str| fields[&format!("{name}_bytes")].as_f64().map_or("-".into(), size);
            sink.result(&fields, || {
                if !batch.has_one_start() {
                    return table.row([n.to_string(), cell(&fields["positions"])].into_iter().chain(columns[2..].iter().map(|(name, _)| bytes(name))));
                }
                let with_gpu = |name: &str| format!("{}, or on a GPU {}", bytes(name), bytes(&format!("{name}_gpu")));
                let lines = [
                    ("decomposition", decomposition(&request)),
                    ("positions", cell(&fields["positions"])),
                    ("moves", cell(&fields["moves"])),
                    ("solve, sweep engine", with_gpu("sweep")),
                    ("solve, graph engine", with_gpu("graph")),
                    ("solve, reference engine", bytes("reference")),
                    ("lengths, exact", format!("{} at least; more makes fewer passes", bytes("exact"))),
                    ("lengths, float", bytes("float")),
                    ("lengths, moments", bytes("moments")),
                    ("simulate", format!("at most {} on a GPU", bytes("simulate_gpu"))),
                    ("sweep, each rank", format!("{}, and receives {}", bytes("rank"), bytes("rank_traffic"))),
                ];
                format!("{}\n{}", title(&request), pairs(lines.into_iter().take(if self.ranks > 1 { 11 } else { 10 })))
            })
        });
        sink.close(outcome)
    }
}
