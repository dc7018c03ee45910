//! The size of a game, from formulas alone.

use super::route::{Route, sweep_obstacle};
use super::sweeping::{need_of, widest_contest};
use crate::game::census::{Census, MAX_COUNTED, partitions};
use crate::game::{Game, Rules};
use crate::layers::Extent;
use crate::sweep::Sizing;
use crate::{Engine, Method, Request, Result, Solver};

/// Sizes in bytes are those of the whole process on the CPU unless they say otherwise, and `None` where no formula
/// applies or the engine cannot answer.
#[derive(Default)]
pub struct Estimate {
    /// In decimal, as are the moves.
    pub positions: Option<String>,
    /// Turns, summed over all positions.
    pub moves: Option<String>,
    /// By name: `reference`, `graph`, `sweep`, and so on.
    pub bytes: Vec<(&'static str, Option<f64>)>,
}

/// The sweep's memory, in the orders that it takes where there is room.
#[derive(Clone, Copy)]
struct SweepBytes {
    alone: f64,
    on_gpu: f64,
    each_rank: f64,
    traffic: Option<f64>,
}

impl SweepBytes {
    fn of(solver: &Solver, request: &Request, rules: &Rules, ranks: usize) -> Result<Self> {
        let contest = widest_contest(&request.seating);
        let alone = Sizing { ranks: 1, ..solver.sizing(rules, &contest) };
        let on_cpu = |sizing: Sizing| sizing.footprint(sizing.cpu_order(), &solver.geometries, 0);
        let on_gpu = alone.footprint(alone.gpu_orders()[0], &solver.geometries, 0)?;
        let whole = on_cpu(alone)?;
        let shared = if ranks > 1 { on_cpu(Sizing { ranks, ..alone })? } else { whole };
        let mpi_bytes = if ranks > 1 { super::solver::MPI_BYTES as f64 } else { 0.0 };
        Ok(Self {
            alone: solver.host_bytes(need_of(whole, false, 1), None),
            on_gpu: need_of(on_gpu, true, 1).kernel,
            each_rank: solver.host_bytes(need_of(shared, false, ranks), None) + mpi_bytes,
            traffic: shared.traffic,
        })
    }
}

/// The estimate for `request`, with the sweep also spread over `ranks`.
pub fn estimate(solver: &Solver, request: &Request, ranks: usize) -> Result<Estimate> {
    let rules = &request.rules()?;
    let census = (rules.complete || rules.n > MAX_COUNTED).then(|| Census::of(rules)).transpose()?;
    let (known, sweeps) = (census.is_some(), sweep_obstacle(request, rules).is_none());
    let extents =
        known.then(|| Ok::<_, crate::Error>((Extent::of(rules, false)?, Extent::of(rules, true)?))).transpose()?;
    let solving =
        |engine| solver.need(request, rules, Route::new(engine, None)).map(|need| solver.host_bytes(need, None));
    let lengths = |method| {
        extents.map(|(extent, _)| solver.host_bytes(super::lengths::need(request, rules, &extent, method), None))
    };
    let sweep = if sweeps { Some(SweepBytes::of(solver, request, rules, ranks)?) } else { None };
    Ok(Estimate {
        positions: census.map(|census| census.positions.to_string()),
        moves: census.map(|census| census.moves.to_string()),
        bytes: vec![
            ("sweep", sweep.map(|sweep| sweep.alone)),
            ("sweep_gpu", sweep.map(|sweep| sweep.on_gpu)),
            ("graph", known.then(|| solving(Engine::Graph)).transpose()?),
            ("graph_gpu", extents.map(|(_, extent)| extent.kernel_bytes)),
            ("reference", known.then(|| solving(Engine::Reference)).transpose()?),
            ("exact", lengths(Method::Exact)),
            ("float", lengths(Method::Float)),
            ("moments", lengths(Method::Moments)),
            ("simulate_gpu", Some(crate::simulate::most_bytes(rules))),
            ("rank", sweep.map(|sweep| sweep.each_rank)),
            ("rank_traffic", sweep.and_then(|sweep| sweep.traffic)),
        ],
    })
}

/// The terms in play.
pub fn terms(request: &Request) -> Result<Vec<u64>> {
    Ok(request.rules()?.terms)
}

/// The number of positions, if a formula gives it.
pub fn positions(request: &Request) -> Result<Option<f64>> {
    Ok(super::route::known_positions(&request.rules()?))
}

/// For every n up to `top`, a measure of the work to search `game`, the same on every machine.
pub fn work(game: &Game, top: u64) -> Result<Vec<f64>> {
    let top = top.min(MAX_COUNTED);
    Ok(partitions(&Rules::at(game, top)?.terms, vec![1.0; top as usize + 1]))
}
