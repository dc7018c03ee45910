//! Solving again by another route, and saying what that could not cover.

use std::fmt;

use super::card::device_of;
use super::route::{Route, known_positions, sweep_obstacle};
use super::solve::Findings;
use crate::game::Rules;
use crate::run::Run;
use crate::sweep::Order;
use crate::{Device, Engine, Error, Request, Result, Solver};

/// Only the reference solver can check the statistics. It takes a few seconds for this many positions, some fifty
/// times as long as the graph engine.
const MOST_FOR_REFERENCE: f64 = 3e5;
const STATS: [&str; 4] = ["shortest", "longest", "grundy", "best_play_length"];

/// A second route that agreed.
pub struct Check {
    pub route: String,
    /// The results that it did not find for itself.
    pub unchecked: Vec<&'static str>,
}

/// What the second route is asked.
fn asked_of(engine: Engine, request: &Request) -> Request {
    Request { stats: request.stats && engine != Engine::Sweep, save: None, ..request.clone() }
}

impl fmt::Display for Route<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} on {}", self.engine, device_of(self.gpu))
    }
}

impl Solver {
    /// The routes to try in turn. The last is the one most unlike `first` that fits: another engine, else another
    /// device, else another block size.
    pub(super) fn second_routes<'a>(
        &'a self,
        request: &Request,
        rules: &Rules,
        first: Route<'a>,
    ) -> Result<Vec<Route<'a>>> {
        let on = |engine, gpu| self.route_on(&asked_of(engine, request), rules, engine, gpu, 0).ok();
        let other_device = || match first.gpu {
            Some(_) => on(first.engine, None),
            None if self.device == Device::Auto => on(first.engine, Some(self.open_gpu().ok()?)),
            None => None,
        };
        let for_sweep = asked_of(Engine::Sweep, request);
        let resized = || {
            let order = Order { block: first.order.block.other(), ..first.order };
            self.admitted(&for_sweep, rules, Route { order, memory_for_speed: None, ..first }).ok()
        };
        let mut routes = Vec::new();
        let last = match first.engine {
            Engine::Sweep if self.peers.ranks() > 1 => resized(),
            Engine::Sweep => on(Engine::Graph, None).or_else(other_device).or_else(resized),
            Engine::Reference => on(Engine::Graph, None),
            _ if sweep_obstacle(&for_sweep, rules).is_none() => {
                if request.stats && known_positions(rules).is_some_and(|positions| positions <= MOST_FOR_REFERENCE) {
                    routes.extend(on(Engine::Reference, None));
                }
                on(Engine::Sweep, None)
            }
            _ if first.gpu.is_some() => other_device().or_else(|| on(Engine::Reference, None)),
            _ => on(Engine::Reference, None).or_else(other_device),
        };
        routes.extend(last);
        if routes.is_empty() {
            let n = rules.n;
            return Err(Error::TooBig(format!(
                "no second route for --double-check fits in memory at n = {n}; raise --memory"
            )));
        }
        Ok(routes)
    }

    /// Fails unless the first of `seconds` that fits finds what `first` did.
    pub(super) fn double_check<'a>(
        &self,
        request: &Request,
        rules: &Rules,
        (first, found): (Route, &Findings),
        seconds: &[Route],
        context: impl Fn(Route) -> Run<'a>,
    ) -> Result<Check> {
        let (&second, fallbacks) = seconds.split_first().expect("there is a second route");
        let again =
            match self.follow(&asked_of(second.engine, request), rules, second, None, "second", &context(second)) {
                Err(Error::TooBig(_)) if !fallbacks.is_empty() => {
                    return self.double_check(request, rules, (first, found), fallbacks, context);
                }
                other => other?,
            };
        let is_same_engine = second.engine == first.engine;
        let is_resized = is_same_engine && second.order.block != first.order.block;
        let route = format!("{second}{}", if is_resized { ", another block size" } else { "" });
        if let Some(Difference { name, one, other }) = difference(found, &again) {
            return Err(Error::Mismatch(format!(
                "DOUBLE CHECK FAILED at n = {}: for {name}, {first} found {one}, but {route} found {other}; \
                 trust neither",
                rules.n
            )));
        }

        let mut unchecked = Vec::new();
        if is_same_engine && first.engine == Engine::Sweep {
            // A sweep counts its positions, but takes the moves from the formula.
            unchecked.push("moves");
        }
        for (name, (one, other)) in STATS.into_iter().zip(stats(found).into_iter().zip(stats(&again))) {
            if one.is_some() && other.is_none() {
                unchecked.push(name);
            }
        }
        Ok(Check { route, unchecked })
    }
}

/// In the order of [`STATS`].
fn stats(findings: &Findings) -> [Option<u64>; 4] {
    findings.stats.map_or([None; 4], |it| [Some(it.shortest), Some(it.longest), it.grundy, it.best_play_length])
}

struct Difference {
    name: String,
    one: u64,
    other: u64,
}

/// The first number that both routes found, and found different.
fn difference(one: &Findings, other: &Findings) -> Option<Difference> {
    let mut pairs = Vec::new();
    let mut compare = |name: &str, one: u64, other: u64| pairs.push(Difference { name: name.into(), one, other });
    compare("the winner", one.winner.unwrap_or(0).into(), other.winner.unwrap_or(0).into());
    compare("the positions", one.positions, other.positions);
    compare("the moves", one.moves, other.moves);
    for (number, (&one, &other)) in (1..).zip(one.set_bits.iter().zip(&other.set_bits)) {
        compare(&format!("the losing positions of contest {number}"), one, other);
    }
    for (name, pair) in STATS.into_iter().zip(stats(one).into_iter().zip(stats(other))) {
        if let (Some(one), Some(other)) = pair {
            compare(name, one, other);
        }
    }
    pairs.into_iter().find(|pair| pair.one != pair.other)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Game, Options};

    #[test]
    fn a_change_to_any_one_finding_fails_the_check() {
        let solver = Solver::new(Options::default()).unwrap();
        let request = Request {
            seating: "ABC".parse().unwrap(),
            stats: true,
            double_check: true,
            ..Request::new(Game::fibonacci(), 12).unwrap()
        };
        let rules = request.rules().unwrap();
        let first = solver.route(&request, &rules, 0).unwrap();
        let seconds = solver.second_routes(&request, &rules, first).unwrap();
        let check = |change: fn(&mut Findings)| {
            let mut found = solver.follow(&request, &rules, first, None, "first", &Run::unlimited()).unwrap();
            change(&mut found);
            solver.double_check(&request, &rules, (first, &found), &seconds, |_| Run::unlimited())
        };
        assert!(check(|_| {}).unwrap().unchecked.is_empty());
        let changes: [fn(&mut Findings); 7] = [
            |found| found.winner = Some(1),
            |found| found.positions += 1,
            |found| found.moves += 1,
            |found| found.set_bits[0] += 1,
            |found| found.set_bits[2] += 1,
            |found| found.stats.as_mut().unwrap().longest += 1,
            |found| found.stats.as_mut().unwrap().grundy = Some(99),
        ];
        for change in changes {
            assert!(matches!(check(change), Err(Error::Mismatch(message)) if message.contains("DOUBLE CHECK FAILED")));
        }
    }
}
