//! Which engine answers a `solve`, on which device, and with what memory.

use std::sync::Arc;

use super::admission::Need;
use crate::error::refuse;
use crate::game::census::{Census, MAX_COUNTED};
use crate::game::{Rules, Seating};
use crate::gpu::Gpu;
use crate::graph::Dag;
use crate::layers::Extent;
use crate::reference::Reference;
use crate::sweep::{Footprint, Geometry, preferred_low};
use crate::{Device, Engine, Request, Result, Solver};

/// Positions from which a GPU is worth its start-up: about half a second of each engine's work on a CPU.
const GRAPH_GAINS: f64 = 3e7;
const SWEEP_GAINS: f64 = 1e10;
/// Geometries kept for later requests; threads near a change of terms use two.
const GEOMETRIES: usize = 3;

#[derive(Clone, Copy)]
pub struct Route<'a> {
    pub engine: Engine,
    pub gpu: Option<&'a Gpu>,
    /// For the sweep: the terms that are free in a block, and the largest n that its geometry should serve.
    pub low: usize,
    pub top: u64,
}

/// The positions of a complete game, if they can be counted.
pub fn known_positions(rules: &Rules) -> Option<f64> {
    (rules.complete && rules.n <= MAX_COUNTED).then(|| Census::of(rules).ok())?.map(|census| census.positions.as_f64())
}

/// Why the sweep cannot answer, if it cannot.
pub fn sweep_obstacle(request: &Request, rules: &Rules) -> Option<&'static str> {
    let obstacles = [
        (request.stats, "--stats"),
        (rules.accelerated, "accelerated play"),
        (!rules.complete, "a game that may not reach every partition of n (--from, a black hole or other rules)"),
    ];
    obstacles.into_iter().find(|(blocks, _)| *blocks).map(|(_, obstacle)| obstacle)
}

impl Solver {
    pub(super) fn geometry(&self, rules: &Rules, low: usize, top: u64) -> Result<Arc<Geometry>> {
        let mut kept = self.geometries.lock().expect("nothing panics while holding the lock");
        if let Some(geometry) = kept.iter().find(|geometry| geometry.serves(rules, low)) {
            return Ok(geometry.clone());
        }
        // Large tables are not worth keeping beside the next job's.
        kept.retain(|geometry| geometry.bytes() < 1 << 20);
        kept.truncate(GEOMETRIES - 1);
        kept.insert(0, Arc::new(Geometry::new(rules, low, top.max(rules.n))?));
        Ok(kept[0].clone())
    }

    /// The footprint of a seating's widest contest.
    pub(super) fn footprint(
        &self,
        rules: &Rules,
        seating: &Seating,
        (low, top): (usize, u64),
        ranks: usize,
    ) -> Result<Footprint> {
        let widest =
            seating.contests().into_iter().max_by_key(|contest| contest.period).expect("a seating has a contest");
        Footprint::of(rules, &widest, low, (ranks, self.pool.current_num_threads()), || self.geometry(rules, low, top))
    }

    pub(super) fn need(&self, request: &Request, rules: &Rules, route: Route) -> Result<Need> {
        let (on_gpu, saves) = (route.gpu.is_some(), request.save.is_some());
        Ok(match route.engine {
            Engine::Sweep => {
                let footprint = self.footprint(rules, &request.seating, (route.low, route.top), self.peers.ranks())?;
                // Saving keeps an index of the scratch file, and a batch of blocks.
                let host = footprint.tables + if saves { footprint.tables + 32e6 } else { 0.0 };
                match on_gpu {
                    true => Need { host, kernel: footprint.window + footprint.tables + 2e6 },
                    false => Need { host, kernel: footprint.window + footprint.scratch },
                }
            }
            Engine::Reference => {
                let census = Census::of(rules)?;
                Need { host: Reference::bytes(rules, census.positions.as_f64(), census.moves.as_f64()), kernel: 0.0 }
            }
            _ => {
                let extent = Extent::of(rules, on_gpu)?;
                let value = if request.stats {
                    16
                } else if rules.accelerated {
                    8
                } else {
                    4
                };
                let kept = if saves { extent.positions * 5.0 * request.seating.contests().len() as f64 } else { 0.0 };
                // A layer too large for one piece is cut up with the help of the host's copies of the keys.
                let copies = if on_gpu && extent.layer * rules.moves.len() as f64 > 8e6 {
                    extent.kernel_bytes / 2.0
                } else {
                    0.0
                };
                Need { host: Dag::bytes_for(rules, &extent, value) + kept + copies, kernel: extent.kernel_bytes }
            }
        })
    }

