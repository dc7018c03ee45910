//! Answers a request by the sweep: which order fits, what it needs, and one sweep for each contest.

use std::iter::{once, once_with};
use std::path::Path;

use super::gain::Work;
use super::route::{Route, known_positions};
use super::solve::{Findings, Target};
use crate::game::census::{Census, MAX_COUNTED};
use crate::game::{Contest, Rules, Seating};
use crate::run::Need;
use crate::run::{Run, size};
use crate::store;
use crate::sweep::{BlockSize, Choice, Footprint, Job, Order, Sizing, Slot};
use crate::{Engine, Error, Request, Result, Solver};

/// The formula for a window gives at most so many times what the schedule does.
const FORMULA_EXCESS: f64 = 1.5;
/// The largest n for which a thread's scratch memory is known to be small.
const SMALL_N: u64 = 2000;
/// The most that a thread then needs for each seat.
const SMALL_SCRATCH_BYTES: f64 = 32e6;
/// What a saved table needs for a batch of its blocks.
const TABLE_BATCH_BYTES: f64 = 32e6;
/// What a table and its scratch file take on disk, for each byte of the scratch file.
const DISK_PER_STORED_BYTE: f64 = 1.6;

/// The contest of a seating that has the most planes, and so needs the most memory.
pub(super) fn widest_contest(seating: &Seating) -> Contest {
    seating.contests().into_iter().max_by_key(|contest| contest.period).expect("a seating has a contest")
}

/// Whether a game has too many positions for any order. Weighing orders would take seconds at such sizes.
fn is_hopeless(rules: &Rules) -> bool {
    rules.n > MAX_COUNTED || known_positions(rules).is_none_or(|positions| positions > u64::MAX as f64)
}

/// The bytes of a sweep on `ranks` ranks, on a GPU or not.
pub(super) fn need_of(footprint: Footprint, on_gpu: bool, ranks: usize) -> Need {
    // One parcel goes out and one comes in. A GPU's are copied twice more, to turn them round and to stage them.
    let parcels = if ranks > 1 { 2.0 } else { 1.0 } + if on_gpu { 2.0 } else { 0.0 };
    let scratch = if on_gpu { footprint.tables + footprint.gpu_scratch } else { footprint.cpu_scratch };
    Need { host: footprint.tables + parcels * footprint.parcel, kernel: footprint.window + scratch }
}

impl Solver {
    pub(super) fn sizing<'a>(&self, rules: &'a Rules, contest: &'a Contest) -> Sizing<'a> {
        Sizing { rules, contest, ranks: self.peers.ranks(), threads: self.pool.current_num_threads() }
    }

    pub(super) fn sweep_need(&self, request: &Request, rules: &Rules, route: Route) -> Result<Need> {
        let contest = widest_contest(&request.seating);
        let footprint = self.sizing(rules, &contest).footprint(route.order, &self.geometries, route.top)?;
        Ok(self.need_with_table(request, footprint, route))
    }

    fn need_with_table(&self, request: &Request, footprint: Footprint, route: Route) -> Need {
        let mut need = need_of(footprint, route.gpu.is_some(), self.peers.ranks());
        if request.save.is_some() {
            // The index of the scratch file is about as large as the tables.
            need.host += footprint.tables + TABLE_BATCH_BYTES;
        }
        need
    }

    /// Like [`Self::sweep_need`], but a sweep that the formula only just turns away is sized by its schedule.
    fn close_need(&self, request: &Request, rules: &Rules, route: Route) -> Result<Need> {
        let contest = widest_contest(&request.seating);
        let sizing = self.sizing(rules, &contest);
        let need = self.sweep_need(request, rules, route)?;
        let at_best = Need { kernel: need.kernel / FORMULA_EXCESS, ..need };
        let is_in_doubt = self.shortage(need, route.gpu).is_some() && self.shortage(at_best, route.gpu).is_none();
        if !is_in_doubt || sizing.is_quick_to_schedule(route.order) {
            return Ok(need);
        }
        let footprint = sizing.scheduled(route.order, &self.geometries, route.top)?;
        Ok(self.need_with_table(request, footprint, route))
    }

