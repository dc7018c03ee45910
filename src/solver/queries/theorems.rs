//! The published claims, checked by search.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use super::Query;
use super::lengths::Distribution;
use super::published::{Claim, Property, claims};
use super::solve::SolveQuery;
use crate::device::Device;
use crate::engines::lengths::{Measure, Method};
use crate::error::{Error, Result};
use crate::game::{Side, Variant};
use crate::solver::records::{self, Record};
use crate::solver::{Request, Solution, Solver};
use crate::text::fields::OptionalText;

/// What the search found of a [`Claim`].
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The last n checked: the limit asked for, unless memory or the claim itself ended it sooner.
    pub checked_up_to: u64,
    /// Whether it holds so far; `None` if the search did not reach the n that it speaks of. A claim with no bound holds
    /// if it does at the last n, and is else not reached.
    pub holds: Option<bool>,
    /// The least n that was checked and from which it holds up to there, if it holds there.
    pub holds_from: Option<u64>,
    /// The n from which zeckon itself proves it, for every larger n too, if that is at most one past the search.
    pub proved_from: Option<u64>,
    /// Whether it `holds` and has such a proof, and so is true of every n from `holds_from` on.
    pub settled: bool,
    /// The first n that it speaks of and is wrong about.
    #[serde(with = "OptionalText")]
    pub counterexample: Option<Counterexample>,
}

/// An n at which a [`Claim`] is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counterexample {
    /// The n.
    pub n: u64,
    /// In words, what is true there.
    pub found: String,
}

/// `at n = 5, ` and what is true there.
impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "at n = {}, {}", self.n, self.found)
    }
}

impl Verdict {
    /// The record of `theorems` for this verdict on `claim`. Its question is that of the largest n that was checked.
    pub fn record(&self, claim: &Claim) -> Result<Record> {
        Ok(records::of(&claim.request(self.checked_up_to.max(1))?, &(claim, self)))
    }

    /// A record with no meaning, that has every field of [`Verdict::record`].
    pub fn blank_record() -> Result<Record> {
        Self::default().record(&claims(1)?[0])
    }

    /// Adds the next n, with what was found there if that is not what `claim` says.
    fn add(&mut self, claim: &Claim, n: u64, contradiction: Option<String>) {
        self.checked_up_to = n;
        let Some(found) = contradiction else {
            self.holds_from.get_or_insert(n);
            return;
        };
        self.holds_from = None;
        if claim.from.is_some_and(|from| n >= from) {
            self.counterexample.get_or_insert(Counterexample { n, found });
        }
    }
}

impl Solver {
    /// Checks each published claim for every n up to `up_to`, seeks a proof for the rest, and hands the verdicts to `emit`.
    ///
    /// It is refused unless the Fibonacci game can be solved so far. A claim that needs more memory than that is
    /// checked as far as it fits. Those about every (c,k) game are taken for k up to 3, and each c up to 10 whose bound
    /// is reached. That about the Bergman game is checked up to n = 16.
    pub fn check_claims(&self, up_to: u64, mut emit: impl FnMut(&Claim, Verdict) -> Result<()>) -> Result<()> {
        let claims = claims(up_to)?;
        self.admit(&Request::new(claims[0].game.clone(), up_to)?, &SolveQuery)?;
        for claim in &claims {
            emit(claim, check(self, claim, up_to)?)?;
        }
        Ok(())
    }
}

fn check(solver: &Solver, claim: &Claim, up_to: u64) -> Result<Verdict> {
    let up_to = up_to.min(claim.last_checked);
    let mut verdict = Verdict::default();
    match search(solver, claim, up_to, &mut verdict) {
        Ok(()) => verdict.checked_up_to = up_to,
        Err(Error::TooBig(_)) if verdict.checked_up_to > 0 => {}
        Err(error) => return Err(error),
    }
    if claim.from.or(verdict.holds_from).is_some_and(|from| verdict.checked_up_to >= from) {
        verdict.holds = Some(verdict.counterexample.is_none());
    }
    verdict.proved_from = match (claim.property, verdict.holds_from) {
        (Property::Winner(winner), Some(from)) => {
            solver.settling_bound(&claim.request(verdict.checked_up_to)?, winner, from)?
        }
        (Property::Ends, _) => claim.game.why_play_ends()?.map(|_| 1),
        _ => None,
    };
    verdict.settled = verdict.holds == Some(true) && verdict.proved_from.is_some();
    Ok(verdict)
}

