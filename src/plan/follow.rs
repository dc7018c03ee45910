//! Follows a route: has its engine solve the game, and puts the results in one form.

use std::path::Path;

use super::findings::{Findings, Inquest, Stats};
use super::question::Question;
use super::route::{Attempt, Route, SweepRoute, slot};
use super::runner::Runner;
use crate::error::{Error, Result};
use crate::game::size::GameSize;
use crate::gpu::Gpu;
use crate::graph::{ContestOutcome, Dag};
use crate::layers::Stream;
use crate::run::Run;
use crate::store;
use crate::sweep::SweepJob;
use crate::table::from_graph::WantedValues;
use crate::table::{self, OpenFile};
use crate::text::size;

/// With an `output`, it also writes the table there. Call it on one of the machine's threads.
pub fn follow(
    runner: Runner,
    question: &Question,
    route: Route,
    attempt: Attempt,
    output: Option<OpenFile>,
    run: &Run,
) -> Result<Findings> {
    match route {
        Route::Sweep(route) => sweep(runner, question, route, attempt, output, run),
        Route::Graph(route) => fold_graph(&question.stretched(route.stretch), route.gpu, output, run),
        Route::Reference => Inquest::of(question).ask_reference(question.rules(), run),
    }
}

/// Fails if `route` is a sweep whose table would not fit on the disk of `path`.
pub fn check_disk(runner: Runner, question: &Question, route: Route, path: &Path) -> Result<()> {
    let Route::Sweep(SweepRoute { order, gpu, .. }) = route else { return Ok(()) };
    let of_contest = |contest| runner.sizer(gpu).sweep(question, contest).disk_bytes(order);
    let contests = question.seating().contests();
    store::check_room(store::directory(path), contests.iter().map(of_contest).sum(), "the table and its scratch file")
}

/// The sweeps of `question` along `route`, which keep no table. `game_size` is that of its game.
///
/// The observer is told if the route is a slow one.
pub fn sweep_job<'a>(
    runner: Runner<'a>,
    question: &'a Question,
    route: SweepRoute<'a>,
    game_size: GameSize,
    run: &Run,
) -> Result<SweepJob<'a>> {
    let machine = runner.machine;
    let rules = question.rules();
    if let Some(bytes) = route.memory_for_speed {
        run.observer.note(&slow_route_note(rules.n, machine.memory.bytes, bytes));
    }
    Ok(SweepJob {
        rules,
        positions: game_size.positions.try_into().map_err(|_| too_many_moves(question))?,
        order: route.order,
        geometries: &machine.geometries,
        top: question.largest_with_same_terms(runner.largest_n),
        gpu: route.gpu,
        peers: &*machine.peers,
        table_path: None,
    })
}

pub fn moves_of(question: &Question, game_size: GameSize) -> Result<u64> {
    game_size.moves.try_into().map_err(|_| too_many_moves(question))
}

fn too_many_moves(question: &Question) -> Error {
    Error::TooBig(format!("n = {} has more than 2^64 moves", question.rules().n))
}

fn sweep(
    runner: Runner,
    question: &Question,
    route: SweepRoute,
    attempt: Attempt,
    output: Option<OpenFile>,
    run: &Run,
) -> Result<Findings> {
    let game_size = GameSize::of(question.rules())?;
    let moves = moves_of(question, game_size)?;
    let job = SweepJob {
        table_path: output.map(|output| output.path),
        ..sweep_job(runner, question, route, game_size, run)?
    };
    let mut solved = Vec::new();
    let findings = Findings::of_contests(question, output.is_some(), |contest| {
        let (totals, values) = job.solve(contest, slot(runner, question, attempt, contest)?, run)?;
        solved.extend(values);
        Ok(ContestOutcome { start: totals.start, set_bits: totals.set_bits })
    })?;
    if let Some(output) = output {
        table::from_sweeps::build(&question.subject, &solved, output, run)?;
    }
    Ok(Findings { positions: job.positions, moves, terminal_positions: 1, ..findings })
}

fn slow_route_note(n: u64, memory: u64, memory_for_speed: f64) -> String {
    // Rounded up, so that it works when typed.
    let mebibytes = (memory_for_speed / f64::from(1 << 20)).ceil();
    let memory = size(memory as f64);
    format!("to fit in {memory}, n = {n} takes a much slower route; a fast one needs `memory = {mebibytes}M`")
}

fn fold_graph(question: &Question, gpu: Option<&Gpu>, output: Option<OpenFile>, run: &Run) -> Result<Findings> {
    let rules = question.rules();
    let dag = Dag::build(rules, Stream::new(rules, gpu)?, run)?;
    let mut findings = Findings::of_contests(question, false, |contest| dag.decide(contest, rules.misere, run))?;
    findings.positions = dag.positions;
    findings.moves = dag.turns(run)?;
    findings.terminal_positions = dag.terminal_positions();
    if question.wants.stats {
        let distances = dag.distances(rules.misere, run)?;
        let grundy = if rules.misere { None } else { dag.grundy(run)? };
        if grundy.is_none() && !rules.misere {
            run.observer.note("grundy is left out, since a value in this game is too large for the graph engine");
        }
        findings.stats = Some(Stats::new(question.seating(), distances, grundy));
    }
    if let Some(output) = output {
        table::from_graph::build(&question.subject, dag, WantedValues::default(), gpu, output, run)?;
    }
    Ok(findings)
}
