//! The `play` command: a game in the terminal, in which the seats that nobody takes play perfectly.

use std::io::Write;

use clap::Args;
use zeckon::text::explained;
use zeckon::{Error, Move, Request, Result, Situation};

use crate::cli::args::solved::SolvedGameArgs;
use crate::cli::context::Context;
use crate::cli::errors::{NamingFile, STANDARD_OUTPUT, refusal};
use crate::cli::input::InputLines;
use crate::cli::text::words::{side_name, title};

const HELP: &str = "Type a move's number, or its pieces such as 1+2; or hint, undo or quit.\n";

/// Play in the terminal against perfect play
#[derive(Args)]
#[command(after_help = "Examples:
  zeckon play 20
  zeckon play 20 --human 2
  zeckon play 30 --teams AAB --human 1,2 --variant reversed")]
pub struct PlayCommand {
    /// The seats that people take, such as 1,3; or all, or none
    #[arg(long, value_name = "SEATS", default_value = "1")]
    human: String,

    #[command(flatten)]
    solved: SolvedGameArgs,
}

impl PlayCommand {
    pub fn run(&self, context: &Context) -> Result<()> {
        let inquiry = self.solved.inquiry()?;
        let request = &inquiry.request;
        self.solved.note_unused_search(context);
        let humans = self.human_seats(request.seating.seats().len())?;
        let situation = match &inquiry.table {
            Some(table) => table.situation(&request.start, request.to_move)?,
            None => self.solved.solver(context)?.situation(request)?,
        };
        context.console.clear();
        TerminalGame { request, humans, situation, history: Vec::new(), input: InputLines::new() }.play()
    }

    /// Numbered from 1.
    fn human_seats(&self, seats: usize) -> Result<Vec<usize>> {
        let text = self.human.trim().to_lowercase();
        match text.as_str() {
            "all" => return Ok((1..=seats).collect()),
            "none" => return Ok(Vec::new()),
            _ => {}
        }
        let listed: Result<Vec<usize>, _> = text.split(',').map(|seat| seat.trim().parse()).collect();
        match listed {
            Ok(humans) if humans.iter().all(|seat| (1..=seats).contains(seat)) => Ok(humans),
            _ => refusal(format!(
                "'{}' is not a list of seats; write numbers from 1 to {seats} such as 1,2, or all, or none",
                self.human
            )),
        }
    }
}

struct TerminalGame<'a> {
    request: &'a Request,
    humans: Vec<usize>,
    situation: Situation,
    /// Where each move of a person was made, which is where `undo` goes back to.
    history: Vec<Situation>,
    input: InputLines,
}

/// What a person answers when asked for a move.
enum Reply {
    /// By its index among the options.
    Play(usize),
    UndoTo(Situation),
    Quit,
}

impl TerminalGame<'_> {
    fn play(mut self) -> Result<()> {
        show(&format!("{}: {} has a winning strategy.\n{HELP}", title(self.request), self.winner()?))?;
        loop {
            show(&format!("\nPosition: {}\n", self.situation.position()))?;
            let mut options = self.situation.options();
            if options.is_empty() {
                return show(&format!("No move is left: {} wins.\n", self.winner()?));
            }
            if !self.humans.contains(&self.situation.to_move()) {
                let (played, after) = self.situation.best()?.expect("there is a move");
                self.advance(&played, after)?;
                continue;
            }
            match self.ask(&options)? {
                Reply::Play(index) => {
                    self.history.push(self.situation.clone());
                    let (played, after) = options.swap_remove(index);
                    self.advance(&played, after)?;
                }
                Reply::UndoTo(earlier) => self.situation = earlier,
                Reply::Quit => return show("The game is left unfinished.\n"),
            }
        }
    }

    fn winner(&self) -> Result<String> {
        Ok(side_name(&self.request.seating, self.situation.winner()?))
    }

    fn advance(&mut self, played: &Move, after: Situation) -> Result<()> {
        show(&format!("Seat {} plays {played}.\n", self.situation.to_move()))?;
        self.situation = after;
        Ok(())
    }

    fn ask(&mut self, options: &[(Move, Situation)]) -> Result<Reply> {
        show_options(options)?;
        loop {
            show(&format!("seat {}> ", self.situation.to_move()))?;
            let Some(typed) = self.input.read()? else {
                show("\n")?;
                return Ok(Reply::Quit);
            };
            match typed.to_lowercase().as_str() {
                "q" | "quit" | "exit" => return Ok(Reply::Quit),
                "u" | "undo" => match self.history.pop() {
                    Some(earlier) => return Ok(Reply::UndoTo(earlier)),
                    None => show("There is no move to take back.\n")?,
                },
                "h" | "hint" => show(&self.hint()?)?,
                "" | "?" | "help" => show(HELP)?,
                _ => match chosen(&typed, options) {
                    Ok(index) => return Ok(Reply::Play(index)),
                    Err(Error::Request(problem)) => show(&format!("{} {HELP}", explained(&(problem + "."))))?,
                    Err(error) => return Err(error),
                },
            }
        }
    }

    fn hint(&self) -> Result<String> {
        let (best, _) = self.situation.best()?.expect("there is a move");
        if self.situation.mover_wins()? {
            Ok(format!("Hint: {best} wins.\n"))
        } else {
            Ok(format!("Hint: no move forces a win; {best} is as good as any.\n"))
        }
    }
}

fn show_options(options: &[(Move, Situation)]) -> Result<()> {
    let width = options.iter().map(|(played, _)| played.to_string().len()).max().unwrap_or(0);
    for (number, (played, after)) in (1..).zip(options) {
        show(&format!("  {number:>2}. {played:width$}  leaves {}\n", after.position()))?;
    }
    Ok(())
}

/// The index of the option that `typed` names, by its number or by its pieces.
fn chosen(typed: &str, options: &[(Move, Situation)]) -> Result<usize> {
    match typed.parse::<usize>() {
        Ok(number) if (1..=options.len()).contains(&number) => Ok(number - 1),
        Ok(_) => refusal(format!("The moves are numbered 1 to {}", options.len())),
        Err(_) => Move::find(typed, options.iter().map(|(played, _)| played)),
    }
}

fn show(text: &str) -> Result<()> {
    let mut out = std::io::stdout();
    out.write_all(text.as_bytes()).at(STANDARD_OUTPUT)?;
    out.flush().at(STANDARD_OUTPUT)
}
