//! The things that a solver can be asked, each in a file with its options, its result, its planning and its run.
//!
//! Most are a [`Query`], which a [`Series`](crate::Series) can ask of many n. `double_check` and `side_by_side` are
//! parts of `solve`, and `proof_files` of `prove`. The others hand their results to a visitor (`layers`, `positions`),
//! give something to ask further (`analyze`, `tables`), or are built on a query (`prove`, `threshold`, `theorems`).

mod analyze;
mod census;
mod double_check;
mod estimate;
mod layers;
mod lengths;
mod positions;
mod proof_files;
mod prove;
mod published;
mod side_by_side;
mod simulate;
mod solve;
mod tables;
mod theorems;
mod threshold;
mod trial;
mod values;

use serde::Serialize;
use serde_json::Value;

use super::records::{self, Record};
use crate::error::Result;
use crate::run::Run;
use crate::solver::{CheckedRequest, Done, Plan, Request, Runner, Solver, execute, naming_largest};

pub use analyze::Analyst;
pub use census::CensusQuery;
pub use estimate::{Estimate, EstimateQuery};
pub use layers::LayerSize;
pub use lengths::{Distribution, LengthsQuery};
pub use proof_files::ProofFiles;
pub use prove::Theorem;
pub use published::Claim;
pub use simulate::Simulation;
pub use solve::SolveQuery;
pub use tables::Table;
pub use theorems::{Counterexample, Verdict};
pub use threshold::Threshold;
pub use trial::TrialQuery;

/// Takes each answer, in the order of the requests.
pub(super) type Emit<'a, T> = &'a mut dyn FnMut(&Request, T) -> Result<()>;

/// Reads the answer to a request back from a checkpoint.
type Restore<T> = fn(&Request, Value) -> Option<T>;

/// Something that can be asked of any [`Request`]: by [`Solver::answer`], or of many by [`Solver::series`].
///
/// A query's fields are its options. They have the names of the program's flags, and are part of what tells one
/// checkpoint's job from another's. Only this library can define a query.
pub trait Query: Serialize + Sync {
    /// The result for one request.
    type Answer: Serialize + Send;

    /// The name of the program's command.
    const NAME: &str;

    /// None if a checkpoint cannot hold the answers.
    #[doc(hidden)]
    const RESTORE: Option<Restore<Self::Answer>> = None;

    /// The options of a request that change no answer to this query, and so do not tell its checkpoints apart.
    #[doc(hidden)]
    const IGNORED: &[&str] = &[];

    /// The records that the program writes for an `answer` to `request`. Only a census has more than one.
    fn records(&self, request: &Request, answer: &Self::Answer) -> Vec<Record> {
        vec![records::of(request, &(self, answer))]
    }

    /// An answer with no meaning, whose record has every field that a real answer to `request` would have. From it the
    /// columns of an output are known before any search.
    fn blank(&self, request: &Request) -> Self::Answer;

    /// Decides how to answer, or refuses.
    #[doc(hidden)]
    fn plan<'a>(&self, runner: Runner<'a>, request: &CheckedRequest) -> Result<Plan<'a>>;

    /// Answers by a `plan` that [`Query::plan`] has made.
    #[doc(hidden)]
    fn run<'a>(&self, runner: Runner<'a>, request: &CheckedRequest, plan: Plan<'a>) -> Result<Self::Answer>;

    /// Answers `requests` in order. The first error ends it.
    #[doc(hidden)]
    fn answer_each(
        &self,
        runner: Runner,
        requests: &mut dyn Iterator<Item = Request>,
        emit: Emit<Self::Answer>,
    ) -> Result<()> {
        for request in requests {
            runner.check_cancelled()?;
            emit(&request, runner.answer(self, &request.check()?)?)?;
        }
        Ok(())
    }
}

impl<'a> Runner<'a> {
    /// The plan of `query`; or its refusal, which names the largest n that fits.
    pub fn plan(self, query: &(impl Query + ?Sized), request: &CheckedRequest) -> Result<Plan<'a>> {
        naming_largest(self, request, |runner, request| query.plan(runner, request))
    }

    /// Runs the `job` of a `query` by its `plan`, or by a new one for the CPU if a GPU fails.
    pub fn execute<T: Send>(
        self,
        query: &impl Query,
        request: &CheckedRequest,
        plan: Plan<'a>,
        job: impl FnMut(Plan<'a>, &mut Run<'a>) -> Result<T> + Send,
    ) -> Result<Done<'a, T>> {
        execute(self, plan, |cpu| cpu.plan(query, request), job)
    }

    pub fn answer<Q: Query + ?Sized>(self, query: &Q, request: &CheckedRequest) -> Result<Q::Answer> {
        query.run(self, request, self.starting().plan(query, request)?)
    }
}

impl Solver {
    /// Answers `query` for one request.
    pub fn answer<Q: Query>(&self, request: &Request, query: &Q) -> Result<Q::Answer> {
        self.runner().answer(query, &request.check()?)
    }

    /// Fails as [`Solver::answer`] would before it starts: if the request is wrong, or does not fit in memory.
    pub fn admit(&self, request: &Request, query: &impl Query) -> Result<()> {
        self.runner().plan(query, &request.check()?).map(drop)
    }
}