    /// `route` itself, whose order is fixed, if it fits.
    pub(super) fn admitted_sweep<'a>(&self, request: &Request, rules: &Rules, route: Route<'a>) -> Result<Route<'a>> {
        let need = |other: &Rules| match other.n == rules.n {
            true => self.close_need(request, other, route),
            false => self.sweep_need(request, other, Route { top: 0, ..route }),
        };
        self.admit(&request.game, rules, route.gpu, need).map(|()| route)
    }

    /// What `Device::Auto` weighs. A saved sweep must go on in its own order.
    pub(super) fn sweep_work(&self, request: &Request, rules: &Rules, saved: Option<Order>) -> Work {
        if is_hopeless(rules) {
            return Work::NONE;
        }
        let contest = widest_contest(&request.seating);
        let sizing = self.sizing(rules, &contest);
        let on_cpu = saved.unwrap_or_else(|| sizing.cpu_order());
        let on_gpu = saved.unwrap_or(Order { block: BlockSize::Column, stretch: 0 });
        Work::sweep(sizing.thread_seconds(on_cpu), sizing.effort(on_gpu))
    }

    /// `route` in the best order that fits.
    pub(super) fn ordered<'a>(&self, request: &Request, rules: &Rules, route: Route<'a>) -> Result<Route<'a>> {
        let contest = widest_contest(&request.seating);
        let sizing = self.sizing(rules, &contest);
        let mut least_need: Option<Need> = None;
        if !is_hopeless(rules) {
            let usual = |order| Choice { order, is_slow: false };
            let choices: Box<dyn Iterator<Item = Choice>> = match route.gpu {
                Some(_) => Box::new(sizing.gpu_orders().into_iter().map(usual)),
                None if self.is_far_below_the_limit(request, rules) => {
                    return Ok(Route { order: sizing.cpu_order(), ..route });
                }
                None => {
                    Box::new(once(usual(sizing.cpu_order())).chain(once_with(|| sizing.smaller_cpu_orders()).flatten()))
                }
            };
            let mut memory_for_speed = f64::INFINITY;
            for Choice { order, is_slow } in choices {
                let candidate = Route { order, ..route };
                let need = self.close_need(request, rules, candidate)?;
                if self.shortage(need, route.gpu).is_none() {
                    return Ok(Route { memory_for_speed: is_slow.then_some(memory_for_speed), ..candidate });
                }
                if least_need.is_none_or(|least| need.host + need.kernel < least.host + least.kernel) {
                    least_need = Some(need);
                }
                if !is_slow {
                    memory_for_speed = memory_for_speed.min(self.host_bytes(need, None));
                }
            }
        }
        let smallest = |rules: &Rules| {
            let order = self.sizing(rules, &contest).gpu_orders().pop().expect("there is always an order");
            Route { order, top: 0, ..route }
        };
        let need = |other: &Rules| match least_need {
            Some(need) if other.n == rules.n => Ok(need),
            _ => self.sweep_need(request, other, smallest(other)),
        };
        self.admit(&request.game, rules, route.gpu, need)?;
        Ok(smallest(rules))
    }

    /// Sizing a sweep is a pass over all its groups, which a small one on the CPU can do without.
    fn is_far_below_the_limit(&self, request: &Request, rules: &Rules) -> bool {
        let seats = request.seating.seats().len() as f64;
        let for_threads = SMALL_SCRATCH_BYTES * self.pool.current_num_threads() as f64;
        let bound = |positions: f64| seats * (for_threads + positions / 2.0);
        rules.n <= SMALL_N && known_positions(rules).is_some_and(|positions| bound(positions) < self.memory as f64)
    }

    /// The order that all ranks take, since they exchange groups: the smallest block and most stretch that any chose.
    pub(super) fn agreed_order(&self, own: Order) -> Order {
        let block = if self.peers.any(own.block == BlockSize::Column) { BlockSize::Column } else { BlockSize::Pyramid };
        let stretch = self.peers.gather(own.stretch.into()).into_iter().max().unwrap_or(0);
        Order { block, stretch: stretch as u16 }
    }

    /// `pass` tells the checkpoints of one route to the answer from those of another.
    fn slot(&self, request: &Request, pass: &str, contest: &Contest) -> Result<Option<Slot<'_>>> {
        let Some(checkpoint) = &self.checkpoint else { return Ok(None) };
        Slot::open(checkpoint, format!("{}.{pass}-{}", request.key(), contest.side)).map(Some)
    }

    /// The order of a sweep for `request` that the checkpoint holds.
    pub(super) fn saved_order(&self, request: &Request) -> Result<Option<Order>> {
        for contest in request.seating.contests() {
            if let Some(order) = self.slot(request, "first", &contest)?.and_then(|slot| slot.order()) {
                return Ok(Some(order));
            }
        }
        Ok(None)
    }

    /// Fails if `route` is a sweep whose table would not fit on the disk of `path`.
    pub(super) fn check_disk(&self, request: &Request, rules: &Rules, route: Route, path: &Path) -> Result<()> {
        if route.engine != Engine::Sweep {
            return Ok(());
        }
        let stored = |contest| self.sizing(rules, contest).stored_bytes(route.order);
        let scratch_bytes: f64 = request.seating.contests().iter().map(stored).sum();
        store::check_room(
            store::directory(path),
            DISK_PER_STORED_BYTE * scratch_bytes,
            "the table and its scratch file",
        )
    }

    pub(super) fn by_sweep(
        &self,
        request: &Request,
        rules: &Rules,
        route: Route,
        target: Option<Target>,
        pass: &str,
        run: &Run,
    ) -> Result<Findings> {
        let census = Census::of(rules)?;
        let too_many = |_| Error::TooBig(format!("n = {} has more than 2^64 moves", rules.n));
        let positions = census.positions.try_into().map_err(too_many)?;
        let moves = census.moves.try_into().map_err(too_many)?;
        let table_path = target.map(|(_, path)| path);
        if let Some(bytes) = route.memory_for_speed {
            run.observer.note(&slow_route_note(rules.n, self.memory as f64, bytes));
        }

        let Route { order, top, gpu, .. } = route;
        let job =
            Job { rules, positions, order, geometries: &self.geometries, top, gpu, peers: &*self.peers, table_path };
        let mut solved = Vec::new();
        let findings = Findings::decide(request, target.is_some(), |contest| {
            let (totals, values) = job.solve(contest, self.slot(request, pass, contest)?, run)?;
            solved.extend(values);
            Ok((totals.start, totals.set_bits))
        })?;
        if let Some(target) = target {
            super::save::from_sweeps(request, rules, &solved, target, run)?;
        }
        Ok(Findings { positions, moves, ..findings })
    }
}

fn slow_route_note(n: u64, memory: f64, memory_for_speed: f64) -> String {
    // Rounded up, so that it works when typed.
    let mebibytes = (memory_for_speed / f64::from(1 << 20)).ceil();
    format!("to fit in {}, n = {n} takes a much slower route; a fast one needs --memory {mebibytes}M", size(memory))
}
