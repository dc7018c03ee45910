//! The ways that people write numbers and positions.

use std::collections::BTreeMap;

use super::{Game, MAX_TOTAL, Position};
use crate::error::refuse;
use crate::{Error, Result};

const EXAMPLE: &str = "write a position such as '1^3 2 5^2'";
const BRACKETS: [char; 6] = ['{', '}', '(', ')', '[', ']'];
const LINE_ENDS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
const EMPTY_BOARDS: [&str; 4] = ["{}", "∅", "\\emptyset", "\\varnothing"];
/// LaTeX, and what it stands for.
const LATEX: [(&str, &str); 8] = [
    ("\\{", "{"),
    ("\\}", "}"),
    ("\\wedge", "∧"),
    ("\\land", "∧"),
    ("\\left", ""),
    ("\\right", ""),
    ("\\,", " "),
    ("$", ""),
];
/// The letters that name terms, as in `F_3`, each with the first terms of the sequence that it may name.
const LETTERS: [(char, &[u64]); 3] = [('S', &[]), ('F', &[1, 2, 3, 5, 8, 13]), ('T', &[1, 2, 4, 7, 13, 24])];

/// The value of `200`, `1_000` or `1.5e3`. One that is too large gives `u64::MAX`.
pub fn whole_number(text: &str) -> Option<u64> {
    let plain = text.replace('_', "").to_ascii_lowercase();
    let (mantissa, exponent) = match plain.split_once('e') {
        Some(parts) => parts,
        // `1.000` is a thousand to some and one to others, so a point needs an exponent.
        None if plain.contains('.') => return None,
        None => (plain.as_str(), "0"),
    };
    let (integer, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [integer, fraction].concat();
    if !is_digits(&digits) {
        return None;
    }
    let zeros = exponent.parse::<u32>().ok()?.checked_sub(fraction.len() as u32)?;
    Some(digits.parse().unwrap_or(u64::MAX).saturating_mul(10u64.saturating_pow(zeros)))
}

fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn parse(game: &Game, text: &str) -> Result<Position> {
    let text = text.trim_start_matches('\u{feff}').trim();
    if text.contains(LINE_ENDS) {
        refuse!("'{text}' could be one position or one on each line; put one position on one line");
    }
    Reader { text, terms: &game.known_terms() }.position()
}

/// So many pieces of one term.
#[derive(Clone, Copy)]
struct Heap {
    term: u64,
    count: u64,
}

struct Reader<'a> {
    /// As it was typed, for messages.
    text: &'a str,
    terms: &'a [u64],
}

