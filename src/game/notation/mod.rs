//! Positions, and every form in which pieces are printed.
//!
//! | Form | Three ones, a 2 and five of 5 | No pieces |
//! |---|---|---|
//! | `Display` | `1^3 2 5^5` | `{}` |
//! | [`Position::to_superscripts`] | `1³ 2 5⁵` | `empty` |
//! | [`Position::to_sum`] | `5^5 + 2 + 1^3` | `0` |
//! | for every n, in a proof | `1^(n-27) 2 5^5` | `1^(n-30)` |
//! | in a move | `1+1+1+2+5^5` | `0` |

pub mod moves;
pub mod parsing;
pub mod phi;

use std::collections::BTreeMap;
use std::fmt;

use serde::{Serialize, Serializer};

use self::phi::{GoldenNumber, term_name};
use crate::error::{Result, refuse};

pub use moves::Move;

/// The largest total of a position. It is below 2^30, which leaves every count room for a guard bit in 32.
pub const MAX_TOTAL: u64 = 1_000_000_000;

pub const SUPERSCRIPT_DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

/// A move writes out up to this many pieces of one term, and more as a power.
const MOST_WRITTEN_OUT: u64 = 4;
/// A message lists this many terms.
const MOST_LISTED_TERMS: usize = 12;

/// So many pieces of one term.
#[derive(Clone, Copy)]
pub struct Heap {
    pub term: u64,
    pub count: u64,
}

impl Heap {
    /// Reads `5^2`, or `5` for one piece. The caller says what may stand for a term and for a count.
    pub fn parse<E>(
        word: &str,
        read_term: impl Fn(&str) -> Result<u64, E>,
        read_count: impl Fn(&str) -> Result<u64, E>,
    ) -> Result<Self, E> {
        let (term, count) = word.split_once('^').unwrap_or((word, "1"));
        Ok(Self { term: read_term(term)?, count: read_count(count)? })
    }

    /// `5^2`, and also `5^1`.
    fn with_exponent(self) -> String {
        format!("{}^{}", term_name(self.term), self.count)
    }

    /// `5^2`, or `5` for one piece.
    fn plain(self) -> String {
        if self.count == 1 { term_name(self.term) } else { self.with_exponent() }
    }

    /// `5+5`, or `5^9` for many pieces.
    fn written_out(self) -> String {
        if self.count > MOST_WRITTEN_OUT {
            return self.with_exponent();
        }
        vec![term_name(self.term); self.count as usize].join("+")
    }
}

/// A multiset of terms, or in the ordered game a list of them. It prints as `1^3 2 5^2`;
/// [`Game::position`](crate::Game::position) reads it back.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    /// Pairs, since [`Position::pieces`] lends them out. All else reads them as heaps.
    pieces: Vec<(u64, u64)>,
    /// The runs of equal pieces of a list, unless they ascend and so are just the `pieces`.
    runs: Option<Vec<(u64, u64)>>,
}

impl Position {
    pub(crate) fn new(terms: &[u64], counts: &[u32]) -> Self {
        Self::of_heaps(terms.iter().zip(counts).map(|(&term, &count)| Heap { term, count: count.into() }))
    }

    /// The terms of `heaps` must increase.
    pub(crate) fn of_heaps(heaps: impl Iterator<Item = Heap>) -> Self {
        Self { pieces: heaps.filter(|heap| heap.count > 0).map(|heap| (heap.term, heap.count)).collect(), runs: None }
    }

    /// The list of these `heaps`, in which a term may come more than once.
    pub(crate) fn of_list(heaps: &[Heap]) -> Self {
        let mut counts = BTreeMap::new();
        let mut runs: Vec<(u64, u64)> = Vec::new();
        for &Heap { term, count } in heaps.iter().filter(|heap| heap.count > 0) {
            *counts.entry(term).or_insert(0) += count;
            match runs.last_mut() {
                Some((last_term, run)) if *last_term == term => *run += count,
                _ => runs.push((term, count)),
            }
        }
        let pieces = Vec::from_iter(counts);
        Self { runs: (runs != pieces).then_some(runs), pieces }
    }

    /// The same pieces, smallest first.
    pub(crate) fn sorted(self) -> Self {
        Self { runs: None, ..self }
    }

    /// A term as it is written: `13`, or in the Bergman game such as `p-2`.
    pub fn term_name(term: u64) -> String {
        term_name(term)
    }

    /// The terms of the Bergman game are labels of powers of the golden ratio. This is the exponent of such a `term`,
    /// and `None` for one of any other game.
    pub fn exponent_of(term: u64) -> Option<i64> {
        phi::exponent(term)
    }

    /// Each term that is present, with its count, smallest first.
    pub fn pieces(&self) -> &[(u64, u64)] {
        &self.pieces
    }

