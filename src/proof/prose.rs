//! What a proof says, and its argument in words.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use super::certificate::{BYTES_PER_FILE_BYTE, Claim, Fact, Outcome, Part, Reason};
use super::check::Proof;
use crate::game::{Ending, Game, Move, Seating, Side};
use crate::text::listed_with_and;

/// A longer argument is summarised.
const MOST_STEPS: usize = 80;

/// How mathematics is set. Each function takes it as plain text.
#[derive(Clone, Copy)]
pub struct Typesetting {
    /// A position such as `1^(n-4) 2^2`, or a move such as `1+1->2`.
    pub pieces: fn(&str) -> String,
    /// Such as `n >= 8`.
    pub formula: fn(&str) -> String,
}

impl Typesetting {
    /// It stays as it is.
    pub const PLAIN: Self = Self { pieces: str::to_owned, formula: str::to_owned };
}

/// A part of an argument in words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Paragraph {
    /// Running text.
    Text(String),
    /// One step.
    Step {
        /// Later steps cite it by this, in parentheses.
        number: usize,
        /// Whether it holds only under the last supposition.
        is_in_case: bool,
        /// A whole sentence, or two.
        text: String,
    },
}

impl fmt::Display for Paragraph {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Step { number, is_in_case, text } => {
                write!(f, "{:>width$} {text}", format!("({number})"), width = if *is_in_case { 10 } else { 6 })
            }
        }
    }
}

impl Proof {
    /// What is played.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Who plays. The first seat moves first.
    pub fn seating(&self) -> &Seating {
        &self.seating
    }

    /// The least n that it speaks of.
    pub fn proved_from(&self) -> u64 {
        self.certificate.proved_from
    }

    /// Who can force a win. It is `None` if the proof only [rules out](Proof::ruled_out) some of the teams.
    pub fn outcome(&self) -> Option<Outcome> {
        self.certificate.winner
    }

    /// The teams of which it shows that they cannot force a win, and no more.
    pub fn ruled_out(&self) -> Vec<Side> {
        self.certificate.claims.iter().filter(|claim| !claim.wins).map(|claim| self.side(claim)).collect()
    }

    /// The number of positions that it looks at.
    pub fn positions(&self) -> usize {
        self.nodes.len()
    }

    /// What it takes for granted, such as `that play ends`.
    pub fn assumes(&self) -> Option<String> {
        self.certificate.ending.assumption()
    }

    /// Whether it holds only provided that play ends, which is known neither from the rules nor from a paper.
    pub fn is_conditional(&self) -> bool {
        self.certificate.ending == Ending::Assumed
    }

    /// Its certificate, as one line. A file may have any number of such lines.
    pub fn certificate(&self) -> String {
        self.certificate.to_line()
    }

    /// What it shows, said of every n `from` some n on: `player 2 wins for every n >= 8`.
    pub fn statement(&self, from: u64, typesetting: Typesetting) -> String {
        let range = (typesetting.formula)(&format!("n >= {from}"));
        let names = Vec::from_iter(self.ruled_out().into_iter().map(|side| self.seating.side_name(Some(side))));
        let claim = match self.outcome() {
            Some(Outcome(None)) => format!("nobody can force a win for any {range}"),
            Some(Outcome(winner)) => format!("{} wins for every {range}", self.seating.side_name(winner)),
            None if names.len() == 1 => format!("{} cannot force a win for any {range}", names[0]),
            None => format!("neither {} can force a win for any {range}", names.join(" nor ")),
        };
        if self.is_conditional() { claim + ", provided that play ends" } else { claim }
    }

    /// Whether [`Proof::in_words`] leaves out the steps, since they are too many to read.
    pub fn is_summarised(&self) -> bool {
        self.parts().map(|part| part.steps.len()).sum::<usize>() > MOST_STEPS
    }

