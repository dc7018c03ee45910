//! The n from which a game's outcome stays the same.

use super::published::published_bound;
use super::request::Request;
use super::solution::Solution;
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
        let (found, outcome) = self.threshold_so_far(request, up_to);
        outcome.map(|()| found.expect("n = 1 has been solved"))
    }

    /// As [`Solver::threshold`], but it also gives what a search that ends early has found up to there, if it has
    /// solved any n.
    pub fn threshold_so_far(&self, request: &Request, up_to: u64) -> (Option<Threshold>, Result<()>) {
        let mut found = None;
        let outcome = self.extend_threshold(request, up_to, &mut found);
        (found, outcome)
    }

    fn extend_threshold(&self, request: &Request, up_to: u64, found: &mut Option<Threshold>) -> Result<()> {
        let last = Request { save: None, ..request.at(up_to)? };
        self.admit(&last, Task::Solve)?;
        if last.game.moves_in_play(up_to)?.is_empty() {
            self.observer.note(&format!("the game {} has no move up to n = {up_to}; raise `up_to`", last.game));
        }
        let published_bound = published_bound(&last.game, &last.seating);
        self.solve_each((1..=up_to).map_while(|n| last.at(n).ok()), |request, Solution { winner, .. }| {
            let n = request.start.total();
            let holds_from =
                found.as_ref().filter(|so_far| so_far.winner == winner).map_or(n, |so_far| so_far.holds_from);
            *found = Some(Threshold {
                checked_up_to: n,
                winner,
                last_exception: (holds_from > 1).then_some(holds_from - 1),
                holds_from,
                published_bound,
                // An exception at or past the bound would contradict the theorem.
                settled: published_bound.is_some_and(|bound| (holds_from..=n).contains(&bound)),
            });
            Ok(())
        })
    }
}
