use std::io::Write;

use clap::Args;
use zeckon::internal::{AtPath, Oracle, State, explained};
use zeckon::{Request, Result};

use super::positions::Solved;
use crate::cli::input::Lines;
use crate::cli::output::{side_name, title};
use crate::cli::{Context, refusal};

const HELP: &str = "Type a move's number, or its pieces such as 1+2; or hint, undo or quit.\n";

/// Play in the terminal against perfect play
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon play 20
  zeckon play 20 --human 2
  zeckon play 30 --teams AAB --human 1,2 --variant reversed")]
pub struct Play {
    /// The seats that people take, such as 1,3; or all, or none
    #[arg(long, value_name = "SEATS", default_value = "1")]
    human: String,

    #[command(flatten)]
    solved: Solved,
}

fn show(text: &str) -> Result<()> {
    let mut out = std::io::stdout();
    out.write_all(text.as_bytes()).and_then(|()| out.flush()).at("standard output".as_ref())
}

/// Terms with their counts.
type Pieces = Vec<(u64, u64)>;

/// A move as typed or named: the pieces it takes, those it gives if they are written, and how often it is played.
fn spelled(text: &str) -> Option<(Pieces, Option<Pieces>, u32)> {
    let text = text.to_lowercase().replace('→', "->");
    let (body, times) = text.split_once(['x', '×']).unwrap_or((&text, "1"));
    let side = |side: &str| {
        let mut pieces = std::collections::BTreeMap::new();
        for word in side.split(['+', ' ', '∧']).filter(|word| !word.is_empty()) {
            let (term, count) = word.split_once('^').unwrap_or((word, "1"));
            *pieces.entry(term.parse().ok()?).or_insert(0) += u64::from(count.parse::<u32>().ok()?);
        }
        Some(pieces.into_iter().collect())
    };
    let (take, give) = body.split_once("->").map_or((body, None), |(take, give)| (take, Some(give)));
    Some((side(take)?, give.map(side).map_or(Some(None), |give| give.map(Some))?, times.trim().parse().ok()?))
}

/// The index of the option that `typed` names, or what is wrong with it.
fn chosen(typed: &str, options: &[(String, State)]) -> Result<usize, String> {
    if let Ok(number) = typed.parse::<usize>() {
        return number
            .checked_sub(1)
            .filter(|&index| index < options.len())
            .ok_or(format!("The moves are numbered 1 to {}.", options.len()));
    }
    let (take, give, times) = spelled(typed).ok_or(format!("'{typed}' is not a move."))?;
    let fits = |name: &str| {
        spelled(name).is_some_and(|it| (&it.0, it.2) == (&take, times) && (give.is_none() || it.1 == give))
    };
    match (0..options.len()).filter(|&index| fits(&options[index].0)).collect::<Vec<_>>()[..] {
        [index] => Ok(index),
        [] => Err(format!("'{typed}' is not legal here.")),
        _ => Err(format!("'{typed}' could be several moves; add -> and what it gives.")),
    }
}

enum Answer {
    Move(usize),
    Undo,
    Quit,
}

fn ask(
    lines: &mut Lines,
    oracle: &mut Oracle,
    state: &State,
    options: &[(String, State)],
    can_undo: bool,
) -> Result<Answer> {
    let width = options.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    for (number, (name, after)) in (1..).zip(options) {
        show(&format!("  {number:>2}. {name:width$}  leaves {}\n", oracle.position(after)))?;
    }
    loop {
        show(&format!("seat {}> ", state.seat + 1))?;
        let Some(typed) = lines.read()? else {
            return show("\n").map(|()| Answer::Quit);
        };
        match typed.to_lowercase().as_str() {
            "q" | "quit" | "exit" => return Ok(Answer::Quit),
            "u" | "undo" if can_undo => return Ok(Answer::Undo),
            "u" | "undo" => show("There is no move to take back.\n")?,
            "h" | "hint" => match (oracle.best(state)?, oracle.mover_wins(state)?) {
                (Some((name, _)), true) => show(&format!("Hint: {name} wins.\n"))?,
                (best, _) => show(&format!(
                    "Hint: no move forces a win; {} is as good as any.\n",
                    best.map(|(name, _)| name).unwrap_or_default()
                ))?,
            },
            "" | "?" | "help" => show(HELP)?,
            _ => match chosen(&typed, options) {
                Ok(index) => return Ok(Answer::Move(index)),
                Err(problem) => show(&format!("{} {HELP}", explained(&problem)))?,
            },
        }
    }
}

fn play(request: &Request, oracle: &mut Oracle, humans: &[usize]) -> Result<()> {
    let (mut state, mut history) = (oracle.state(&request.start, request.to_move)?, Vec::new());
    let mut lines = Lines::new();
    let (seating, seats) = (&request.seating, request.seating.seats());
    show(&format!(
        "{}: {} has a winning strategy.\n{HELP}",
        title(request),
        side_name(seating, oracle.winner(&state)?)
    ))?;
    loop {
        let mut options = oracle.options(&state);
        show(&format!("\nPosition: {}\n", oracle.position(&state)))?;
        let (name, after) = if options.is_empty() {
            let last = seats[(state.seat + seats.len() - 1) % seats.len()];
            let winner = seats.iter().copied().find(|&side| (side == last) != request.game.is_misere());
            return show(&format!("No move is left: {} wins.\n", side_name(seating, winner)));
        } else if humans.contains(&(state.seat + 1)) {
            match ask(&mut lines, oracle, &state, &options, !history.is_empty())? {
                Answer::Move(index) => {
                    history.push(state.clone());
                    options.swap_remove(index)
                }
                Answer::Undo => {
                    state = history.pop().unwrap_or(state);
                    continue;
                }
                Answer::Quit => return show("The game is left unfinished.\n"),
            }
        } else {
            oracle.best(&state)?.expect("there is a move")
        };
        show(&format!("Seat {} plays {name}.\n", state.seat + 1))?;
        state = after;
    }
}

impl Play {
    pub fn run(self, context: &Context) -> Result<()> {
        let (request, mut table) = self.solved.request(true)?;
        self.solved.note_unused_search(context);
        let seats = 1..=request.seating.seats().len();
        let humans: Option<Vec<usize>> = match self.human.trim().to_lowercase().as_str() {
            "all" => Some(seats.clone().collect()),
            "none" => Some(Vec::new()),
            list => list.split(',').map(|seat| seat.trim().parse().ok().filter(|seat| seats.contains(seat))).collect(),
        };
        let Some(humans) = humans else {
            return refusal(format!(
                "'{}' is not a list of seats; write numbers from 1 to {} such as 1,2, or all, or none",
                self.human,
                seats.end()
            ));
        };
        let mut oracle = match &mut table {
            Some(table) => Oracle::of_table(table),
            empty => Oracle::solve(&self.solved.solver(context)?, &request, empty)?,
        };
        context.console.clear();
        play(&request, &mut oracle, &humans)
    }
}
