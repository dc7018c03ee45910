//! A proof as a file for Lean 4, which needs no library.
//!
//! The file defines the game with all its moves, and what it is to force a win. It proves that play ends, and that a
//! checker like ours is right. The certificate is then data, on which Lean's kernel runs that checker.
//!
//! A game has two parts here: its moves, and the proof that each lowers some weights. The other parts serve all games.

use std::fmt::Write;

use super::certificate::{Claim, Fact, Reason};
use super::check::Proof;
use super::prose::Typesetting;
use crate::error::{Result, refuse};
use crate::game::{Game, Variant};

const MOVE: &str = include_str!("move.lean");
const PLAY: &str = include_str!("play.lean");
const STEALING: &str = include_str!("stealing.lean");

/// What a file says of one game.
struct LeanGame {
    title: String,
    moves: String,
    why_it_ends: &'static str,
}

impl LeanGame {
    fn of(game: &Game) -> Result<Self> {
        let is_standard = game.variant() == Variant::Standard;
        if is_standard && let Some((c, k)) = game.parameters() {
            return Ok(Self {
                title: format!("({c},{k})-nacci game"),
                moves: format!("def c : Nat := {c}\ndef k : Nat := {k}\n\n{}", include_str!("nacci.lean")),
                why_it_ends: include_str!("nacci_ends.lean"),
            });
        }
        if game.clone().with_misere(false) != Game::quilt() {
            refuse!("only the standard (c,k) and Quilt games are defined in Lean; leave out `lean`");
        }
        let moves = include_str!("quilt.lean").into();
        Ok(Self { title: "Fibonacci Quilt game".into(), moves, why_it_ends: include_str!("quilt_ends.lean") })
    }
}

impl Proof {
    /// Refuses a game for which [`Proof::lean`] would be refused.
    pub fn check_lean(game: &Game) -> Result<()> {
        LeanGame::of(game).map(drop)
    }

    /// A file for Lean 4 that defines the game and proves the theorem. The game must be a standard (c,k) or Quilt game.
    pub fn lean(&self) -> Result<String> {
        let LeanGame { title, moves, why_it_ends } = LeanGame::of(&self.game)?;
        let statement = self.statement(self.proved_from(), Typesetting::PLAIN);
        let seating = list(self.seating.seats().iter().map(|side| format!("'{}'", side.letter())));
        let last_mover_wins = !self.game.is_misere();
        let ending = if last_mover_wins { "" } else { ", misère" };
        let places = self.nodes.iter().map(|node| {
            let counts = node.position.counts(&self.rules.terms).expect("its pieces are terms of the rules");
            let others = (1..counts.len()).flat_map(|term| std::iter::repeat_n(term + 1, counts[term] as usize));
            format!("\n  ⟨{}, {}⟩", counts[0], list(others))
        });
        let places = list(places);
        let mut file = format!(
            "/-!
# The {title}{ending}, with the seats {}: {statement}

Check this file with `lean FILE`. To trust the theorem at its end, read only the section \"The game\".
-/

/-! ## The game -/

{MOVE}
{moves}
/-- The team of each seat, in the order of play. -/
def seating : List Char := {seating}

def lastMoverWins : Bool := {last_mover_wins}

{PLAY}
/-! ## Play ends -/

{why_it_ends}
{STEALING}
/-! ## The theorem -/

set_option maxRecDepth 100000

def places : List Place := {places}

def place (index : Nat) : Place := places.getD index ⟨0, []⟩
",
            self.seating
        );
        for claim in &self.certificate.claims {
            self.write_claim(claim, &mut file).expect("writing to memory cannot fail");
        }
        Ok(file)
    }

    fn write_claim(&self, claim: &Claim, file: &mut String) -> std::fmt::Result {
        let Claim { team, wins, parts } = claim;
        for (index, part) in parts.iter().enumerate() {
            let steps =
                part.steps.iter().map(|&(fact, reason)| format!("\n  ({}, {})", term(fact), self.reason(reason)));
            let supposed = list(part.suppose.iter().copied().map(term));
            writeln!(file, "\nnoncomputable def part{team}{index} : Part := ⟨{supposed}, {}⟩", list(steps))?;
        }
        let parts = list((0..parts.len()).map(|index| format!("part{team}{index}")));
        let least = self.proved_from();
        let denial = self.denial(claim);
        let seats = if *wins { self.opposite(denial).seats } else { denial.seats };
        let (name, not) = if *wins { ("wins", "") } else { ("cannot_win", "¬ ") };
        writeln!(
            file,
            "
theorem {team}_{name} (n : Nat) (large : {least} ≤ n) : {not}Wins (team '{team}') (start n) := by
  simp [by_check place {least} '{team}' {seats} {wins} {parts} (by decide +kernel) n large]

#print axioms {team}_{name}"
        )
    }

    fn reason(&self, reason: Reason) -> String {
        let links = |fact: Fact| self.nodes[fact.position].links.iter();
        let later_seats = |fact| links(fact).next().map_or(0, |link| self.after(fact, link).seats);
        match reason {
            Reason::Move(fact, child) => format!(".move {} ⟨{child}, {}⟩", term(fact), later_seats(fact)),
            Reason::Closed(fact) => {
                format!(".closed {} {} {}", term(fact), later_seats(fact), list(links(fact).map(|link| link.to)))
            }
            Reason::Subset(fact, seats) => format!(".subset {} {seats}", term(fact)),
            Reason::Case(case) => format!(".case {case}"),
        }
    }
}

fn term(fact: Fact) -> String {
    format!("⟨{}, {}⟩", fact.position, fact.seats)
}

fn list(items: impl Iterator<Item: ToString>) -> String {
    format!("[{}]", Vec::from_iter(items.map(|item| item.to_string())).join(", ").replace(" \n", "\n"))
}
