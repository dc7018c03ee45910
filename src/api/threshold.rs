//! The n from which a game's outcome stays the same.

use super::published::published_bound;
use super::request::Request;
use super::solver::{Solver, Task};
use crate::error::Result;

/// Where a game's outcome last changes, as far as it was searched.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Threshold {
    /// The largest n that was solved.
    pub checked_up_to: u64,
    /// The side that wins at the limit, if any.
    pub winner: Option<u8>,
    /// The largest n with another outcome.
    pub last_exception: Option<u64>,
    /// The n after that, or 1 if there is none. Unless it is `settled`, the outcome may change again past the search.
    pub holds_from: u64,
    /// The n from which a published theorem fixes the outcome.
    pub published_bound: Option<u64>,
    /// Whether the search reached that bound, so that the theorem covers every larger n.
    pub settled: bool,
}

impl Threshold {
    /// What is known, in words: `settled from 3 on`, or `unchanged from 25 to 170`.
    pub fn finding(&self) -> String {
        if self.settled {
            format!("settled from {} on", self.holds_from)
        } else {
            format!("unchanged from {} to {}", self.holds_from, self.checked_up_to)
        }
    }
}

impl Solver {
    /// Solves `request` from the usual start of every n from 1 to `up_to`; its own start and `save` play no part. It
    /// fails at once if the last would be refused.
    pub fn threshold(&self, request: &Request, up_to: u64) -> Result<Threshold> {
        let last = Request { save: None, ..request.at(up_to)? };
        self.admit(&last, Task::Solve)?;
        let mut winner = None;
        let mut last_exception = None;
        self.solve_each((1..=up_to).map_while(|n| last.at(n).ok()), |request, solution| {
            let n = request.start.total();
            if n > 1 && solution.winner != winner {
                last_exception = Some(n - 1);
            }
            winner = solution.winner;
            Ok(())
        })?;
        let published_bound = published_bound(&last.game, &last.seating);
        let holds_from = last_exception.map_or(1, |n| n + 1);
        // An exception at or past the bound would contradict the theorem.
        let settled = published_bound.is_some_and(|bound| (holds_from..=up_to).contains(&bound));
        if last.game.moves_in_play(up_to)?.is_empty() {
            self.observer.note(&format!("the game {} has no move up to n = {up_to}; raise `up_to`", last.game));
        }
        Ok(Threshold { checked_up_to: up_to, winner, last_exception, holds_from, published_bound, settled })
    }
}
