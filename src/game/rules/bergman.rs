//! The Bergman game (arXiv:2109.00117): the Fibonacci game on all [powers of φ](crate::game::notation::phi), with no
//! smallest term.
//!
//! Play starts from n chips on p0, and has two moves at each exponent i:
//!
//! ```text
//! p(i) + p(i+1) -> p(i+2)              p(i) + p(i) -> p(i-2) + p(i+1)
//! ```
//!
//! The engines need finitely many terms, so they get a *window* of the tape. Upward it is exact, since no chip is
//! worth more than the total. Downward it ends at an *edge* of two terms, from which a split would leave it. No move
//! takes a chip from there, and a search or a game that puts one there fails.

use super::move_vector::MoveVector;
use crate::error::{Error, Result, refuse};
use crate::game::notation::parsing::counted_heaps;
use crate::game::notation::phi::{self, EXPONENTS, GoldenNumber, LARGEST_N};
use crate::game::notation::{Heap, Position};
use crate::text::quantities::whole_number;

/// The terms of the edge, which are the first.
pub const EDGE_TERMS: usize = 2;
/// The most chips in a position that is typed.
const MOST_CHIPS: u64 = 1_000_000;
const EXAMPLE: &str = "write chips by their exponents, such as 'p-2 p0^3 p1'";

/// The window for a total of `n`.
pub fn terms(n: u64) -> Result<Vec<u64>> {
    if n > LARGEST_N {
        refuse!("the Bergman game has no term above p{}; the largest n is {LARGEST_N}", EXPONENTS.end());
    }
    let fits = |&exponent: &i64| GoldenNumber::whole(n).is_at_least(GoldenNumber::power(exponent));
    Ok(EXPONENTS.take_while(fits).map(phi::label).collect())
}

pub fn start(n: u64) -> Result<Position> {
    terms(n)?;
    Ok(Position::new(&[phi::label(0)], &[n as u32]))
}

/// `n` in base φ, where every game ends.
pub fn decomposition(n: u64) -> Result<Position> {
    let terms = terms(n)?;
    let mut counts = vec![0; terms.len()];
    let mut left = GoldenNumber::whole(n);
    for (count, &term) in counts.iter_mut().zip(&terms).rev() {
        let power = GoldenNumber::power(phi::exponent(term).expect("the terms are labels"));
        if left.is_at_least(power) {
            left = left.plus(-1, power);
            *count = 1;
        }
    }
    Ok(Position::new(&terms, &counts))
}

/// The moves among the first `term_count` terms, by the term that they make.
pub fn moves(term_count: usize) -> Vec<MoveVector> {
    let counts = |chips: &[usize]| {
        let mut counts = vec![0; term_count];
        for &term in chips {
            counts[term] += 1;
        }
        counts
    };
    let mut moves = Vec::new();
    for made in EDGE_TERMS + 1..term_count {
        if made >= EDGE_TERMS + 2 {
            moves.push(MoveVector::new(counts(&[made - 2, made - 1]), counts(&[made])));
        }
        moves.push(MoveVector::new(counts(&[made - 1, made - 1]), counts(&[made - 3, made])));
    }
    moves
}

/// A chip weighs its place in the window. A split then drops 1, and the combine into the place i drops i - 3.
pub fn weights(term_count: usize) -> Vec<i64> {
    (0..term_count as i64).collect()
}

/// The error for play that puts a chip on the edge.
pub fn edge_reached() -> Error {
    let lowest_inside = EXPONENTS.start() + EDGE_TERMS as i64;
    Error::Request(format!(
        "play takes a chip below p{lowest_inside}, to the edge of the Bergman game's window, so no answer would be \
         sure; ask for a smaller n"
    ))
}

fn listed_heaps(text: &str) -> Result<Vec<Heap>> {
    let term = |name: &str| phi::parse_label(name).ok_or(());
    let count = |digits: &str| whole_number(digits).filter(|&count| count <= MOST_CHIPS).ok_or(());
    let (lowest, highest) = EXPONENTS.into_inner();
    let heap = |word| match Heap::parse(word, term, count) {
        Ok(heap) => Ok(heap),
        Err(()) => refuse!("'{word}' is not up to {MOST_CHIPS} chips on one of p{lowest} to p{highest}; {EXAMPLE}"),
    };
    text.split([' ', '\t', '\u{a0}', '+', '∧']).filter(|word| !word.is_empty()).map(heap).collect()
}

/// Reads `p-2 p0^3 p1`, the same with `+` or `∧` between the chips, or the counts from the bottom of the window up.
pub fn parse(text: &str) -> Result<Position> {
    let text = text.trim_start_matches('\u{feff}').trim();
    let heaps = counted_heaps(text, &terms(LARGEST_N)?).unwrap_or_else(|| listed_heaps(text))?;
    let position = Position::of_list(&heaps).sorted();
    if !(1..=MOST_CHIPS).contains(&position.heaps().map(|heap| heap.count).sum()) {
        refuse!("'{text}' must have from 1 to {MOST_CHIPS} chips; {EXAMPLE}");
    }
    if position.exact_total().as_whole().is_none() {
        refuse!("the chips of '{text}' do not add up to a whole number, as those of every position of a game do");
    }
    terms(position.total())?;
    Ok(position)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::MAX_MOVES;

    #[test]
    fn the_window_is_as_large_as_the_engines_allow() {
        let beyond = GoldenNumber::power(EXPONENTS.end() + 1);
        assert!(!GoldenNumber::whole(LARGEST_N).is_at_least(beyond));
        assert!(GoldenNumber::whole(LARGEST_N + 1).is_at_least(beyond));
        let term_count = terms(LARGEST_N).unwrap().len();
        assert!(moves(term_count).len() <= MAX_MOVES && moves(term_count + 1).len() > MAX_MOVES);
    }

    #[test]
    fn every_n_is_its_digits_in_base_phi() {
        assert_eq!(decomposition(2).unwrap().to_string(), "p-2 p1");
        assert_eq!(decomposition(5).unwrap().to_string(), "p-4 p-1 p3");
        for n in 1..=LARGEST_N {
            let digits = decomposition(n).unwrap();
            assert_eq!(digits.exact_total().as_whole(), Some(n));
            assert!(digits.pieces().windows(2).all(|pair| pair[1].0 - pair[0].0 >= 2));
            assert_eq!(parse(&digits.to_string()).unwrap(), digits);
        }
    }

    #[test]
    fn chips_are_read_in_any_order_and_must_add_up_to_a_whole_number() {
        for text in ["p-2 p0^2 p1", "p0+P1+p0+p−2", "phi1 ∧ φ_{-2} ∧ p_0^2"] {
            assert_eq!(parse(text).unwrap().to_string(), "p-2 p0^2 p1");
        }
        for (text, cause) in
            [("p1", "whole number"), ("1 2", "exponents"), ("p-53", "p-52 to p14"), ("p0^0", "from 1 to")]
        {
            assert!(parse(text).is_err_and(|error| error.to_string().contains(cause)), "{text}");
        }
    }
}
