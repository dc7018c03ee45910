//! Which engine finds who wins, and on which device.

use std::fmt;

use super::admission::{Certainty, LayerRoute, admit, admit_expansion, admit_layers, admit_need};
use super::card::device_of;
use super::engine::Engine;
use super::machine::Machine;
use super::placement::{Placed, on_best_device};
use super::question::Question;
use super::race::CardWork;
use super::runner::Runner;
use super::sizing::Job;
use crate::cluster::Peers;
use crate::error::{Error, Result, refuse};
use crate::game::Contest;
use crate::game::size::MAX_COUNTED;
use crate::gpu::Gpu;
use crate::sweep::{BlockSize, Order, SweepSlot, table_cells};

/// Up to so many positions, one question cannot keep all cores busy.
const SMALL_SWEEP: f64 = 1e8;
const SMALL_GRAPH: f64 = 1e6;
/// The graph engine solves a position of a sparse game in the time that the sweep fills so many cells of its tables.
const CELLS_PER_POSITION: f64 = 20.0;
/// So many cells cost nothing worth saving.
const FEW_CELLS: f64 = 1000.0;

/// A way to solve a question, that has been admitted.
#[derive(Clone, Copy)]
pub enum Route<'a> {
    Sweep(SweepRoute<'a>),
    Graph(LayerRoute<'a>),
    Reference,
}

#[derive(Clone, Copy)]
pub struct SweepRoute<'a> {
    pub order: Order,
    pub gpu: Option<&'a Gpu>,
    /// If memory forces a slow order, the bytes that the process needs for a fast one.
    pub memory_for_speed: Option<f64>,
}

impl<'a> Placed<'a> for SweepRoute<'a> {
    fn gpu(&self) -> Option<&'a Gpu> {
        self.gpu
    }
}

/// Which of the two routes of a double check is meant. Each has its own files in a checkpoint.
#[derive(Clone, Copy)]
pub enum Attempt {
    First,
    Second,
}

impl Route<'_> {
    pub fn engine(self) -> Engine {
        match self {
            Self::Sweep(_) => Engine::Sweep,
            Self::Graph(_) => Engine::Graph,
            Self::Reference => Engine::Reference,
        }
    }
}

impl<'a> Placed<'a> for Route<'a> {
    fn gpu(&self) -> Option<&'a Gpu> {
        match *self {
            Self::Sweep(SweepRoute { gpu, .. }) | Self::Graph(LayerRoute { gpu, .. }) => gpu,
            Self::Reference => None,
        }
    }
}

impl fmt::Display for Route<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} on {}", self.engine(), device_of(self.gpu()))
    }
}

/// The route that `question` asks for, or the fastest; or why there is none.
pub fn choose<'a>(runner: Runner<'a>, question: &Question) -> Result<Route<'a>> {
    let machine = runner.machine;
    let engine = engine_for(machine, question)?;
    if question.wants.table {
        machine.require_alone("`save`")?;
    }
    match engine {
        Engine::Sweep => match sweep_on_best_device(runner, question) {
            // Where levels are irregular, the sweep's tables may take more than the whole graph.
            Err(Error::TooBig(reason))
                if question.wants.engine == Engine::Auto && machine.is_alone() && !question.has_forecast() =>
            {
                admit_expansion(runner, question, Job::Graph).map(Route::Graph).map_err(|_| Error::TooBig(reason))
            }
            route => route.map(Route::Sweep),
        },
        Engine::Reference if question.wants.table => {
            refuse!("the reference engine makes no tables; use `engine = graph` or sweep")
        }
        Engine::Reference => {
            machine.require_alone("the reference engine")?;
            runner.require_cpu("the reference engine")?;
            by_reference(runner, question)
        }
        Engine::Graph | Engine::Auto | Engine::Ordered => {
            machine.require_alone("the graph engine")?;
            admit_expansion(runner, question, Job::Graph).map(Route::Graph)
        }
    }
}

pub fn engine_for(machine: &Machine, question: &Question) -> Result<Engine> {
    Ok(match (question.wants.engine, question.sweep_obstacle()) {
        (Engine::Sweep, Some(obstacle)) => refuse!("the sweep engine cannot answer {obstacle}; use `engine = graph`"),
        (Engine::Auto, Some(_)) => Engine::Graph,
        (Engine::Auto, None) if machine.is_alone() && machine.device.allows_cpu() && is_sparse(question) => {
            Engine::Graph
        }
        (Engine::Auto, None) => Engine::Sweep,
        (engine, _) => engine,
    })
}

/// Whether the game has so few positions for its n, as where c is large, that a sweep would mostly fill tables.
fn is_sparse(question: &Question) -> bool {
    let Some(positions) = question.positions else { return false };
    let cells = table_cells(question.rules());
    cells > FEW_CELLS && cells > CELLS_PER_POSITION * positions
}

