//! The layers of a complete game as they will come, known without a search.
//!
//! Their sizes are counted exactly (see [`counting`](super::counting)). Only a game beyond any machine, or with
//! millions of levels, gets a guess: the level is taken to be Gaussian, and a plateau of layers of the largest size
//! stands in for all of them.

use std::ops::Range;

use super::counting::LayerCounter;
use super::memory::{WindowLoad, layer_bytes};
use crate::error::Result;
use crate::game::size::{GameSize, MAX_COUNTED, heaviest_layer_of};
use crate::game::{MoveVector, Rules, greedy, value};

/// The true largest layer is somewhat above the Gaussian's.
const GUESS_MARGIN: f64 = 1.1;
/// Keeps a plateau short. No game that is sized by its layers has a longer drop.
const MAX_GUESSED_DROP: u64 = 1 << 10;

/// Counting takes some tens of bytes for each level, and whoever rehearses a job goes through a window at each.
const MAX_COUNTED_LEVELS: usize = 1 << 21;
const MAX_REHEARSED_STEPS: u64 = 1 << 28;

/// The levels between which one move is played.
#[derive(Clone)]
pub struct MoveLevels {
    /// It departs from no other level.
    pub departures: Range<usize>,
    pub drop: usize,
}

impl MoveLevels {
    /// It arrives at no other level.
    pub fn arrivals(&self) -> Range<usize> {
        self.departures.start + self.drop..self.departures.end + self.drop
    }
}

pub struct LayerSizes {
    /// Whether the sizes are exact, and no plateau.
    pub is_counted: bool,
    /// Of the whole game.
    pub positions: f64,
    /// Of the whole game.
    pub layers: f64,
    /// Of all [`Layer`](super::layer::Layer)s of the game.
    pub layer_bytes: f64,
    /// The positions at each level, or at those of the plateau.
    pub by_level: Vec<f64>,
    pub moves: Vec<MoveLevels>,
}

impl LayerSizes {
    /// For a game that is not complete, this is no more than a guess. One that is must have been weighed term by term,
    /// which a rule file of version 1 need not be.
    pub fn of(rules: &Rules) -> Result<Self> {
        let no_pieces = vec![0; rules.terms.len()];
        let levels = levels_with(rules, &no_pieces).len();
        let counter = LayerCounter { rules, marks: &vec![0; rules.terms.len()], levels };
        let longest_drop = rules.drops.iter().copied().max().unwrap_or(0);
        if rules.is_complete()
            && rules.n <= MAX_COUNTED
            && levels <= MAX_COUNTED_LEVELS
            && levels as u64 * longest_drop <= MAX_REHEARSED_STEPS
            && let Some(by_level) = counter.having(&no_pieces)
        {
            return Ok(Self::counted(rules, by_level.iter().map(|layer| layer.positions).collect()));
        }
        Self::guessed(rules, levels as f64)
    }

    fn counted(rules: &Rules, by_level: Vec<f64>) -> Self {
        let levels_of = |(played, &drop): (&MoveVector, &u64)| MoveLevels {
            departures: levels_with(rules, &played.take),
            drop: drop as usize,
        };
        let layers = by_level.iter().filter(|&&positions| positions > 0.0);
        Self {
            is_counted: true,
            positions: by_level.iter().sum(),
            layers: layers.clone().count() as f64,
            layer_bytes: layers.map(|&positions| layer_bytes(positions, rules.moves.len())).sum(),
            moves: rules.moves.iter().zip(&rules.drops).map(levels_of).collect(),
            by_level,
        }
    }

    fn guessed(rules: &Rules, levels: f64) -> Result<Self> {
        let positions = GameSize::of(rules)?.positions.as_f64();
        let share = heaviest_layer_of(rules);
        let widest = (GUESS_MARGIN * share * positions).clamp(1.0, positions);
        let drops = rules.drops.iter().map(|&drop| drop.min(MAX_GUESSED_DROP) as usize);
        // Long enough for a full window in which every move both departs and arrives.
        let plateau = 2 * drops.clone().max().unwrap_or(0) + 1;
        let layers = levels.clamp(1.0, positions);
        Ok(Self {
            is_counted: false,
            positions,
            layers,
            layer_bytes: layers * layer_bytes(positions / layers, rules.moves.len()),
            by_level: vec![widest; plateau],
            moves: drops.map(|drop| MoveLevels { departures: 0..plateau, drop }).collect(),
        })
    }

    pub fn longest_drop(&self) -> usize {
        self.moves.iter().map(|levels| levels.drop).max().unwrap_or(0)
    }

    /// For each level, what is in the window of a stream that has just made that layer.
    pub fn window_loads(&self) -> impl Iterator<Item = WindowLoad> {
        let mut load = WindowLoad::empty(self.moves.len());
        let mut window: Vec<HeldLayer> = Vec::new();
        self.by_level.iter().enumerate().map(move |(level, &positions)| {
            for expired in window.extract_if(.., |held| held.reach < level) {
                load.remove(expired.positions);
            }
            if positions > 0.0 {
                window.push(HeldLayer { reach: self.reach(level), positions });
                load.add(positions);
            }
            load
        })
    }

    /// The last level that a move from `level` may lead to.
    pub fn reach(&self, level: usize) -> usize {
        let departing = self.moves.iter().filter(|levels| levels.departures.contains(&level));
        level + departing.map(|levels| levels.drop).max().unwrap_or(0)
    }
}

struct HeldLayer {
    reach: usize,
    positions: f64,
}

/// The levels of the partitions of n that contain `pieces`.
///
/// What else such a partition holds is a position of the game of the remaining total. That game runs from all ones to
/// the greedy decomposition, or back, so those two have the extreme levels.
fn levels_with(rules: &Rules, pieces: &[u32]) -> Range<usize> {
    let Some(rest) = u128::from(rules.n).checked_sub(value(&rules.terms, pieces)) else {
        return 0..0;
    };
    let mut with_ones = pieces.to_vec();
    with_ones[0] += rest as u32;
    let mut with_greedy = greedy(&rules.terms, rest as u64);
    for (count, given) in with_greedy.iter_mut().zip(pieces) {
        *count += given;
    }
    let [one_end, other_end] = [with_ones, with_greedy].map(|counts| rules.level(&counts).max(0) as usize);
    one_end.min(other_end)..one_end.max(other_end).saturating_add(1)
}
