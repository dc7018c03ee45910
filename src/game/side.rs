//! Sides: lone players and alliances.

use std::fmt;

/// A lone player, or an alliance of seats. It prints as its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Side(u8);

impl Side {
    pub(super) fn numbered(number: u8) -> Self {
        Self(number)
    }

    /// The place of its letter in the alphabet: A = 1.
    pub fn number(self) -> u8 {
        self.0
    }

    pub(super) fn letter(self) -> char {
        char::from(b'A' + self.0 - 1)
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
