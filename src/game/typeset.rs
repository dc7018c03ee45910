//! From a position as papers set it, in LaTeX or Unicode, to plain words such as `F_1^3`, `5^2` and `8`.

use super::position::SUPERSCRIPT_DIGITS;

pub const BRACKETS: [char; 6] = ['{', '}', '(', ')', '[', ']'];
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

/// A letter that names terms by their numbers, as in `F_3`.
#[derive(Clone, Copy)]
pub struct TermLetter {
    pub letter: char,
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
    pub fn of_word(word: &str) -> Option<Self> {
        let mut characters = word.chars();
        let letter = Self::of_character(characters.next()?)?;
        let next = characters.next()?;
        (next == '_' || next.is_ascii_digit()).then_some(letter)
    }

    pub fn may_name(self, terms: &[u64]) -> bool {
        terms.iter().zip(self.first_terms).all(|(ours, its)| ours == its)
    }
}

/// `text` without LaTeX, and with `F₁³F₂` as `F1^3 F2`.
pub fn untypeset(text: &str) -> String {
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
pub fn words(plain: &str) -> Vec<String> {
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
