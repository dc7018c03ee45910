//! Who wins for every n: a proof from some n on, and a search of each smaller n.

use serde::Serialize;

use super::Query;
use super::solve::SolveQuery;
use crate::error::{Error, Result, refuse};
use crate::game::{GeneralRules, Side};
use crate::proof::{Effort, Outcome, Proof, Search, Typesetting};
use crate::run::return_freed_memory;
use crate::solver::records::{self, Record};
use crate::solver::{Request, Solver};

/// What is known of a game for every n. Without a proof that decides every team, all that it would claim is `None`.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Theorem {
    /// Whether a proof decides every team.
    pub proved: bool,
    /// Who can force a win, from `holds_from` on.
    pub winner: Option<Outcome>,
    /// The winner in words, such as `player 2`.
    pub winner_name: Option<String>,
    /// The least n from which the opening decides the outcome.
    pub proved_from: Option<u64>,
    /// The least n from which the outcome is always this. It is `None` if the smaller n were not all solved.
    pub holds_from: Option<u64>,
    /// Every n with another outcome.
    pub exceptions: Option<Vec<u64>>,
    /// The letters of the teams that are proved unable to force a win, where the others are undecided.
    pub ruled_out: Option<String>,
    /// The least n from which the opening shows that.
    pub ruled_out_from: Option<u64>,
    /// The number of positions in the proof.
    pub proof_positions: Option<usize>,
    /// What the proof takes for granted, such as `that play ends`.
    pub assumes: Option<String>,
    /// The n that the proof starts at; or without one, the largest whose opening was tried.
    pub searched_up_to: u64,
    /// What is known, in words.
    pub finding: String,
    /// The proof, which may be one that only rules teams out.
    #[serde(skip)]
    pub proof: Option<Proof>,
}

impl Theorem {
    /// The record of `prove` for `request`. Its question is that of the n in `searched_up_to`.
    pub fn record(&self, request: &Request) -> Record {
        records::of(request.at(self.searched_up_to).as_ref().unwrap_or(request), self)
    }

    /// `undecided_up_to` is the largest n whose opening is known not to decide every team.
    fn of_search(proof: Option<Proof>, undecided_up_to: u64) -> Self {
        let no_proof = format!("in the openings up to n = {undecided_up_to}");
        match proof.map(Self::from) {
            Some(theorem) if theorem.proved => theorem,
            Some(partial) => {
                let finding = format!("{}; no proof for the rest {no_proof}", partial.finding);
                Self { searched_up_to: undecided_up_to, finding, ..partial }
            }
            None => {
                Self { searched_up_to: undecided_up_to, finding: format!("no proof {no_proof}"), ..Self::default() }
            }
        }
    }
}

/// What a proof says by itself, with no search of the smaller n.
impl From<Proof> for Theorem {
    fn from(proof: Proof) -> Self {
        let from = proof.proved_from();
        let winner = proof.outcome();
        Self {
            proved: winner.is_some(),
            winner,
            winner_name: winner.map(|Outcome(winner)| proof.seating().side_name(winner)),
            proved_from: winner.map(|_| from),
            holds_from: None,
            exceptions: None,
            ruled_out: winner.is_none().then(|| proof.ruled_out().into_iter().map(Side::letter).collect()),
            ruled_out_from: winner.is_none().then_some(from),
            proof_positions: Some(proof.positions()),
            assumes: proof.assumes(),
            searched_up_to: from,
            finding: proof.statement(from, Typesetting::PLAIN),
            proof: Some(proof),
        }
    }
}

impl Solver {
    /// Seeks a proof of who wins the game and seating of `request` for every n; its own start plays no part.
    ///
    /// It tries the opening of each n up to `up_to`, or by default as far as takes a few seconds. Where one decides the
    /// outcome, it solves every smaller n. To find no proof is no error.
    ///
    /// ```
    /// use zeckon::{Game, Options, Request, Solver};
    ///
    /// let theorem = Solver::new(Options::default())?.prove(&Request::new(Game::quilt(), 1)?, None)?;
    /// assert_eq!(theorem.finding, "player 2 wins for every n >= 5");
    /// # Ok::<(), zeckon::Error>(())
    /// ```
    pub fn prove(&self, request: &Request, up_to: Option<u64>) -> Result<Theorem> {
        let (found, outcome) = self.prove_so_far(request, up_to);
        outcome.map(|()| found.expect("a search that ends has a result"))
    }

