//! The plain solver that everything else is tested against.
//!
//! It finds the positions by playing every turn, knows them again by a hash map, and follows the definitions to the
//! letter. No answer of it rests on the monovariant, on a counting formula, or on any trick of the engines. Formulas
//! serve only to tell beforehand how much memory it will take.

mod games;
mod sizing;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};

use num_bigint::BigUint;

use self::games::CountedTurns;
use self::sizing::{PlayBounds, SearchSize};
use crate::error::Result;
use crate::game::{Contest, CountedMoves, OrderedRules, Playable, Rules, Seating, Side, Turn};
use crate::run::{Need, Run};

pub use sizing::ReferenceTask;

/// Every reachable position, children before parents, so the start is last.
pub struct Reference {
    pub positions: Vec<Vec<u32>>,
    /// For each position, the index of the result of each turn.
    pub children: Vec<Vec<usize>>,
    misere: bool,
}

/// How the two-player game ends when the winner hurries and the loser stalls.
struct Ending {
    mover_loses: bool,
    turns: u32,
}

impl Reference {
    /// The most memory that exploring `rules` and then `task` take. Only a complete game's size can be foreseen.
    pub fn need(rules: &Rules, task: ReferenceTask) -> Result<Need> {
        sizing::need(rules, task)
    }

    /// The same for the ordered game from ones.
    pub fn need_of_lists(rules: &OrderedRules, task: ReferenceTask) -> Need {
        sizing::need_of_lists(rules, task)
    }

    pub fn explore(rules: &dyn Playable, run: &Run) -> Result<Self> {
        let GameGraph { positions, children } = GameGraph::search(rules, run)?.children_first();
        Ok(Self { positions, children, misere: rules.is_misere() })
    }

    pub fn start(&self) -> usize {
        self.positions.len() - 1
    }

    /// Turns, summed over all positions.
    pub fn moves(&self) -> u64 {
        self.children.iter().map(|children| children.len() as u64).sum()
    }

    pub fn terminal_positions(&self) -> u64 {
        self.children.iter().filter(|children| children.is_empty()).count() as u64
    }

    /// The value of every position, given how a value follows from the children's.
    pub fn fold<T>(&self, value_from: impl Fn(&[&T]) -> T) -> Vec<T> {
        let mut values: Vec<T> = Vec::with_capacity(self.children.len());
        for children in &self.children {
            let of_children: Vec<&T> = children.iter().map(|&child| &values[child]).collect();
            let value = value_from(&of_children);
            values.push(value);
        }
        values
    }

    /// Whether the player to move loses the two-player game.
    pub fn losing(&self) -> Vec<bool> {
        self.fold(|children: &[&bool]| match children {
            [] => !self.misere,
            _ => !children.contains(&&true),
        })
    }

    /// For each position and seat to move, whether `side` can force a win against all other seats.
    pub fn forces(&self, seating: &Seating, side: Side) -> Vec<Vec<bool>> {
        let seats = seating.len();
        self.fold(|children: &[&Vec<bool>]| {
            let wins = |seat: usize| {
                let previous = (seat + seats - 1) % seats;
                let next = (seat + 1) % seats;
                if children.is_empty() {
                    let moved_last = seating.side_of(previous) == side;
                    moved_last != self.misere
                } else if seating.side_of(seat) == side {
                    children.iter().any(|child| child[next])
                } else {
                    children.iter().all(|child| child[next])
                }
            };
            (0..seats).map(wins).collect()
        })
    }

    /// The side that can force a win from the start with `seat` (from 0) to move.
    pub fn winner(&self, seating: &Seating, seat: usize) -> Option<Side> {
        seating.sides().into_iter().find(|&side| self.forces(seating, side)[self.start()][seat])
    }

