//! The plain solver that everything else is tested against.
//!
//! It memoises positions in a hash map, walks them with a stack of its own, and follows the definitions to the
//! letter. It uses neither the monovariant nor any trick of the engines.

use std::collections::{BTreeMap, HashMap};

use num_bigint::BigUint;

use crate::Result;
use crate::game::{Rules, Seating, Side};
use crate::run::Run;

/// Every reachable position, children before parents, so the start is last.
pub struct Reference {
    pub positions: Vec<Vec<u32>>,
    /// For each position, the index of the result of each turn.
    pub children: Vec<Vec<usize>>,
    misere: bool,
}

impl Reference {
    /// About how many bytes a game of this size takes.
    pub fn bytes(rules: &Rules, positions: f64, moves: f64) -> f64 {
        positions * (280.0 + 8.0 * rules.terms.len() as f64) + 12.0 * moves
    }

    pub fn explore(rules: &Rules, run: &Run) -> Result<Self> {
        let mut graph = Self { positions: Vec::new(), children: Vec::new(), misere: rules.misere };
        let mut index: HashMap<Vec<u32>, usize> = HashMap::new();
        let (mut stack, mut moves) = (vec![rules.start.clone()], 0);
        for visit in 0u64.. {
            let Some(position) = stack.pop() else { break };
            if visit % 1024 == 0 {
                run.step("searching", index.len() as u64, None)?;
                run.hold(Self::bytes(rules, (index.len() + stack.len()) as f64, moves as f64) as u64)?;
            }
            if index.contains_key(&position) {
                continue;
            }
            let after: Vec<Vec<u32>> = rules.turns(&position).into_iter().map(|turn| turn.after).collect();
            match after.iter().map(|child| index.get(child).copied()).collect::<Option<Vec<_>>>() {
                Some(children) => {
                    moves += children.len();
                    index.insert(position.clone(), graph.positions.len());
                    graph.positions.push(position);
                    graph.children.push(children);
                }
                None => {
                    stack.push(position);
                    stack.extend(after.into_iter().filter(|child| !index.contains_key(child)));
                }
            }
        }
        Ok(graph)
    }

    pub fn start(&self) -> usize {
        self.positions.len() - 1
    }

    pub fn moves(&self) -> u64 {
        self.children.iter().map(|children| children.len() as u64).sum()
    }

    /// The value of every position, given how a value follows from the children's.
    pub fn fold<T>(&self, step: impl Fn(&[&T]) -> T) -> Vec<T> {
        let mut values: Vec<T> = Vec::with_capacity(self.children.len());
        for children in &self.children {
            let value = step(&children.iter().map(|&child| &values[child]).collect::<Vec<_>>());
            values.push(value);
        }
        values
    }

    /// Whether the player to move loses the two-player game.
    pub fn losing(&self) -> Vec<bool> {
        self.fold(
            |children: &[&bool]| if children.is_empty() { !self.misere } else { children.iter().all(|lost| !**lost) },
        )
    }

    /// For each position and seat to move, whether `side` can force a win against all other seats.
    pub fn forces(&self, seating: &Seating, side: Side) -> Vec<Vec<bool>> {
        let p = seating.len();
        self.fold(|children: &[&Vec<bool>]| {
            let wins = |t: usize| match children {
                [] => (seating.side_of((t + p - 1) % p) == side) != self.misere,
                _ if seating.side_of(t) == side => children.iter().any(|child| child[(t + 1) % p]),
                _ => children.iter().all(|child| child[(t + 1) % p]),
            };
            (0..p).map(wins).collect()
        })
    }

    /// The side that can force a win from the start with `seat` (from 0) to move.
    pub fn winner(&self, seating: &Seating, seat: usize) -> Option<Side> {
        seating.sides().into_iter().find(|&side| self.forces(seating, side)[self.start()][seat])
    }

    /// The fewest and the most turns to the end.
    pub fn extremes(&self) -> Vec<(u32, u32)> {
        self.fold(|children: &[&(u32, u32)]| {
            let shortest = children.iter().map(|child| child.0 + 1).min().unwrap_or(0);
            (shortest, children.iter().map(|child| child.1 + 1).max().unwrap_or(0))
        })
    }

    /// The Grundy value under normal play.
    pub fn grundy(&self) -> Vec<u32> {
        self.fold(|children: &[&u32]| (0..).find(|g| !children.contains(&g)).expect("there are finitely many children"))
    }

    /// The turns to the end of the two-player game when the winner hurries and the loser stalls.
    pub fn best_play(&self) -> Vec<u32> {
        let values = self.fold(|children: &[&(bool, u32)]| {
            let fastest_win = children.iter().filter(|child| child.0).map(|child| (false, child.1 + 1)).min();
            let slowest_loss = children.iter().map(|child| (true, child.1 + 1)).max();
            fastest_win.or(slowest_loss).unwrap_or((!self.misere, 0))
        });
        values.into_iter().map(|(_, turns)| turns).collect()
    }

    /// The number of games of each length.
    pub fn games(&self, run: &Run) -> Result<BTreeMap<u32, BigUint>> {
        // No position has more than (its most turns)^(its longest game) games.
        let bits = self.children.iter().map(|children| children.len().max(1)).max().unwrap_or(1).ilog2() + 1;
        let bytes = |(shortest, longest): (u32, u32)| {
            u64::from(longest - shortest + 1) * (80 + u64::from(longest) * u64::from(bits) / 8)
        };
        run.hold(run.peak() + self.extremes().into_iter().map(bytes).sum::<u64>())?;
        self.by_length(BigUint::from(1u8), |count, _| count.clone(), run)
    }

    /// The probability of each length when every turn is equally likely.
    #[cfg(test)]
    pub fn random_lengths(&self) -> BTreeMap<u32, f64> {
        self.by_length(1.0, |probability, turns| probability / turns as f64, &Run::unlimited()).unwrap()
    }

    fn by_length<T: Clone + Default + std::ops::AddAssign>(
        &self,
        one: T,
        share: impl Fn(&T, usize) -> T,
        run: &Run,
    ) -> Result<BTreeMap<u32, T>> {
        let mut histograms: Vec<BTreeMap<u32, T>> = Vec::with_capacity(self.children.len());
        for children in &self.children {
            if histograms.len().is_multiple_of(256) {
                run.step("counting games", histograms.len() as u64, Some(self.children.len() as u64))?;
            }
            let mut histogram = BTreeMap::from_iter(children.is_empty().then(|| (0, one.clone())));
            for (length, weight) in children.iter().flat_map(|&child| &histograms[child]) {
                *histogram.entry(length + 1).or_default() += share(weight, children.len());
            }
            histograms.push(histogram);
        }
        Ok(histograms.swap_remove(self.start()))
    }
}
