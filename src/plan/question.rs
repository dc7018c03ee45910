//! A request that has been checked, and whose rules are made.

use super::wishes::Wishes;
use crate::error::{Result, refuse};
use crate::game::size::GameSize;
use crate::game::{CountedMoves, Game, Position, Rules, Seating, Stretch};
use crate::sweep;
use crate::table::Subject;

/// In the thinnest layers. A forecast takes a step for each level and each level of the longest drop.
const LONGEST_FORETOLD_DROP: u64 = 512;

#[derive(Clone)]
pub struct Question {
    pub subject: Subject,
    /// The seat that moves first, from 0.
    pub first_seat: usize,
    /// How many positions there are, if a formula tells.
    pub positions: Option<f64>,
    pub wants: Wishes,
}

/// The name of a question's files in a checkpoint.
pub fn key(start: &Position, seating: &Seating) -> String {
    format!("{}-{seating}", start.total())
}

/// Refuses a seating that cannot play `game`, or that has no seat `to_move` (from 1).
pub fn check_seating(game: &Game, seating: &Seating, to_move: usize) -> Result<()> {
    seating.seat(to_move)?;
    if game.is_misere() && seating.sides().len() > 2 {
        refuse!("misère play needs exactly two sides, and the seating {seating} has more; leave out `misere`");
    }
    Ok(())
}

impl Question {
    /// Who wins, by any engine, if seat `to_move` (from 1) moves first.
    pub fn new(game: &Game, start: &Position, seating: &Seating, to_move: usize) -> Result<Self> {
        check_seating(game, seating, to_move)?;
        let first_seat = seating.seat(to_move)?;
        // It may have been read as a list, and this game has no order.
        let start = start.clone().sorted();
        let rules = Rules::new(game, &start)?;
        Ok(Self {
            positions: GameSize::known_positions(&rules),
            subject: Subject { game: game.clone(), start, seating: seating.clone(), rules },
            first_seat,
            wants: Wishes::default(),
        })
    }

    pub fn rules(&self) -> &Rules {
        &self.subject.rules
    }

    pub fn seating(&self) -> &Seating {
        &self.subject.seating
    }

    pub fn key(&self) -> String {
        key(&self.subject.start, self.seating())
    }

    /// The same question from the usual start of `n`.
    pub fn at(&self, n: u64) -> Result<Self> {
        let game = &self.subject.game;
        let Self { subject, positions, .. } = Self::new(game, &game.start(n)?, self.seating(), self.first_seat + 1)?;
        Ok(Self { subject, positions, first_seat: self.first_seat, wants: self.wants.clone() })
    }

    /// The same question, with its layers in another order.
    pub fn stretched(&self, stretch: Stretch) -> Self {
        let mut stretched = self.clone();
        stretched.subject.rules = stretch.apply(self.rules());
        stretched
    }

    pub fn counted_moves(&self) -> Result<CountedMoves> {
        CountedMoves::new(&self.wants.counted, &self.subject.game, self.rules())
    }

    /// The largest n up to `limit` that has this question's terms, and so can share a sweep's tables with it.
    pub fn largest_with_same_terms(&self, limit: u64) -> u64 {
        if limit <= self.rules().n {
            return limit;
        }
        match self.subject.game.known_terms().get(self.rules().terms.len()) {
            Some(next_term) => limit.min(next_term - 1),
            None => limit,
        }
    }

    /// The question that asks only for a table of this game.
    pub fn for_table(&self) -> Self {
        let wants = Wishes { table: true, stats: false, double_check: false, ..self.wants.clone() };
        Self { wants, ..self.clone() }
    }

    /// Whether the size of every layer can be foretold, closely and quickly. That takes a complete game whose weights
    /// were found term by term, and in which no move drops far.
    pub fn has_forecast(&self) -> bool {
        let Subject { game, rules, .. } = &self.subject;
        let has_short_drops = || Stretch::MOST.apply(rules).drops.iter().all(|&drop| drop <= LONGEST_FORETOLD_DROP);
        rules.is_complete() && (game.is_nacci_up_to(rules.n) || has_short_drops())
    }

    /// What keeps the sweep from answering, if anything does.
    pub fn sweep_obstacle(&self) -> Option<String> {
        if self.wants.stats { Some("`stats`".into()) } else { sweep::obstacle(self.rules()) }
    }
}
