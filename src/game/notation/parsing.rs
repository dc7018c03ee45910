//! Reading a position in the ways that papers and programs write one.
//!
//! A position is a list of pieces (`1^3 2`, `1+1+1+2`, `F_1^3 F_2`), a list of counts after `counts:`, or a bare
//! number, which stands for the usual start of that n. A misread position gives a wrong answer that looks right. So
//! text that people mean in two ways, such as `[1,2]` or `5*2`, is refused with the way to write each.
//!
//! A position as papers set it, in LaTeX or Unicode, is first made into plain words such as `F_1^3`, `5^2` and `8`.

use super::{Heap, MAX_TOTAL, Position, SUPERSCRIPT_DIGITS, listed};
use crate::error::{Error, Result, refuse};
use crate::text::quantities::{is_digits, whole_number};

const EXAMPLE: &str = "write a position such as '1^3 2 5^2'";
const BYTE_ORDER_MARK: char = '\u{feff}';
const LINE_ENDS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
const EMPTY_BOARDS: [&str; 4] = ["{}", "∅", "\\emptyset", "\\varnothing"];
const BRACKETS: [char; 6] = ['{', '}', '(', ')', '[', ']'];
const SUBSCRIPT_DIGITS: [char; 10] = ['₀', '₁', '₂', '₃', '₄', '₅', '₆', '₇', '₈', '₉'];
const SIGNS_OF_ADDITION: [char; 3] = ['+', '∧', ','];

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

/// The n of `text`, if that is a bare number.
pub fn bare_total(text: &str) -> Option<u64> {
    whole_number(&untypeset(text.trim_start_matches(BYTE_ORDER_MARK)))
}

/// The position that `text` lists, in a game of these `terms`, with its pieces in the order of the text.
pub fn parse(text: &str, terms: &[u64]) -> Result<Position> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK).trim();
    if text.contains(LINE_ENDS) {
        refuse!("'{text}' could be one position or one on each line; put one position on one line");
    }
    let reader = PositionReader { text, terms };
    match list_of_counts(text) {
        Some(list) => reader.of_counts(list),
        None => reader.of_pieces(&untypeset(text)),
    }
}

/// The pieces of `text`, in a game of these `terms`, if it is a list of counts.
pub fn counted_heaps(text: &str, terms: &[u64]) -> Option<Result<Vec<Heap>>> {
    list_of_counts(text).map(|list| PositionReader { text, terms }.counted_heaps(list))
}

/// The items of `1, 0, 1` or of `1 0 1`.
pub fn list_items(list: &str) -> Vec<&str> {
    if list.contains(',') { list.split(',').map(str::trim).collect() } else { list.split_whitespace().collect() }
}

fn list_of_counts(text: &str) -> Option<&str> {
    let (label, list) = text.split_once(':')?;
    label.trim().eq_ignore_ascii_case("counts").then_some(list)
}

struct PositionReader<'a> {
    /// As it was typed, for messages.
    text: &'a str,
    terms: &'a [u64],
}

