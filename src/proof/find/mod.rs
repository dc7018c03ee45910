//! The finder. Nothing here is trusted, since the checker sees every proof before anyone else does.
//!
//! A larger N only adds clauses. So N is raised by half until the opening decides every team, and bisection then finds
//! the least N that decides as much.
//!
//! | File | Its job |
//! |---|---|
//! | `opening` | The positions of one N |
//! | `formula` | Their clauses, and the SAT solver |
//! | `steps` | From the solver's lemmas to the steps of a proof |
//! | `shrink` | From any proof to a small one |

mod formula;
mod opening;
mod shrink;
mod steps;

use self::formula::{Formula, Sat, Teams, Verdict};
use self::opening::Opening;
use self::shrink::{Draft, Shrinker};
use super::certificate::{Certificate, FORMAT, Outcome, VERSION};
use super::check::Proof;
use crate::error::{Error, Result};
use crate::game::{Game, GeneralRules, MAX_COUNTED, Seating};
use crate::run::Run;

const FIRST_TOTAL: u64 = 8;
/// The limits of [`Effort::Modest`] at each N, which take a few seconds to reach. They are counts and not times, so
/// that every machine finds the same.
const MOST_VARIABLES: usize = 100_000;
const MOST_CONFLICTS_TIMES_VARIABLES: u64 = 400_000_000;

/// How hard a search tries.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// It ends early where an opening is large or hard.
    Modest,
    /// Only memory can end it early.
    Full,
}

/// The search for a proof in one game and seating.
pub struct Search<'a> {
    game: &'a Game,
    seating: &'a Seating,
    teams: Teams,
    run: &'a Run<'a>,
    /// The largest N that is known not to decide every team.
    pub undecided_up_to: u64,
}

/// An N, and all that its opening decides.
struct Tried {
    total: u64,
    verdicts: Vec<Verdict>,
}

impl<'a> Search<'a> {
    /// A sharp theorem needs each n below N solved, and no search takes a larger n than this.
    pub const LARGEST_TOTAL: u64 = MAX_COUNTED;

    pub fn new(game: &'a Game, seating: &'a Seating, run: &'a Run<'a>) -> Self {
        Self { game, seating, teams: Teams::new(seating, game.is_misere()), run, undecided_up_to: 0 }
    }

    /// A small proof of as much as any N up to `up_to` decides, from the least such N.
    pub fn small_proof(&mut self, up_to: u64, effort: Effort) -> Result<Option<Proof>> {
        let tried = self.raise(up_to, effort)?;
        self.least(&tried, Shrinker::smallest)
    }

    /// Any proof that decides every team, from the least N that has one, if a modest effort finds that.
    pub fn any_proof(&mut self, up_to: u64) -> Result<Option<Proof>> {
        let tried = self.raise(up_to, Effort::Modest)?;
        if self.outcome(&tried[tried.len() - 1].verdicts).is_none() {
            return Ok(None);
        }
        self.least(&tried, Shrinker::first)
    }

    /// Tries larger and larger N, until one decides every team. Its list of them begins with N = 0.
    fn raise(&mut self, up_to: u64, effort: Effort) -> Result<Vec<Tried>> {
        let mut tried = vec![Tried { total: 0, verdicts: Vec::new() }];
        while self.undecided_up_to < up_to {
            let next = (self.undecided_up_to * 3 / 2).max(FIRST_TOTAL).min(up_to);
            let Some(opening) = self.largest_opening(next, effort)? else { break };
            let Some(verdicts) = self.decide(&opening, effort)? else { break };
            let is_decided = self.outcome(&verdicts).is_some();
            tried.push(Tried { total: opening.total, verdicts });
            if is_decided {
                break;
            }
            self.undecided_up_to = opening.total;
            if opening.total < next {
                break;
            }
        }
        Ok(tried)
    }

