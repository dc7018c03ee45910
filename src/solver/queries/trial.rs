//! Whether a strategy wins against every reply.

use serde::{Serialize, Serializer};

use super::Query;
use crate::analysis::{Decision, Trial, TrialSearch};
use crate::engines::simulate::Strategy;
use crate::error::{Result, refuse};
use crate::solver::{CheckedRequest, Engine, Plan, Request, Runner, Solver};

/// Asks whether fixed strategies win against every reply.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TrialQuery {
    /// A fixed strategy for each seat in order, or `None` for perfect play.
    #[serde(rename = "strategy", serialize_with = "as_names")]
    pub by_seat: Vec<Option<Strategy>>,
}

fn as_names<S: Serializer>(by_seat: &[Option<Strategy>], serializer: S) -> Result<S::Ok, S::Error> {
    TrialQuery::new(by_seat).names().serialize(serializer)
}

impl TrialQuery {
    /// The name of perfect play, where the others are names of strategies.
    pub const PERFECT_PLAY: &str = "any";

    /// The test of these strategies.
    pub fn new(by_seat: &[Option<Strategy>]) -> Self {
        Self { by_seat: by_seat.to_vec() }
    }

    /// How each seat plays, such as `any,split-smallest`.
    pub fn names(&self) -> String {
        let name = |play: &Option<Strategy>| play.map_or(Self::PERFECT_PLAY.into(), |strategy| strategy.to_string());
        Vec::from_iter(self.by_seat.iter().map(name)).join(",")
    }
}

impl Solver {
    /// Finds whether a strategy wins against every reply.
    ///
    /// The `seats`, numbered from 1 and all of one side, follow it, and the others play perfectly. It gives the index
    /// of its move among the [`Decision::options`], and is asked at most once for each position and seat.
    ///
    /// ```
    /// use zeckon::{Game, Options, Request, Side, Solver};
    ///
    /// let request = Request::new(Game::fibonacci(), 20)?;
    /// let trial = Solver::new(Options::default())?.test_strategy(&request, &[2], |_| Ok(0))?;
    /// assert_eq!(trial.winner, Some(Side::A));
    /// assert_eq!(trial.refutation.unwrap()[0].to_string(), "1+1->2");
    /// # Ok::<(), zeckon::Error>(())
    /// ```
    pub fn test_strategy(
        &self,
        request: &Request,
        seats: &[usize],
        strategy: impl FnMut(&Decision) -> Result<usize>,
    ) -> Result<Trial> {
        let request = &request.check()?;
        check_trial(self.runner(), request)?;
        judge(self.runner(), request, seats, strategy)
    }

    /// As [`Solver::test_strategy`], with a fixed strategy for each seat in order, or `None` for perfect play.
    pub fn test_fixed_strategies(&self, request: &Request, by_seat: &[Option<Strategy>]) -> Result<Trial> {
        self.answer(request, &TrialQuery::new(by_seat))
    }
}

fn check_trial(runner: Runner, request: &CheckedRequest) -> Result<()> {
    const WORK: &str = "the test of a strategy";
    request.rules()?;
    runner.solver.require_alone(WORK)?;
    runner.require_cpu(WORK)?;
    if request.engine != Engine::Auto {
        refuse!("{WORK} has a search of its own; leave out `engine`");
    }
    Ok(())
}

fn judge(
    runner: Runner,
    request: &CheckedRequest,
    seats: &[usize],
    strategy: impl FnMut(&Decision) -> Result<usize>,
) -> Result<Trial> {
    TrialSearch::new(request.rules()?, &request.seating, seats, strategy, &runner.run(None))?.judge(request.first_seat)
}

impl Query for TrialQuery {
    type Answer = Trial;
    const NAME: &str = "solve";

    fn blank(&self, _: &Request) -> Trial {
        Trial::default()
    }

    fn plan<'a>(&self, runner: Runner<'a>, request: &CheckedRequest) -> Result<Plan<'a>> {
        let seating = &request.seating;
        if self.by_seat.len() != seating.len() {
            refuse!(
                "`strategy` needs a name for each seat of {seating}; {} stands for perfect play",
                Self::PERFECT_PLAY
            );
        }
        for strategy in self.by_seat.iter().flatten() {
            strategy.check_testable(&request.game)?;
        }
        check_trial(runner, request)?;
        Ok(Plan::unsized_on(None))
    }

    fn run<'a>(&self, runner: Runner<'a>, request: &CheckedRequest, _: Plan<'a>) -> Result<Trial> {
        let fixed_seats = Vec::from_iter((1..=self.by_seat.len()).filter(|seat| self.by_seat[seat - 1].is_some()));
        judge(runner, request, &fixed_seats, |decision| {
            let strategy = self.by_seat[decision.seat].expect("only a fixed seat is asked");
            Ok(strategy.pick(decision.rules, decision.turns))
        })
    }
}
