//! Solving again by another route, and saying what that could not cover.

use super::findings::{Findings, Stats};
use super::follow::follow;
use super::placement::{Placed, admit_and_run};
use super::question::Question;
use super::route::{Attempt, Route, SweepRoute, by_graph, by_reference, by_sweep, by_sweep_in};
use super::runner::Runner;
use super::wishes::Wishes;
use crate::device::Device;
use crate::error::{Error, Result};
use crate::game::Side;
use crate::gpu::Gpu;
use crate::run::Run;
use crate::sweep::Order;

/// Only the reference solver can check the statistics. It takes a few seconds for this many positions, some fifty
/// times as long as the graph engine.
const MOST_FOR_REFERENCE: f64 = 3e5;

/// The results, besides the statistics, that a double check may leave unchecked.
pub const MOVES: &str = "moves";
const TERMINAL_POSITIONS: &str = "terminal_positions";
pub const TABLE: &str = "table";

/// The result of this name, if it is one that a double check may leave unchecked.
pub fn checkable_named(name: &str) -> Option<&'static str> {
    Stats::NAMES.into_iter().chain([MOVES, TERMINAL_POSITIONS, TABLE]).find(|known| *known == name)
}

/// A second route that agreed.
pub struct Agreement {
    pub route: String,
    /// The results that it did not find for itself.
    pub unchecked: Vec<&'static str>,
}

/// What a second route is asked: no table, and of a sweep no statistics.
fn asked_again(question: &Question, is_sweep: bool) -> Question {
    let wants = Wishes { stats: question.wants.stats && !is_sweep, table: false, ..question.wants.clone() };
    Question { wants, ..question.clone() }
}

/// Routes on one device, to be tried in turn.
pub struct SecondRoutes<'a>(Vec<Route<'a>>);

impl<'a> Placed<'a> for SecondRoutes<'a> {
    fn gpu(&self) -> Option<&'a Gpu> {
        self.0[0].gpu()
    }
}

/// They end with the route most unlike `first` that fits: another engine, else another device, else another block size.
pub fn second_routes<'a>(runner: Runner<'a>, question: &Question, first: Route<'a>) -> Result<SecondRoutes<'a>> {
    let again = &asked_again(question, false);
    let of_sweep = &asked_again(question, true);
    let reference = || by_reference(runner, again).ok();
    let graph = || by_graph(runner, again, None).ok();
    let other_device = || {
        let gpu = match first.gpu() {
            Some(_) => None,
            None if runner.device == Device::Auto && runner.may_look_for_gpu() => Some(runner.machine.open_gpu().ok()?),
            None => return None,
        };
        match first {
            Route::Sweep(_) => by_sweep(runner, of_sweep, gpu).ok().map(Route::Sweep),
            _ => by_graph(runner, again, gpu).ok(),
        }
    };
    let other_block_size = |SweepRoute { order, gpu, .. }| {
        // The first route's card may have been given up since.
        let gpu = if runner.device == Device::Cpu { None } else { gpu };
        by_sweep_in(runner, of_sweep, gpu, Order { block: order.block.other(), ..order }).ok().map(Route::Sweep)
    };

    let mut routes = Vec::new();
    let last = match first {
        Route::Sweep(sweep) if !runner.machine.is_alone() => other_block_size(sweep),
        Route::Sweep(sweep) => graph().or_else(other_device).or_else(|| other_block_size(sweep)),
        Route::Reference => graph(),
        Route::Graph(_) if of_sweep.sweep_obstacle().is_none() => {
            if question.wants.stats && question.positions.is_some_and(|positions| positions <= MOST_FOR_REFERENCE) {
                routes.extend(reference());
            }
            let sweep = by_sweep(runner, of_sweep, None).ok().map(Route::Sweep);
            if sweep.is_none() && routes.is_empty() { reference() } else { sweep }
        }
        Route::Graph(_) if first.gpu().is_some() => other_device().or_else(reference),
        Route::Graph(_) => reference().or_else(other_device),
    };
    routes.extend(last);
    if routes.is_empty() {
        let n = question.rules().n;
        return Err(Error::TooBig(format!("no second route for `double_check` fits in `memory` at n = {n}")));
    }
    Ok(SecondRoutes(routes))
}

/// The first of `routes` that does not run out of memory, and what it finds.
fn follow_any<'a>(
    runner: Runner,
    question: &Question,
    routes: &[Route<'a>],
    run: &Run,
) -> Result<(Route<'a>, Findings)> {
    let (&route, fallbacks) = routes.split_first().expect("there is a second route");
    let again = asked_again(question, matches!(route, Route::Sweep(_)));
    match follow(runner, &again, route, Attempt::Second, None, run) {
        Err(Error::TooBig(_)) if !fallbacks.is_empty() => follow_any(runner, question, fallbacks, run),
        outcome => Ok((route, outcome?)),
    }
}