    /// The proof that `write` makes, from the least N that decides as much as the last that was `tried`.
    fn least<'s>(&'s self, tried: &[Tried], write: fn(&mut Shrinker<'s>) -> Result<Draft>) -> Result<Option<Proof>> {
        let verdicts = tried[tried.len() - 1].verdicts.clone();
        if verdicts.is_empty() {
            return Ok(None);
        }
        let first_enough = tried.partition_point(|earlier| earlier.verdicts != verdicts);
        let mut too_small = tried[first_enough - 1].total;
        let mut enough = tried[first_enough].total;
        while enough - too_small > 1 {
            let middle = too_small.midpoint(enough);
            if self.decide(&self.whole_opening(middle)?, Effort::Full)?.as_ref() == Some(&verdicts) {
                enough = middle;
            } else {
                too_small = middle;
            }
        }

        let winner = self.outcome(&verdicts);
        let opening = self.whole_opening(enough)?;
        let mut shrinker =
            Shrinker { opening, teams: &self.teams, verdicts, run: self.run, seed: 0, thinned: Vec::new() };
        let draft = write(&mut shrinker)?;
        let certificate = Certificate {
            format: FORMAT.into(),
            version: VERSION,
            game: self.game.name(),
            rules: self.game.rule_text().map(str::to_owned),
            variant: self.game.variant().to_string(),
            misere: self.game.is_misere(),
            seats: self.seating.to_string(),
            proved_from: enough,
            winner,
            ending: GeneralRules::new(self.game, enough)?.ending(),
            positions: draft.positions.iter().map(|&position| shrinker.opening.name(position)).collect(),
            claims: draft.renumbered_claims(),
        };
        drop(shrinker);
        Proof::check(certificate, self.run).map(Some)
    }

    /// None if it is too large for `effort`, or if the game has no such n.
    fn opening(&self, total: u64, effort: Effort) -> Result<Option<Opening>> {
        let rules = match GeneralRules::new(self.game, total) {
            Err(Error::Request(_)) if effort == Effort::Modest => return Ok(None),
            rules => rules?,
        };
        // A literal has 32 bits.
        let most_variables = if effort == Effort::Modest { MOST_VARIABLES } else { 1 << 30 };
        Opening::new(&rules, total, most_variables / self.teams.facts_per_position(), self.run)
    }

    fn whole_opening(&self, total: u64) -> Result<Opening> {
        Ok(self.opening(total, Effort::Full)?.expect("a larger opening has been made"))
    }

    /// The opening of `total`, or else the largest that `effort` allows, if that has not been tried.
    fn largest_opening(&self, total: u64, effort: Effort) -> Result<Option<Opening>> {
        if let Some(opening) = self.opening(total, effort)? {
            return Ok(Some(opening));
        }
        let mut allowed = self.undecided_up_to;
        let mut too_large = total;
        while too_large - allowed > 1 {
            let middle = allowed.midpoint(too_large);
            match self.opening(middle, effort)? {
                Some(_) => allowed = middle,
                None => too_large = middle,
            }
        }
        if allowed == self.undecided_up_to { Ok(None) } else { self.opening(allowed, effort) }
    }

    /// The team that `opening` shows to win, or else all that it shows cannot. None if that is too hard for `effort`.
    fn decide(&self, opening: &Opening, effort: Effort) -> Result<Option<Vec<Verdict>>> {
        let formula = Formula { opening, teams: &self.teams, positions: &Vec::from_iter(0..opening.nodes.len()) };
        let most_conflicts = match effort {
            Effort::Modest => MOST_CONFLICTS_TIMES_VARIABLES / formula.variables() as u64,
            Effort::Full => u64::MAX,
        };
        let mut sat = Sat::new(&formula, 0, most_conflicts, self.run)?;
        let sides = self.seating.sides();
        // Of two teams, one cannot win only if the other can.
        let claims: &[bool] = if sides.len() == 2 { &[true] } else { &[false, true] };
        let mut verdicts = Vec::new();
        for side in sides {
            for &wins in claims {
                let verdict = Verdict { side, wins };
                match sat.refutes(&[formula.denial(verdict)])? {
                    None => return Ok(None),
                    Some(true) if wins => return Ok(Some(vec![verdict])),
                    Some(true) => {
                        verdicts.push(verdict);
                        break;
                    }
                    Some(false) => {}
                }
            }
        }
        Ok(Some(verdicts))
    }

    fn outcome(&self, verdicts: &[Verdict]) -> Option<Outcome> {
        let winner = verdicts.iter().find(|verdict| verdict.wins).map(|verdict| verdict.side);
        (winner.is_some() || verdicts.len() == self.seating.sides().len()).then_some(Outcome(winner))
    }
}
