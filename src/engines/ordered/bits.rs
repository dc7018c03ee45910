//! The numbering of the lists of each value, and their bits: in a long run, or in one word where the lists that share
//! an ending are few.
//!
//! # Small games
//!
//! Where the lists that share an ending fit a word, the moves that change only their beginnings are those of the game
//! on that value. Some of the lists are already won, by other moves. Of the rest, the last in rank has no child left
//! that could be lost, so it is lost itself, and all its parents are won. That takes one step for each lost list, and
//! those are about one in seven.

use fearless_simd::{Level, dispatch};

use crate::game::{OrderedRules, Playable};

pub const WORD_BITS: usize = u64::BITS as usize;
/// With fewer whole words than this, choosing vector code costs more than it gains.
const FEWEST_WORDS_FOR_VECTORS: usize = 16;

/// The ranks for every value up to some n, whose lists must be fewer than 2^64.
pub struct ListRanks<'a> {
    terms: &'a [u64],
    /// By value and term: the lists that end in a smaller term. One more entry has all lists.
    before: Vec<Vec<usize>>,
}

impl<'a> ListRanks<'a> {
    pub fn new(terms: &'a [u64], n: usize) -> Self {
        // The empty list ends in no term.
        let mut ranks = Self { terms, before: vec![vec![1]] };
        for value in 1..=n {
            let mut before = vec![0];
            for last in ranks.last_pieces(value) {
                before.push(before[last] + ranks.lists(value - ranks.term(last)));
            }
            ranks.before.push(before);
        }
        ranks
    }

    pub fn term(&self, index: usize) -> usize {
        self.terms[index] as usize
    }

    /// The indices of the terms that a list of this `value` can end in.
    pub fn last_pieces(&self, value: usize) -> std::ops::Range<usize> {
        0..self.terms.partition_point(|&term| term as usize <= value)
    }

    /// How many lists have this `value`.
    pub fn lists(&self, value: usize) -> usize {
        *self.before[value].last().expect("every value has its total")
    }

    /// The rank of the first list of this `value` that has the `ending`, whose pieces are indices of terms.
    pub fn first_with(&self, value: usize, ending: &[u32]) -> usize {
        let mut rank = 0;
        let mut left = value;
        for &piece in ending.iter().rev() {
            rank += self.before[left][piece as usize];
            left -= self.term(piece as usize);
        }
        rank
    }

    /// The lists of this `value`, in the order of their ranks.
    fn all(&self, value: usize) -> Vec<Vec<u32>> {
        let mut lists = if value == 0 { vec![Vec::new()] } else { Vec::new() };
        for last in self.last_pieces(value) {
            for mut list in self.all(value - self.term(last)) {
                list.push(last as u32);
                lists.push(list);
            }
        }
        lists
    }
}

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

/// The game on one small value.
pub struct SmallGame {
    /// A bit for each list.
    pub all: u64,
    /// Summed over the lists.
    pub moves: u64,
    /// By rank: the lists that are neither that one nor its parents.
    undecided_by: [u64; WORD_BITS],
}

impl SmallGame {
    /// The lists of `value` must fit a word.
    pub fn new(rules: &OrderedRules, ranks: &ListRanks, value: usize) -> Self {
        let lists = ranks.all(value);
        let mut undecided_by = std::array::from_fn(|rank| !(1 << rank));
        let mut moves = 0;
        for (rank, list) in lists.iter().enumerate() {
            for turn in rules.turns(list) {
                undecided_by[ranks.first_with(value, &turn.after)] &= !(1 << rank);
                moves += 1;
            }
        }
        Self { all: lowest(lists.len()), moves, undecided_by }
    }

    /// The lists that are lost, given those that are `won` by other moves.
    #[inline(always)]
    pub fn lost(&self, won: u64) -> u64 {
        let mut undecided = self.all & !won;
        let mut lost = 0;
        while let Some(last) = undecided.checked_ilog2() {
            lost |= 1 << last;
            undecided &= self.undecided_by[last as usize];
        }
        lost
    }
}
