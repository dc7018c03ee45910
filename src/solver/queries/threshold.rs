//! The n from which a game's outcome stays the same.

use serde::Serialize;

use super::published::published_bound;
use crate::error::Result;
use crate::game::{Side, Winner};
use crate::solver::records::{self, Record};
use crate::solver::{Progression, Request, Series, Solution, Solver, Totals};

/// Where a game's outcome last changes, as far as it was searched.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Threshold {
    /// The largest n that was solved.
    pub checked_up_to: u64,
    /// The side that wins at the limit, if any.
    #[serde(with = "Winner")]
    pub winner: Option<Side>,
    /// The winner in words, such as `player 2`.
    pub winner_name: String,
    /// The largest n with another outcome.
    pub last_exception: Option<u64>,
    /// The n after that, or 1 if there is none. Unless it is `settled`, the outcome may change again past the search.
    pub holds_from: u64,
    /// The n from which a published theorem fixes the outcome.
    pub published_bound: Option<u64>,
    /// The n from which a proof like that of [`Solver::prove`] fixes it, if that is at most one past the search.
    pub proved_from: Option<u64>,
    /// Whether the search reached either bound, so that a theorem covers every larger n.
    pub settled: bool,
    /// What is known, in words: `settled from 3 on`, or `unchanged from 25 to 170`.
    pub finding: String,
}

impl Threshold {
    /// The record of `threshold` for `request`. Its question is that of the largest n that was checked.
    pub fn record(&self, request: &Request) -> Record {
        records::of(request.at(self.checked_up_to).as_ref().unwrap_or(request), self)
    }
}

impl Solver {
    /// Solves `request` from the usual start of every n from 1 to `up_to`, and seeks a proof for the rest; its own start
    /// and `save` play no part. It fails at once if the last would be refused.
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
        let totals = Totals::new(vec![Progression::closed(1, up_to, 1)?])?;
        let run = self.solve_series(&Series::new(Request { save: None, ..request.at(up_to)? }, Some(totals)))?;
        if request.game.moves_in_play(up_to)?.is_empty() {
            self.observer.note(&format!("the game {} has no move up to n = {up_to}; raise `up_to`", request.game));
        }
        let published_bound = published_bound(&request.game, &request.seating);
        run.run(|request, Solution { winner, winner_name, .. }| {
            let n = request.start.total();
            let holds_from =
                found.as_ref().filter(|so_far| so_far.winner == winner).map_or(n, |so_far| so_far.holds_from);
            // An exception at or past the bound would contradict the theorem.
            let settled = published_bound.is_some_and(|bound| (holds_from..=n).contains(&bound));
            *found = Some(Threshold {
                checked_up_to: n,
                winner,
                winner_name,
                last_exception: (holds_from > 1).then_some(holds_from - 1),
                holds_from,
                published_bound,
                proved_from: None,
                settled,
                finding: finding(settled, holds_from, n),
            });
            Ok(())
        })?;

        let found = found.as_mut().expect("n = 1 has been solved");
        found.proved_from = self.settling_bound(&request.at(up_to)?, found.winner, found.holds_from)?;
        found.settled |= found.proved_from.is_some();
        found.finding = finding(found.settled, found.holds_from, up_to);
        Ok(())
    }
}

fn finding(settled: bool, from: u64, to: u64) -> String {
    if settled { format!("settled from {from} on") } else { format!("unchanged from {from} to {to}") }
}
