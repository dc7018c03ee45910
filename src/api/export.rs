//! Every position, edge or layer of a game, as a stream.

use std::collections::BTreeSet;

use super::gain::Work;
use super::strategy::{Oracle, State};
use crate::error::refuse;
use crate::layers::Stream;
use crate::{Engine, Position, Request, Result, Solver, Table};

/// The positions between two looks at the observer.
const REPORT_EVERY: usize = 1024;

/// A position of an exported graph.
pub struct Vertex {
    /// The position.
    pub position: Position,
    /// The seat to move, from 1, in a strategy.
    pub to_move: Option<usize>,
    /// How many layers it lies below the start.
    pub layer: u64,
    /// Whether the side to move can force a win.
    pub mover_wins: bool,
}

/// A move out of a [`Vertex`].
pub struct Edge {
    /// The move.
    pub name: String,
    /// Where it leads.
    pub to: Vertex,
    /// Whether the mover's side can force a win after it.
    pub winning: bool,
}

/// Calls `visit(counts, layer, mover_wins)` for each position that `wanted` accepts, in the table's order.
pub fn scan(
    solver: &Solver,
    table: &Table,
    to_move: usize,
    wanted: impl Fn(&[u32]) -> bool,
    mut visit: impl FnMut(&[u32], u64, bool) -> Result<()>,
) -> Result<()> {
    let (header, run) = (&table.0.header, solver.run(None));
    let seat = header.seating.seat(to_move)?;
    let side = header.seating.side_of(seat);
    let (contest, plane) = header
        .first_planes()
        .find(|(contest, _)| [Some(contest.side), contest.rival].contains(&Some(side)))
        .expect("every side is in a contest");
    let mut counts = header.rules.extremes().0;
    for number in 0..header.blocks() as usize {
        let block = table.0.block(number)?;
        for at in 0..block.len {
            if at % REPORT_EVERY == 0 {
                run.step("listing", header.span(number).0 + at as u64, Some(header.positions))?;
            }
            if header.keyed {
                counts.copy_from_slice(&block.keys[at * header.key_words()..][..header.key_words()]);
            }
            if wanted(&counts) {
                let g = if block.get(plane + seat % contest.period, at, 1) == 1 { !0 } else { 0 };
                visit(&counts, header.rules.level(&counts) as u64, contest.winner(g, seat) == Some(side))?;
            }
            table.0.ranking.as_ref().map(|ranking| ranking.advance(&mut counts, 1));
        }
    }
    Ok(())
}

/// Calls `visit` with each position and its moves. With `winning_only`, only those of a winning strategy, layer by
/// layer: one move where the winning side is to move, and every reply.
pub fn export(
    solver: &Solver,
    table: &Table,
    to_move: usize,
    winning_only: bool,
    mut visit: impl FnMut(Vertex, Vec<Edge>) -> Result<()>,
) -> Result<()> {
    let (mut oracle, run) = (Oracle::of_table(table), solver.run(None));
    let vertex = |oracle: &mut Oracle, state: &State| {
        let (layer, to_move) = (oracle.rules.level(&state.counts) as u64, winning_only.then_some(state.seat + 1));
        Ok::<_, crate::Error>(Vertex {
            position: oracle.position(state),
            to_move,
            layer,
            mover_wins: oracle.mover_wins(state)?,
        })
    };
    let mut emit = |oracle: &mut Oracle, state: &State, options: &[(String, State)]| {
        let edge = |(name, after): &(String, State)| {
            Ok(Edge {
                name: name.clone(),
                winning: oracle.winner(after)? == Some(oracle.mover(state)),
                to: vertex(oracle, after)?,
            })
        };
        let edges = options.iter().map(edge).collect::<Result<_>>()?;
        visit(vertex(oracle, state)?, edges)
    };
    let start = oracle.state(table.start(), to_move)?;
    if !winning_only {
        return scan(
            solver,
            table,
            to_move,
            |_| true,
            |counts, _, _| {
                let mut state = start.clone();
                state.counts = counts.to_vec();
                let options = oracle.options(&state);
                emit(&mut oracle, &state, &options)
            },
        );
    }
    let Some(winner) = oracle.winner(&start)? else {
        refuse!("nobody has a winning strategy in this game, so --winning-only has nothing to show");
    };
    let mut frontier = BTreeSet::from([(0, start)]);
    for done in 0.. {
        let Some((_, state)) = frontier.pop_first() else { break };
        if done % REPORT_EVERY as u64 == 0 {
            run.step("listing", done, None)?;
            run.hold((frontier.len() * (160 + 4 * state.counts.len())) as u64)?;
        }
        let options =
            if oracle.mover(&state) == winner { Vec::from_iter(oracle.best(&state)?) } else { oracle.options(&state) };
        emit(&mut oracle, &state, &options)?;
        frontier.extend(options.into_iter().map(|(_, after)| (oracle.rules.level(&after.counts), after)));
    }
    Ok(())
}

/// Calls `visit(layer, positions, moves)` for each layer. In accelerated play only single moves are counted.
pub fn layer_sizes(
    solver: &Solver,
    request: &Request,
    mut visit: impl FnMut(u64, u64, u64) -> Result<()> + Send,
) -> Result<()> {
    if !matches!(request.engine, Engine::Auto | Engine::Graph) {
        refuse!("only the graph engine has layers; leave out --engine");
    }
    let rules = request.rules()?;
    let admit = |gpu: Option<&crate::gpu::Gpu>| {
        let kernel = |rules: &_| crate::layers::Extent::of(rules, gpu.is_some()).map(|extent| extent.kernel_bytes);
        solver.admit(&request.game, &rules, gpu, |rules| Ok(crate::run::Need { host: 0.0, kernel: kernel(rules)? }))
    };
    let gpu = solver.pick_gpu(|| Work::NONE, |_| Ok(()))?;
    admit(gpu)?;
    solver.pool.install(|| {
        let (run, mut stream, mut before) = (solver.run(gpu), Stream::new(&rules, gpu)?, 0);
        while let Some((layer, _)) = stream.next(&run)? {
            run.step("expanding", stream.positions, stream.expected())?;
            run.hold(stream.bytes())?;
            visit(layer.level, layer.len() as u64, stream.edges - std::mem::replace(&mut before, stream.edges))?;
        }
        Ok(())
    })
}
