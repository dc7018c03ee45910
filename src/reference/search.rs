//! Finding every position that play can reach, and putting children before their parents.

use std::collections::HashMap;

use super::sizing::SearchSize;
use crate::error::Result;
use crate::game::{Playable, Turn};
use crate::run::Run;

/// The search reports, and declares its memory, after about this many positions and turns.
const REPORT_EVERY: usize = 4096;

/// Positions by their numbers.
pub struct GameGraph {
    pub positions: Vec<Vec<u32>>,
    /// For each position, the number of the result of each turn.
    pub children: Vec<Vec<usize>>,
}

impl GameGraph {
    /// Breadth first. Positions are numbered as they are found, so the start is 0.
    pub fn search(rules: &dyn Playable, run: &Run) -> Result<Self> {
        let mut graph = Self { positions: vec![rules.start().to_vec()], children: Vec::new() };
        let mut numbers = HashMap::from([(rules.start().to_vec(), 0)]);
        let mut turn_count = 0;
        let mut next_report = 0;
        while let Some(position) = graph.positions.get(graph.children.len()) {
            rules.check_inside(position)?;
            // In accelerated play, the children of one position alone may not fit.
            let coming = rules.turn_count(position) as usize;
            if coming > REPORT_EVERY {
                let positions = (graph.positions.len() + coming) as f64;
                let size = SearchSize { state_len: position.len(), positions, turns: (turn_count + coming) as f64 };
                let list_bytes = coming * size_of::<Turn>();
                run.hold(size.bytes_to_solve() as u64 + list_bytes as u64)?;
            }
            let turns = rules.turns(position);
            turn_count += turns.len();
            let mut children = Vec::with_capacity(turns.len());
            for turn in turns {
                let number = numbers.entry(turn.after).or_insert_with_key(|child| {
                    graph.positions.push(child.clone());
                    graph.positions.len() - 1
                });
                children.push(*number);
            }
            graph.children.push(children);

            let work = graph.children.len() + turn_count;
            let is_done = graph.children.len() == graph.positions.len();
            if work >= next_report || is_done {
                next_report = work + REPORT_EVERY;
                let positions = graph.positions.len() as f64;
                let size = SearchSize { state_len: rules.start().len(), positions, turns: turn_count as f64 };
                run.step("searching", graph.children.len() as u64, None)?;
                run.hold(size.bytes_to_solve() as u64)?;
            }
        }
        Ok(graph)
    }

    /// The same graph, numbered so that every child comes before its parents. The start is then last.
    pub fn children_first(mut self) -> Self {
        let mut order = self.parents_first();
        order.reverse();
        let mut numbers = vec![0; order.len()];
        for (number, &position) in order.iter().enumerate() {
            numbers[position] = number;
        }
        for child in self.children.iter_mut().flatten() {
            *child = numbers[*child];
        }
        Self { positions: reordered(self.positions, &order), children: reordered(self.children, &order) }
    }

    /// Kahn's order: after the start, a position is listed once all the turns that lead to it have been passed.
    fn parents_first(&self) -> Vec<usize> {
        let mut turns_to_pass = vec![0usize; self.children.len()];
        for &child in self.children.iter().flatten() {
            turns_to_pass[child] += 1;
        }
        let mut order = Vec::with_capacity(self.children.len());
        order.push(0);
        for listed in 0..self.children.len() {
            let parent = *order.get(listed).expect("play has no cycle");
            for &child in &self.children[parent] {
                turns_to_pass[child] -= 1;
                if turns_to_pass[child] == 0 {
                    order.push(child);
                }
            }
        }
        order
    }
}

fn reordered<T: Default>(mut items: Vec<T>, order: &[usize]) -> Vec<T> {
    order.iter().map(|&index| std::mem::take(&mut items[index])).collect()
}
