//! A game from one start: its terms and moves as plain vectors.
//!
//! Here a position is its `counts`, one for each of the terms. Its *level* is how far its total weight lies below the
//! start's, and each move raises that by its drop.

use super::move_vector::MoveVector;
use super::named_move::Move;
use super::position::{Position, greedy};

/// The most moves that one game may have in play.
pub const MAX_MOVES: usize = 128;

/// One way to take a turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Turn {
    /// An index into [`Rules::moves`].
    pub played: usize,
    /// 1, unless play is accelerated.
    pub times: u32,
    /// The counts that it leaves.
    pub after: Vec<u32>,
}

/// All that an engine knows of a game.
#[derive(Clone, Debug)]
pub struct Rules {
    /// The total of the start.
    pub n: u64,
    /// The terms in play, from 1 up.
    pub terms: Vec<u64>,
    pub moves: Vec<MoveVector>,
    /// How many layers each move goes down; at least 1.
    pub drops: Vec<u64>,
    /// The monovariant's weight of each term.
    pub weights: Vec<i64>,
    /// The counts of the start.
    pub start: Vec<u32>,
    /// Whether `moves` are those of the family, turned around.
    pub reversed: bool,
    /// Whether a turn plays one move any number of times.
    pub accelerated: bool,
    /// Whether the last mover loses.
    pub misere: bool,
    /// Whether play is sure to reach every partition of n into terms and nothing else, and to have only one end: the
    /// decomposition, or in reversed play n ones. The counting formulas rest on the first, and the sweep on both.
    pub complete: bool,
}

impl Rules {
    /// The counts of n ones.
    pub fn ones(&self) -> Vec<u32> {
        let mut ones = vec![0; self.terms.len()];
        ones[0] = self.n as u32;
        ones
    }

    /// The counts of the greedy decomposition of n.
    pub fn decomposition(&self) -> Vec<u32> {
        greedy(&self.terms, self.n)
    }

    /// 1 if moves build pieces up, and -1 if they take them apart.
    pub fn direction(&self) -> i64 {
        if self.reversed { -1 } else { 1 }
    }

    /// Every way to take a turn at `counts`, in the order of the moves and then of the times.
    pub fn turns(&self, counts: &[u32]) -> Vec<Turn> {
        let mut turns = Vec::new();
        for (played, vector) in self.moves.iter().enumerate() {
            let mut next = vector.play(counts);
            let mut times = 1;
            while let Some(after) = next {
                next = if self.accelerated { vector.play(&after) } else { None };
                turns.push(Turn { played, times, after });
                times += 1;
            }
        }
        turns
    }

    /// The number of [`Self::turns`], without listing them.
    pub fn turn_count(&self, counts: &[u32]) -> u64 {
        let most_times = if self.accelerated { u32::MAX } else { 1 };
        self.moves.iter().map(|played| u64::from(played.repeats(counts).min(most_times))).sum()
    }

    pub fn move_of(&self, turn: &Turn) -> Move {
        self.moves[turn.played].named(&self.terms, turn.times)
    }

    pub fn position(&self, counts: &[u32]) -> Position {
        Position::new(&self.terms, counts)
    }

    /// How many layers `counts` lies below the start.
    pub fn level(&self, counts: &[u32]) -> i128 {
        let fall = |term: usize| {
            let fewer = i128::from(self.start[term]) - i128::from(counts[term]);
            i128::from(self.weights[term]) * fewer
        };
        (0..self.terms.len()).map(fall).sum()
    }
}
