//! The ordered game (arXiv:2508.20222): the Fibonacci game on a list, whose moves take two neighbours.
//!
//! ```text
//! F(i), F(i+1) -> F(i+2)        1, 1 -> 2        F(i), F(i) -> F(i-2), F(i+1)
//! x, y -> y, x   if x > y                              2, 2 -> 1, 3
//! ```
//!
//! So two neighbours have at most one move, and each place in the list where they stand is a move of its own.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{Playable, Turn};
use crate::error::{Result, refuse};
use crate::game::notation::{Heap, Move, Position};

/// Up to here an `f64` holds the number of lists.
const LARGEST_N: u64 = 1000;

/// The ordered game from one start. A list holds the index of the term of each piece.
#[derive(Clone)]
pub struct OrderedRules {
    pub n: u64,
    pub terms: Vec<u64>,
    pub start: Vec<u32>,
    pub misere: bool,
    /// By the left and the right piece: what their move gives, or nothing if they have none.
    given: Vec<Vec<Vec<u32>>>,
}

/// All lists of a total, and their moves.
pub struct OrderedSize {
    pub positions: BigUint,
    pub moves: BigUint,
}

impl OrderedSize {
    pub fn approximate_positions(&self) -> f64 {
        self.positions.to_f64().unwrap_or(f64::INFINITY)
    }

    pub fn approximate_moves(&self) -> f64 {
        self.moves.to_f64().unwrap_or(f64::INFINITY)
    }
}

fn given_for(left: u32, right: u32) -> Vec<u32> {
    match (left, right) {
        (0, 0) => vec![1],
        _ if left == right => vec![left.saturating_sub(2), left + 1],
        _ if left + 1 == right => vec![right + 1],
        _ if left > right => vec![right, left],
        _ => Vec::new(),
    }
}

impl OrderedRules {
    /// `terms` are the Fibonacci numbers up to the total of `start`.
    pub(crate) fn on_terms(terms: Vec<u64>, start: &Position, misere: bool) -> Result<Self> {
        let n = start.total();
        if !(1..=LARGEST_N).contains(&n) {
            refuse!("the ordered game takes an n from 1 to {LARGEST_N}, not {n}");
        }
        let indices = 0..terms.len() as u32;
        let given = indices.clone().map(|left| indices.clone().map(|right| given_for(left, right)).collect()).collect();
        let mut rules = Self { n, terms, start: Vec::new(), misere, given };
        rules.start = rules.state_of(start)?;
        Ok(rules)
    }

    /// What the move on two neighbours gives, if they have one.
    #[inline]
    pub fn pair_move(&self, left: u32, right: u32) -> Option<&[u32]> {
        let given = &self.given[left as usize][right as usize];
        if given.is_empty() { None } else { Some(given) }
    }

    /// The places, from 0, of the pieces of `list` that have a move with the next.
    pub fn places(&self, list: &[u32]) -> impl Iterator<Item = usize> {
        (1..list.len()).filter(|&right| self.pair_move(list[right - 1], list[right]).is_some()).map(|right| right - 1)
    }

    /// Plays the move at one of the [`Self::places`].
    pub fn play(&self, list: &mut Vec<u32>, place: usize) {
        let given = self.pair_move(list[place], list[place + 1]).expect("the move is legal");
        list.splice(place..place + 2, given.iter().copied());
    }

    /// Whether play starts from n ones, and so reaches every list.
    pub fn starts_from_ones(&self) -> bool {
        self.start.len() as u64 == self.n
    }

    /// The pairs of neighbours that have a move and that n can pay for, by the larger of their pieces.
    pub fn pairs(&self) -> Vec<[u32; 2]> {
        let indices = 0..self.terms.len() as u32;
        let mut pairs: Vec<[u32; 2]> =
            indices.clone().flat_map(|left| indices.clone().map(move |right| [left, right])).collect();
        pairs.retain(|&[left, right]| self.pair_move(left, right).is_some() && self.value(&[left, right]) <= self.n);
        pairs.sort_by_key(|&[left, right]| left.max(right));
        pairs
    }

    fn value(&self, list: &[u32]) -> u64 {
        list.iter().map(|&piece| self.terms[piece as usize]).sum()
    }

    /// The move on one of the [`Self::pairs`], wherever they stand.
    pub fn named(&self, [left, right]: [u32; 2]) -> Move {
        let given = self.pair_move(left, right).expect("the pair has a move");
        Move::new(self.position(&[left, right]), self.position(given), 1)
    }

    /// The size of the game from n ones. A list is a shorter one and a last piece, and its moves are those of the
    /// shorter one, and perhaps one on its last two pieces.
    pub fn size(&self) -> OrderedSize {
        let pair_values: Vec<u64> = self.pairs().iter().map(|pair| self.value(pair)).collect();
        let mut lists = vec![BigUint::from(1u8)];
        let mut moves = vec![BigUint::ZERO];
        for value in 1..=self.n {
            let less = |table: &[BigUint], parts: &[u64]| -> BigUint {
                parts.iter().filter_map(|&part| Some(&table[value.checked_sub(part)? as usize])).sum()
            };
            moves.push(less(&moves, &self.terms) + less(&lists, &pair_values));
            lists.push(less(&lists, &self.terms));
        }
        OrderedSize { positions: lists.swap_remove(self.n as usize), moves: moves.swap_remove(self.n as usize) }
    }
}

impl Playable for OrderedRules {
    fn start(&self) -> &[u32] {
        &self.start
    }

    fn is_misere(&self) -> bool {
        self.misere
    }

    fn turns(&self, list: &[u32]) -> Vec<Turn> {
        let turn = |place| {
            let mut after = list.to_vec();
            self.play(&mut after, place);
            Turn { played: place, times: 1, after }
        };
        self.places(list).map(turn).collect()
    }

    fn turn_count(&self, list: &[u32]) -> u64 {
        self.places(list).count() as u64
    }

    fn move_of(&self, list: &[u32], turn: &Turn) -> Move {
        self.named([list[turn.played], list[turn.played + 1]]).at(turn.played + 1)
    }

    fn position(&self, list: &[u32]) -> Position {
        let heaps: Vec<Heap> = list.iter().map(|&piece| Heap { term: self.terms[piece as usize], count: 1 }).collect();
        Position::of_list(&heaps)
    }

    fn state_of(&self, position: &Position) -> Result<Vec<u32>> {
        // This refuses a piece that is no term.
        position.counts(&self.terms)?;
        let mut list = Vec::new();
        for &(term, count) in position.in_order() {
            let piece = self.terms.partition_point(|&smaller| smaller < term) as u32;
            list.extend(std::iter::repeat_n(piece, count as usize));
        }
        Ok(list)
    }
}
