//! Moves as people see them: printed, and found again from what a person types.

use std::collections::BTreeMap;
use std::fmt;

use super::phi;
use super::position::Position;
use crate::error::{Result, refuse};

/// What a player does in one turn. It prints as `1+2->3`, or as `1+2->3 x3` if it is played three times at once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    takes: Position,
    gives: Position,
    times: u64,
}

impl Move {
    pub(super) fn new(takes: Position, gives: Position, times: u64) -> Self {
        Self { takes, gives, times }
    }

    /// The pieces that leave the board each time it is played.
    pub fn takes(&self) -> &Position {
        &self.takes
    }

    /// The pieces that come in their place. There may be none, which prints as `0`.
    pub fn gives(&self) -> &Position {
        &self.gives
    }

    /// How often it is played in this turn: 1, unless play is accelerated.
    pub fn times(&self) -> u64 {
        self.times
    }

    /// The index among the `legal` moves of the one that `text` names.
    ///
    /// The text is a move as it prints, with its pieces in any order. What the move gives may be left out, unless
    /// several moves take the same pieces. So `1+2->3`, `2 1` and `1∧2 → 3` are one move, and `1^2 x3` is another.
    ///
    /// ```
    /// use zeckon::{Game, Move};
    ///
    /// let game = Game::fibonacci();
    /// let moves = game.moves(&game.position("1^2 2")?)?;
    /// let index = Move::find("2+1", moves.iter().map(|(legal, _)| legal))?;
    /// let (chosen, after) = &moves[index];
    /// assert_eq!(format!("{chosen} leaves {after}"), "1+2->3 leaves 1 3");
    /// # Ok::<(), zeckon::Error>(())
    /// ```
    pub fn find<'a>(text: &str, legal: impl IntoIterator<Item = &'a Move>) -> Result<usize> {
        let Some(typed) = TypedMove::parse(text) else { refuse!("'{text}' is not a move") };
        let mut found = None;
        for (index, candidate) in legal.into_iter().enumerate() {
            if !typed.names(candidate) {
                continue;
            }
            if found.is_some() {
                refuse!("'{text}' could be several moves; add -> and what it gives");
            }
            found = Some(index);
        }
        match found {
            Some(index) => Ok(index),
            None => refuse!("'{text}' is not legal here"),
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let once = format!("{}->{}", self.takes.to_half_move(), self.gives.to_half_move());
        if self.times == 1 { f.pad(&once) } else { f.pad(&format!("{once} x{}", self.times)) }
    }
}

/// A total at which a typed move is in play if it ever is, provided that it is written as a move.
pub(super) fn taken_total(text: &str) -> Option<u64> {
    let TypedSum(taken) = TypedMove::parse(text)?.takes;
    if taken.keys().any(|&term| phi::exponent(term).is_some()) {
        return Some(phi::LARGEST_N);
    }
    taken.into_iter().try_fold(0u64, |total, (term, count)| total.checked_add(term.checked_mul(count)?))
}

/// A move as a person types it.
struct TypedMove {
    takes: TypedSum,
    gives: Option<TypedSum>,
    times: u32,
}

impl TypedMove {
    fn parse(text: &str) -> Option<Self> {
        let plain = text.to_lowercase().replace('→', "->");
        let (body, times) = plain.split_once(['x', '×']).unwrap_or((&plain, "1"));
        let times = times.trim().parse().ok()?;
        Some(match body.split_once("->") {
            Some((takes, gives)) => {
                Self { takes: TypedSum::parse(takes)?, gives: Some(TypedSum::parse(gives)?), times }
            }
            None => Self { takes: TypedSum::parse(body)?, gives: None, times },
        })
    }

    fn names(&self, candidate: &Move) -> bool {
        u64::from(self.times) == candidate.times
            && self.takes.names(&candidate.takes)
            && self.gives.as_ref().is_none_or(|gives| gives.names(&candidate.gives))
    }
}

/// One side of a typed move: the count of each number in it, whether or not that is a term.
struct TypedSum(BTreeMap<u64, u64>);

impl TypedSum {
    fn parse(text: &str) -> Option<Self> {
        let mut counts = BTreeMap::new();
        for word in text.split(['+', ' ', '∧']).filter(|word| !word.is_empty()) {
            let (term, count) = word.split_once('^').unwrap_or((word, "1"));
            let term = phi::parse_label(term).or_else(|| term.parse::<u32>().ok().map(u64::from))?;
            let count: u32 = count.parse().ok()?;
            *counts.entry(term).or_insert(0) += u64::from(count);
        }
        Some(Self(counts))
    }

    fn names(&self, position: &Position) -> bool {
        const LONE_ZERO: &[(u64, u64)] = &[(0, 1)];
        let written = if position.pieces().is_empty() { LONE_ZERO } else { position.pieces() };
        self.0 == written.iter().copied().collect()
    }
}
