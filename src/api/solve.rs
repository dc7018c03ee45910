//! Who wins.

use std::fs::File;
use std::path::Path;
use std::time::Instant;

use super::draft;
use super::route::Route;
use super::solver::{Profile, measured};
use crate::game::{Contest, Rules, Side};
use crate::graph::Dag;
use crate::graph::values::Distance;
use crate::layers::Stream;
use crate::reference::Reference;
use crate::run::Run;
use crate::{Device, Engine, Request, Result, Solver};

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
    /// The fields, of this and of [`Stats`], that the second route did not find for itself; and `table`, if that
    /// went to a device and could not be read back.
    pub unchecked: Vec<&'static str>,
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
    /// The Grundy value. It belongs to normal play, so there is none under misère. Nor is there from the graph
    /// engine, if some position has a value over 4095.
    pub grundy: Option<u64>,
    /// With two lone players, the length of the game when the winner hurries and the loser stalls.
    pub best_play_length: Option<u64>,
}

/// What a route finds.
#[derive(Debug, Default)]
pub(super) struct Findings {
    pub winner: Option<u8>,
    pub positions: u64,
    pub moves: u64,
    /// For each contest that was played, the bits of G that are set; with two players, the losing positions.
    pub set_bits: Vec<u64>,
    pub stats: Option<Stats>,
}

/// Where a table goes: an open file, and its name for errors.
pub(super) type Target<'a> = (&'a File, &'a Path);

impl Findings {
    /// Plays the contests of `request` by `play`, which returns G of the start and the bits set, until one has a
    /// winner; or all of them, for a table.
    pub fn decide(request: &Request, all: bool, mut play: impl FnMut(&Contest) -> Result<(u32, u64)>) -> Result<Self> {
        let mut findings = Self::default();
        for contest in &request.seating.contests() {
            if findings.winner.is_none() || all {
                let (g, set) = play(contest)?;
                findings.winner = findings.winner.or(contest.winner(g, request.to_move - 1).map(Side::number));
                findings.set_bits.push(set);
            }
        }
        Ok(findings)
    }
}

fn stats(
    request: &Request,
    (shortest, longest): (u32, u32),
    best_play: u32,
    grundy: impl FnOnce() -> Result<Option<u32>>,
) -> Result<Stats> {
    Ok(Stats {
        shortest: shortest.into(),
        longest: longest.into(),
        grundy: if request.game.is_misere() { None } else { grundy()?.map(u64::from) },
        best_play_length: (request.seating.seats().len() == 2).then_some(best_play.into()),
    })
}

/// The bits of G that a contest would set.
fn set_bits(reference: &Reference, request: &Request, contest: &Contest) -> u64 {
    if request.seating.seats().len() == 2 {
        return reference.losing().into_iter().filter(|&lost| lost).count() as u64;
    }
    let set = |forces: &Vec<bool>| {
        (0..contest.period).filter(|&seat| contest.side_wins(!0, seat) == forces[seat]).count() as u64
    };
    reference.forces(&request.seating, contest.side).iter().map(set).sum()
}

fn by_reference(request: &Request, rules: &Rules, run: &Run) -> Result<Findings> {
    let reference = Reference::explore(rules, run)?;
    let start = reference.start();
    let mut findings = Findings {
        winner: reference.winner(&request.seating, request.to_move - 1).map(Side::number),
        positions: start as u64 + 1,
        moves: reference.moves(),
        ..Findings::default()
    };
    let mut contests = request.seating.contests();
    if !request.double_check {
        // Each takes a pass over the game, and only a second route compares those after the first.
        contests.truncate(1);
    }
    for (done, contest) in (0..).zip(&contests) {
        run.step("counting", done, Some(contests.len() as u64))?;
        findings.set_bits.push(set_bits(&reference, request, contest));
    }
    if request.stats {
        let grundy = || Ok(Some(reference.grundy()[start]));
        findings.stats = Some(stats(request, reference.extremes()[start], reference.best_play()[start], grundy)?);
    }
    Ok(findings)
}

fn by_graph(request: &Request, rules: &Rules, route: Route, target: Option<Target>, run: &Run) -> Result<Findings> {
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
    Ok(Findings { stats, ..findings })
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
        let second_routes = if request.double_check { self.second_routes(request, &rules, route)? } else { Vec::new() };
        let run = context(route);
        let mut table = request.save.as_deref().map(|path| draft::claim(path, run.observer)).transpose()?;
        let table_path;
        let mut target = None;
        if let Some(table) = &mut table {
            table_path = table.path.clone();
            self.check_disk(request, &rules, route, &table_path)?;
            target = Some((table.begin(run.observer)?, table_path.as_path()));
        }

        let began = Instant::now();
        let findings = self.follow(request, &rules, route, target, "first", &run)?;
        let (device, seconds, profile) = measured(began, &run, route.gpu);
        let mut check = None;
        if request.double_check {
            check = Some(self.double_check(request, &rules, (route, &findings), &second_routes, &context)?);
        }
        if let Some(table) = &mut table {
            if let Some(check) = &mut check
                && !draft::prove(self, table)?
            {
                check.unchecked.push("table");
            }
            table.commit(run.observer)?;
        }
        let Findings { winner, positions, moves, set_bits, stats } = findings;
        let losing_positions = (request.seating.seats().len() == 2).then_some(set_bits[0]);
        Ok(Solution {
            winner,
            positions,
            moves,
            losing_positions,
            stats,
            engine: route.engine,
            device,
            seconds,
            checked_by: check.as_ref().map(|check| check.route.clone()),
            unchecked: check.map(|check| check.unchecked).unwrap_or_default(),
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
    ) -> Result<Findings> {
        match route.engine {
            Engine::Sweep => self.by_sweep(request, rules, route, target, pass, run),
            Engine::Reference => by_reference(request, rules, run),
            _ => by_graph(request, rules, route, target, run),
        }
    }
}