    /// The argument, as a mathematician would write it.
    pub fn in_words(&self, typesetting: Typesetting) -> Vec<Paragraph> {
        let mut writer = Writer { proof: self, typesetting, paragraphs: Vec::new(), steps: 0, numbers: HashMap::new() };
        writer.introduce();
        if self.is_summarised() {
            writer.summarise();
        } else {
            self.certificate.claims.iter().for_each(|claim| writer.argue(claim));
        }
        writer.paragraphs
    }

    fn parts(&self) -> impl Iterator<Item = &Part> {
        self.certificate.claims.iter().flat_map(|claim| &claim.parts)
    }

    pub(super) fn side(&self, claim: &Claim) -> Side {
        self.seating.sides().into_iter().find(|side| side.letter() == claim.team).expect("the checker has seen to it")
    }

    /// About the memory that it takes.
    pub(crate) fn bytes(&self) -> u64 {
        BYTES_PER_FILE_BYTE * self.certificate().len() as u64
    }

    /// The move that its player may repeat at `position`.
    pub(super) fn repeating(&self, position: usize) -> Option<Move> {
        self.nodes[position].repeating.map(|played| self.rules.moves[played].named(&self.rules.terms, 1))
    }

    /// The move from one position to another; None for the end of an accelerated turn.
    pub(super) fn move_between(&self, from: usize, to: usize) -> Option<Move> {
        let played = self.nodes[from].links.iter().find(|link| link.to == to)?.played?;
        Some(self.rules.moves[played].named(&self.rules.terms, 1))
    }

    /// A position for every n, such as `1^(n-4) 2^2`.
    pub(super) fn general(&self, position: usize) -> String {
        self.nodes[position].position.to_general(self.rules.terms[self.rules.one], self.proved_from())
    }

    /// The seats of `fact`, from 1 for the one to move.
    pub(super) fn seat_numbers(&self, fact: Fact) -> Vec<String> {
        let seats = (0..self.seating.len()).filter(|seat| fact.seats >> seat & 1 == 1);
        seats.map(|seat| (seat + 1).to_string()).collect()
    }
}

struct Writer<'a> {
    proof: &'a Proof,
    typesetting: Typesetting,
    paragraphs: Vec<Paragraph>,
    steps: usize,
    /// The last step that has stated each fact.
    numbers: HashMap<Fact, usize>,
}

