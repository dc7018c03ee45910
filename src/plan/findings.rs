//! What every engine that solves a game finds.

use super::question::Question;
use crate::error::Result;
use crate::game::{Contest, Playable, Seating, Side};
use crate::graph::{ContestOutcome, Distances};
use crate::reference::Reference;
use crate::run::Run;

/// More about the start of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The fewest moves in a complete game.
    pub shortest: u64,
    /// The most moves in a complete game.
    pub longest: u64,
    /// The Grundy value. It belongs to normal play, so there is none under misère. Nor is there from the graph
    /// engine, if some position has a value over 4095.
    pub grundy: Option<u64>,
    /// With two lone players, the length of the game when the winner hurries and the loser stalls.
    pub best_play_length: Option<u64>,
}

impl Stats {
    /// The names of the fields, in their order.
    pub(crate) const NAMES: [&'static str; 4] = ["shortest", "longest", "grundy", "best_play_length"];

    pub(super) fn new(seating: &Seating, distances: Distances, grundy: Option<u32>) -> Self {
        Self {
            shortest: distances.shortest.into(),
            longest: distances.longest.into(),
            grundy: grundy.map(u64::from),
            best_play_length: seating.is_two_players().then_some(distances.best_play.into()),
        }
    }

    /// The name and the value of each field that has one.
    pub(crate) fn known(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
        let values = [Some(self.shortest), Some(self.longest), self.grundy, self.best_play_length];
        Self::NAMES.into_iter().zip(values).filter_map(|(name, value)| Some((name, value?)))
    }
}

#[derive(Debug, Default)]
pub struct Findings {
    pub winner: Option<Side>,
    pub positions: u64,
    pub moves: u64,
    pub terminal_positions: u64,
    /// For each contest that was played, in the seating's order: the bits of G that are set. With two players these
    /// are the losing positions.
    pub set_bits: Vec<u64>,
    pub stats: Option<Stats>,
}

impl Findings {
    /// Plays contests by `play` until one has a winner. A sweep that `keeps_values` for a table must play them all.
    pub fn of_contests(
        question: &Question,
        keeps_values: bool,
        mut play: impl FnMut(&Contest) -> Result<ContestOutcome>,
    ) -> Result<Self> {
        let mut findings = Self::default();
        for contest in &question.seating().contests() {
            if findings.winner.is_some() && !keeps_values {
                break;
            }
            let ContestOutcome { start, set_bits } = play(contest)?;
            findings.winner = findings.winner.or(contest.winner(start, question.first_seat));
            findings.set_bits.push(set_bits);
        }
        Ok(findings)
    }
}

/// What the reference solver is asked of a game.
pub struct Inquest<'a> {
    pub seating: &'a Seating,
    pub first_seat: usize,
    pub wants_stats: bool,
    /// The bits of each take a pass over the game, and only a second route compares those after the first.
    pub wants_every_contest: bool,
}

impl<'a> Inquest<'a> {
    pub fn of(question: &'a Question) -> Self {
        Self {
            seating: question.seating(),
            first_seat: question.first_seat,
            wants_stats: question.wants.stats,
            wants_every_contest: question.wants.double_check,
        }
    }

    pub fn ask_reference(&self, rules: &dyn Playable, run: &Run) -> Result<Findings> {
        let seating = self.seating;
        let reference = Reference::explore(rules, run)?;
        let start = reference.start();
        let mut findings = Findings {
            winner: reference.winner(seating, self.first_seat),
            positions: reference.positions.len() as u64,
            moves: reference.moves(),
            terminal_positions: reference.terminal_positions(),
            ..Findings::default()
        };
        let mut contests = seating.contests();
        if !self.wants_every_contest {
            contests.truncate(1);
        }
        for (done, contest) in (0..).zip(&contests) {
            run.step("counting", done, Some(contests.len() as u64))?;
            findings.set_bits.push(reference.set_bits(seating, contest));
        }
        if self.wants_stats {
            let distances = Distances {
                shortest: reference.shortest()[start],
                longest: reference.longest()[start],
                best_play: reference.best_play()[start],
            };
            let grundy = if rules.is_misere() { None } else { Some(reference.grundy()[start]) };
            findings.stats = Some(Stats::new(seating, distances, grundy));
        }
        Ok(findings)
    }
}