    /// `route`, or the same with smaller blocks, whose window is smaller, if that is what fits.
    fn fitting<'a>(&self, request: &Request, rules: &Rules, route: Route<'a>) -> Result<Route<'a>> {
        let admit = |route: Route| {
            let need = |other: &Rules| {
                self.need(request, other, Route { top: if other.n == rules.n { route.top } else { 0 }, ..route })
            };
            self.admit(&request.game, rules, route.gpu, need)
        };
        // Exact sizing is a pass over all groups, which a sweep far below the limit can do without.
        let bound = known_positions(rules).map(|positions| {
            64e6 * self.pool.current_num_threads() as f64 + positions * request.seating.seats().len() as f64 / 2.0
        });
        if (route.engine, route.gpu.is_none()) == (Engine::Sweep, true)
            && bound.is_some_and(|bound| bound < self.memory as f64)
        {
            return Ok(route);
        }
        let roomy = route.low == 4 && rules.n <= MAX_COUNTED && {
            self.host_bytes(self.need(request, rules, route)?, route.gpu) <= self.memory as f64
        };
        if roomy { Ok(route) } else { admit(Route { low: 3, ..route }).map(|()| Route { low: 3, ..route }) }
    }

    /// The route of `engine` on the CPU or a GPU, if it fits.
    pub(super) fn route_on<'a>(
        &self,
        request: &Request,
        rules: &Rules,
        engine: Engine,
        gpu: Option<&'a Gpu>,
        top: u64,
    ) -> Result<Route<'a>> {
        let low =
            if engine == Engine::Sweep && rules.n <= MAX_COUNTED { preferred_low(rules, gpu.is_some()) } else { 3 };
        // A geometry serves only the n that have the same terms.
        let next_term = request.game.known_terms().get(rules.terms.len()).copied().unwrap_or(u64::MAX);
        self.fitting(request, rules, Route { engine, gpu, low, top: top.min(next_term - 1) })
    }

    /// How to answer `request`, given that requests up to n = `top` may follow.
    pub(super) fn route(&self, request: &Request, rules: &Rules, top: u64) -> Result<Route<'_>> {
        let engine = match (request.engine, sweep_obstacle(request, rules)) {
            (Engine::Sweep, Some(obstacle)) => refuse!("the sweep engine cannot answer {obstacle}; use --engine graph"),
            (Engine::Auto, None) => Engine::Sweep,
            (Engine::Auto, Some(_)) => Engine::Graph,
            (engine, _) => engine,
        };
        if request.save.is_some() {
            self.alone("--save")?;
            if engine == Engine::Reference {
                refuse!("the reference engine makes no tables; use --engine graph or sweep");
            }
        }
        if engine != Engine::Sweep {
            self.alone(&format!("the {engine} engine"))?;
        }
        if engine == Engine::Reference {
            self.cpu_only("the reference engine")?;
        }
        let gains = match engine {
            Engine::Reference => false,
            _ => {
                self.device == Device::Auto
                    && known_positions(rules) >= Some(if engine == Engine::Sweep { SWEEP_GAINS } else { GRAPH_GAINS })
            }
        };
        let mut on_gpu = None;
        self.pick_gpu(gains, |gpu| {
            self.route_on(request, rules, engine, Some(gpu), top).map(|route| on_gpu = Some(route))
        })?;
        let route = on_gpu.map_or_else(|| self.route_on(request, rules, engine, None, top), Ok)?;
        // A saved window fixes the block size, whatever the device.
        if let Some(low) = self.saved_low(request)?.filter(|_| engine == Engine::Sweep) {
            let route = Route { low, ..route };
            return self
                .admit(&request.game, rules, route.gpu, |rules| self.need(request, rules, Route { top: 0, ..route }))
                .map(|()| route);
        }
        // Ranks exchange blocks, so they must agree on their size.
        Ok(Route { low: if self.peers.any(route.low == 3) { 3 } else { 4 }, ..route })
    }

    /// The route most unlike `first` that fits: another engine, else another device, else another block size.
    pub(super) fn second_route<'a>(&'a self, request: &Request, rules: &Rules, first: Route<'a>) -> Result<Route<'a>> {
        let request = &Request { stats: false, save: None, ..request.clone() };
        let on = |engine, gpu| self.route_on(request, rules, engine, gpu, 0).ok();
        let alone = self.peers.ranks() == 1;
        let other_device = || match first.gpu {
            Some(_) => on(first.engine, None),
            None => on(first.engine, Some(self.open_gpu().ok().filter(|_| self.device == Device::Auto)?)),
        };
        let found = match first.engine {
            Engine::Sweep => {
                let other = Route { low: 7 - first.low, ..first };
                let resized = || {
                    self.admit(&request.game, rules, first.gpu, |rules| self.need(request, rules, other))
                        .ok()
                        .map(|()| other)
                };
                alone.then(|| on(Engine::Graph, None).or_else(other_device)).flatten().or_else(resized)
            }
            Engine::Reference => on(Engine::Graph, None),
            _ if sweep_obstacle(request, rules).is_none() => on(Engine::Sweep, None),
            _ => first.gpu.and_then(|_| other_device()).or_else(|| on(Engine::Reference, None)).or_else(other_device),
        };
        found.ok_or_else(|| {
            crate::Error::TooBig(format!(
                "no second route for --double-check fits in memory at n = {}; raise --memory",
                rules.n
            ))
        })
    }
}
