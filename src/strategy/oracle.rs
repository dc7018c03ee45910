//! The value of every position that play can reach.

use std::sync::{Arc, Mutex, MutexGuard};

use crate::error::Result;
use crate::game::{Contest, Rules, Seating, Side, line_to};
use crate::graph::{NodeId, SolvedGraph};
use crate::table::{Cursor, Subject, TableFile};

/// A position, as both kinds of oracle know it: a table by its counts, and a graph by its node.
#[derive(Clone)]
pub struct Spot {
    pub counts: Vec<u32>,
    pub node: NodeId,
}

enum Knowledge {
    Table(Mutex<Cursor>),
    Graph(SolvedGraph),
}

pub struct Oracle {
    pub rules: Rules,
    pub seating: Seating,
    contests: Vec<Contest>,
    knowledge: Knowledge,
}

fn locked(cursor: &Mutex<Cursor>) -> MutexGuard<'_, Cursor> {
    cursor.lock().expect("nothing panics while holding the lock")
}

impl Oracle {
    /// It keeps about `cache_bytes` of the table in memory.
    pub fn of_table(table: &Arc<TableFile>, cache_bytes: usize) -> Self {
        let cursor = Cursor::new(table.clone(), cache_bytes);
        Self::new(&table.header.subject, Knowledge::Table(Mutex::new(cursor)))
    }

    pub fn of_graph(subject: &Subject, graph: SolvedGraph) -> Self {
        Self::new(subject, Knowledge::Graph(graph))
    }

    fn new(Subject { rules, seating, .. }: &Subject, knowledge: Knowledge) -> Self {
        Self { rules: rules.clone(), seating: seating.clone(), contests: seating.contests(), knowledge }
    }

    fn graph(&self) -> Option<&SolvedGraph> {
        match &self.knowledge {
            Knowledge::Graph(graph) => Some(graph),
            Knowledge::Table(_) => None,
        }
    }

    /// The most memory that it keeps.
    pub fn bytes(&self) -> u64 {
        match &self.knowledge {
            Knowledge::Graph(graph) => graph.bytes(),
            Knowledge::Table(cursor) => locked(cursor).capacity() as u64,
        }
    }

    /// The position with these counts, if it can be looked up. A graph keeps no counts, so it needs a line of moves
    /// from its start. Where few positions can be reached, one may be missed.
    pub fn find(&self, counts: Vec<u32>) -> Result<Option<Spot>> {
        let follow = |line: Vec<usize>| line.into_iter().fold(NodeId::START, |node, played| self.child(node, played));
        let node = match &self.knowledge {
            Knowledge::Table(cursor) => locked(cursor).find(&counts)?.map(|_| NodeId::START),
            Knowledge::Graph(_) => line_to(&self.rules, &counts).map(follow),
        };
        Ok(node.map(|node| Spot { counts, node }))
    }

    /// Where a move that is legal at `node` leads. For a table every node is the same.
    pub fn child(&self, node: NodeId, move_index: usize) -> NodeId {
        match self.graph() {
            Some(graph) => graph.child(node, move_index).expect("the move is legal"),
            None => node,
        }
    }

    /// The side that can force a win with `seat` (from 0) to move.
    pub fn winner(&self, spot: &Spot, seat: usize) -> Result<Option<Side>> {
        match &self.knowledge {
            Knowledge::Graph(graph) => self.first_winner(seat, |contest| Ok(graph.value(contest, spot.node))),
            Knowledge::Table(cursor) => {
                let mut cursor = locked(cursor);
                let position = cursor.find_reachable(&spot.counts)?;
                self.first_winner(seat, |contest| cursor.value(contest, position))
            }
        }
    }

    /// `value_in` gives G in the contest of an index.
    fn first_winner(&self, seat: usize, mut value_in: impl FnMut(usize) -> Result<u32>) -> Result<Option<Side>> {
        for (index, contest) in self.contests.iter().enumerate() {
            if let Some(winner) = contest.winner(value_in(index)?, seat) {
                return Ok(Some(winner));
            }
        }
        Ok(None)
    }

    pub fn grundy(&self, spot: &Spot) -> Option<u32> {
        self.graph()?.grundy(spot.node)
    }

    pub fn moves_to_end(&self, spot: &Spot) -> Option<u32> {
        self.graph()?.moves_to_end(spot.node)
    }
}
