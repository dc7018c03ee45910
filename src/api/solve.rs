//! Who wins.

use std::fs::File;
use std::path::Path;
use std::time::Instant;

use super::route::Route;
use super::solver::{Profile, measured};
use crate::game::{Contest, Rules};
use crate::graph::Dag;
use crate::graph::values::Distance;
use crate::layers::Stream;
use crate::reference::Reference;
use crate::run::Run;
use crate::store::Partial;
use crate::{Device, Engine, Error, Request, Result, Solver};

/// The answer to [`Solver::solve`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    /// The side that can force a win, numbered by its letter (A = 1), or `None` if nobody can.
    pub winner: Option<u8>,
    /// The positions that play can reach.
    pub positions: u64,
    /// The legal moves, summed over those positions.
    pub moves: u64,
    /// With two lone players, the positions where the one to move loses.
    pub losing_positions: Option<u64>,
    /// Present if [`Request::stats`] was set.
    pub stats: Option<Stats>,
    /// The engine that answered.
    pub engine: Engine,
    /// The device that it ran on.
    pub device: Device,
    /// Wall time, without device start-up or a double check.
    pub seconds: f64,
    /// In words, the second route that agreed, if [`Request::double_check`] was set.
    pub checked_by: Option<String>,
    #[doc(hidden)]
    pub profile: Profile,
}

/// More about the start of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The fewest moves in a complete game.
    pub shortest: u64,
    /// The most moves in a complete game.
    pub longest: u64,
    /// The Grundy value. It belongs to normal play, so there is none under misère.
    pub grundy: Option<u64>,
    /// With two lone players, the length of the game when the winner hurries and the loser stalls.
    pub best_play_length: Option<u64>,
}

/// What every route must agree on.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Findings {
    pub winner: Option<u8>,
    pub positions: u64,
    pub moves: u64,
    /// The bits of G set in the first contest; with two players, the losing positions.
    pub set: u64,
}

/// Where a table goes: an open file, and its name for errors.
pub(super) type Target<'a> = (&'a File, &'a Path);

impl Findings {
    /// Plays the contests of `request` by `play`, which returns G of the start and the bits set, until one has a
    /// winner; or all of them, for a table.
    pub fn decide(request: &Request, all: bool, mut play: impl FnMut(&Contest) -> Result<(u32, u64)>) -> Result<Self> {
        let mut findings = Self::default();
        for (index, contest) in request.seating.contests().iter().enumerate() {
            if findings.winner.is_none() || all {
                let (g, set) = play(contest)?;
                findings.winner = findings.winner.or(contest.winner(g, request.to_move - 1));
                findings.set += if index == 0 { set } else { 0 };
            }
        }
        Ok(findings)
    }
}

fn stats(
    request: &Request,
    (shortest, longest): (u32, u32),
    best_play: u32,
    grundy: impl FnOnce() -> Result<u32>,
) -> Result<Stats> {
    Ok(Stats {
        shortest: shortest.into(),
        longest: longest.into(),
        grundy: (!request.game.is_misere()).then(grundy).transpose()?.map(u64::from),
        best_play_length: (request.seating.seats().len() == 2).then_some(best_play.into()),
    })
}

fn by_reference(request: &Request, rules: &Rules, run: &Run) -> Result<(Findings, Option<Stats>)> {
    let reference = Reference::explore(rules, run)?;
    let (start, contest) = (reference.start(), &request.seating.contests()[0]);
    let set = match request.seating.seats().len() {
        2 => reference.losing().into_iter().filter(|&lost| lost).count(),
        _ => {
            let set = |forces: &Vec<bool>| {
                (0..contest.period).filter(|&seat| contest.side_wins(!0, seat) == forces[seat]).count()
            };
            reference.forces(&request.seating, contest.side).iter().map(set).sum()
        }
    };
    let winner = reference.winner(&request.seating, request.to_move - 1);
    let findings = Findings { winner, positions: start as u64 + 1, moves: reference.moves(), set: set as u64 };
    let stats =
        || stats(request, reference.extremes()[start], reference.best_play()[start], || Ok(reference.grundy()[start]));
    Ok((findings, request.stats.then(stats).transpose()?))
}