impl Writer<'_> {
    fn say(&mut self, text: String) {
        self.paragraphs.push(Paragraph::Text(text));
    }

    fn introduce(&mut self) {
        let Self { proof, typesetting: Typesetting { pieces, formula }, .. } = *self;
        let range = formula(&format!("n >= {}", proof.proved_from()));
        let ending = match proof.rules.reason_of(&proof.certificate.ending) {
            Some(reason) => format!("Play ends because {reason}."),
            None => "Assume that play ends.".into(),
        };
        let mut text = format!("Let {range}. {ending} ");
        text += if proof.seating.is_two_players() {
            "So each position is either winning or losing for the player to move."
        } else {
            "So at each position either a given set of seats can force a win, or all the others can. There, number the \
             seats in the order of play, from 1 for the one to move."
        };
        text += &format!(" An exponent counts pieces, so the start is {}.", pieces(&proof.general(0)));
        if proof.rules.accelerated {
            text += " In a position after a move, the player who made it may still repeat it, or end the turn.";
        }
        if !proof.is_summarised() {
            text += &format!(
                " Each move named below is legal at every such {}, and where all the moves of a position are \
                 considered, more ones give it no other.",
                formula("n")
            );
        }
        self.say(text);
    }

    fn summarise(&mut self) {
        let proof = self.proof;
        let claims = Vec::from_iter(proof.certificate.claims.iter().map(|claim| self.denial(claim)));
        let steps: usize = proof.parts().map(|part| part.steps.len()).sum();
        let cases = proof.parts().filter(|part| !part.suppose.is_empty()).count();
        self.say(format!(
            "Supposing that {} leads to a contradiction. That takes {steps} steps, with {cases} case{}, among {} \
             positions of the opening, and is set out in the certificate.",
            claims.join(", or that "),
            if cases == 1 { "" } else { "s" },
            proof.positions()
        ));
    }

    fn denial(&self, claim: &Claim) -> String {
        let seating = &self.proof.seating;
        let side = self.proof.side(claim);
        let (side, verb) = match seating.sides()[..] {
            _ if !claim.wins => (side, "can"),
            [first, second] => (if side == first { second } else { first }, "can"),
            _ => (side, "cannot"),
        };
        format!("{} {verb} force a win", seating.side_name(Some(side)))
    }

    fn argue(&mut self, claim: &Claim) {
        let denial = self.proof.denial(claim);
        self.say(format!("Suppose that {}.", self.denial(claim)));
        self.step(&[denial], false, format!("Then {}.", self.fact(denial)));
        let mut cases = Vec::new();
        let mut case_numbers = Vec::new();
        for (index, part) in claim.parts.iter().enumerate() {
            let is_case = !part.suppose.is_empty();
            if is_case {
                let supposed = Vec::from_iter(part.suppose.iter().map(|&fact| self.fact(fact)));
                self.step(&part.suppose, false, format!("Suppose that {}.", supposed.join(", and that ")));
                case_numbers.push(self.steps);
            }
            for (place, &(fact, reason)) in part.steps.iter().enumerate() {
                let clause = self.proof.clause(reason, &cases).expect("the checker has seen to it");
                let premises = clause.into_iter().filter(|&other| other != fact);
                let mut cited = BTreeSet::from_iter(premises.map(|other| self.numbers[&self.proof.opposite(other)]));
                if let Reason::Case(case) = reason {
                    cited.insert(case_numbers[case]);
                }
                let cited = Vec::from_iter(cited.iter().map(usize::to_string)).join(", ");
                let mut text = format!("By ({cited}), {}, {}.", self.fact(fact), self.because(fact, reason));
                if place + 1 == part.steps.len() && (is_case || index + 1 == claim.parts.len()) {
                    text += &format!(" That contradicts ({}).", self.numbers[&self.proof.opposite(fact)]);
                }
                self.step(&[fact], is_case, text);
            }
            if is_case {
                cases.push(part);
            }
        }
    }

    fn step(&mut self, stated: &[Fact], is_in_case: bool, text: String) {
        self.steps += 1;
        self.numbers.extend(stated.iter().map(|&fact| (fact, self.steps)));
        self.paragraphs.push(Paragraph::Step { number: self.steps, is_in_case, text });
    }

    fn position(&self, position: usize) -> String {
        let pieces = self.typesetting.pieces;
        let after = self.proof.repeating(position).map(|played| pieces(&played.to_string()));
        pieces(&self.proof.general(position)) + &after.map_or(String::new(), |played| format!(" after {played}"))
    }

    fn fact(&self, fact: Fact) -> String {
        let position = self.position(fact.position);
        match &self.proof.seat_numbers(fact)[..] {
            [seat] if self.proof.seating.is_two_players() => {
                format!("{position} is {}", if seat == "1" { "winning" } else { "losing" })
            }
            [seat] => format!("seat {seat} wins {position}"),
            seats => format!("seats {} win {position}", listed_with_and(seats)),
        }
    }

    /// Why `fact` follows from the steps that are cited.
    fn because(&self, fact: Fact, reason: Reason) -> String {
        match reason {
            Reason::Move(parent, child) => {
                let played = self.proof.move_between(parent.position, child);
                let played =
                    played.map_or("ending the turn".into(), |played| (self.typesetting.pieces)(&played.to_string()));
                if fact == parent { format!("by {played}") } else { format!("since {played} leads to it") }
            }
            Reason::Closed(parent) => {
                let is_only = self.proof.nodes[parent.position].links.len() == 1;
                match (fact.position == parent.position, is_only) {
                    (true, true) => "since it has just that one move".into(),
                    (true, false) => "whichever move is made".into(),
                    (false, true) => "since the only move leads to it".into(),
                    (false, false) => format!("since no other move wins {}", self.position(parent.position)),
                }
            }
            Reason::Subset(..) => "since some of them do".into(),
            Reason::Case(_) => "since that case cannot be".into(),
        }
    }
}
