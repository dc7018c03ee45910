//! The size of a game, from formulas alone.

use super::route::{Route, sweep_obstacle};
use crate::game::census::{Census, MAX_COUNTED, partitions};
use crate::game::{Game, Rules};
use crate::layers::Extent;
use crate::sweep::preferred_low;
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

/// The estimate for `request`, with the sweep also spread over `ranks`.
pub fn estimate(solver: &Solver, request: &Request, ranks: usize) -> Result<Estimate> {
    let rules = &request.rules()?;
    let census = (rules.complete || rules.n > MAX_COUNTED).then(|| Census::of(rules)).transpose()?;
    let (known, sweeps) = (census.is_some(), sweep_obstacle(request, rules).is_none());
    let extents =
        known.then(|| Ok::<_, crate::Error>((Extent::of(rules, false)?, Extent::of(rules, true)?))).transpose()?;
    let solving = |engine| {
        solver
            .need(request, rules, Route { engine, gpu: None, low: 3, top: 0 })
            .map(|need| solver.host_bytes(need, None))
    };
    let lengths = |method| {
        extents.map(|(extent, _)| solver.host_bytes(super::lengths::need(request, rules, &extent, method), None))
    };
    let footprint = |on_gpu, ranks| {
        sweeps.then(|| solver.footprint(rules, &request.seating, (preferred_low(rules, on_gpu), 0), ranks)).transpose()
    };
    let on_host = |footprint: crate::sweep::Footprint| {
        footprint.window + footprint.tables + footprint.scratch + solver.overhead(None) as f64
    };
    let (alone, on_gpu) = (footprint(false, 1)?, footprint(true, 1)?);
    let shared = if ranks > 1 { footprint(false, ranks)? } else { alone };
    Ok(Estimate {
        positions: census.map(|census| census.positions.to_string()),
        moves: census.map(|census| census.moves.to_string()),
        bytes: vec![
            ("sweep", alone.map(on_host)),
            ("sweep_gpu", on_gpu.map(|footprint| footprint.window + footprint.tables)),
            ("graph", known.then(|| solving(Engine::Graph)).transpose()?),
            ("graph_gpu", extents.map(|(_, extent)| extent.kernel_bytes)),
            ("reference", known.then(|| solving(Engine::Reference)).transpose()?),
            ("exact", lengths(Method::Exact)),
            ("float", lengths(Method::Float)),
            ("moments", lengths(Method::Moments)),
            ("simulate_gpu", Some(crate::lengths::simulate::most_bytes(rules))),
            (
                "rank",
                shared.map(|footprint| {
                    on_host(footprint) + if ranks > 1 { super::solver::MPI_BYTES as f64 } else { 0.0 }
                }),
            ),
            ("rank_traffic", shared.and_then(|footprint| footprint.traffic)),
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
