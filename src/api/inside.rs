//! Looking inside a game: its census, lists of its positions, many analyses, and strategies on trial.

use super::request::Request;
use super::solver::Solver;
use crate::error::{Result, refuse};
use crate::game::{Selection, Variant};
use crate::graph::{CensusBy, CensusClass};
use crate::plan::{self, Engine, Shelf};
use crate::simulate::Strategy;
use crate::strategy::{Decision, Situation, Trial, TrialSearch};
use crate::table::Entry;

/// Answers for many positions, and keeps the games that it solves, so that each total is searched about once. It comes
/// from [`Solver::analyst`].
pub struct Analyst<'a> {
    solver: &'a Solver,
    shelf: Shelf,
}

impl Analyst<'_> {
    /// As [`Solver::situation`].
    pub fn situation(&mut self, request: &Request) -> Result<Situation> {
        if request.game.variant() == Variant::Ordered {
            return self.solver.situation(request);
        }
        self.shelf.situation(self.solver.runner(), &request.question()?)
    }
}

impl Solver {
    /// Sorts all positions of `request` by one quantity, with its seat to move at each. The classes come by rising
    /// value, and none is empty.
    pub fn census(&self, request: &Request, by: CensusBy) -> Result<Vec<CensusClass>> {
        plan::census(self.runner(), &request.question()?, by)
    }

    /// Solves `request` and shows `visit` the selected positions, with its seat to move at each. They are ordered by
    /// the count of the largest term, then of the next, and so on.
    ///
    /// A selection of few positions, such as a slice, costs little more than [`Solver::solve`].
    ///
    /// ```
    /// use zeckon::{Game, Options, PositionKind, Request, Selection, Solver};
    ///
    /// let mut selection = Selection::default();
    /// selection.conditions = vec!["s1<=6".parse()?, "s3..=0".parse()?];
    /// selection.only = Some(PositionKind::Losing);
    /// let mut losing = Vec::new();
    /// Solver::new(Options::default())?.positions(&Request::new(Game::fibonacci(), 12)?, &selection, |entry| {
    ///     losing.push(entry.position().to_string());
    ///     Ok(())
    /// })?;
    /// assert_eq!(losing, ["1^6 2^3", "2^6"]);
    /// # Ok::<(), zeckon::Error>(())
    /// ```
    pub fn positions(
        &self,
        request: &Request,
        selection: &Selection,
        visit: impl FnMut(Entry) -> Result<()>,
    ) -> Result<()> {
        plan::positions(self.runner(), &request.question()?, selection, visit)
    }

    /// Fails as [`Solver::positions`] would before it starts.
    pub fn admit_positions(&self, request: &Request, selection: &Selection) -> Result<()> {
        plan::admit_positions(self.runner(), &request.question()?, selection)
    }

    /// For many calls of [`Solver::situation`].
    pub fn analyst(&self) -> Analyst<'_> {
        Analyst { solver: self, shelf: Shelf::default() }
    }

    /// Finds whether a strategy wins against every reply.
    ///
    /// The `seats`, numbered from 1 and all of one side, follow it, and the others play perfectly. It gives the index
    /// of its move among the [`Decision::options`], and is asked at most once for each position and seat.
    ///
    /// ```
    /// use zeckon::{Game, Options, Request, Solver};
    ///
    /// let request = Request::new(Game::fibonacci(), 20)?;
    /// let trial = Solver::new(Options::default())?.test_strategy(&request, &[2], |_| Ok(0))?;
    /// assert_eq!(trial.winner, Some(1));
    /// assert_eq!(trial.refutation.unwrap()[0].to_string(), "1+1->2");
    /// # Ok::<(), zeckon::Error>(())
    /// ```
    pub fn test_strategy(
        &self,
        request: &Request,
        seats: &[usize],
        strategy: impl FnMut(&Decision) -> Result<usize>,
    ) -> Result<Trial> {
        const WORK: &str = "the test of a strategy";
        let question = request.question()?;
        self.machine.require_alone(WORK)?;
        self.runner().require_cpu(WORK)?;
        if request.engine != Engine::Auto {
            refuse!("{WORK} has a search of its own; leave out `engine`");
        }
        let run = self.runner().run(None);
        TrialSearch::new(question.rules(), question.seating(), seats, strategy, &run)?.judge(question.first_seat)
    }

    /// As [`Solver::test_strategy`], with a fixed strategy for each seat in order, or `None` for perfect play.
    pub fn test_fixed_strategies(&self, request: &Request, by_seat: &[Option<Strategy>]) -> Result<Trial> {
        let seats = request.seating.len();
        if by_seat.len() != seats {
            refuse!("a test needs a strategy for each of the {seats} seats, as in `strategy = any,split-smallest`");
        }
        for strategy in by_seat.iter().flatten() {
            strategy.check_testable(&request.game)?;
        }
        let fixed_seats: Vec<usize> = (1..=seats).filter(|seat| by_seat[seat - 1].is_some()).collect();
        self.test_strategy(request, &fixed_seats, |decision| {
            let strategy = by_seat[decision.seat].expect("only a fixed seat is asked");
            Ok(strategy.pick(decision.rules, decision.turns))
        })
    }
}
