//! The move inside a row, for a whole word at once.
//!
//! Every other move leads to a row that is solved already. This one leads to the neighbouring bit of the same row, so
//! each bit must wait for the one before. An adder has the same trouble with its carries, and has solved it in
//! hardware. This file turns the one problem into the other.
//!
//! # The recurrence
//!
//! Number the bits of a word from 0. They are laid out so that the move leads from bit b to bit b - 1. Let G(b) be the
//! value of a position ([`crate::game::Contest`]), A(b) the OR of G over all its other children, and d(b) say whether
//! the camp changes there. Then
//!
//! G(b) = (A(b) or G(b - 1)) xor d(b).
//!
//! The child of bit 0 lies in another word, and the caller counts it in A(0); so G(-1) = 0. For two players d is always
//! 1 and G means "losing", and this says that a position loses unless some child does. With alliances a position
//! has a G for each seat to move, and the move passes the turn. So a row is stored skewed, with the next seat's G in
//! each next bit ([`Board`](crate::engines::sweep::layout::Board)), and d follows the seating along the word.
//!
//! # From flipping to copying
//!
//! Where A(b) = 0, G(b) is G(b - 1) flipped by d(b). The flips are known in advance, so take them out: let
//! P(b) = d(0) xor ... xor d(b), with P(-1) = 0, and X(b) = G(b) xor P(b). There are three kinds of bit:
//!
//! | Bit | G(b) | X(b) |
//! |---|---|---|
//! | A(b) = 1 | not d(b) | not P(b - 1) |
//! | A(b) = 0 | G(b - 1) xor d(b) | X(b - 1) |
//! | of no position | 0 | P(b) |
//!
//! So each X(b) is either known at once, or a copy of the one below. Bits of no position need their own case: in
//! standard play they lie below the row's last position, which must read a G of 0 from them.
//!
//! # From copying to adding
//!
//! The carries of an addition behave the same way: the carry out of a bit is 1 where both summands have a 1, is 0 where
//! neither has, and copies the carry in where just one has. Let `generate` mark the bits whose X is known to be 1, and
//! `kill` those whose X is known to be 0. Then X(b) is the carry out of bit b in `!kill + generate`.
//!
//! A processor shows the sum and not the carries. But where just one summand has a 1, the sum is the complement of the
//! carry, and the complement of this sum is `kill - generate`. So X is that difference at the bits that copy, and
//! G = X xor P.
//!
//! # An example
//!
//! Two players, and eight positions of which only bits 2 and 5 have a losing child in another row:
//!
//! ```text
//! bit                     7 6 5 4 3 2 1 0
//! A                       0 0 1 0 0 1 0 0
//! P                       0 1 0 1 0 1 0 1
//! generate                0 0 0 0 0 1 0 0
//! !kill                   1 1 0 1 1 1 1 1
//! their sum               1 1 1 0 0 0 1 1
//! X, the carries          0 0 0 1 1 1 0 0
//! G = X xor P             0 1 0 0 1 0 0 1
//! ```
//!
//! Losses alternate from bit 0 up. Bit 2 would be the next, but wins: it starts a carry, which shifts the alternation
//! by one. Bit 5 stops that carry, and so shifts it back.

use std::ops::{BitAnd, BitOr, BitXor, Not, Sub};

/// A word, or a vector of words, whose subtraction wraps.
pub trait Word: Copy + Not<Output = Self> + Sub<Output = Self>
where
    Self: BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>,
{
}

impl<W> Word for W where
    W: Copy + Not<Output = W> + BitAnd<Output = W> + BitOr<Output = W> + BitXor<Output = W> + Sub<Output = W>
{
}

/// P, from the word of changes d.
pub fn running_parity(changes: u32) -> u32 {
    let mut parity = changes;
    // Each bit holds the parity of the `span` bits that end with it, and each round doubles that.
    for span in [1, 2, 4, 8, 16] {
        parity ^= parity << span;
    }
    parity
}

/// X at each bit of a word, if it does not copy: from P (`parity`) and the bits of no position.
pub fn known_bits(parity: u32, unused: u32) -> u32 {
    (!(parity << 1) & !unused) | (parity & unused)
}

/// G of a word, from the `stops` (the bits that do not copy), their [`known_bits`] and P.
/// `shaders/sweep/settle.wgsl` has its twin.
#[inline(always)]
pub fn settle<W: Word>(stops: W, known: W, parity: W) -> W {
    let generate = stops & known;
    let kill = stops & !known;
    let carries = generate | (!stops & (kill - generate));
    carries ^ parity
}

#[cfg(test)]
mod tests {
    use std::num::Wrapping;

    use super::*;

    fn at_once(any: u32, parity: u32, unused: u32) -> u32 {
        settle(Wrapping(any | unused), Wrapping(known_bits(parity, unused)), Wrapping(parity)).0
    }

    fn bit_by_bit(any: u32, changes: u32, unused: u32) -> u32 {
        let mut word = 0;
        for bit in (0..32).map(|place| 1 << place).filter(|bit| unused & bit == 0) {
            let some_child = (any | word << 1) & bit;
            word |= some_child ^ (changes & bit);
        }
        word
    }

    #[test]
    fn the_example_comes_out_as_shown() {
        let parity = running_parity(u32::MAX);
        assert_eq!(parity & 0xff, 0b0101_0101);
        assert_eq!(at_once(0b0010_0100, parity, !0xff), 0b0100_1001);
    }

    /// Every case of 7 neighbouring bits, at the bottom, middle and top of a word, amid bits that copy and bits that
    /// do not. A bit depends on nothing but itself, P and X below it, so these show every transition many times over.
    #[test]
    fn the_addition_equals_the_recurrence_in_every_case() {
        const SPAN: u32 = 7;
        const FIELD: u32 = (1 << SPAN) - 1;
        for (place, background) in [(0, 0), (13, 0), (13, u32::MAX), (32 - SPAN, 0x0000_0100)] {
            for case in 0..1 << (3 * SPAN) {
                let field = |index: u32| (case >> (index * SPAN) & FIELD) << place;
                let around = background & !(FIELD << place);
                let any = field(0) | around;
                let changes = field(1) | (0x9249_2492 & !(FIELD << place));
                let unused = field(2);
                let settled = at_once(any, running_parity(changes), unused);
                assert_eq!(settled, bit_by_bit(any, changes, unused), "{any:#b} {changes:#b} {unused:#b}");
            }
        }
    }
}