/// Adds every n of the claim's form to `verdict`.
fn search(solver: &Solver, claim: &Claim, up_to: u64, verdict: &mut Verdict) -> Result<()> {
    let mut template = claim.request(1)?;
    template.stats = matches!(claim.property, Property::ShortestGame);
    let terms = claim.game.terms_up_to(up_to)?;
    let has_the_form = |&n: &u64| claim.is_of_every_n() || terms.iter().any(|term| 2 * term == n);
    let mut requests = (1..=up_to).filter(has_the_form).map_while(|n| template.at(n).ok());

    if let Property::EveryLength = claim.property {
        for request in requests {
            let lengths = solver.lengths(&request, Measure::Games, Method::Float)?;
            verdict.add(claim, request.start.total(), missing_length(&lengths));
        }
        return Ok(());
    }
    let mut runner = solver.runner();
    if let Property::Ends = claim.property {
        for request in requests {
            runner.check_cancelled()?;
            // Rules are made only with weights that each of their moves is seen to lower.
            request.check()?;
            verdict.add(claim, request.start.total(), None);
        }
        return Ok(());
    }
    if claim.game.variant() == Variant::Ordered {
        if !runner.device.allows_cpu() {
            runner.observer.note("the ordered game has no GPU kernel, so the CPU checks its claim");
        }
        runner.device = Device::Cpu;
    }
    let mut winners = BTreeSet::new();
    SolveQuery.answer_each(runner, &mut requests, &mut |request, solution| {
        let n = request.start.total();
        winners.insert(solution.winner);
        let contradiction = match claim.property {
            Property::Winner(claimed) => other_winner(&solution, claimed),
            Property::TwiceATerm => other_winner(&solution, Some(Side::A)),
            Property::FirstPlayerExceptAt(exception) => {
                other_winner(&solution, Some(if n == exception { Side::B } else { Side::A }))
            }
            Property::EitherPlayer => (winners.len() < 2).then(|| "one player has won every n so far".into()),
            Property::EndsAtDecomposition => other_end(request, &solution)?,
            Property::ShortestGame => other_shortest_game(request, &solution)?,
            Property::EveryLength | Property::Ends => unreachable!("these need no winner"),
        };
        verdict.add(claim, n, contradiction);
        Ok(())
    })
}

fn missing_length(lengths: &Distribution) -> Option<String> {
    let (length, _) = (lengths.shortest..).zip(&lengths.histogram).find(|(length, bin)| bin.length != *length)?;
    Some(format!("no game has {length} moves"))
}

fn other_winner(solution: &Solution, claimed: Option<Side>) -> Option<String> {
    match solution.winner {
        winner if winner == claimed => None,
        Some(side) => Some(format!("player {side} wins")),
        None => Some("nobody can force a win".into()),
    }
}

/// If there is only one end, any game finds it.
fn other_end(request: &Request, solution: &Solution) -> Result<Option<String>> {
    if let Some(ends @ 2..) = solution.terminal_positions {
        return Ok(Some(format!("play can end in {ends} positions")));
    }
    let mut here = request.start.clone();
    while let Some((_, after)) = request.game.moves(&here)?.pop() {
        here = after;
    }
    Ok((here != request.game.decomposition(request.start.total())?).then(|| format!("play ends at {here}")))
}

fn other_shortest_game(request: &Request, solution: &Solution) -> Result<Option<String>> {
    let n = request.start.total();
    let pieces: u64 = request.game.decomposition(n)?.pieces().iter().map(|(_, count)| count).sum();
    let shortest = solution.stats.expect("they were asked for").shortest;
    Ok((shortest != n - pieces).then(|| format!("the shortest game has {shortest} moves")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Game;

    /// The verdict on "player 2 wins for n > 2", after `change`.
    fn verdict(change: impl FnOnce(&mut Claim)) -> Verdict {
        let mut claim = claims(30).unwrap().swap_remove(0);
        change(&mut claim);
        check(&Solver::new(Default::default()).unwrap(), &claim, 30).unwrap()
    }

    fn at(n: u64, found: &str) -> Option<Counterexample> {
        Some(Counterexample { n, found: found.into() })
    }

    #[test]
    fn a_false_claim_fails_with_its_counterexample() {
        let too_early = verdict(|claim| claim.from = Some(1));
        assert_eq!((too_early.counterexample, too_early.holds_from), (at(2, "player 1 wins"), Some(3)));
        let wrong_player = verdict(|claim| claim.property = Property::Winner(Some(Side::A)));
        assert_eq!((wrong_player.counterexample, wrong_player.holds_from), (at(3, "player 2 wins"), None));
        let wrong_game = verdict(|claim| {
            claim.game = Game::tribonacci();
            claim.property = Property::ShortestGame;
        });
        assert_eq!(wrong_game.counterexample, at(4, "the shortest game has 2 moves"));
        let gaps = verdict(|claim| {
            let rules = "terms = [1, 2, 4]\nmoves = ['2 S[1] -> S[2]', '2 S[2] -> S[3]', '4 S[1] -> S[3]']";
            claim.game = Game::from_rules(rules).unwrap();
            claim.property = Property::EveryLength;
        });
        assert_eq!(gaps.counterexample, at(4, "no game has 2 moves"));
        let other_end = verdict(|claim| {
            claim.game = Game::quilt();
            claim.property = Property::EndsAtDecomposition;
        });
        assert_eq!(other_end.counterexample, at(6, "play ends at 2 4"));
    }
}