    /// Each run of equal pieces, with its length, from the left. Outside the ordered game these are the
    /// [`Position::pieces`].
    pub fn in_order(&self) -> &[(u64, u64)] {
        self.runs.as_deref().unwrap_or(&self.pieces)
    }

    /// From the left.
    pub(crate) fn heaps(&self) -> impl DoubleEndedIterator<Item = Heap> {
        self.in_order().iter().map(|&(term, count)| Heap { term, count })
    }

    /// The sum of the pieces. It is 0 for chips of the Bergman game that add up to no whole number, as one side of a
    /// move may.
    pub fn total(&self) -> u64 {
        self.exact_total().as_whole().unwrap_or(0)
    }

    pub(crate) fn exact_total(&self) -> GoldenNumber {
        let worth = |term: u64| phi::exponent(term).map_or(GoldenNumber::whole(term), GoldenNumber::power);
        self.heaps().fold(GoldenNumber::default(), |sum, heap| sum.plus(heap.count.into(), worth(heap.term)))
    }

    /// The pieces as a sum, largest first: `5^2 + 2 + 1^3`, or `0` if there are none.
    pub fn to_sum(&self) -> String {
        joined(self.clone().sorted().heaps().rev().map(Heap::plain), " + ", "0")
    }

    /// The pieces with raised counts, as a label in a figure: `1³ 2 5²`, or `empty` if there are none.
    pub fn to_superscripts(&self) -> String {
        with_superscripts(&joined(self.heaps().map(Heap::plain), " ", "empty"))
    }

    /// The same pieces in a game on n, where this position is of the game on `total` and the rest of n are more of
    /// the term `one`: `1^(n-4) 2^2`.
    pub(crate) fn to_general(&self, one: u64, total: u64) -> String {
        let ones = self.heaps().find(|heap| heap.term == one).map_or(0, |heap| heap.count);
        let count = if ones == total { "n".into() } else { format!("(n-{})", total - ones) };
        let others = self.heaps().filter(|heap| heap.term != one);
        let mut words = BTreeMap::from_iter(others.map(|heap| (heap.term, heap.plain())));
        words.insert(one, format!("{}^{count}", term_name(one)));
        joined(words.into_values(), " ", "")
    }

    /// The pieces as a move takes or gives them: `1+1+2`, `1^5+6`, or `0` if there are none.
    pub(crate) fn to_half_move(&self) -> String {
        joined(self.heaps().map(Heap::written_out), "+", "0")
    }

    /// The count of each of `terms`.
    pub(crate) fn counts(&self, terms: &[u64]) -> Result<Vec<u32>> {
        let mut counts = vec![0; terms.len()];
        for Heap { term, count } in self.heaps() {
            let Ok(index) = terms.binary_search(&term) else {
                refuse!("{} is not a piece of this game; its terms are {}", term_name(term), listed(terms));
            };
            counts[index] += count as u32;
        }
        Ok(counts)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // A lone piece keeps its exponent, since a bare integer means the usual start of that n.
        let form = if self.pieces.len() == 1 { Heap::with_exponent } else { Heap::plain };
        f.pad(&joined(self.heaps().map(form), " ", "{}"))
    }
}

impl Serialize for Position {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

fn joined(words: impl Iterator<Item = String>, separator: &str, if_none: &str) -> String {
    let words: Vec<String> = words.collect();
    if words.is_empty() { if_none.to_owned() } else { words.join(separator) }
}

/// Raises the counts in such as `1^(n-4) 2^2`.
pub fn with_superscripts(heaps: &str) -> String {
    let raised = |sign: char| match sign {
        'n' => Some('ⁿ'),
        '-' => Some('⁻'),
        _ => sign.to_digit(10).map(|digit| SUPERSCRIPT_DIGITS[digit as usize]),
    };
    let raised_heap = |heap: &str| {
        let (term, count) = heap.split_once('^').unwrap_or((heap, ""));
        term.chars().chain(count.chars().filter_map(raised)).collect()
    };
    joined(heaps.split(' ').map(raised_heap), " ", "")
}

/// The first of `terms`, for a message.
pub fn listed(terms: &[u64]) -> String {
    let mut words: Vec<String> = terms.iter().take(MOST_LISTED_TERMS).map(|&term| term_name(term)).collect();
    if terms.len() > MOST_LISTED_TERMS {
        words.push("...".into());
    }
    words.join(", ")
}

pub fn check_total(n: u64) -> Result<()> {
    if !(1..=MAX_TOTAL).contains(&n) {
        refuse!("n must be from 1 to {MAX_TOTAL}, not {n}");
    }
    Ok(())
}

/// The counts that take as much of `n` as possible from the largest term down.
pub fn greedy(terms: &[u64], n: u64) -> Vec<u32> {
    let mut counts = vec![0; terms.len()];
    let mut left = n;
    for (count, term) in counts.iter_mut().zip(terms).rev() {
        *count = (left / term) as u32;
        left %= term;
    }
    counts
}
