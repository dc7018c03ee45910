//! Moves as people see them: printed, and found again from what a person types.

use std::fmt;

use serde::{Serialize, Serializer};

use super::{Heap, Position, phi};
use crate::error::{Result, refuse};

/// What a player does in one turn. It prints as `1+2->3`, or as `1+2->3 x3` if it is played three times at once.
/// In the ordered game it prints as `2+1->1+2 at 4`, if the first of its two pieces is the fourth of the list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Move {
    takes: Position,
    gives: Position,
    times: u64,
    place: Option<usize>,
}

impl Move {
    pub(crate) fn new(takes: Position, gives: Position, times: u64) -> Self {
        Self { takes, gives, times, place: None }
    }

    /// The same move on a list, at a `place` from 1.
    pub(crate) fn at(self, place: usize) -> Self {
        Self { place: Some(place), ..self }
    }

    /// In the ordered game, where in the list the first piece that it takes stands, from 1.
    pub fn place(&self) -> Option<usize> {
        self.place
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
    /// In the ordered game the pieces must be in their order, and the place may be left out if there is only one.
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
        let mut named = legal.into_iter().enumerate().filter(|(_, candidate)| typed.names(candidate));
        let Some((index, _)) = named.next() else { refuse!("'{text}' is not legal here") };
        if let Some((_, other)) = named.next() {
            let remedy = if other.place.is_some() { "'at' and its place" } else { "-> and what it gives" };
            refuse!("'{text}' could be several moves; add {remedy}");
        }
        Ok(index)
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let once = format!("{}->{}", self.takes.to_half_move(), self.gives.to_half_move());
        match (self.place, self.times) {
            (Some(place), _) => f.pad(&format!("{once} at {place}")),
            (None, 1) => f.pad(&once),
            (None, times) => f.pad(&format!("{once} x{times}")),
        }
    }
}

impl Serialize for Move {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A total at which a typed move is in play if it ever is, provided that it is written as a move.
pub(crate) fn taken_total(text: &str) -> Option<u64> {
    let taken = TypedMove::parse(text)?.takes;
    if taken.iter().any(|heap| phi::exponent(heap.term).is_some()) {
        return Some(phi::LARGEST_N);
    }
    taken.into_iter().try_fold(0u64, |total, heap| total.checked_add(heap.term.checked_mul(heap.count)?))
}

/// A move as a person types it. Each side has the numbers in it with their counts, whether or not they are terms.
struct TypedMove {
    takes: Vec<Heap>,
    gives: Option<Vec<Heap>>,
    times: u32,
    place: Option<usize>,
}

impl TypedMove {
    fn parse(text: &str) -> Option<Self> {
        let plain = text.to_lowercase().replace('→', "->").replace('@', "at");
        let (plain, place) = match plain.split_once("at") {
            Some((before, place)) => (before, Some(place.trim().parse().ok()?)),
            None => (plain.as_str(), None),
        };
        let (body, times) = plain.split_once(['x', '×']).unwrap_or((plain, "1"));
        let times = times.trim().parse().ok()?;
        let (takes, gives) = match body.split_once("->") {
            Some((takes, gives)) => (takes, Some(parse_side(gives)?)),
            None => (body, None),
        };
        Some(Self { takes: parse_side(takes)?, gives, times, place })
    }

    fn names(&self, candidate: &Move) -> bool {
        let is_ordered = candidate.place.is_some();
        u64::from(self.times) == candidate.times
            && (self.place.is_none() || self.place == candidate.place)
            && side_names(&self.takes, &candidate.takes, is_ordered)
            && self.gives.as_ref().is_none_or(|gives| side_names(gives, &candidate.gives, is_ordered))
    }
}

fn parse_side(text: &str) -> Option<Vec<Heap>> {
    let number = |word: &str| word.parse::<u32>().map(u64::from);
    let term = |word: &str| phi::parse_label(word).map_or_else(|| number(word), Ok);
    let words = text.split(['+', ' ', '∧']).filter(|word| !word.is_empty());
    words.map(|word| Heap::parse(word, term, number).ok()).collect()
}

fn side_names(side: &[Heap], position: &Position, is_ordered: bool) -> bool {
    const LONE_ZERO: &[(u64, u64)] = &[(0, 1)];
    let typed = Position::of_list(side);
    if position.pieces().is_empty() {
        return typed.pieces() == LONE_ZERO;
    }
    if is_ordered { typed == *position } else { typed.pieces() == position.pieces() }
}
