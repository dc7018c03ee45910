use std::cmp::Ordering;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::json;
use zeckon::internal::{scan, terms};
use zeckon::{Request, Result, Solver, Table};

use crate::cli::args::{GameArgs, Search, StartArgs, quantity, request};
use crate::cli::output::{Columns, OutputArgs, answer, title};
use crate::cli::{Context, refusal};

/// A solved game: from a table file, or from a search.
#[derive(Args)]
pub struct Solved {
    /// The number of ones
    #[arg(allow_negative_numbers = true, value_parser = quantity::total)]
    n: Option<u64>,

    /// Read this table instead of solving
    #[arg(long, value_name = "FILE")]
    pub table: Option<PathBuf>,

    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    pub search: Search,
}

impl Solved {
    /// The request, with the table if one was named. Its start may differ from the table's only if `any_start`.
    pub fn request(&self, any_start: bool) -> Result<(Request, Option<Table>)> {
        let Some(path) = &self.table else {
            return Ok((self.start.request(self.n, &self.game, self.search.engine)?, None));
        };
        let table = self.game.open_table(path)?;
        let start = match (self.n, &self.start.from) {
            (Some(n), _) => table.game().start(n)?,
            (None, Some(position)) => table.game().position(position)?,
            (None, None) => table.start().clone(),
        };
        if !any_start && start != *table.start() {
            return refusal(format!(
                "{} is a table of another game: it starts at {}, not {start}; leave out N",
                path.display(),
                table.start()
            ));
        }
        Ok((
            request(table.game().clone(), start, table.seating().clone(), self.start.to_move, self.search.engine),
            Some(table),
        ))
    }

    pub fn note_unused_search(&self, context: &Context) {
        if self.table.is_some() {
            self.search.note_if_unused(context);
        }
    }

    pub fn solver(&self, context: &Context) -> Result<Solver> {
        self.search.resources.solver(context)
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Only {
    /// The side to move cannot force a win
    Losing,
    /// It can
    Winning,
}

/// List positions as rows of counts with their values, to hunt for patterns
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon positions 20 --only losing
  zeckon positions 60 --only losing --where 's1<=3,s4=0' --format csv")]
pub struct Positions {
    /// Keep one kind of position
    #[arg(long)]
    only: Option<Only>,

    /// Conditions on the counts s1, s2, ..., with =, !=, <, <=, > or >=, such as 's1<=3,s4=0'
    #[arg(long = "where", value_name = "CONDITIONS", value_delimiter = ',', value_parser = condition)]
    conditions: Vec<Condition>,

    #[command(flatten)]
    solved: Solved,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone)]
struct Condition {
    /// From 1.
    term: usize,
    /// The comparison that must hold, or must not.
    relation: (Ordering, bool),
    bound: u32,
}

fn condition(text: &str) -> Result<Condition, String> {
    use Ordering::{Equal, Greater, Less};
    let plain = text
        .to_lowercase()
        .replace(' ', "")
        .replace('≤', "<=")
        .replace('≥', ">=")
        .replace('≠', "!=")
        .replace("==", "=");
    let relations = [
        ("<=", (Greater, false)),
        (">=", (Less, false)),
        ("!=", (Equal, false)),
        ("<", (Less, true)),
        (">", (Greater, true)),
        ("=", (Equal, true)),
    ];
    let read = |(sign, relation)| {
        let (term, bound) = plain.strip_prefix('s')?.split_once(sign)?;
        Some(Condition { term: term.parse().ok().filter(|&term| term > 0)?, relation, bound: bound.parse().ok()? })
    };
    relations.into_iter().find_map(read).ok_or(format!("'{text}' is not a condition; write one such as s1<=3 or s4=0"))
}

impl Positions {
    pub fn run(self, context: &Context) -> Result<()> {
        let (request, table) = self.solved.request(false)?;
        self.solved.note_unused_search(context);
        let terms = terms(&request)?;
        if let Some(Condition { term, .. }) = self.conditions.iter().find(|condition| condition.term > terms.len()) {
            return refusal(format!("there is no s{term}: this game has the counts s1 to s{}", terms.len()));
        }
        let (solver, mut sink) = (self.solved.solver(context)?, self.output.open(context, &[])?);
        let table = table.map_or_else(|| solver.table(&request), Ok)?;

        let names: Vec<String> =
            (1..=terms.len()).map(|i| format!("s{i}")).chain(["layer".into(), "mover_wins".into()]).collect();
        let legend: Vec<String> = names.iter().zip(&terms).map(|(name, term)| format!("{name}: {term}")).collect();
        let width = request.start.total().to_string().len();
        let mut columns = Columns::new(
            format!("{}; counts of {}", title(&request), legend.join(", ")),
            names.iter().map(|name| (name.as_str(), width)),
        );
        let mut fields = answer(&request, json!({}));
        let question = fields.len();
        fields.extend(names.iter().map(|name| (name.clone(), json!(null))));
        let wanted = |counts: &[u32]| {
            self.conditions.iter().all(|it| (counts[it.term - 1].cmp(&it.bound) == it.relation.0) == it.relation.1)
        };
        let outcome = scan(&solver, &table, request.to_move, wanted, |counts, layer, mover_wins| {
            if self.only.is_some_and(|only| (only == Only::Winning) != mover_wins) {
                return Ok(());
            }
            let values = counts.iter().map(|&count| json!(count)).chain([json!(layer), json!(mover_wins)]);
            fields.values_mut().skip(question).zip(values).for_each(|(field, value)| *field = value);
            sink.write(&fields, || columns.fields(&fields))
        });
        sink.close(outcome)
    }
}