impl PositionReader<'_> {
    fn of_pieces(&self, plain: &str) -> Result<Position> {
        if EMPTY_BOARDS.contains(&plain.replace(' ', "").as_str()) {
            return self.of_heaps(&[]);
        }
        let words = words(plain);
        self.check_one_reading(plain, &words)?;
        let heaps = self.heaps(&words)?;
        if heaps.iter().all(|heap| heap.count == 0) {
            refuse!("'{}' has no pieces; {EXAMPLE}", self.text);
        }
        self.of_heaps(&heaps)
    }

    fn of_counts(&self, list: &str) -> Result<Position> {
        self.of_heaps(&self.counted_heaps(list)?)
    }

    /// `list` is `4,0,3`, `(4, 0, 3)` or `4 0 3`.
    fn counted_heaps(&self, list: &str) -> Result<Vec<Heap>> {
        let text = self.text;
        let list = list.trim().trim_matches(BRACKETS).trim().trim_end_matches(',');
        let counts: Vec<u64> = list_items(list).into_iter().map(|word| self.number(word)).collect::<Result<_>>()?;
        if counts.is_empty() {
            refuse!("'{text}' has no counts; write them from the ones up, as in counts:3,1,0,2");
        }
        if counts.iter().skip(self.terms.len()).any(|&count| count > 0) {
            refuse!("'{text}' has too many counts; the terms of this game are {}", listed(self.terms));
        }
        Ok(self.terms.iter().zip(counts).map(|(&term, count)| Heap { term, count }).collect())
    }

    /// The `heaps` may come in any order, and a term more than once.
    fn of_heaps(&self, heaps: &[Heap]) -> Result<Position> {
        let mut total = 0;
        for &Heap { term, count } in heaps {
            total += term * count;
            if total > MAX_TOTAL {
                refuse!("the pieces of '{}' add up to more than {MAX_TOTAL}, the largest total", self.text);
            }
        }
        let position = Position::of_list(heaps);
        // This refuses a piece that is no term.
        position.counts(self.terms)?;
        Ok(position)
    }

    /// Refuses what people mean in two ways.
    fn check_one_reading(&self, plain: &str, words: &[String]) -> Result<()> {
        let text = self.text;
        let is_indexed = words.iter().any(|word| TermLetter::of_word(word).is_some());
        let has_list_brackets = plain.contains(['[', ']']) && !is_indexed;
        if plain.contains(',') || has_list_brackets || looks_like_counts(words) {
            return Err(Error::Request(format!("'{text}' could list pieces or counts; {}", self.list_advice(words))));
        }
        if let Some((before, after)) = plain.split_once(['*', '×']) {
            let left = before.trim_end().rsplit([' ', '+']).next().unwrap_or_default();
            let right = after.trim_start().split([' ', '+']).next().unwrap_or_default();
            refuse!(
                "'{text}' could mean {right} pieces of {left} or {left} pieces of {right}; \
                 write '{left}^{right}' or '{right}^{left}'"
            );
        }
        if is_indexed && words.iter().any(|word| word.starts_with(|first: char| first.is_ascii_digit())) {
            refuse!("a number in '{text}' could be a piece or a count; name every piece, as in 'S_1^3 S_2'");
        }
        if raises_several_pieces(plain) {
            refuse!("a power in '{text}' could be of a whole bracket or of its last piece; {EXAMPLE}");
        }
        Ok(())
    }

    /// For a bare list: the ways to write it that are positions of this game.
    fn list_advice(&self, words: &[String]) -> String {
        let unpadded = |word: &String| whole_number(word).map_or(word.clone(), |number| number.to_string());
        let words: Vec<String> = words.iter().map(unpadded).collect();
        let backwards: Vec<String> = words.iter().rev().cloned().collect();

        let mut readings = Vec::new();
        readings.extend(self.advice_for_pieces(&words));
        readings.extend(self.advice_for_counts(&words, "start"));
        if backwards != words {
            readings.extend(self.advice_for_counts(&backwards, "end"));
        }
        if readings.is_empty() { EXAMPLE.into() } else { format!("write {}", readings.join(", or ")) }
    }

    fn advice_for_pieces(&self, words: &[String]) -> Option<String> {
        let heaps = self.heaps(words).ok()?;
        self.of_heaps(&heaps).ok()?;
        match words {
            [] => None,
            // A lone number would be an n.
            [lone] if is_digits(lone) => Some(format!("'{lone}^1' for pieces")),
            _ => Some(format!("'{}' for pieces", words.join("+"))),
        }
    }

    /// `counts` start with the ones, which the typed list has at its `end`.
    fn advice_for_counts(&self, counts: &[String], end: &str) -> Option<String> {
        let list = counts.join(",");
        self.of_counts(&list).ok()?;
        Some(format!("'counts:{list}' for counts that {end} with the ones"))
    }

    fn heaps(&self, words: &[String]) -> Result<Vec<Heap>> {
        words.iter().map(|word| Heap::parse(word, |term| self.term(term), |count| self.number(count))).collect()
    }

    /// `word` is a term's value, or its letter and its number.
    fn term(&self, word: &str) -> Result<u64> {
        let text = self.text;
        let Some(named) = TermLetter::of_word(word) else { return self.number(word) };
        let number = self.number(word[1..].trim_start_matches('_'))? as usize;
        if self.terms.iter().zip(named.first_terms).any(|(ours, its)| ours != its) {
            refuse!("the {} in '{text}' names another sequence than this game's; write S in its place", named.letter);
        }
        if !(1..=self.terms.len()).contains(&number) {
            refuse!("'{text}' has a term number {number}; they go from 1 to {}", self.terms.len());
        }
        Ok(self.terms[number - 1])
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
}

/// Whether `words` are several bare numbers, of which one is 0 or padded with it, as no piece would be.
fn looks_like_counts(words: &[String]) -> bool {
    words.len() > 1 && words.iter().all(|word| is_digits(word)) && words.iter().any(|word| word.starts_with('0'))
}