impl Reader<'_> {
    fn position(&self) -> Result<Position> {
        if let Some((label, list)) = self.text.split_once(':')
            && label.trim().eq_ignore_ascii_case("counts")
        {
            return self.of_counts(list);
        }
        let plain = untypeset(self.text);
        if EMPTY_BOARDS.contains(&plain.replace(' ', "").as_str()) {
            return self.merged(&[]);
        }
        let heaps = if whole_number(&plain).is_some() {
            vec![Heap { term: 1, count: self.number(&plain)? }]
        } else {
            self.check_one_reading(&plain)?;
            self.heaps(&words(&plain))?
        };
        if heaps.iter().all(|heap| heap.count == 0) {
            refuse!("'{}' has no pieces; {EXAMPLE}", self.text);
        }
        self.merged(&heaps)
    }

    /// `list` is `4,0,3`, `(4, 0, 3)` or `4 0 3`.
    fn of_counts(&self, list: &str) -> Result<Position> {
        let list = list.trim().trim_matches(BRACKETS).trim().trim_end_matches(',');
        let words: Vec<&str> =
            if list.contains(',') { list.split(',').collect() } else { list.split_whitespace().collect() };
        let counts = words.iter().map(|word| self.number(word.trim())).collect::<Result<Vec<_>>>()?;
        if counts.is_empty() {
            refuse!("'{}' has no counts; write them from the ones up, as in counts:3,1,0,2", self.text);
        }
        if counts.iter().skip(self.terms.len()).any(|&count| count > 0) {
            refuse!(
                "'{}' has too many counts; the terms of this game are {}",
                self.text,
                super::position::listed(self.terms)
            );
        }
        let heaps: Vec<Heap> = self.terms.iter().zip(counts).map(|(&term, count)| Heap { term, count }).collect();
        self.merged(&heaps)
    }

    /// Refuses what people mean in two ways.
    fn check_one_reading(&self, plain: &str) -> Result<()> {
        let words = words(plain);
        let is_indexed = words.iter().any(|word| letter(word).is_some());
        let has_zero = words.iter().all(|word| is_digits(word)) && words.iter().any(|word| word.starts_with('0'));
        if plain.contains(',') || (plain.contains(['[', ']']) && !is_indexed) || (has_zero && words.len() > 1) {
            return Err(self.list_advice(&words));
        }
        if let Some((left, right)) = plain.split_once(['*', '×']) {
            let a = left.trim_end().rsplit([' ', '+']).next().unwrap_or_default();
            let b = right.trim_start().split([' ', '+']).next().unwrap_or_default();
            let text = self.text;
            refuse!("'{text}' could mean {b} pieces of {a} or {a} pieces of {b}; write '{a}^{b}' or '{b}^{a}'");
        }
        if is_indexed && words.iter().any(|word| word.starts_with(|first: char| first.is_ascii_digit())) {
            refuse!("a number in '{}' could be a piece or a count; name every piece, as in 'S_1^3 S_2'", self.text);
        }
        let mut bases = plain.split('^').rev().skip(1);
        if bases.any(|base| base.trim_end().strip_suffix(BRACKETS).is_some_and(ends_in_several_pieces)) {
            refuse!("a power in '{}' could be of a whole bracket or of its last piece; {EXAMPLE}", self.text);
        }
        Ok(())
    }

    /// For a bare list: the ways to write it that are positions of this game.
    fn list_advice(&self, words: &[String]) -> Error {
        let unpadded = |word: &String| whole_number(word).map_or(word.clone(), |number| number.to_string());
        let mut words: Vec<String> = words.iter().map(unpadded).collect();
        let mut readings = Vec::new();
        if !words.is_empty() && self.heaps(&words).and_then(|heaps| self.merged(&heaps)).is_ok() {
            // A lone number would be that many ones.
            let power = if words.len() == 1 && is_digits(&words[0]) { "^1" } else { "" };
            readings.push(format!("'{}{power}' for pieces", words.join("+")));
        }
        for end in ["start", "end"] {
            let list = words.join(",");
            if self.of_counts(&list).is_ok() {
                readings.push(format!("'counts:{list}' for counts that {end} with the ones"));
            }
            if words.iter().eq(words.iter().rev()) {
                break;
            }
            words.reverse();
        }
        let remedy = if readings.is_empty() { EXAMPLE.into() } else { format!("write {}", readings.join(", or ")) };
        Error::Request(format!("'{}' could list pieces or counts; {remedy}", self.text))
    }

    fn heaps(&self, words: &[String]) -> Result<Vec<Heap>> {
        let heap = |word: &String| {
            let (term, count) = word.split_once('^').unwrap_or((word, "1"));
            Ok(Heap { term: self.term(term)?, count: self.number(count)? })
        };
        words.iter().map(heap).collect()
    }

    /// `word` is a term's value, or its letter and its number.
    fn term(&self, word: &str) -> Result<u64> {
        let Some((letter, first_terms)) = letter(word) else { return self.number(word) };
        let number = self.number(word[1..].trim_start_matches('_'))?;
        if self.terms.iter().zip(first_terms).any(|(ours, theirs)| ours != theirs) {
            refuse!("the {letter} in '{}' names another sequence than this game's; write S in its place", self.text);
        }
        match (number as usize).checked_sub(1).and_then(|index| self.terms.get(index)) {
            Some(&term) => Ok(term),
            None => refuse!("'{}' has a term number {number}; they go from 1 to {}", self.text, self.terms.len()),
        }
    }

    fn number(&self, word: &str) -> Result<u64> {
        let text = self.text;
        let is_quotable = !word.is_empty() && word != text && text.contains(word);
        match whole_number(word) {
            Some(number) if number <= MAX_TOTAL => Ok(number),
            Some(_) => refuse!("a number in '{text}' is more than {MAX_TOTAL}, the largest total"),
            None if is_quotable => refuse!("'{word}' in '{text}' is not a whole number; {EXAMPLE}"),
            None => refuse!("'{text}' is not a position; {EXAMPLE}"),
        }
    }

    fn merged(&self, heaps: &[Heap]) -> Result<Position> {
        let mut counts = BTreeMap::new();
        let mut total = 0;
        for &Heap { term, count } in heaps.iter().filter(|heap| heap.count > 0) {
            total += term * count;
            if total > MAX_TOTAL {
                refuse!("the pieces of '{}' add up to more than {MAX_TOTAL}, the largest total", self.text);
            }
            *counts.entry(term).or_insert(0) += count;
        }
        let position = Position(counts.into_iter().collect());
        position.counts(self.terms)?;
        Ok(position)
    }
}

/// The letter of `F_3` or `s3`, with the first terms of its sequence.
fn letter(word: &str) -> Option<(char, &'static [u64])> {
    let names_a_term = |&(letter, _): &(char, _)| {
        let rest = word.strip_prefix([letter, letter.to_ascii_lowercase()]);
        rest.is_some_and(|rest| rest.starts_with(|next: char| next == '_' || next.is_ascii_digit()))
    };
    LETTERS.into_iter().find(names_a_term)
}

