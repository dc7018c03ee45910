//! The values of all positions as the reference solver finds them, for a game that no other engine can hold.

use std::collections::HashMap;

use crate::error::Result;
use crate::game::{Playable, Seating, Side};
use crate::reference::Reference;
use crate::run::Run;

pub struct PlainValues {
    /// By state. They index all that follows.
    numbers: HashMap<Vec<u32>, usize>,
    seats: usize,
    /// By position and seat to move.
    winners: Vec<Option<Side>>,
    grundy: Option<Vec<u32>>,
    moves_to_end: Option<Vec<u32>>,
    /// At least what it holds.
    pub bytes: u64,
}

impl PlainValues {
    pub fn new(rules: &dyn Playable, seating: &Seating, run: &Run) -> Result<Self> {
        let reference = Reference::explore(rules, run)?;
        let seats = seating.len();
        let mut winners = vec![None; reference.positions.len() * seats];
        for side in seating.sides() {
            run.step("propagating", 0, None)?;
            for (winner, forces) in winners.iter_mut().zip(reference.forces(seating, side).into_iter().flatten()) {
                if forces {
                    *winner = Some(side);
                }
            }
        }
        let grundy = (!rules.is_misere()).then(|| reference.grundy());
        let moves_to_end = seating.is_two_players().then(|| reference.best_play());
        drop(reference.children);
        let numbers = reference.positions.into_iter().zip(0..).collect();
        Ok(Self { numbers, seats, winners, grundy, moves_to_end, bytes: run.peak() })
    }

    pub fn has(&self, state: &[u32]) -> bool {
        self.numbers.contains_key(state)
    }

    /// With `seat` (from 0) to move.
    pub fn winner(&self, state: &[u32], seat: usize) -> Option<Side> {
        self.winners[self.numbers[state] * self.seats + seat]
    }

    pub fn grundy(&self, state: &[u32]) -> Option<u32> {
        Some(self.grundy.as_ref()?[self.numbers[state]])
    }

    pub fn moves_to_end(&self, state: &[u32]) -> Option<u32> {
        Some(self.moves_to_end.as_ref()?[self.numbers[state]])
    }
}
