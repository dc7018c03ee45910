//! The losing positions of a standard (c,k) game in a sorted list, for studies that play millions of moves.

use zeckon::{Game, Move, Options, Position, PositionKind, Request, Result, Selection, Solver};

/// A position, with a field of bits for each count, the ones lowest. So keys rise in the order of a list of positions.
pub type Key = u128;

/// The top bit of each field stays clear. A subtraction that is too large borrows it.
const FIELD_BITS: usize = 10;
const MOST_TERMS: usize = Key::BITS as usize / FIELD_BITS;
/// The geometric series gives a 1 in each field, which is then moved to its top.
const TOP_BITS: Key = (((1 << (FIELD_BITS * MOST_TERMS)) - 1) / ((1 << FIELD_BITS) - 1)) << (FIELD_BITS - 1);
/// No game has more terms up to here, and no count fills its field.
pub const LARGEST_N: u64 = 375;

pub struct PackedMove {
    /// By term.
    pub taken: Vec<u64>,
    pub given: Vec<u64>,
    taken_key: Key,
    given_key: Key,
}

pub struct LosingPositions {
    pub terms: Vec<u64>,
    pub moves: Vec<PackedMove>,
    pub keys: Vec<Key>,
}

fn key_of(counts: impl IntoIterator<Item = u64>) -> Key {
    (0..).zip(counts).map(|(term, count)| Key::from(count) << (FIELD_BITS * term)).sum()
}

/// The most pieces of one term other than 1.
pub fn largest_pile(key: Key) -> u64 {
    (1..MOST_TERMS).map(|term| (key >> (FIELD_BITS * term)) as u64 % (1 << FIELD_BITS)).fold(0, u64::max)
}

impl PackedMove {
    fn new(played: &Move, terms: &[u64]) -> Self {
        let counts = |position: &Position| {
            let count = |term: &u64| position.pieces().iter().find(|(piece, _)| piece == term).map_or(0, |heap| heap.1);
            terms.iter().map(count).collect::<Vec<u64>>()
        };
        let taken = counts(played.takes());
        let given = counts(played.gives());
        Self { taken_key: key_of(taken.clone()), given_key: key_of(given.clone()), taken, given }
    }

    /// Where it leads, if it is legal.
    pub fn play(&self, key: Key) -> Option<Key> {
        let is_legal = ((key | TOP_BITS) - self.taken_key) & TOP_BITS == TOP_BITS;
        is_legal.then(|| key - self.taken_key + self.given_key)
    }
}

impl LosingPositions {
    pub fn find(game: &Game, n: u64) -> Result<Self> {
        let request = Request::new(game.clone(), n)?;
        let terms = request.terms()?;
        let mut selection = Selection::default();
        selection.only = Some(PositionKind::Losing);
        let mut keys = Vec::new();
        Solver::new(Options::default())?.positions(&request, &selection, |entry| {
            keys.push(key_of(entry.counts().iter().map(|&count| count.into())));
            Ok(())
        })?;
        Ok(Self { moves: all_moves(game, &terms)?, terms, keys })
    }
}

/// The moves among `terms`. All are legal where there is plenty of each.
fn all_moves(game: &Game, terms: &[u64]) -> Result<Vec<PackedMove>> {
    let plenty: Vec<String> = terms.iter().map(|term| format!("{term}^{LARGEST_N}")).collect();
    let moves = game.moves(&game.position(&plenty.join(" "))?)?.into_iter().map(|(played, _)| played);
    let is_in_play = |played: &Move| played.gives().pieces().iter().all(|(term, _)| terms.contains(term));
    Ok(moves.filter(is_in_play).map(|played| PackedMove::new(&played, terms)).collect())
}