/// Whether more than one piece follows the last bracket of `text`.
fn ends_in_several_pieces(text: &str) -> bool {
    text.rsplit(BRACKETS).next().is_some_and(|inside| words(inside).len() > 1)
}

/// `text` without LaTeX, and with `F₁³F₂` as `F1^3 F2`.
fn untypeset(text: &str) -> String {
    let digit_among = |digits: &str, character| digits.chars().position(|digit| digit == character);
    let mut plain = String::new();
    let mut is_raised = false;
    for character in text.chars() {
        let raised = digit_among("⁰¹²³⁴⁵⁶⁷⁸⁹", character);
        if raised.is_some() != is_raised {
            plain.push(if is_raised { ' ' } else { '^' });
            is_raised = !is_raised;
        }
        let is_letter = LETTERS.iter().any(|(letter, _)| character.eq_ignore_ascii_case(letter));
        if is_letter && plain.ends_with(|last: char| last.is_ascii_digit()) {
            plain.push(' ');
        }
        match raised.or(digit_among("₀₁₂₃₄₅₆₇₈₉", character)) {
            Some(digit) => plain += &digit.to_string(),
            None => plain.push(character),
        }
    }
    LATEX.iter().fold(plain, |plain, (typed, meant)| plain.replace(typed, meant)).trim().to_owned()
}

/// The words between brackets and signs of addition, each whole with its index and its power.
fn words(plain: &str) -> Vec<String> {
    let awaits_index = |word: &str| word.trim_end_matches('_').len() == 1 && letter(&format!("{word}1")).is_some();
    let separates =
        |character: char| character.is_whitespace() || BRACKETS.contains(&character) || "+∧,".contains(character);
    let mut words: Vec<String> = Vec::new();
    for part in plain.split(separates).filter(|part| !part.is_empty()) {
        match words.last_mut() {
            Some(word) if word.ends_with('^') || part.starts_with('^') || awaits_index(word) => *word += part,
            _ => words.push(part.to_owned()),
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<String, String> {
        parse(&Game::fibonacci(), text).map(|position| position.to_string()).map_err(|error| error.to_string())
    }

    #[test]
    fn positions_read_as_papers_and_programs_write_them() {
        for text in [
            "F_1^3 F_2",
            "f1^3+f2",
            "F_1^3F_2",
            "F_{1}^{3} \\wedge F_{2}",
            "{F_1}^3 F_2",
            "S[1]^3 + S[2]",
            "F₁³F₂",
            "1³ 2",
            "\\{1^3 \\wedge 2\\}",
            "$\\left\\{1^{3}\\land 2\\right\\}$",
            "1^3\u{a0}2",
            "counts:(3,1)",
            "Counts: [3, 1, 0]",
            "counts:03 01",
        ] {
            assert_eq!(read(text).as_deref(), Ok("1^3 2"), "{text}");
        }
        assert_eq!(read("1e2").as_deref(), Ok("1^100"));
        for text in ["{}", "\\{ \\}", "counts:0,0"] {
            assert_eq!(read(text).as_deref(), Ok("{}"));
        }
    }

    #[test]
    fn a_bare_list_is_refused_with_readings_that_all_work() {
        for (text, readings) in [
            ("01 02 01", &["1^2 2", "1 2^2 3"][..]),
            ("(4,0,3)", &["1^4 3^3", "1^3 3^4"]),
            ("4 0 3", &["1^4 3^3", "1^3 3^4"]),
            ("[1,2]", &["1 2", "1 2^2", "1^2 2"]),
            ("[5]", &["5^1", "1^5"]),
            ("1^3, 2", &["1^3 2"]),
        ] {
            let message = read(text).unwrap_err();
            let advised: Vec<_> = message.split('\'').skip(3).step_by(2).map(|advice| read(advice).unwrap()).collect();
            assert_eq!(advised, readings, "{message}");
        }
    }

    #[test]
    fn other_text_with_two_readings_or_none_is_refused() {
        for (text, cause) in [
            ("1^2\r1^3", "one on each line"),
            ("2 F_1 + F_2", "a piece or a count"),
            ("3F_1 + F_2", "a piece or a count"),
            ("(1 2)^3", "a whole bracket"),
            ("T_2", "another sequence"),
            ("F_0", "term number 0"),
            ("counts:1,,X", "'counts:1,,X' is not a position"),
            ("1.000", "not a position"),
            ("0", "no pieces"),
        ] {
            assert!(read(text).is_err_and(|message| message.contains(cause)), "{text}: {:?}", read(text));
        }
    }
}