/// Whether `question` is best solved on one thread, beside others like it.
pub fn is_small(machine: &Machine, question: &Question) -> bool {
    if !machine.device.allows_cpu() || !machine.is_alone() || question.wants.table {
        return false;
    }
    let most = if matches!(engine_for(machine, question), Ok(Engine::Sweep)) { SMALL_SWEEP } else { SMALL_GRAPH };
    question.positions.is_some_and(|positions| positions <= most)
}

pub fn by_reference<'a>(runner: Runner<'a>, question: &Question) -> Result<Route<'a>> {
    admit(runner.sizer(None), question, Job::Reference)?;
    Ok(Route::Reference)
}

pub fn by_graph<'a>(runner: Runner<'a>, question: &Question, gpu: Option<&'a Gpu>) -> Result<Route<'a>> {
    admit_layers(runner, question, Job::Graph, gpu).map(Route::Graph)
}

/// In the best order that fits.
pub fn by_sweep<'a>(runner: Runner<'a>, question: &Question, gpu: Option<&'a Gpu>) -> Result<SweepRoute<'a>> {
    let sizer = runner.sizer(gpu);
    if question.rules().n > MAX_COUNTED {
        // No order can be weighed for such an n, and this words the refusal.
        admit(sizer, question, Job::Sweep)?;
    }
    let chosen = sizer.best_sweep(question)?;
    if !chosen.fits {
        let certainty = if chosen.is_lower_bound { Certainty::MoreThan } else { Certainty::About };
        admit_need(sizer, question, chosen.need, certainty)?;
    }
    // The advice is of the host's memory, which is not what holds a GPU back.
    let memory_for_speed = match (chosen.need_for_speed, gpu) {
        (Some(need), None) => Some(sizer.process_bytes(need)),
        _ => None,
    };
    Ok(SweepRoute { order: chosen.order, gpu, memory_for_speed })
}

pub fn by_sweep_in<'a>(
    runner: Runner<'a>,
    question: &Question,
    gpu: Option<&'a Gpu>,
    order: Order,
) -> Result<SweepRoute<'a>> {
    admit(runner.sizer(gpu), question, Job::SweepIn(order))?;
    Ok(SweepRoute { order, gpu, memory_for_speed: None })
}

/// A sweep that all ranks take in one order.
pub fn sweep_on_best_device<'a>(runner: Runner<'a>, question: &Question) -> Result<SweepRoute<'a>> {
    // A saved sweep must go on in its own order.
    let saved = saved_order(runner, question)?;
    let admit_on = |runner, gpu| match saved {
        Some(order) => by_sweep_in(runner, question, gpu, order),
        None => by_sweep(runner, question, gpu),
    };
    let mut route = on_best_device(runner, Some(CardWork::Sweep(question, saved)), admit_on)?;
    if !runner.is_dry_run {
        route.order = agreed_order(&*runner.machine.peers, route.order);
    }
    Ok(route)
}

/// The order that all ranks take, since they exchange groups: the smallest block and most stretch that any chose.
fn agreed_order(peers: &dyn Peers, own: Order) -> Order {
    let block = if peers.any(own.block == BlockSize::Column) { BlockSize::Column } else { BlockSize::Pyramid };
    let stretch = peers.gather(own.stretch.into()).into_iter().max().expect("there is a rank");
    Order { block, stretch: stretch as u16 }
}

/// The place of one contest's sweep in the checkpoint, if there is a checkpoint.
pub fn slot<'a>(
    runner: Runner<'a>,
    question: &Question,
    attempt: Attempt,
    contest: &Contest,
) -> Result<Option<SweepSlot<'a>>> {
    let Some(checkpoint) = runner.checkpoint else { return Ok(None) };
    let attempt = match attempt {
        Attempt::First => "first",
        Attempt::Second => "second",
    };
    SweepSlot::open(checkpoint, format!("{}.{attempt}-{}", question.key(), contest.side)).map(Some)
}

/// The order of a sweep for `question` that the checkpoint holds.
fn saved_order(runner: Runner, question: &Question) -> Result<Option<Order>> {
    for contest in question.seating().contests() {
        if let Some(order) = slot(runner, question, Attempt::First, &contest)?.and_then(|slot| slot.order()) {
            return Ok(Some(order));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Game, Options, Request, Solver};

    #[test]
    fn a_game_with_few_positions_for_its_n_goes_to_the_graph_engine() {
        let solver = Solver::new(Options::default()).unwrap();
        let engine = |c, n| solver.solve(&Request::new(Game::nacci(c, 1).unwrap(), n).unwrap()).unwrap().engine;
        assert_eq!(
            [engine(1, 5), engine(10, 3000), engine(1000, 1_000_000)],
            [Engine::Sweep, Engine::Sweep, Engine::Graph]
        );
    }
}