/// Fails unless a second route finds what the `first` has `found`.
pub fn double_check<'a>(
    runner: Runner<'a>,
    question: &Question,
    first: Route<'a>,
    found: &Findings,
) -> Result<Agreement> {
    let admit = |runner| second_routes(runner, question, first);
    let (second, found_again) =
        admit_and_run(runner, admit, |routes, run| follow_any(runner, question, &routes.0, run))?.found;
    let mut route = second.to_string();
    let mut unchecked = Vec::new();
    if let (Route::Sweep(first), Route::Sweep(second)) = (first, second) {
        // A sweep counts its positions, but takes the moves from the formula, and its one end from the rules.
        unchecked.extend([MOVES, TERMINAL_POSITIONS]);
        if first.order.block != second.order.block {
            route += ", another block size";
        }
    }

    unchecked.extend(compare(question.rules().n, (&first.to_string(), found), (&route, &found_again))?);
    Ok(Agreement { route, unchecked })
}

/// Fails unless two routes, each given by its name and what it found, agree. Returns what only the first has found.
pub fn compare(n: u64, first: (&str, &Findings), second: (&str, &Findings)) -> Result<Vec<&'static str>> {
    let (first_route, found) = first;
    let (second_route, found_again) = second;
    let numbers_again = numbers(found_again);
    let mut unchecked = Vec::new();
    for Number { name, value } in numbers(found) {
        match numbers_again.iter().find(|again| again.name == name) {
            Some(again) if again.value != value => {
                return Err(Error::Mismatch(format!(
                    "DOUBLE CHECK FAILED at n = {n}: for {name}, {first_route} found {value}, but {second_route} \
                     found {}; trust neither",
                    again.value
                )));
            }
            Some(_) => {}
            // A contest after the deciding one is no result, so only statistics have such a name.
            None => unchecked.extend(checkable_named(&name)),
        }
    }
    Ok(unchecked)
}

/// One thing that a route found.
struct Number {
    name: String,
    value: u64,
}

fn numbers(findings: &Findings) -> Vec<Number> {
    let mut numbers = Vec::new();
    let mut add = |name: &str, value| numbers.push(Number { name: name.into(), value });
    add("the winner", findings.winner.map_or(0, Side::number).into());
    add("the positions", findings.positions);
    add("the moves", findings.moves);
    add("the terminal positions", findings.terminal_positions);
    for (contest, &set_bits) in (1..).zip(&findings.set_bits) {
        add(&format!("the losing positions of contest {contest}"), set_bits);
    }
    for (name, value) in findings.stats.iter().flat_map(Stats::known) {
        add(name, value);
    }
    numbers
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::cluster::Alone;
    use crate::gpu::testing::{self, Fault};
    use crate::plan::Machine;
    use crate::plan::route::choose;
    use crate::{Game, Options, Request, Solver};

    #[test]
    fn a_card_that_fails_on_the_second_route_is_left_for_the_cpu() {
        let Some(gpu) = testing::fresh(Some(Fault::CompilesNothing)) else { return };
        // This has room for a driver, and none for the graph engine.
        let options = Options { memory: Some(250 << 20), threads: Some(2), ..Options::default() };
        let mut machine = Machine::start(options, Arc::new(Alone)).unwrap();
        machine.card.impose(Some(gpu));
        let runner = Runner::new(&machine, &());
        let question = &Request::new(Game::fibonacci(), 300).unwrap().question().unwrap();
        let first = Route::Sweep(by_sweep(runner, question, None).unwrap());
        assert!(second_routes(runner, question, first).unwrap().gpu().is_some());

        let found = follow(runner, question, first, Attempt::First, None, &Run::unlimited()).unwrap();
        assert_eq!(double_check(runner, question, first, &found).unwrap().route, "sweep on cpu, another block size");
        assert!(second_routes(runner, question, first).unwrap().gpu().is_none());
    }

    #[test]
    fn a_change_to_any_one_finding_fails_the_check() {
        let solver = Solver::new(Options::default()).unwrap();
        let runner = solver.runner();
        let mut request = Request::new(Game::fibonacci(), 12).unwrap();
        request.seating = "ABC".parse().unwrap();
        request.stats = true;
        request.double_check = true;
        let question = &request.question().unwrap();
        let first = choose(runner, question).unwrap();
        let check = |change: fn(&mut Findings)| {
            let mut found = follow(runner, question, first, Attempt::First, None, &Run::unlimited()).unwrap();
            change(&mut found);
            double_check(runner, question, first, &found)
        };
        assert!(check(|_| {}).unwrap().unchecked.is_empty());
        let changes: [fn(&mut Findings); 8] = [
            |found| found.winner = Some(crate::Seating::default().side_of(0)),
            |found| found.positions += 1,
            |found| found.moves += 1,
            |found| found.terminal_positions += 1,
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
