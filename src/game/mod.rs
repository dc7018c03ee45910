//! The mathematics: terms, moves, variants, seatings, positions, the monovariant, counting and ranking.
//!
//! A [`Game`] names a family of games. At one total n it becomes [`Rules`]: plain lists of terms and of
//! (take, give) vectors, which are all that any engine knows of it.

pub mod census;
mod contest;
mod cycle;
mod monovariant;
mod move_pattern;
mod move_vector;
mod nacci;
mod named_move;
mod notation;
mod position;
pub mod rank;
mod rule_file;
mod rules;
mod seating;
mod side;
mod variant;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

pub use contest::Contest;
pub use move_vector::{MoveVector, value};
pub use named_move::Move;
pub use notation::whole_number;
pub use position::Position;
pub use rule_file::{MAX_RULE_FILE_BYTES, RuleFile};
pub use rules::{Rules, Turn};
pub use seating::Seating;
pub use side::Side;
pub use variant::Variant;

use crate::error::refuse;
use crate::{Error, Result};

/// The largest total of a position. It leaves every count room for a guard bit in 32.
pub const MAX_TOTAL: u64 = 1_000_000_000;

/// A game: its terms and moves, a [`Variant`], and whether the last mover wins or loses.
#[derive(Clone, Debug, PartialEq)]
pub struct Game {
    family: Family,
    variant: Variant,
    misere: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Family {
    Nacci { c: u32, k: u32 },
    File(Arc<RuleFile>),
}

impl Game {
    /// The largest total of a position.
    pub const MAX_TOTAL: u64 = MAX_TOTAL;

    /// The largest rule file that [`Game::from_rules`] reads.
    pub const MAX_RULE_FILE_BYTES: usize = MAX_RULE_FILE_BYTES;

    /// The Zeckendorf game on 1, 2, 3, 5, 8, ...
    pub fn fibonacci() -> Self {
        Self::of(Family::Nacci { c: 1, k: 1 })
    }

    /// The game on 1, 2, 4, 7, 13, ...
    pub fn tribonacci() -> Self {
        Self::of(Family::Nacci { c: 1, k: 2 })
    }

    /// The (c,k)-nacci game, in which each term is c times the sum of the k + 1 before it.
    pub fn nacci(c: u64, k: u64) -> Result<Self> {
        if !(1..=MAX_TOTAL).contains(&c) || !(1..=MAX_TOTAL).contains(&k) {
            refuse!("c and k must be from 1 to {MAX_TOTAL}, not ({c},{k}); Fibonacci is 1,1 and Tribonacci 1,2");
        }
        Ok(Self::of(Family::Nacci { c: c as u32, k: k as u32 }))
    }

    /// The game that the text of a rule file describes.
    pub fn from_rules(text: &str) -> Result<Self> {
        Ok(Self::of(Family::File(Arc::new(RuleFile::parse(text)?))))
    }

    fn of(family: Family) -> Self {
        Self { family, variant: Variant::Standard, misere: false }
    }

    /// The same game, played as `variant`.
    pub fn with_variant(self, variant: Variant) -> Self {
        Self { variant, ..self }
    }

    /// The same game, lost by the last mover if `misere` is true.
    pub fn with_misere(self, misere: bool) -> Self {
        Self { misere, ..self }
    }

    /// How the game is played.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// Whether the last mover loses.
    pub fn is_misere(&self) -> bool {
        self.misere
    }

    /// (c, k), unless the game comes from a rule file.
    pub fn parameters(&self) -> Option<(u64, u64)> {
        match self.family {
            Family::Nacci { c, k } => Some((c.into(), k.into())),
            Family::File(_) => None,
        }
    }

    /// The position that play for `n` starts from: n ones or, reversed, the decomposition of n.
    pub fn start(&self, n: u64) -> Result<Position> {
        position::check_total(n)?;
        match self.variant {
            Variant::Reversed => self.decomposition(n),
            _ => Ok(Position::new(&[1], &[n as u32])),
        }
    }

    /// The greedy decomposition of `n` into terms.
    pub fn decomposition(&self, n: u64) -> Result<Position> {
        let terms = self.terms(n)?;
        Ok(Position::new(&terms, &position::greedy(&terms, n)))
    }

    /// Reads a position such as `1^3 2 5^2`, `1+1+1+2+5+5`, `F_1^3 F_2 F_4^2` or `counts:3,1,0,2`. A bare integer is
    /// that many ones, and `{}` is the empty board.
    pub fn position(&self, text: &str) -> Result<Position> {
        notation::parse(self, text)
    }

    /// Each legal move at `position`, and where it leads.
    pub fn moves(&self, position: &Position) -> Result<Vec<(Move, Position)>> {
        let rules = Rules::new(self, position)?;
        let turns = rules.turns(&rules.start);
        Ok(turns.iter().map(|turn| (rules.move_of(turn), rules.position(&turn.after))).collect())
    }

    /// The terms from 1 up to `n`.
    pub fn terms_up_to(&self, n: u64) -> Result<Vec<u64>> {
        position::check_total(n)?;
        self.terms(n)
    }

    /// The terms up to `n`. The empty board still has a count of ones.
    pub(crate) fn terms(&self, n: u64) -> Result<Vec<u64>> {
        let n = n.max(1);
        position::check_total(n)?;
        match &self.family {
            Family::Nacci { c, k } => Ok(nacci::terms(*c, *k, n)),
            Family::File(file) => file.terms(n),
        }
    }

    /// The first terms, as far as any position can reach.
    pub(crate) fn known_terms(&self) -> Vec<u64> {
        match &self.family {
            Family::Nacci { c, k } => nacci::terms(*c, *k, MAX_TOTAL),
            Family::File(file) => file.known_terms(),
        }
    }

    /// The text of the rule file, if the game comes from one.
    pub fn rule_text(&self) -> Option<&str> {
        match &self.family {
            Family::Nacci { .. } => None,
            Family::File(file) => Some(&file.text),
        }
    }
}

/// `c,k`, or the name in the rule file.
impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.family {
            Family::Nacci { c, k } => write!(f, "{c},{k}"),
            Family::File(file) => f.write_str(&file.name),
        }
    }
}

/// Reads `fibonacci`, `tribonacci` or `C,K`, in any letter case, with or without spaces and parentheses.
impl FromStr for Game {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = text.to_lowercase().replace(['(', ')'], " ");
        let number = |part: &str| part.trim().parse::<u64>().ok();
        match plain.trim() {
            "fibonacci" => Ok(Self::fibonacci()),
            "tribonacci" => Ok(Self::tribonacci()),
            pair => match pair.split_once(',').and_then(|(c, k)| number(c).zip(number(k))) {
                Some((c, k)) => Self::nacci(c, k),
                None => refuse!("'{text}' is not a game; write fibonacci, tribonacci, or C,K such as 3,2"),
            },
        }
    }
}

#[cfg(test)]
mod tests;
