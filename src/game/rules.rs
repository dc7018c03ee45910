//! A game at one total: its terms and moves as plain vectors.

use super::move_vector::{MoveVector, truncated, value};
use super::{Family, Game, Move, Position, Variant, monovariant, nacci, position};
use crate::Result;
use crate::error::refuse;

/// The most moves that one game may have in play.
pub const MAX_MOVES: usize = 128;

/// One way to take a turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Turn {
    /// An index into [`Rules::moves`].
    pub played: usize,
    /// 1, unless play is accelerated.
    pub times: u32,
    pub after: Vec<u32>,
}

/// All that an engine knows of a game.
#[derive(Clone, Debug)]
pub struct Rules {
    /// The total of the start.
    pub n: u64,
    pub terms: Vec<u64>,
    pub moves: Vec<MoveVector>,
    /// How many layers each move goes down; at least 1.
    pub drops: Vec<u64>,
    /// The monovariant's weight of each term.
    pub weights: Vec<i64>,
    pub start: Vec<u32>,
    pub reversed: bool,
    pub accelerated: bool,
    pub misere: bool,
    /// Whether play is sure to reach every partition of n into terms, and nothing else.
    pub complete: bool,
}

impl Rules {
    pub fn new(game: &Game, start: &Position) -> Result<Self> {
        let n = start.total();
        let mut terms = game.terms(n)?;
        let (mut moves, is_nacci) = match &game.family {
            Family::Nacci { c, k } => (nacci::moves(*c, *k, terms.len()), true),
            Family::File(file) => {
                let moves = file.moves(&terms, n);
                nacci::recognise(&terms, &moves, n).map_or((moves, false), |known| (known, true))
            }
        };
        if moves.len() > MAX_MOVES {
            refuse!("these rules have {} moves at n = {n}; the most is {MAX_MOVES}", moves.len());
        }
        let mut weights = match is_nacci {
            true => monovariant::of_carries(&moves, terms.len()),
            false => monovariant::search(&moves, terms.len())?,
        };
        let mut complete = is_nacci && n > 0 && *start == game.start(n)?;
        match game.variant {
            Variant::Standard | Variant::Accelerated => {}
            Variant::Reversed => {
                if moves.iter().any(|m| value(&terms, &m.take) != value(&terms, &m.give)) {
                    refuse!("rules that lose value cannot be reversed, since the total would grow without end");
                }
                let decomposition = position::greedy(&terms, n);
                if let Some(legal) = moves.iter().find(|m| m.play(&decomposition).is_some()) {
                    let name = legal.name(&terms);
                    refuse!(
                        "these rules cannot be reversed: they do not end at the decomposition of {n}, which allows {name}"
                    );
                }
                moves.iter_mut().for_each(|m| std::mem::swap(&mut m.take, &mut m.give));
                weights.iter_mut().for_each(|weight| *weight = -*weight);
            }
            Variant::BlackHole(0 | 1) => refuse!("the black hole must be on S2 or a later term"),
            Variant::BlackHole(hole) if hole as usize > terms.len() => {}
            Variant::BlackHole(hole) => {
                let kept = hole as usize - 1;
                if let Some((piece, _)) = start.pieces().iter().find(|(piece, _)| *piece >= terms[kept]) {
                    refuse!("{piece} cannot be on the board: the black hole is on {}", terms[kept]);
                }
                moves.retain(|m| m.take[kept..].iter().all(|&count| count == 0));
                monovariant::allow_loss(&mut weights, &terms, kept, &moves);
                moves = truncated(moves, kept);
                terms.truncate(kept);
                complete = false;
            }
        }
        Ok(Self {
            n,
            drops: moves.iter().map(|m| monovariant::drop(&weights, m)).collect::<Result<_>>()?,
            start: start.counts(&terms)?,
            reversed: game.variant == Variant::Reversed,
            accelerated: game.variant == Variant::Accelerated,
            misere: game.misere,
            terms,
            moves,
            weights,
            complete,
        })
    }

    /// The rules of the game that starts at `n`.
    pub fn at(game: &Game, n: u64) -> Result<Self> {
        Self::new(game, &game.start(n)?)
    }

    /// The counts of n ones, and of the greedy decomposition of n.
    pub fn extremes(&self) -> (Vec<u32>, Vec<u32>) {
        let mut ones = vec![0; self.terms.len()];
        ones[0] = self.n as u32;
        (ones, position::greedy(&self.terms, self.n))
    }

    /// Every way to take a turn at `counts`.
    pub fn turns(&self, counts: &[u32]) -> Vec<Turn> {
        let most = if self.accelerated { u32::MAX } else { 1 };
        let mut turns = Vec::new();
        for (played, m) in self.moves.iter().enumerate() {
            let ray = std::iter::successors(m.play(counts), |last| m.play(last));
            turns.extend((1..=most).zip(ray).map(|(times, after)| Turn { played, times, after }));
        }
        turns
    }

    pub fn move_of(&self, turn: &Turn) -> Move {
        self.moves[turn.played].named(&self.terms, turn.times)
    }

    pub fn turn_name(&self, turn: &Turn) -> String {
        self.move_of(turn).to_string()
    }

    pub fn position(&self, counts: &[u32]) -> Position {
        Position::new(&self.terms, counts)
    }

    /// How many layers `counts` lies below the start.
    pub fn level(&self, counts: &[u32]) -> i128 {
        let fall = |i: usize| i128::from(self.weights[i]) * (i128::from(self.start[i]) - i128::from(counts[i]));
        (0..self.terms.len()).map(fall).sum()
    }
}
