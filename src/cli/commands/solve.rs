use std::fmt::Write;
use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use zeckon::internal::threads;
use zeckon::{Request, Result, Seating, Solution};

use crate::cli::args::{GameArgs, Search, StartArgs};
use crate::cli::batch::{Batch, LongRun};
use crate::cli::output::{
    Columns, Format, OutputArgs, Record, answer, cell, describe, grundy_label, pairs, record, side_name, title,
};
use crate::cli::{Context, refusal};

const MAX_ALL_SEATS: usize = 12;
const STATS: [&str; 4] = ["shortest", "longest", "grundy", "best_play_length"];
/// Values of n across one panel of the grid.
const GRID_WIDTH: usize = 60;

/// The tables whose names are tried before the run.
const CHECKED_TABLES: usize = 256;
/// clap takes `{n}` for a line break, so a code that resets the style, and shows as nothing, stands inside it.
const SAVE_HELP: &str = "Write the value of every position to this table; with several n, the name needs {\x1b[0mn}";

/// Find who has a winning strategy, and count positions, moves and losing positions
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon solve 200
  zeckon solve 2..100 --variant reversed --format bfile
  zeckon solve 60 --game tribonacci --teams AAAABB
  zeckon solve 1..40 --teams all:4
  zeckon solve --from '1^3 2 5^2' --stats
  zeckon solve 100 --double-check --save n100.zkt")]
pub struct Solve {
    /// One n (200, 1e3), several (10 20 30), or a range (2..300, 100..500:50, or 2.. until memory or time ends)
    #[arg(allow_negative_numbers = true)]
    n: Vec<String>,

    /// Also find the shortest and longest game, the Grundy value and the length under best play
    #[arg(long)]
    stats: bool,

    /// Solve again by the most different route that fits, fail if the two disagree, and prove a saved table
    #[arg(long)]
    double_check: bool,

    #[arg(long, value_name = "FILE", help = SAVE_HELP)]
    save: Option<PathBuf>,

    #[command(flatten)]
    game: GameArgs,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    pub long: LongRun,
}

/// Every seating of `count` seats into two alliances, with A in the first.
fn all_seatings(count: &str) -> Result<Vec<Seating>> {
    let Some(seats) = count.trim().parse().ok().filter(|seats| (2..=MAX_ALL_SEATS).contains(seats)) else {
        return refusal(format!("--teams all:P takes 2 to {MAX_ALL_SEATS} seats, not '{count}'"));
    };
    (1..1u32 << (seats - 1))
        .map(|bits| format!("{bits:0seats$b}").replace('0', "A").replace('1', "B").parse())
        .collect()
}

fn fields(request: &Request, solution: &Solution, threads: usize) -> Result<Record> {
    let mut fields = answer(
        request,
        json!({
            "winner": solution.winner.unwrap_or(0),
            "winner_name": side_name(&request.seating, solution.winner),
            "decomposition": request.game.decomposition(request.start.total())?.to_string(),
            "positions": solution.positions.to_string(),
            "moves": solution.moves.to_string(),
            "losing_positions": solution.losing_positions.map(|count| count.to_string()),
            "engine": solution.engine.to_string(),
            "device": solution.device.to_string(),
            "seconds": solution.seconds,
        }),
    );
    if let Some(stats) = solution.stats {
        let values = [Some(stats.shortest), Some(stats.longest), stats.grundy, stats.best_play_length];
        fields.extend(STATS.map(String::from).into_iter().zip(values.map(|value| json!(value))));
    }
    fields.extend(solution.checked_by.iter().flat_map(|route| record(json!({ "checked_by": route }))));
    // These come last, where `complete` also puts them.
    fields.insert("threads".into(), json!(threads));
    if solution.checked_by.is_some() {
        fields.insert("unchecked".into(), listed(&solution.unchecked));
    }
    Ok(fields)
}

fn listed(names: &[&str]) -> Value {
    if names.is_empty() { Value::Null } else { json!(names.join(", ")) }
}

/// Gives a result from a checkpoint of release 0.1.0 the later fields, since every row of a CSV needs the same.
fn complete(fields: &mut Record) {
    fields.entry("threads").or_insert(Value::Null);
    let Some(second_route) = fields.get("checked_by").and_then(Value::as_str) else { return };
    // That release checked no statistics.
    let mut unchecked: Vec<&str> =
        STATS.into_iter().filter(|name| fields.get(*name).is_some_and(Value::is_u64)).collect();
    if fields["engine"] == "sweep" && second_route.starts_with("sweep") {
        unchecked.push("moves");
    }
    fields.entry("unchecked").or_insert(listed(&unchecked));
}

fn label(name: &str, request: &Request) -> String {
    match name {
        "grundy" => grundy_label(&request.seating).into(),
        "unchecked" => "not checked".into(),
        _ => name.replace('_', " "),
    }
}

fn in_full(request: &Request, fields: &Record) -> String {
    let shown = ["positions", "moves", "losing_positions"].iter().chain(&STATS).chain(&["checked_by", "unchecked"]);
    let shown: Vec<_> = shown
        .filter_map(|&name| Some((label(name, request), cell(fields.get(name).filter(|value| !value.is_null())?))))
        .collect();
    let time = format!(
        "{:.3} s, by the {} engine on {}",
        fields["seconds"].as_f64().unwrap_or(0.0),
        cell(&fields["engine"]),
        cell(&fields["device"])
    );
    let lines = [("decomposition", super::estimate::decomposition(request))].into_iter();
    let lines = lines.chain(shown.iter().map(|(label, value)| (label.as_str(), value.clone()))).chain([("time", time)]);
    format!("{}: {} has a winning strategy.\n{}", title(request), cell(&fields["winner_name"]), pairs(lines))
}