/// Whether some power follows a bracket that holds more than one piece, as in `(1 2)^3`.
fn raises_several_pieces(plain: &str) -> bool {
    let Some((before_last_power, _)) = plain.rsplit_once('^') else { return false };
    before_last_power.split('^').any(|base| {
        let Some(unclosed) = base.trim_end().strip_suffix(BRACKETS) else { return false };
        let inside = unclosed.rsplit(BRACKETS).next().unwrap_or_default();
        words(inside).len() > 1
    })
}

/// A letter that names terms by their numbers, as in `F_3`.
#[derive(Clone, Copy)]
struct TermLetter {
    letter: char,
    /// How a sequence must begin for this letter to name it.
    first_terms: &'static [u64],
}

const LETTERS: [TermLetter; 3] = [
    TermLetter { letter: 'S', first_terms: &[] },
    TermLetter { letter: 'F', first_terms: &[1, 2, 3, 5, 8, 13] },
    TermLetter { letter: 'T', first_terms: &[1, 2, 4, 7, 13, 24] },
];

impl TermLetter {
    fn of_character(character: char) -> Option<Self> {
        LETTERS.into_iter().find(|known| known.letter.eq_ignore_ascii_case(&character))
    }

    /// The letter of a word such as `F_3` or `s3`.
    fn of_word(word: &str) -> Option<Self> {
        let mut characters = word.chars();
        let letter = Self::of_character(characters.next()?)?;
        let next = characters.next()?;
        (next == '_' || next.is_ascii_digit()).then_some(letter)
    }
}

/// `text` without LaTeX, and with `F₁³F₂` as `F1^3 F2`.
fn untypeset(text: &str) -> String {
    let mut plain = on_the_baseline(text);
    for (typed, meant) in LATEX {
        plain = plain.replace(typed, meant);
    }
    plain.trim().to_owned()
}

/// Writes raised digits after a `^` and lowered digits plainly, and parts a letter from the number before it.
fn on_the_baseline(text: &str) -> String {
    let mut plain = String::new();
    let mut is_in_exponent = false;
    for character in text.chars() {
        let raised = plain_digit(character, SUPERSCRIPT_DIGITS);
        let lowered = plain_digit(character, SUBSCRIPT_DIGITS);
        if raised.is_some() != is_in_exponent {
            plain.push(if is_in_exponent { ' ' } else { '^' });
            is_in_exponent = !is_in_exponent;
        }
        if TermLetter::of_character(character).is_some() && plain.ends_with(|last: char| last.is_ascii_digit()) {
            plain.push(' ');
        }
        plain.push(raised.or(lowered).unwrap_or(character));
    }
    plain
}

/// The ASCII digit for `character`, if that is one of `digits`.
fn plain_digit(character: char, digits: [char; 10]) -> Option<char> {
    let value = digits.iter().position(|&digit| digit == character)?;
    Some(char::from(b'0' + value as u8))
}

/// The words between brackets and signs of addition, each whole with its index and its power.
fn words(plain: &str) -> Vec<String> {
    let separates = |character: char| {
        character.is_whitespace() || BRACKETS.contains(&character) || SIGNS_OF_ADDITION.contains(&character)
    };
    let mut words: Vec<String> = Vec::new();
    for part in plain.split(separates).filter(|part| !part.is_empty()) {
        match words.last_mut() {
            Some(word) if word.ends_with('^') || part.starts_with('^') || awaits_index(word) => word.push_str(part),
            _ => words.push(part.to_owned()),
        }
    }
    words
}

/// Whether `word` is a bare letter, as before the bracket of `F_{3}` or `S[3]`.
fn awaits_index(word: &str) -> bool {
    match word.trim_end_matches('_').as_bytes() {
        &[letter] => TermLetter::of_character(letter.into()).is_some(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::rules::recurrence::Nacci;

    fn read(text: &str) -> Result<String, String> {
        let terms = Nacci::FIBONACCI.terms(MAX_TOTAL);
        parse(text, &terms).map(|position| position.sorted().to_string()).map_err(|error| error.to_string())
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
        assert_eq!(["1e2", "$30$", "8^1"].map(bare_total), [Some(100), Some(30), None]);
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
            ("1^0", "no pieces"),
        ] {
            assert!(read(text).is_err_and(|message| message.contains(cause)), "{text}: {:?}", read(text));
        }
    }
}
