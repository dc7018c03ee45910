//! Perfect play, from a table or from a game graph in memory.

use super::route::sweep_obstacle;
use crate::error::refuse;
use crate::game::census::Census;
use crate::game::{Contest, Rules, Side};
use crate::graph::values::{Distance, Distances, Outcome};
use crate::graph::{Dag, Node};
use crate::layers::Stream;
use crate::run::Run;
use crate::table::Cursor;
use crate::{Engine, Error, Position, Request, Result, Seating, Solver, Table};

/// Past this many bytes of graph, a sweep of all partitions of the same total is the faster way to an answer.
const GRAPH_BYTES: u64 = 1 << 30;
const GRAPH_POSITIONS: u128 = 30_000_000;
/// The blocks of a table that are kept.
const CACHE_BYTES: usize = 24 << 20;

/// What is known of one position.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// Whether the side to move can force a win.
    pub mover_wins: bool,
    /// The side that can force a win, numbered by its letter (A = 1), if any.
    pub winner: Option<u8>,
    /// Every legal move.
    pub options: Vec<Choice>,
    /// Moves to the end of the game, in which no side gives up a win that it can force.
    pub best_line: Vec<String>,
}

/// One legal move.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// The move, such as `1+2->3`; played three times at once, `1+2->3 x3`.
    pub name: String,
    /// The position after it.
    pub position: Position,
    /// Whether the mover's side can force a win after it.
    pub winning: bool,
}

/// A position with a seat to move.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct State {
    /// The seat to move, from 0.
    pub seat: usize,
    pub(super) counts: Vec<u32>,
    node: Node,
}

struct Solved {
    dag: Dag,
    /// By contest, layer and place.
    values: Vec<Vec<Vec<u32>>>,
    /// Only for two lone players.
    distances: Option<Vec<Vec<Distances>>>,
    grundy: Option<u32>,
}

enum Source<'a> {
    Table(Cursor<'a>),
    Graph(Solved),
}

/// Knows the value of every position that play can reach.
pub struct Oracle<'a> {
    pub(super) rules: Rules,
    seating: Seating,
    contests: Vec<Contest>,
    source: Source<'a>,
}

impl Solved {
    fn new(request: &Request, rules: &Rules, stream: Stream, run: &Run) -> Result<Self> {
        let (dag, contests) = (Dag::build(rules, stream, run)?, request.seating.contests());
        run.hold(dag.bytes() + dag.positions * (4 * contests.len() + size_of::<Distances>()) as u64)?;
        let grundy = if rules.misere { None } else { dag.grundy(run)? };
        let values =
            contests.iter().map(|contest| Ok(dag.fold_all(&Outcome::<u32>::new(contest, rules.misere), run)?.values));
        let distances =
            (request.seating.seats().len() == 2).then(|| dag.fold_all(&Distance(rules.misere), run)).transpose()?;
        Ok(Self {
            values: values.collect::<Result<_>>()?,
            distances: distances.map(|folded| folded.values),
            grundy,
            dag,
        })
    }
}

impl<'a> Oracle<'a> {
    /// Answers from `table`.
    pub fn of_table(table: &'a Table) -> Self {
        let header = &table.0.header;
        Self {
            rules: header.rules.clone(),
            seating: header.seating.clone(),
            contests: header.contests.clone(),
            source: Source::Table(table.0.cursor(CACHE_BYTES)),
        }
    }

    /// Solves `request` now. A game too large for the graph engine is swept into `table`.
    pub fn solve(solver: &Solver, request: &Request, table: &'a mut Option<Table>) -> Result<Self> {
        let rules = request.rules()?;
        let start = if rules.n == 0 { request.start.clone() } else { request.game.start(rules.n)? };
        let whole = Request { start, ..request.clone() };
        let obstacle = sweep_obstacle(&whole, &whole.rules()?);
        let may_sweep = request.engine == Engine::Auto && obstacle.is_none();
        let too_large =
            may_sweep && rules.complete && !Census::of(&rules).is_ok_and(|census| census.positions <= GRAPH_POSITIONS);
        if matches!(request.engine, Engine::Auto | Engine::Graph) && !too_large {
            let solved =
                solver.route(&Request { engine: Engine::Graph, ..request.clone() }, &rules, 0).and_then(|route| {
                    let run = Run::new(
                        &*solver.observer,
                        solver.room(route.gpu).min(if may_sweep { GRAPH_BYTES } else { u64::MAX }),
                    );
                    solver.pool.install(|| Solved::new(request, &rules, Stream::new(&rules, route.gpu)?, &run))
                });
            if !(may_sweep && matches!(solved, Err(Error::TooBig(_)))) {
                let (seating, contests) = (request.seating.clone(), request.seating.contests());
                return Ok(Self { source: Source::Graph(solved?), rules, seating, contests });
            }
        }
        Ok(Self::of_table(table.insert(solver.table(&whole)?)))
    }

