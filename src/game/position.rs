//! Positions, and the ways people write them.

use std::collections::BTreeMap;
use std::fmt;

use super::{Game, MAX_TOTAL};
use crate::Result;
use crate::error::refuse;

/// A multiset of terms. It prints as `1^3 2 5^2`; [`Game::position`] reads it back.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position(Vec<(u64, u64)>);

impl Position {
    pub(crate) fn new(terms: &[u64], counts: &[u32]) -> Self {
        Self(terms.iter().zip(counts).filter(|(_, count)| **count > 0).map(|(&s, &count)| (s, count.into())).collect())
    }

    /// Each term that is present, with its count, smallest first.
    pub fn pieces(&self) -> &[(u64, u64)] {
        &self.0
    }

    /// The sum of the pieces.
    pub fn total(&self) -> u64 {
        self.0.iter().map(|(term, count)| term * count).sum()
    }

    /// The count of each of `terms`.
    pub(crate) fn counts(&self, terms: &[u64]) -> Result<Vec<u32>> {
        let mut counts = vec![0; terms.len()];
        for &(piece, count) in &self.0 {
            match terms.binary_search(&piece) {
                Ok(index) => counts[index] = count as u32,
                Err(_) => refuse!("{piece} is not a piece of this game; its terms are {}", listed(terms)),
            }
        }
        Ok(counts)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("{}");
        }
        // A lone piece keeps its exponent, since a bare integer means that many ones.
        let write = |&(term, count): &(u64, u64)| match count {
            1 if self.0.len() > 1 => term.to_string(),
            _ => format!("{term}^{count}"),
        };
        f.pad(&self.0.iter().map(write).collect::<Vec<_>>().join(" "))
    }
}

pub fn check_total(n: u64) -> Result<()> {
    if !(1..=MAX_TOTAL).contains(&n) {
        refuse!("n must be from 1 to {MAX_TOTAL}, not {n}");
    }
    Ok(())
}

/// The counts that take as much of `n` as possible from the largest term down.
pub fn greedy(terms: &[u64], mut n: u64) -> Vec<u32> {
    let mut counts = vec![0; terms.len()];
    for (count, term) in counts.iter_mut().zip(terms).rev() {
        *count = (n / term) as u32;
        n %= term;
    }
    counts
}

fn listed(terms: &[u64]) -> String {
    let first: Vec<String> = terms.iter().take(12).map(u64::to_string).collect();
    first.join(", ") + if terms.len() > 12 { ", ..." } else { "" }
}

pub fn parse(game: &Game, text: &str) -> Result<Position> {
    let text = text.trim_start_matches('\u{feff}').trim();
    let terms = game.known_terms();
    let pieces = match text.to_lowercase().strip_prefix("counts:") {
        Some(list) => {
            let counts = list.split(',').map(|count| number(count, text)).collect::<Result<Vec<_>>>()?;
            if counts.iter().skip(terms.len()).any(|&count| count > 0) {
                refuse!("'{text}' has too many counts; the terms of this game are {}", listed(&terms));
            }
            terms.iter().copied().zip(counts).collect()
        }
        None if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_') && !text.is_empty() => {
            vec![(1, number(text, text)?)]
        }
        None => pieces(text)?,
    };
    let (mut merged, mut total) = (BTreeMap::new(), 0);
    for (term, count) in pieces {
        total += term * count;
        if total > MAX_TOTAL {
            refuse!("the pieces of '{text}' add up to more than {MAX_TOTAL}, the largest total");
        }
        *merged.entry(term).or_insert(0) += count;
    }
    let position = Position(merged.into_iter().filter(|&(_, count)| count > 0).collect());
    position.counts(&terms)?;
    if total == 0 {
        refuse!("'{text}' has no pieces; write a position such as '1^3 2 5^2'");
    }
    Ok(position)
}

/// The (term, count) pairs of a product or sum.
fn pieces(text: &str) -> Result<Vec<(u64, u64)>> {
    if text.contains([',', '[', ']']) {
        let list: Vec<&str> = text.split([',', '[', ']', '{', '}', '(', ')', ' ']).filter(|x| !x.is_empty()).collect();
        refuse!(
            "'{text}' could list pieces or counts; write '{}' for pieces, or 'counts:{}' for counts",
            list.join("+"),
            list.join(",")
        );
    }
    if let Some((left, right)) = text.split_once(['*', '×']) {
        let a = left.trim_end().rsplit([' ', '+']).next().unwrap_or_default();
        let b = right.trim_start().split([' ', '+']).next().unwrap_or_default();
        refuse!("'{a}*{b}' could mean {b} pieces of {a} or {a} pieces of {b}; write '{a}^{b}' or '{b}^{a}'");
    }
    let spaced = text.replace("\\wedge", " ").replace(['{', '}', '(', ')', '+', '∧'], " ");
    let joined = spaced.split('^').map(str::trim).collect::<Vec<_>>().join("^");
    let piece = |word: &str| {
        let (term, count) = word.split_once('^').unwrap_or((word, "1"));
        Ok((number(term, text)?, number(count, text)?))
    };
    joined.split_whitespace().map(piece).collect()
}

fn number(word: &str, text: &str) -> Result<u64> {
    let digits = word.trim().replace('_', "");
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        refuse!("'{}' in '{text}' is not a whole number; write a position such as '1^3 2 5^2'", word.trim());
    }
    match digits.parse() {
        Ok(number) if number <= MAX_TOTAL => Ok(number),
        _ => refuse!("{digits} in '{text}' is more than {MAX_TOTAL}, the largest total"),
    }
}