fn by_graph(
    request: &Request,
    rules: &Rules,
    route: Route,
    target: Option<Target>,
    run: &Run,
) -> Result<(Findings, Option<Stats>)> {
    let dag = Dag::build(rules, Stream::new(rules, route.gpu)?, run)?;
    let findings = Findings::decide(request, false, |contest| dag.outcome(contest, rules.misere, run))?;
    let findings = Findings { positions: dag.positions, moves: dag.turns(run)?, ..findings };
    let stats = || {
        let (start, _) = dag.fold(&Distance(rules.misere), run)?;
        stats(request, (start.shortest, start.longest), start.best_play, || dag.grundy(run))
    };
    let stats = request.stats.then(stats).transpose()?;
    if let Some(target) = target {
        super::save::from_graph(request, rules, dag, route.gpu, target, run)?;
    }
    Ok((findings, stats))
}

impl Solver {
    /// Finds who has a winning strategy, by searching every position.
    pub fn solve(&self, request: &Request) -> Result<Solution> {
        self.pool.install(|| self.solve_within(request, 0, |route| self.run(route.gpu)))
    }

    /// `context` gives the observer and the memory of each route that is run.
    pub(super) fn solve_within<'a>(
        &self,
        request: &Request,
        top: u64,
        context: impl Fn(Route) -> Run<'a>,
    ) -> Result<Solution> {
        let rules = request.rules()?;
        let route = self.route(request, &rules, top)?;
        let second = request.double_check.then(|| self.second_route(request, &rules, route)).transpose()?;
        let partial = request.save.as_deref().map(Partial::create).transpose()?;

        let (began, run) = (Instant::now(), context(route));
        let target = partial.as_ref().map(|partial| (&partial.file, partial.path.as_path()));
        let (findings, stats) = self.follow(request, &rules, route, target, "first", &run)?;
        let (device, seconds, profile) = measured(began, &run, route.gpu);
        let check = |second: Route| {
            let (request, run) = (Request { stats: false, ..request.clone() }, context(second));
            let (again, _) = self.follow(&request, &rules, second, None, "second", &run)?;
            let blocks = if second.engine == route.engine && second.order.block != route.order.block {
                ", another block size"
            } else {
                ""
            };
            let name = format!("{} on {}{blocks}", second.engine, measured(began, &run, second.gpu).0);
            agree(rules.n, (&format!("{} on {device}", route.engine), &findings), (&name, &again)).map(|()| name)
        };
        let checked_by = second.map(check).transpose()?;
        partial.map(Partial::commit).transpose()?;
        let Findings { winner, positions, moves, set } = findings;
        let losing_positions = (request.seating.seats().len() == 2).then_some(set);
        Ok(Solution {
            winner,
            positions,
            moves,
            losing_positions,
            stats,
            engine: route.engine,
            device,
            seconds,
            checked_by,
            profile,
        })
    }

    /// Runs one route. `pass` tells its checkpoints from those of another route to the same answer.
    pub(super) fn follow(
        &self,
        request: &Request,
        rules: &Rules,
        route: Route,
        target: Option<Target>,
        pass: &str,
        run: &Run,
    ) -> Result<(Findings, Option<Stats>)> {
        match route.engine {
            Engine::Sweep => Ok((self.by_sweep(request, rules, route, target, pass, run)?, None)),
            Engine::Reference => by_reference(request, rules, run),
            _ => by_graph(request, rules, route, target, run),
        }
    }
}

pub(super) fn agree(n: u64, first: (&str, &Findings), second: (&str, &Findings)) -> Result<()> {
    let found = |(route, findings): (&str, &Findings)| {
        let Findings { winner, positions, moves, set } = findings;
        format!("{route} found winner {}, {positions} positions, {moves} moves and {set} losing", winner.unwrap_or(0))
    };
    if first.1 == second.1 {
        return Ok(());
    }
    Err(Error::Mismatch(format!(
        "DOUBLE CHECK FAILED at n = {n}: {}, but {}; trust neither",
        found(first),
        found(second)
    )))
}
