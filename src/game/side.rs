//! Sides: lone players and alliances.

use std::fmt;

use serde::{Deserialize, Deserializer, Serializer};

/// A lone player, or an alliance of seats. It prints as its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Side(u8);

impl Side {
    /// The side of letter A. With two players, it is player 1.
    pub const A: Self = Self(1);
    /// The side of letter B. With two players, it is player 2.
    pub const B: Self = Self(2);

    pub(super) fn numbered(number: u8) -> Self {
        Self(number)
    }

    /// The place of its letter in the alphabet: A = 1.
    pub fn number(self) -> u8 {
        self.0
    }

    /// The letter of its seats in a seating.
    pub fn letter(self) -> char {
        char::from(b'A' + self.0 - 1)
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Default for Side {
    fn default() -> Self {
        Self::A
    }
}

/// For serde's attribute `with`: in a record, a winner is the number of its side, or 0 for nobody.
pub struct Winner;

impl Winner {
    pub fn serialize<S: Serializer>(winner: &Option<Side>, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(winner.map_or(0, Side::number))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Side>, D::Error> {
        u8::deserialize(deserializer).map(|number| (number > 0).then_some(Side(number)))
    }
}
