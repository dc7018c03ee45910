//! Solved games that are kept, so that many positions of one total share a search.
//!
//! Near the end of a game, a position's own graph is far smaller than that of the whole game of its total. So positions
//! are solved from themselves, until that has cost about as much as the whole would. The whole's size may be unknown,
//! so it is tried within a budget in proportion to what has been spent, and again each time that has doubled. All
//! searches of one total then cost a few times the cheaper of the two ways.

use std::collections::VecDeque;
use std::sync::Arc;

use super::engine::Engine;
use super::perfect_play::{graph_oracle, table_oracle, whole_graph_within};
use super::question::Question;
use super::runner::Runner;
use crate::error::{Error, Result};
use crate::game::{Game, Seating};
use crate::strategy::{Oracle, Situation};

/// Beyond so many bytes, or half the memory, the games that were used longest ago are dropped.
const MOST_KEPT_BYTES: u64 = 1 << 30;
/// Cost is measured by the bytes of graphs. A search is taken to cost at least so many.
const LEAST_COST: u64 = 1 << 16;
/// The budget for a whole game is so many times what has been spent, and at least so many bytes.
const BUDGET_PER_COST: u64 = 4;
const LEAST_BUDGET: u64 = 4 << 20;

/// What the questions that can share a solution have in common.
#[derive(PartialEq)]
struct ShelfMark {
    game: Game,
    seating: Seating,
    engine: Engine,
    n: u64,
}

/// What is kept for one total.
struct Shelved {
    mark: ShelfMark,
    /// Of the whole game, or else of the last position that was solved from itself.
    graph: Option<Arc<Oracle>>,
    is_whole: bool,
    table: Option<Arc<Oracle>>,
    spent: u64,
    /// That of the last attempt at the whole game.
    last_budget: u64,
}

/// The game that was used last is at the back.
#[derive(Default)]
pub struct Shelf(VecDeque<Shelved>);

impl Shelf {
    /// The start of `question`.
    pub fn situation(&mut self, runner: Runner, question: &Question) -> Result<Situation> {
        let mut shelved = self.take(question);
        let mut outcome = shelved.situation(runner.beside(self.bytes()), question);
        if matches!(outcome, Err(Error::TooBig(_))) && self.bytes() + shelved.bytes() > 0 {
            self.0.clear();
            shelved = self.take(question);
            outcome = shelved.situation(runner, question);
        }
        let most_bytes = MOST_KEPT_BYTES.min(runner.sizer(None).room() / 2);
        while !self.0.is_empty() && self.bytes() + shelved.bytes() > most_bytes {
            self.0.pop_front();
        }
        self.0.push_back(shelved);
        outcome
    }

    /// What is kept for the total of `question`, which may be nothing yet.
    fn take(&mut self, question: &Question) -> Shelved {
        let mark = ShelfMark {
            game: question.subject.game.clone(),
            seating: question.seating().clone(),
            engine: question.wants.engine,
            n: question.rules().n,
        };
        let kept = self.0.iter().position(|shelved| shelved.mark == mark).and_then(|place| self.0.remove(place));
        kept.unwrap_or(Shelved { mark, graph: None, is_whole: false, table: None, spent: 0, last_budget: 0 })
    }

    fn bytes(&self) -> u64 {
        self.0.iter().map(Shelved::bytes).sum()
    }
}

impl Shelved {
    fn bytes(&self) -> u64 {
        self.graph.iter().chain(&self.table).map(|oracle| oracle.bytes().max(LEAST_COST)).sum()
    }

    /// A graph knows more than a table, so it answers wherever it would for this position alone.
    fn situation(&mut self, runner: Runner, question: &Question) -> Result<Situation> {
        if let Some(found) = self.look_up(question)? {
            return Ok(found);
        }
        if !self.is_whole {
            self.graph = None;
            self.try_whole(runner.beside(self.bytes()), question)?;
            if let Some(found) = self.look_up(question)? {
                return Ok(found);
            }
        }
        let oracle = self.solve_alone(runner.beside(self.bytes()), question)?;
        Situation::new(&oracle, &question.subject.start, question.first_seat + 1)
    }

    fn look_up(&self, question: &Question) -> Result<Option<Situation>> {
        let Some(graph) = &self.graph else { return Ok(None) };
        Situation::find(graph, question.rules().start.clone(), question.first_seat)
    }

    fn try_whole(&mut self, runner: Runner, question: &Question) -> Result<()> {
        let budget = LEAST_BUDGET.max(BUDGET_PER_COST * self.spent);
        if self.spent > 0 && budget >= 2 * self.last_budget {
            self.last_budget = budget;
            self.graph = whole_graph_within(runner, question, budget)?.map(Arc::new);
            self.is_whole = self.graph.is_some();
        }
        Ok(())
    }

    fn solve_alone(&mut self, runner: Runner, question: &Question) -> Result<Arc<Oracle>> {
        if let Some(graph) = graph_oracle(runner, question)?.map(Arc::new) {
            self.spent += graph.bytes().max(LEAST_COST);
            self.graph.get_or_insert(graph.clone());
            return Ok(graph);
        }
        let table = match self.table.take() {
            Some(table) => table,
            None => Arc::new(table_oracle(runner, question)?),
        };
        Ok(self.table.insert(table).clone())
    }
}