/// A row for each seating and a letter for each n, under the digits of n written downward.
fn grid(heading: &str, seatings: &[Seating], results: &[(u64, u8)]) -> String {
    let (mut text, width) = (format!("{heading}: the alliance that can force a win\n"), seatings[0].seats().len());
    let columns: Vec<&[(u64, u8)]> = results.chunks_exact(seatings.len()).collect();
    for panel in columns.chunks(GRID_WIDTH) {
        let spaced = |letters: Vec<char>| letters.chunks(10).map(String::from_iter).collect::<Vec<_>>().join(" ");
        let digits = panel.iter().map(|column| column[0].0.to_string().len()).max().unwrap_or(1);
        text.push('\n');
        for place in 0..digits {
            let row = panel.iter().filter_map(|column| format!("{:digits$}", column[0].0).chars().nth(place)).collect();
            let _ = writeln!(text, "{:>width$}  {}", if place + 1 == digits { "n" } else { "" }, spaced(row));
        }
        for (row, seating) in seatings.iter().enumerate() {
            let _ = writeln!(
                text,
                "{seating}  {}",
                spaced(panel.iter().map(|column| char::from(b'@' + column[row].1)).collect())
            );
        }
    }
    text
}

impl Solve {
    fn table_path(&self, n: u64) -> Option<PathBuf> {
        self.save
            .as_ref()
            .map(|path| path.to_str().map_or(path.clone(), |name| name.replace("{n}", &n.to_string()).into()))
    }

    pub fn run(self, context: &Context) -> Result<()> {
        let teams = self.game.teams.as_deref().and_then(|teams| teams.split_once(':'));
        let all = teams.filter(|(word, _)| word.eq_ignore_ascii_case("all")).map(|(_, count)| count);
        let seatings = all.map_or_else(|| Ok(vec![self.game.seating()?]), all_seatings)?;
        let mut batch =
            Batch::new(&self.n, &self.start, self.game.game()?, seatings.clone(), self.search.engine, &self.long)?;
        let template = &mut batch.template;
        (template.stats, template.double_check, template.save) =
            (self.stats, self.double_check, self.table_path(template.start.total()));
        if let Some(path) = &batch.template.save {
            if all.is_some() {
                return refusal("--save writes the table of one seating; name one instead of --teams all:P");
            } else if batch.has_checkpoint() {
                return refusal("--save needs every layer from one unbroken run; leave out --checkpoint");
            } else if !batch.has_one_start() && Some(path) == self.save.as_ref() {
                return refusal("with several n, the name after --save needs {n}, as in 'table-{n}.zkt'");
            }
            for request in batch.requests()?.take(if batch.is_open() { 1 } else { CHECKED_TABLES }) {
                let path = self.table_path(request.start.total()).expect("a table is saved");
                context.files.check_output(&path, context.leads())?;
            }
        }

        let (two, misere) = (seatings[0].seats().len() == 2, self.game.misere);
        let mut columns = vec![("n", 6), ("winner_name", 11), ("positions", 17), ("moves", 18)];
        columns.extend(two.then_some(("losing_positions", 0)));
        let known_stats = STATS.into_iter().zip([true, true, !misere, two]).filter(|&(_, is_known)| is_known);
        for (name, _) in known_stats {
            if self.stats {
                columns.push((name, 0));
            } else if all.is_none() && self.output.field.as_deref() == Some(name) {
                return refusal(format!("{name} is found only with --stats; add it"));
            }
        }
        let integers: Vec<&str> = ["winner"]
            .into_iter()
            .chain(columns[2..].iter().map(|(name, _)| *name))
            .filter(|_| all.is_none())
            .collect();
        self.output.check(&integers)?;
        let command = json!({ "name": "solve", "stats": self.stats, "double_check": self.double_check });
        let solver = batch.solver(context, &self.search.resources, None, command)?;
        let mut sink = batch.sink(context, &self.output, &integers)?;

        let mut heading =
            describe(&batch.template.game, &if all.is_some() { Seating::default() } else { seatings[0].clone() });
        if self.stats && !two && !misere && all.is_none() {
            heading += "; grundy is of the two-player game";
        }
        columns.extend([("engine", 0), ("device", 0), ("seconds", 8)]);
        if self.double_check {
            columns.push(("unchecked", 0));
        }
        let mut columns = Columns::new(heading.clone(), columns);
        let (as_grid, mut results) = (all.is_some() && sink.format == Format::Table, Vec::new());
        let outcome = batch.run(
            context,
            &solver,
            |requests, emit| {
                let named = requests.map(|mut request| {
                    request.save = self.table_path(request.start.total());
                    request
                });
                solver
                    .solve_each(named, |request, solution| emit(request, fields(request, &solution, threads(&solver))?))
            },
            |mut fields| {
                complete(&mut fields);
                results.extend(
                    fields["n"].as_u64().zip(fields["winner"].as_u64().map(|side| side as u8)).filter(|_| as_grid),
                );
                sink.result(&fields, || match batch.has_one_start() {
                    _ if as_grid => String::new(),
                    true => in_full(&batch.template, &fields),
                    false => columns.fields(&fields),
                })
            },
        );
        let drawn = if results.is_empty() { Ok(()) } else { sink.text(&grid(&heading, &seatings, &results)) };
        sink.close(outcome.and(drawn))
    }
}