    /// How many bits of G an engine must set in `contest`, over all positions. With two players, the losing positions.
    pub fn set_bits(&self, seating: &Seating, contest: &Contest) -> u64 {
        if seating.is_two_players() {
            return self.losing().into_iter().filter(|&loses| loses).count() as u64;
        }
        let mut set = 0;
        for side_wins in self.forces(seating, contest.side) {
            // G(t) says that the camp of seat t - 1 wins.
            let is_set = |&seat: &usize| {
                let previous = (seat + seating.len() - 1) % seating.len();
                side_wins[seat] == (seating.side_of(previous) == contest.side)
            };
            set += (0..contest.period).filter(is_set).count() as u64;
        }
        set
    }

    /// The fewest turns to the end.
    pub fn shortest(&self) -> Vec<u32> {
        self.fold(|children: &[&u32]| children.iter().map(|&turns| turns + 1).min().unwrap_or(0))
    }

    /// The most turns to the end.
    pub fn longest(&self) -> Vec<u32> {
        self.fold(|children: &[&u32]| children.iter().map(|&turns| turns + 1).max().unwrap_or(0))
    }

    /// The Grundy value under normal play: the least number that no child has.
    pub fn grundy(&self) -> Vec<u32> {
        self.fold(|children: &[&u32]| {
            let mut least = 0;
            while children.contains(&&least) {
                least += 1;
            }
            least
        })
    }

    /// The turns to the end of the two-player game when the winner hurries and the loser stalls.
    pub fn best_play(&self) -> Vec<u32> {
        let endings = self.fold(|children: &[&Ending]| {
            let fastest_win = children.iter().filter(|child| child.mover_loses).map(|child| child.turns + 1).min();
            if let Some(turns) = fastest_win {
                return Ending { mover_loses: false, turns };
            }
            match children.iter().map(|child| child.turns + 1).max() {
                Some(turns) => Ending { mover_loses: true, turns },
                None => Ending { mover_loses: !self.misere, turns: 0 },
            }
        });
        endings.into_iter().map(|ending| ending.turns).collect()
    }

    /// Whether each turn of a position counts.
    fn counted_turns(&self, rules: &Rules, counted: &CountedMoves, position: usize) -> Vec<bool> {
        rules.turns(&self.positions[position]).iter().map(|turn| counted.of(turn.played) == 1).collect()
    }

    /// The number of games of each length, under the `rules` that were explored.
    pub fn games(&self, rules: &Rules, counted: &CountedMoves, run: &Run) -> Result<BTreeMap<u32, BigUint>> {
        let counted_turns = |position| self.counted_turns(rules, counted, position);
        self.games_counting(if counted.is_all() { None } else { Some(&counted_turns) }, run)
    }

    /// The same, where all turns count.
    pub fn games_by_turns(&self, run: &Run) -> Result<BTreeMap<u32, BigUint>> {
        self.games_counting(None, run)
    }

    fn games_counting(&self, counted_turns: Option<CountedTurns>, run: &Run) -> Result<BTreeMap<u32, BigUint>> {
        let bounds = PlayBounds {
            longest: self.longest()[self.start()].into(),
            most_turns: self.children.iter().map(Vec::len).max().unwrap_or(0) as u64,
        };
        let size = SearchSize {
            state_len: self.positions[self.start()].len(),
            positions: self.positions.len() as f64,
            turns: self.moves() as f64,
        };
        run.hold(size.bytes_to_count_games(bounds) as u64)?;
        games::by_length(&self.children, counted_turns, bounds, run)
    }

    /// The probability of each length when every turn is equally likely.
    #[cfg(test)]
    pub fn random_lengths(&self, rules: &Rules, counted: &CountedMoves) -> BTreeMap<u32, f64> {
        let mut histograms: Vec<BTreeMap<u32, f64>> = Vec::new();
        for (position, children) in self.children.iter().enumerate() {
            let mut histogram = if children.is_empty() { BTreeMap::from([(0, 1.0)]) } else { BTreeMap::new() };
            for (&child, counts) in children.iter().zip(self.counted_turns(rules, counted, position)) {
                for (length, probability) in &histograms[child] {
                    *histogram.entry(length + u32::from(counts)).or_default() += probability / children.len() as f64;
                }
            }
            histograms.push(histogram);
        }
        histograms.swap_remove(self.start())
    }
}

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
