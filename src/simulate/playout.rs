//! The game as both kernels play it.

use super::strategy::{self, Lineup};
use crate::error::{Error, Result, refuse};
use crate::game::{CountedMoves, MoveVector, Rules};

/// The most draws in one game. A turn takes at least one, so a length fits 32 bits.
pub const MAX_DRAWS: u64 = (1 << 32) - (1 << 20);

/// The error for a game that has had [`MAX_DRAWS`].
pub fn too_long() -> Error {
    Error::Request(format!("a game passed {MAX_DRAWS} turns; ask for a smaller n"))
}

/// A kernel calls this now and then, and ends if it fails.
pub type Heartbeat<'a> = dyn Fn() -> Result<()> + Sync + 'a;

/// What a move asks of one term. A count that has at least `take` allows 1 + (count - `take`) / `fall` plays in a row.
#[derive(Clone, Copy)]
pub struct TermDemand {
    pub term: usize,
    pub take: u32,
    /// By how much the count falls; 0 if the move gives back as many, and this term does not limit its repeats.
    pub fall: u32,
}

/// What a move adds to the count of one term.
#[derive(Clone, Copy)]
pub struct TermAddend {
    pub term: usize,
    /// Modulo 2^32.
    pub addend: u32,
}

/// A move, by the few terms that it touches.
pub struct SparseMove {
    pub demands: Vec<TermDemand>,
    pub addends: Vec<TermAddend>,
    /// What a fixed strategy chooses by.
    pub order: u32,
    /// Whether it adds to the length.
    pub is_counted: bool,
    pub is_last_resort: bool,
}

impl SparseMove {
    fn new(place: usize, vector: &MoveVector, counted: &CountedMoves) -> Self {
        let demands = vector.needs().map(|need| TermDemand {
            term: need.term,
            take: need.count,
            fall: need.count.saturating_sub(vector.give[need.term]),
        });
        let addends = vector.changes().map(|change| TermAddend { term: change.term, addend: change.by as u32 });
        Self {
            demands: demands.collect(),
            addends: addends.collect(),
            order: strategy::order(place, vector),
            is_counted: counted.of(place) == 1,
            is_last_resort: vector.is_last_resort,
        }
    }

    /// A bound on how often it can be played in a row. To be played r times it needs r `fall` of each term, and those
    /// pieces are worth at most n.
    fn most_repeats(&self, rules: &Rules) -> u128 {
        let worth = |demand: &TermDemand| u128::from(demand.fall) * u128::from(rules.terms[demand.term]);
        let fallen: u128 = self.demands.iter().map(worth).sum();
        u128::from(rules.n) / fallen.max(1)
    }
}

/// All that decides the length of each numbered game.
pub struct Playout<'a> {
    pub rules: &'a Rules,
    pub moves: Vec<SparseMove>,
    pub has_last_resort: bool,
    /// Turn t, from 0, has entry t modulo their number. None if all play at random.
    pub flips: Option<Vec<u32>>,
    pub seed: u64,
}

impl<'a> Playout<'a> {
    /// Fails if the options of one position might not fit 32 bits.
    pub fn new(rules: &'a Rules, counted: &CountedMoves, lineup: &Lineup, seed: u64) -> Result<Self> {
        let places = rules.moves.iter().enumerate();
        let moves: Vec<SparseMove> = places.map(|(place, vector)| SparseMove::new(place, vector, counted)).collect();
        if rules.accelerated {
            let most_options: u128 = moves.iter().map(|sparse| sparse.most_repeats(rules)).sum();
            if most_options > u128::from(u32::MAX) {
                refuse!("a position could have more than 2^32 accelerated turns; ask for a smaller n");
            }
        }
        let has_last_resort = moves.iter().any(|sparse| sparse.is_last_resort);
        Ok(Self { rules, moves, has_last_resort, flips: lineup.flips(), seed })
    }
}