    /// As [`Solver::prove`], but it also gives what a search that ends early has found up to there, if anything.
    pub fn prove_so_far(&self, request: &Request, up_to: Option<u64>) -> (Option<Theorem>, Result<()>) {
        if let Err(refusal) = self.admit_proof(request, up_to) {
            return (None, Err(refusal));
        }
        let run = self.runner().run(None);
        let mut search = Search::new(&request.game, &request.seating, &run);
        let effort = if up_to.is_some() { Effort::Full } else { Effort::Modest };
        let found = search.small_proof(up_to.unwrap_or(Search::LARGEST_TOTAL), effort);
        return_freed_memory();
        match found {
            Ok(proof) => {
                let mut theorem = Theorem::of_search(proof, search.undecided_up_to);
                match self.sharpen(request, &mut theorem) {
                    Ok(()) => (Some(theorem), Ok(())),
                    // Whether an engine can answer may show only at the proof's n.
                    Err(error @ (Error::Mismatch(_) | Error::Request(_))) => (None, Err(error)),
                    Err(error) => {
                        theorem.finding += "; the smaller n were not all solved";
                        (Some(theorem), Err(error))
                    }
                }
            }
            Err(mut error) => {
                let tried = search.undecided_up_to;
                if let Error::TooBig(cause) = &mut error {
                    *cause = format!("the search for a proof beyond n = {tried} outgrows its memory; raise `memory`");
                }
                ((tried > 0).then(|| Theorem::of_search(None, tried)), Err(error))
            }
        }
    }

    /// Fails as [`Solver::prove`] would before it starts.
    pub fn admit_proof(&self, request: &Request, up_to: Option<u64>) -> Result<()> {
        let up_to = up_to.unwrap_or(1);
        if !(1..=Search::LARGEST_TOTAL).contains(&up_to) {
            refuse!("`up_to` must be from 1 to {}, since every smaller n is solved", Search::LARGEST_TOTAL);
        }
        GeneralRules::new(&request.game, up_to)?;
        if request.to_move != 1 {
            refuse!("in a proof the first seat moves first; turn the seating instead");
        }
        self.admit(&Request { save: None, ..request.at(1)? }, &SolveQuery)
    }

    /// Solves each n below the proof's, and that one too as a check.
    fn sharpen(&self, request: &Request, theorem: &mut Theorem) -> Result<()> {
        let (Some(proof), Some(Outcome(winner))) = (&theorem.proof, theorem.winner) else { return Ok(()) };
        let largest = Request { save: None, ..request.at(proof.proved_from())? };
        let runner = self.runner().beside(proof.bytes());
        runner.plan(&SolveQuery, &largest.check()?)?;
        let mut exceptions = Vec::new();
        let mut requests = (1..=proof.proved_from()).map(|n| largest.at(n).expect("the game has a larger n"));
        SolveQuery.answer_each(runner, &mut requests, &mut |request, solution| {
            if solution.winner != winner {
                exceptions.push(request.start.total());
            }
            Ok(())
        })?;
        let holds_from = exceptions.last().map_or(1, |last| last + 1);
        if holds_from > proof.proved_from() {
            return Err(contradiction(proof));
        }
        theorem.finding = proof.statement(holds_from, Typesetting::PLAIN);
        theorem.holds_from = Some(holds_from);
        theorem.exceptions = Some(exceptions);
        Ok(())
    }

    /// The least n from which a proof gives the `winner` of `request`, who has won each n from `holds_from` to its own.
    /// None if the proof would leave a gap after that, or is not found.
    pub(super) fn settling_bound(
        &self,
        request: &Request,
        winner: Option<Side>,
        holds_from: u64,
    ) -> Result<Option<u64>> {
        if request.to_move != 1 || GeneralRules::new(&request.game, 1).is_err() {
            return Ok(None);
        }
        let run = self.runner().run(None);
        let mut search = Search::new(&request.game, &request.seating, &run);
        search.undecided_up_to = holds_from - 1;
        let found = search.any_proof(Search::LARGEST_TOTAL.min(request.start.total() + 1));
        return_freed_memory();
        match found {
            Ok(Some(proof)) if proof.is_conditional() => Ok(None),
            Ok(Some(proof)) if proof.outcome() == Some(Outcome(winner)) => Ok(Some(proof.proved_from())),
            Ok(Some(proof)) => Err(contradiction(&proof)),
            Ok(None) => Ok(None),
            Err(Error::TooBig(_)) => {
                let tried = search.undecided_up_to;
                self.observer.note(&format!("no proof was sought beyond n = {tried}, for lack of `memory`"));
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}

fn contradiction(proof: &Proof) -> Error {
    let statement = proof.statement(proof.proved_from(), Typesetting::PLAIN);
    Error::Mismatch(format!("the search contradicts a proof that {statement}"))
}
