//! Which engine answers a `solve`, on which device, and with what memory.

use super::gain::Work;
use crate::error::refuse;
use crate::game::Rules;
use crate::game::census::{Census, MAX_COUNTED};
use crate::gpu::Gpu;
use crate::graph::Dag;
use crate::layers::Extent;
use crate::reference::Reference;
use crate::run::Need;
use crate::sweep::{BlockSize, Order};
use crate::{Engine, Request, Result, Solver};

#[derive(Clone, Copy)]
pub struct Route<'a> {
    pub engine: Engine,
    pub gpu: Option<&'a Gpu>,
    /// For the sweep: its order, and the largest n that its tables should serve.
    pub order: Order,
    pub top: u64,
    /// If memory forces a slow order, the bytes that a fast one needs.
    pub memory_for_speed: Option<f64>,
}

impl<'a> Route<'a> {
    pub fn new(engine: Engine, gpu: Option<&'a Gpu>) -> Self {
        Self { engine, gpu, order: Order { block: BlockSize::Column, stretch: 0 }, top: 0, memory_for_speed: None }
    }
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
    pub(super) fn need(&self, request: &Request, rules: &Rules, route: Route) -> Result<Need> {
        let on_gpu = route.gpu.is_some();
        let saves = request.save.is_some();
        Ok(match route.engine {
            Engine::Sweep => self.sweep_need(request, rules, route)?,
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

    /// `route` itself, if it fits.
    pub(super) fn admitted<'a>(&self, request: &Request, rules: &Rules, route: Route<'a>) -> Result<Route<'a>> {
        let need = |rules: &Rules| self.need(request, rules, Route { top: 0, ..route });
        self.admit(&request.game, rules, route.gpu, need).map(|()| route)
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
        let route = Route::new(engine, gpu);
        if engine != Engine::Sweep {
            return self.admitted(request, rules, route);
        }
        // Tables serve only the n that have the same terms.
        let next_term = request.game.known_terms().get(rules.terms.len()).copied().unwrap_or(u64::MAX);
        self.ordered(request, rules, Route { top: top.min(next_term - 1), ..route })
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
        let saved = if engine == Engine::Sweep { self.saved_order(request)? } else { None };
        let route_on = |gpu| match saved {
            Some(order) => self.admitted_sweep(request, rules, Route { order, ..Route::new(engine, gpu) }),
            None => self.route_on(request, rules, engine, gpu, top),
        };
        let work = || match engine {
            Engine::Sweep => self.sweep_work(request, rules, saved),
            Engine::Reference => Work::NONE,
            _ => Work::expansion(known_positions(rules).unwrap_or(0.0)),
        };
        let mut on_gpu = None;
        self.pick_gpu(work, |gpu| route_on(Some(gpu)).map(|route| on_gpu = Some(route)))?;
        let route = on_gpu.map_or_else(|| route_on(None), Ok)?;
        Ok(Route { order: self.agreed_order(route.order), ..route })
    }
}