    /// `position` with seat `to_move` (from 1) to move. An oracle from [`Oracle::solve`] is asked only for its start.
    pub fn state(&mut self, position: &Position, to_move: usize) -> Result<State> {
        let (seat, counts) = (self.seating.seat(to_move)?, position.counts(&self.rules.terms).ok());
        let known = match (&mut self.source, &counts) {
            (Source::Table(cursor), Some(counts)) => cursor.find(counts)?.is_some(),
            _ => counts.as_ref() == Some(&self.rules.start),
        };
        match counts.filter(|_| known) {
            Some(counts) => Ok(State { seat, counts, node: (0, 0) }),
            None => {
                let (start, n) = (self.rules.position(&self.rules.start), self.rules.n);
                refuse!(
                    "{position} (n = {}) is not in this table, which holds what can be reached from {start} (n = {n})",
                    position.total()
                )
            }
        }
    }

    /// The position of `state`.
    pub fn position(&self, state: &State) -> Position {
        self.rules.position(&state.counts)
    }

    /// Each legal move, and where it leads.
    pub fn options(&self, state: &State) -> Vec<(String, State)> {
        let (seat, mut node) = ((state.seat + 1) % self.seating.seats().len(), state.node);
        let option = |turn: crate::game::Turn| {
            if let Source::Graph(solved) = &self.source {
                node = solved
                    .dag
                    .child(if turn.times == 1 { state.node } else { node }, turn.played)
                    .expect("the move is legal");
            }
            (self.rules.turn_name(&turn), State { seat, counts: turn.after, node })
        };
        self.rules.turns(&state.counts).into_iter().map(option).collect()
    }

    /// The side that can force a win.
    pub fn winner(&mut self, state: &State) -> Result<Option<u8>> {
        let values = match &mut self.source {
            Source::Graph(solved) => solved.values.iter().map(|values| values[state.node.0][state.node.1]).collect(),
            Source::Table(cursor) => {
                let position =
                    cursor.find(&state.counts)?.ok_or_else(|| super::verify::missing(cursor.table, &state.counts))?;
                cursor.values(position)?
            }
        };
        Ok(self.contests.iter().zip(values).find_map(|(contest, g)| contest.winner(g, state.seat)).map(Side::number))
    }

    /// The side of the seat to move.
    pub fn mover(&self, state: &State) -> u8 {
        self.seating.seats()[state.seat]
    }

    /// Whether the side to move can force a win.
    pub fn mover_wins(&mut self, state: &State) -> Result<bool> {
        Ok(self.winner(state)? == Some(self.mover(state)))
    }

    /// The Grundy value of the start, where it is known.
    pub fn grundy(&self) -> Option<u32> {
        if let Source::Graph(solved) = &self.source { solved.grundy } else { None }
    }

    /// The moves to the end when the winner hurries and the loser stalls, where that is known.
    pub fn moves_to_end(&self, state: &State) -> Option<u32> {
        let Source::Graph(Solved { distances: Some(distances), .. }) = &self.source else { return None };
        Some(distances[state.node.0][state.node.1].best_play)
    }

    /// A move that wins, or else one after which nobody can force a win, or else any. None at the end.
    pub fn best(&mut self, state: &State) -> Result<Option<(String, State)>> {
        let (goal, wins) = (self.winner(state)?, self.mover_wins(state)?);
        let mut options = self.options(state);
        options.sort_by_key(|(_, after)| self.moves_to_end(after).map(|moves| if wins { moves } else { !moves }));
        // Whatever the position's value is, some move keeps it.
        for (index, (_, after)) in options.iter().enumerate() {
            if self.winner(after)? == goal {
                return Ok(Some(options.swap_remove(index)));
            }
        }
        Ok(options.into_iter().next())
    }

    /// All that is known of `state`.
    pub fn analyze(&mut self, state: &State) -> Result<Analysis> {
        let (mut options, mut best_line, mut here) = (Vec::new(), Vec::new(), state.clone());
        for (name, after) in self.options(state) {
            options.push(Choice {
                name,
                position: self.position(&after),
                winning: self.winner(&after)? == Some(self.mover(state)),
            });
        }
        while let Some((name, after)) = self.best(&here)? {
            best_line.push(name);
            here = after;
        }
        Ok(Analysis { mover_wins: self.mover_wins(state)?, winner: self.winner(state)?, options, best_line })
    }
}
