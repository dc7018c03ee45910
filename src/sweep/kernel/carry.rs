//! The move inside a row, for a whole word at once.
//!
//! Number the bits of a word from 0. The move inside a row leads from bit b to bit b - 1. Let A(b) be the OR of G over
//! all other children, and d(b) say whether the camp changes there. Then
//!
//! G(b) = (A(b) or G(b - 1)) xor d(b).
//!
//! The child of bit 0 lies in another word, and is counted in A(0); so G(-1) = 0.
//!
//! Let P(b) = d(0) xor ... xor d(b), and X(b) = G(b) xor P(b). There are three kinds of bit:
//!
//! | Bit | G(b) | X(b) |
//! |---|---|---|
//! | A(b) = 1 | not d(b) | not P(b - 1) |
//! | A(b) = 0 | G(b - 1) xor d(b) | X(b - 1) |
//! | of no position | 0 | P(b) |
//!
//! So each X(b) is either known at once, or a copy of the one below. The carries of an addition behave the same way:
//! the carry out of a bit is 1 where both summands have a 1, is 0 where neither has, and copies the carry in where
//! just one has. Let `generate` mark the bits whose X is known to be 1, and `propagate` those that copy. Then X is the
//! carries of `(generate | propagate) + generate`. At a bit that propagates, the sum is the complement of its carry.

use std::ops::{Add, BitAnd, BitOr, BitXor, Not};

/// A word, or a vector of words, whose addition wraps.
pub trait Word:
    Copy + Not<Output = Self> + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Add<Output = Self>
{
}

impl<W> Word for W where
    W: Copy + Not<Output = W> + BitAnd<Output = W> + BitOr<Output = W> + BitXor<Output = W> + Add<Output = W>
{
}

/// P, from the word of changes d.
pub fn running_parity(changes: u32) -> u32 {
    [1, 2, 4, 8, 16].iter().fold(changes, |parity, span| parity ^ parity << span)
}

/// G of a word, from A (`any`), P (`parity`) and the bits of no position. `shaders/sweep/settle.wgsl` has its twin.
#[inline(always)]
pub fn settle<W: Word>(any: W, parity: W, unused: W) -> W {
    let parity_below = parity + parity;
    let generate = (any & !parity_below & !unused) | (parity & unused);
    let propagate = !(any | unused);
    let sum = (generate | propagate) + generate;
    let carries = generate | (propagate & !sum);
    carries ^ parity
}

#[cfg(test)]
mod tests {
    use std::num::Wrapping;

    use super::*;

    fn bit_by_bit(any: u32, changes: u32, unused: u32) -> u32 {
        let mut word = 0;
        for bit in (0..32).map(|place| 1 << place).filter(|bit| unused & bit == 0) {
            let some_child = (any | word << 1) & bit;
            word |= some_child ^ (changes & bit);
        }
        word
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
                let settled = settle(Wrapping(any), Wrapping(running_parity(changes)), Wrapping(unused));
                assert_eq!(settled.0, bit_by_bit(any, changes, unused), "{any:#b} {changes:#b} {unused:#b}");
            }
        }
    }
}
