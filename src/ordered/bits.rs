//! A long run of bits that is read and written at any offset.

use fearless_simd::{Level, dispatch};

pub const WORD_BITS: usize = u64::BITS as usize;
/// With fewer whole words than this, choosing vector code costs more than it gains.
const FEWEST_WORDS_FOR_VECTORS: usize = 16;

/// Bit i is bit i % 64 of word i / 64. One more word follows the last, so that any 64 bits lie in two that exist.
pub struct BitRun(Vec<u64>);

/// The lowest `len` bits of a word, from 1 to 64.
#[inline(always)]
pub fn lowest(len: usize) -> u64 {
    u64::MAX >> (WORD_BITS - len)
}

/// The 64 bits that start `skipped` bits into `low`, and go on in `high`.
#[inline(always)]
fn straddling(low: u64, high: u64, skipped: usize) -> u64 {
    // In two steps, since a shift by 64 would overflow.
    low >> skipped | (high << 1) << (WORD_BITS - 1 - skipped)
}

impl BitRun {
    /// `len` zeros, which take no memory until they are written.
    pub fn zeros(len: usize) -> Self {
        Self(vec![0; len / WORD_BITS + 2])
    }

    /// The 64 bits from `at` on.
    #[inline(always)]
    pub fn word_at(&self, at: usize) -> u64 {
        let pair = &self.0[at / WORD_BITS..][..2];
        straddling(pair[0], pair[1], at % WORD_BITS)
    }

    /// Flips the bits from `at` on that are set in `bits`.
    #[inline(always)]
    pub fn flip(&mut self, at: usize, bits: u64) {
        let shifted = u128::from(bits) << (at % WORD_BITS);
        let pair = &mut self.0[at / WORD_BITS..][..2];
        pair[0] ^= shifted as u64;
        pair[1] ^= (shifted >> WORD_BITS) as u64;
    }

    /// ORs the `len` bits from `from` on into those from `to` on, which end before they begin.
    #[inline(always)]
    pub fn join(&mut self, to: usize, from: usize, len: usize) {
        let head = (WORD_BITS - to % WORD_BITS).min(len);
        self.0[to / WORD_BITS] |= (self.word_at(from) & lowest(head)) << (to % WORD_BITS);

        let first_whole = to / WORD_BITS + 1;
        let whole_words = (len - head) / WORD_BITS;
        let rest_from = from + head;
        if whole_words >= FEWEST_WORDS_FOR_VECTORS {
            dispatch!(Level::new(), _ => self.join_words(first_whole, rest_from, whole_words));
        } else {
            for word in 0..whole_words {
                self.0[first_whole + word] |= self.word_at(rest_from + word * WORD_BITS);
            }
        }

        let tail = (len - head) % WORD_BITS;
        if tail > 0 {
            self.0[first_whole + whole_words] |= self.word_at(rest_from + whole_words * WORD_BITS) & lowest(tail);
        }
    }

    /// ORs the bits from `from` on into so many `words` from the word `first` on.
    #[inline(always)]
    fn join_words(&mut self, first: usize, from: usize, words: usize) {
        let (targets, sources) = self.0.split_at_mut(from / WORD_BITS);
        let targets = &mut targets[first..first + words];
        for ((target, &low), &high) in targets.iter_mut().zip(&sources[..words]).zip(&sources[1..=words]) {
            *target |= straddling(low, high, from % WORD_BITS);
        }
    }
}
