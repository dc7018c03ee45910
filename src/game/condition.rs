//! Conditions on a position, such as `s1<=3`, `s2%3=0`, `s1<s2`, `layer<10` and `s4..=0`.

use std::fmt;
use std::num::{NonZeroU32, NonZeroUsize};
use std::str::FromStr;

use crate::error::{Error, Result, refuse};
use crate::text::number::has_numbers_side_by_side;

/// A number that every position has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// The count of the term with this index, from 0.
    Count(usize),
    Layer,
    Pieces,
    /// The sum of the pieces.
    Total,
    Constant(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    Unequal,
    Below,
    AtMost,
    Above,
    AtLeast,
}

/// Every spelling of each relation. The first is how it prints.
const SIGNS: [(&str, Relation); 10] = [
    ("!=", Relation::Unequal),
    ("<=", Relation::AtMost),
    (">=", Relation::AtLeast),
    ("≠", Relation::Unequal),
    ("≤", Relation::AtMost),
    ("≥", Relation::AtLeast),
    ("<", Relation::Below),
    (">", Relation::Above),
    ("=", Relation::Equal),
    ("==", Relation::Equal),
];

/// A test of a position: two of `s1`, `s2`, ..., `layer`, `pieces` and a number, with `=`, `!=`, `<`, `<=`, `>` or `>=`
/// between them.
///
/// The left one may be taken modulo a number, as in `s2%3=0`. And `s4..` stands for s4 and each later count
/// of the game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    pub(super) left: Quantity,
    /// Whether it also holds with each later count in place of `left`.
    pub(super) runs_on: bool,
    pub(super) modulus: Option<NonZeroU32>,
    pub(super) relation: Relation,
    pub(super) right: Quantity,
}

impl Quantity {
    fn is_constant(self) -> bool {
        matches!(self, Self::Constant(_))
    }

    fn parse(word: &str) -> Option<Self> {
        Some(match word {
            "layer" => Self::Layer,
            "pieces" => Self::Pieces,
            _ if word.starts_with('s') => Self::Count(term_named(word)?),
            _ => Self::Constant(word.parse().ok()?),
        })
    }
}

/// The index of the term whose count is called `name`: 0 for `s1`.
pub fn term_named(name: &str) -> Option<usize> {
    let number: NonZeroUsize = name.strip_prefix('s')?.parse().ok()?;
    Some(number.get() - 1)
}

impl Relation {
    pub fn holds(self, left: i128, right: i128) -> bool {
        match self {
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::Below => left < right,
            Self::AtMost => left <= right,
            Self::Above => left > right,
            Self::AtLeast => left >= right,
        }
    }
}

impl Condition {
    pub(super) fn new(left: Quantity, relation: Relation, right: u64) -> Self {
        Self { left, runs_on: false, modulus: None, relation, right: Quantity::Constant(right) }
    }

    /// The terms whose counts it names. The first of `s9..` is not among them, since that may well be out of play.
    pub(super) fn named_terms(&self) -> impl Iterator<Item = usize> + use<> {
        let left = if self.runs_on { None } else { Some(self.left) };
        left.into_iter().chain([self.right]).filter_map(|quantity| match quantity {
            Quantity::Count(term) => Some(term),
            _ => None,
        })
    }

    /// The same without `..`, in a game of so many `terms`. Its first count is tested even if it is out of play.
    pub(super) fn written_out(&self, terms: usize) -> Vec<Self> {
        match self.left {
            Quantity::Count(first) if self.runs_on => {
                let last = first.max(terms - 1);
                (first..=last).map(|term| Self { left: Quantity::Count(term), runs_on: false, ..*self }).collect()
            }
            _ => vec![self.clone()],
        }
    }

    /// Whether it says that the count of `term` is one number.
    pub(super) fn fixes(&self, term: usize) -> bool {
        let is_equation = self.modulus.is_none() && self.relation == Relation::Equal;
        let sides = [self.left, self.right];
        is_equation && sides.contains(&Quantity::Count(term)) && sides.into_iter().any(Quantity::is_constant)
    }

    /// `plain` has no spaces and no capitals.
    fn parse_plain(plain: &str) -> Option<Self> {
        let is_of_a_sign = |character| SIGNS.iter().any(|(sign, _)| sign.contains(character));
        let (left, rest) = plain.split_at(plain.find(is_of_a_sign)?);
        let (sign, right) = rest.split_at(rest.find(|character| !is_of_a_sign(character))?);
        let &(_, relation) = SIGNS.iter().find(|(spelling, _)| *spelling == sign)?;
        let (left, modulus) = match left.split_once('%') {
            Some((left, modulus)) => (left, Some(modulus.parse().ok()?)),
            None => (left, None),
        };
        let runs_on = left.ends_with("..");
        let left = Quantity::parse(left.strip_suffix("..").unwrap_or(left))?;
        let right = Quantity::parse(right)?;

        let says_something = !left.is_constant() || !right.is_constant();
        let runs_over_counts = !runs_on || matches!(left, Quantity::Count(_));
        let has_plain_remainder = modulus.is_none() || right.is_constant();
        let condition = Self { left, runs_on, modulus, relation, right };
        (says_something && runs_over_counts && has_plain_remainder).then_some(condition)
    }
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain: String = text.to_lowercase().split_whitespace().collect();
        match Self::parse_plain(&plain) {
            Some(condition) if !has_numbers_side_by_side(text) => Ok(condition),
            _ => refuse!("'{text}' is not a condition; write one such as s1<=3, s2%3=0, s1<s2, layer<10 or s4..=0"),
        }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Count(term) => write!(f, "s{}", term + 1),
            Self::Layer => f.write_str("layer"),
            Self::Pieces => f.write_str("pieces"),
            Self::Total => f.write_str("total"),
            Self::Constant(number) => write!(f, "{number}"),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.left)?;
        if self.runs_on {
            f.write_str("..")?;
        }
        if let Some(modulus) = self.modulus {
            write!(f, "%{modulus}")?;
        }
        let (sign, _) = SIGNS.iter().find(|(_, relation)| *relation == self.relation).expect("it has a sign");
        write!(f, "{sign}{}", self.right)
    }
}
