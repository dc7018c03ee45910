//! Who sits where, and what it means for one side to win.

use std::fmt;
use std::str::FromStr;

use crate::error::refuse;
use crate::{Error, Result};

/// The side of each seat, in the order of play: `AB` is two players, `AAAABB` two alliances.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seating(Vec<u8>);

impl Seating {
    /// `count` players, each alone.
    pub fn players(count: usize) -> Result<Self> {
        if !(2..=26).contains(&count) {
            refuse!("a game has 2 to 26 players, not {count}");
        }
        Ok(Self((1..=count as u8).collect()))
    }

    /// The side of each seat, numbered by its letter (A = 1).
    pub fn seats(&self) -> &[u8] {
        &self.0
    }

    /// The index of the seat that people number `to_move`.
    pub(crate) fn seat(&self, to_move: usize) -> Result<usize> {
        if !(1..=self.0.len()).contains(&to_move) {
            refuse!("there is no seat {to_move}; the seats of {self} are 1 to {}", self.0.len());
        }
        Ok(to_move - 1)
    }

    /// The sides, each once, in the order of their first seats.
    pub(crate) fn sides(&self) -> Vec<u8> {
        let first = |&(seat, side): &(usize, &u8)| !self.0[..seat].contains(side);
        self.0.iter().enumerate().filter(first).map(|(_, &side)| side).collect()
    }

    /// The contests that decide the game: one for two sides, else one for each side.
    pub(crate) fn contests(&self) -> Vec<Contest> {
        let mut sides = self.sides();
        let rival = if sides.len() == 2 { sides.pop() } else { None };
        sides.into_iter().map(|side| Contest::new(&self.0, side, rival)).collect()
    }
}

impl Default for Seating {
    fn default() -> Self {
        Self(vec![1, 2])
    }
}

impl fmt::Display for Seating {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|side| write!(f, "{}", char::from(b'@' + side)))
    }
}

impl FromStr for Seating {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let word = text.trim().to_ascii_uppercase();
        if !word.bytes().all(|letter| letter.is_ascii_uppercase()) || !(2..=26).contains(&word.len()) {
            refuse!("'{text}' is not a seating; write 2 to 26 letters, one for each seat, such as AAAABB");
        }
        let seating = Self(word.bytes().map(|letter| letter - b'@').collect());
        if seating.sides().len() < 2 {
            refuse!("the seating {word} has only one alliance; give some seat another letter, as in AAB");
        }
        Ok(seating)
    }
}

/// One side against all other seats together.
///
/// Let G(t) mean that, with seat t to move, the camp of seat t - 1 wins. Then
///
/// G(t) = (some child has G(t + 1)) xor (seats t - 1 and t are in different camps),
///
/// and where no move is left G(t) is true, or false under misère. G repeats with the pattern of changes of camp, so
/// a position needs one bit for each seat of that period. For two players that is one bit: the position is losing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contest {
    pub side: u8,
    /// The other side, if there is only one.
    pub rival: Option<u8>,
    pub period: usize,
    /// Bit t: seats t - 1 and t are in different camps.
    pub changes: u32,
    members: Vec<bool>,
}

impl Contest {
    fn new(seats: &[u8], side: u8, rival: Option<u8>) -> Self {
        let members: Vec<bool> = seats.iter().map(|&seat| seat == side).collect();
        let p = members.len();
        let change = |t: usize| members[(t + p - 1) % p] != members[t % p];
        let period = (1..p).find(|d| (0..p).all(|t| change(t) == change(t + d))).unwrap_or(p);
        let changes = (0..period).map(|t| u32::from(change(t)) << t).sum();
        Self { side, rival, period, changes, members }
    }

    /// G of a position with moves, from the OR of its children's G.
    #[inline]
    pub fn settle(&self, children: u32) -> u32 {
        (children >> 1 | (children & 1) << (self.period - 1)) ^ self.changes
    }

    /// G of a position with no move.
    pub fn end(&self, misere: bool) -> u32 {
        if misere { 0 } else { (1 << self.period) - 1 }
    }

    /// Whether `side` wins a position of value `g` with `seat` (from 0) to move.
    pub fn side_wins(&self, g: u32, seat: usize) -> bool {
        let before = self.members[(seat + self.members.len() - 1) % self.members.len()];
        (g >> (seat % self.period) & 1 == 1) == before
    }

    /// The side that this contest proves the winner, if any.
    pub fn winner(&self, g: u32, seat: usize) -> Option<u8> {
        if self.side_wins(g, seat) { Some(self.side) } else { self.rival }
    }
}
