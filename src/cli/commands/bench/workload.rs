//! The jobs that can be timed, and repeated runs of one on one device.

use clap::ValueEnum;
use strum::Display;
use zeckon::{
    Device, Distribution, Engine, LengthsQuery, Measure, Method, Profile, Request, Result, Simulation, Solution,
    SolveQuery, Solver,
};

use super::test_bed::TimedDevice;

/// A game lasts about n moves, so a simulation plays this many over n games, within the two bounds below.
const SIMULATED_MOVES: u64 = 1 << 28;
const FEWEST_GAMES: u64 = 16;
const MOST_GAMES: u64 = 1 << 17;

#[derive(Clone, Copy, PartialEq, ValueEnum, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Workload {
    /// solve with the graph engine
    Graph,
    /// solve with the sweep engine
    Sweep,
    /// The exact histogram of lengths
    Exact,
    /// The histogram of random play
    Float,
    /// The moments of the lengths; a GPU does the expansion
    Moments,
    /// Random games
    Simulate,
}

/// One run of a job.
pub struct TimedRun {
    /// Everything that must be the same on every device.
    pub answer: String,
    /// Positions solved or moves played, if the run counted them.
    work: Option<f64>,
    pub device: Device,
    pub seconds: f64,
    pub profile: Profile,
}

impl TimedRun {
    fn of_solution(found: Solution) -> Self {
        Self {
            answer: format!("{:?}", (found.winner, found.positions, found.moves, found.losing_positions)),
            work: Some(found.positions as f64),
            device: found.device,
            seconds: found.seconds,
            profile: found.profile,
        }
    }

    fn of_distribution(found: Distribution, work: Option<f64>) -> Self {
        Self {
            answer: format!("{:?}", (&found.histogram, found.mean, found.variance, &found.win_probability)),
            work,
            device: found.device,
            seconds: found.seconds,
            profile: found.profile,
        }
    }

    /// The positions or moves that this run of `request` got through.
    pub fn work(&self, solver: &Solver, request: &Request) -> Result<f64> {
        if let Some(work) = self.work {
            return Ok(work);
        }
        if let Some(count) = request.approximate_positions()? {
            return Ok(count);
        }
        // No formula counts this game's positions, so they are expanded once more, off the clock.
        let mut count = 0;
        solver.layers(request, |layer| {
            count += layer.positions;
            Ok(())
        })?;
        Ok(count as f64)
    }
}

impl Workload {
    pub fn engine(self) -> Engine {
        if self == Self::Sweep { Engine::Sweep } else { Engine::Graph }
    }

    /// The `engine` of its records.
    pub fn engine_name(self) -> String {
        if self == Self::Simulate { "playout".into() } else { self.engine().to_string() }
    }

    /// What its rate counts.
    pub fn unit(self) -> &'static str {
        if self == Self::Simulate { "moves" } else { "positions" }
    }

    /// What the job asks, if that is lengths.
    fn lengths(self) -> Result<Option<LengthsQuery>> {
        let (measure, method) = match self {
            Self::Exact => (Measure::Games, Method::Exact),
            Self::Float => (Measure::Random, Method::Float),
            Self::Moments => (Measure::Games, Method::Moments),
            Self::Graph | Self::Sweep | Self::Simulate => return Ok(None),
        };
        LengthsQuery::new(measure, Some(method)).map(Some)
    }

    /// Fails as a run would before it starts.
    pub fn admit(self, solver: &Solver, request: &Request) -> Result<()> {
        match self.lengths()? {
            Some(query) => solver.admit(request, &query),
            // A simulation plays as many games at once as there is room for.
            None if self == Self::Simulate => Ok(()),
            None => solver.admit(request, &SolveQuery),
        }
    }

    pub fn run(self, solver: &Solver, request: &Request) -> Result<TimedRun> {
        match self.lengths()? {
            Some(query) => Ok(TimedRun::of_distribution(solver.answer(request, &query)?, None)),
            None if self == Self::Simulate => {
                let games = (SIMULATED_MOVES / request.start.total()).clamp(FEWEST_GAMES, MOST_GAMES);
                let found = solver.simulate(request, &Simulation::new(games))?;
                let moves = found.mean * games as f64;
                Ok(TimedRun::of_distribution(found, Some(moves)))
            }
            None => solver.solve(request).map(TimedRun::of_solution),
        }
    }
}

/// How often a job is run.
#[derive(Clone, Copy)]
pub struct Repetition {
    /// The timed runs, at least one.
    pub repeat: u16,
    /// Whether an untimed run comes first, to compile the kernels and fill the caches.
    pub warm_up: bool,
}

pub struct Timing {
    /// The median run. Of an even number it is the faster of the middle two, so that its phases belong to a run that
    /// happened.
    pub median: TimedRun,
    pub min_seconds: f64,
    pub max_seconds: f64,
    /// Whether all runs, the untimed one too, gave one answer.
    repeatable: bool,
}

impl Repetition {
    pub fn time(self, job: Workload, timed_device: &TimedDevice, request: &Request) -> Result<Timing> {
        let mut runs = Vec::new();
        for _ in 0..usize::from(self.warm_up) + usize::from(self.repeat) {
            runs.push(job.run(&timed_device.solver, request)?);
        }
        let repeatable = runs.iter().all(|run| run.answer == runs[0].answer);
        if self.warm_up {
            runs.remove(0);
        }
        runs.sort_by(|left, right| left.seconds.total_cmp(&right.seconds));
        let slowest = runs.len() - 1;
        let min_seconds = runs[0].seconds;
        let max_seconds = runs[slowest].seconds;
        Ok(Timing { median: runs.swap_remove(slowest / 2), min_seconds, max_seconds, repeatable })
    }
}

impl Timing {
    /// Whether every run gave the answer of `other`.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.repeatable && self.median.answer == other.median.answer
    }
}
