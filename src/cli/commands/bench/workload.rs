//! The jobs that can be timed, and one run of each.

use std::fmt;

use clap::ValueEnum;
use zeckon::{
    Device, Distribution, Engine, Measure, Method, Profile, Request, Result, Simulation, Solution, Solver, Task,
};

/// A game lasts about n moves, so a simulation plays this many over n games, within the two bounds below.
const SIMULATED_MOVES: u64 = 1 << 28;
const FEWEST_GAMES: u64 = 16;
const MOST_GAMES: u64 = 1 << 17;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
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

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let value = self.to_possible_value().expect("no job is hidden");
        f.pad(value.get_name())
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

    /// Fails as a run would before it starts.
    pub fn admit(self, solver: &Solver, request: &Request) -> Result<()> {
        let task = match self {
            Self::Graph | Self::Sweep => Task::Solve,
            Self::Exact => Task::Lengths(Measure::Games, Method::Exact),
            Self::Float => Task::Lengths(Measure::Random, Method::Float),
            Self::Moments => Task::Lengths(Measure::Games, Method::Moments),
            // A simulation plays as many games at once as there is room for.
            Self::Simulate => return Ok(()),
        };
        solver.admit(request, task)
    }

    pub fn run(self, solver: &Solver, request: &Request) -> Result<TimedRun> {
        let lengths = |measure, method| Ok(TimedRun::of_distribution(solver.lengths(request, measure, method)?, None));
        match self {
            Self::Graph | Self::Sweep => solver.solve(request).map(TimedRun::of_solution),
            Self::Exact => lengths(Measure::Games, Method::Exact),
            Self::Float => lengths(Measure::Random, Method::Float),
            Self::Moments => lengths(Measure::Games, Method::Moments),
            Self::Simulate => {
                let games = (SIMULATED_MOVES / request.start.total()).clamp(FEWEST_GAMES, MOST_GAMES);
                let found = solver.simulate(request, &Simulation::new(games))?;
                let moves = found.mean * games as f64;
                Ok(TimedRun::of_distribution(found, Some(moves)))
            }
        }
    }
}
