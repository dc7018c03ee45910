//! Whole numbers as people write them.

use std::ops::RangeInclusive;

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
    let exponent: u32 = exponent.parse().ok()?;
    let zeros = exponent.checked_sub(fraction.len() as u32)?;
    let significand = digits.parse().unwrap_or(u64::MAX);
    Some(significand.saturating_mul(10u64.saturating_pow(zeros)))
}

/// The numbers of `1..8` or `1..=8`, which both include 8, or one number alone. Each is a [`whole_number`].
pub fn rising_range(text: &str) -> Option<RangeInclusive<u64>> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let last = last.strip_prefix('=').unwrap_or(last);
    let first = whole_number(first.trim())?;
    let last = whole_number(last.trim())?;
    if first <= last { Some(first..=last) } else { None }
}

/// Whether two numbers have only spaces between them, and so would become one without those.
pub fn has_numbers_side_by_side(text: &str) -> bool {
    let words: Vec<&str> = text.split_whitespace().collect();
    let is_digit = |character: char| character.is_ascii_digit();
    words.windows(2).any(|pair| pair[0].ends_with(is_digit) && pair[1].starts_with(is_digit))
}

pub fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}
