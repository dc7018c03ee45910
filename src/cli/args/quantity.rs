//! Numbers, ranges of n, sizes and times as people type them. The errors that are plain text are clap's to show.

use std::str::FromStr;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;
use zeckon::text::{parse_duration, parse_size, range_ends, whole_number};
use zeckon::{Error, Game, Progression, Result, Shard, Totals};

use crate::cli::refusal;

/// Up to here a JSON number is exact.
const MAX_COUNT: u64 = 1 << 53;
const MAX_SHARDS: usize = 1 << 20;

/// What people put between thousands: a comma, or a space that is no-break, thin or both.
const THOUSANDS_SEPARATORS: [char; 4] = [',', '\u{a0}', '\u{2009}', '\u{202f}'];

/// One n.
pub fn total(text: &str) -> Result<u64, String> {
    if text.contains("..") || text.contains(',') {
        check_commas(text)?;
        return Err(format!("'{text}' is not one n; this command takes no list or range"));
    }
    check_power(text)?;
    limit(text)
}

/// An end of a range of n, where no position would do.
pub fn limit(text: &str) -> Result<u64, String> {
    whole(text, "n", Game::MAX_TOTAL)
}

pub fn count(text: &str) -> Result<u64, String> {
    whole(text, "the count", MAX_COUNT)
}

/// A whole number such as `200`, `1_000` or `1.5e3`, from 1 to `most`.
fn whole(text: &str, name: &str, most: u64) -> Result<u64, String> {
    let signed = text.trim();
    let Some(value) = whole_number(signed.trim_start_matches(['+', '-'])) else {
        return Err(format!("'{text}' is not a whole number; write {name} as 200, 1_000 or 1e3"));
    };
    if signed.starts_with('-') || !(1..=most).contains(&value) {
        return Err(format!("{name} must be from 1 to {most}, not '{text}'"));
    }
    Ok(value)
}

/// Refuses `2^10`, which is a power to some and a position to others.
fn check_power(text: &str) -> Result<(), String> {
    let Some((base, power)) = text.trim().split_once('^') else { return Ok(()) };
    let Ok(base) = base.parse::<u64>() else { return Ok(()) };
    let Ok(power) = power.parse::<u32>() else { return Ok(()) };
    let value = match base.checked_pow(power) {
        Some(value) => value.to_string(),
        None => "the number in full".into(),
    };
    Err(format!(
        "'{text}' could mean {base} to the power {power}, or a position of {power} pieces of {base}; \
         write {value}, or --from '{text}'"
    ))
}

/// Refuses `1,200`, which is one number to some and two to others.
pub fn check_commas(text: &str) -> Result<(), String> {
    let parts: Vec<&str> = text.split(THOUSANDS_SEPARATORS).collect();
    let [first, later @ ..] = &parts[..] else { return Ok(()) };
    let is_all_digits = parts.iter().all(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
    let is_in_threes = (1..=3).contains(&first.len()) && later.iter().all(|part| part.len() == 3);
    // Three or more of three digits each, such as 100,200,300, would be far beyond any search as one number.
    let is_surely_a_list = later.len() >= 2 && first.len() == 3;
    if later.is_empty() || !is_all_digits || !is_in_threes || is_surely_a_list {
        return Ok(());
    }
    Err(format!(
        "'{text}' could be one number or several; write {} for one, or {} for several",
        parts.concat(),
        parts.join(" ")
    ))
}

pub fn bytes(text: &str) -> Result<u64, String> {
    parse_size(text).ok_or(format!("'{text}' is not a size; write one such as 8G, 8GiB or 512MB"))
}

pub fn duration(text: &str) -> Result<Duration, String> {
    parse_duration(text).ok_or(format!("'{text}' is not a time; write one such as 90s, 15m, 8h, 2d or 1-00:00:00"))
}

pub fn shard(text: &str) -> Result<Shard, String> {
    parse_shard(text).ok_or(format!("'{text}' is not a shard; write I/K with I from 0 to K-1, such as 0/4"))
}

fn parse_shard(text: &str) -> Option<Shard> {
    let (index, count) = text.split_once('/')?;
    let index = index.trim().parse().ok()?;
    let count = count.trim().parse().ok()?;
    if count > MAX_SHARDS {
        return None;
    }
    Shard::new(index, count).ok()
}

/// Reads one of the library's choices, and lists them all in the help and the completions.
pub fn choice<T: VariantNames + FromStr<Err = Error> + Clone + Send + Sync + 'static>() -> impl TypedValueParser {
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

pub fn parse_totals(arguments: &[String]) -> Result<Totals> {
    let text = arguments.join(" ");
    // A space that is not ASCII may be a separator of thousands, so this check does not split there.
    for word in text.split_ascii_whitespace() {
        check_commas(word).map_err(Error::Request)?;
    }
    let mut progressions = Vec::new();
    for part in text.split(|character: char| character.is_whitespace() || character == ',') {
        if !part.is_empty() {
            progressions.push(progression(part)?);
        }
    }
    if progressions.is_empty() {
        return refusal("give N, such as 200 or 2..100, or --from POSITION");
    }
    Totals::new(progressions)
}

/// One n, or one range with its step.
fn progression(text: &str) -> Result<Progression> {
    let (span, step) = text.split_once(':').unwrap_or((text, "1"));
    let Some((first, last)) = range_ends(span).or(hyphenated_ends(span)) else {
        return Progression::one(total(text).map_err(Error::Request)?);
    };
    let Ok(step) = total(step) else { return refusal(format!("the step of '{text}' must be a whole number from 1")) };
    if first.is_empty() {
        return refusal(format!("the range '{text}' has no start; write 1{text}"));
    }
    let first = limit(first).map_err(Error::Request)?;
    if last.is_empty() {
        return Progression::open(first, step);
    }
    let last = limit(last).map_err(Error::Request)?;
    if last < first {
        return refusal(format!("the range '{text}' is empty; write the smaller number first"));
    }
    Progression::closed(first, last, step)
}

/// The two ends of `2-4`, a spelling that only a range of n has.
fn hyphenated_ends(span: &str) -> Option<(&str, &str)> {
    let (first, last) = span.split_once('-')?;
    let is_a_sign = first.is_empty() || first.ends_with(['e', 'E']);
    if is_a_sign { None } else { Some((first, last)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_read_as_people_mean_them() {
        for text in ["1000", "1e3", "1_000", "1.0E3", "+1000"] {
            assert_eq!(total(text), Ok(1000), "{text}");
        }
        for text in ["0", "-1", "1e30", "abc", "1.5", "1.000", "1e-1", "", "1e99999999999"] {
            assert!(total(text).is_err(), "{text}");
        }
    }

    fn listed(text: &str) -> Result<Vec<u64>> {
        Ok(parse_totals(&[text.to_owned()])?.iter().collect())
    }

    #[test]
    fn lists_and_ranges_read_in_every_spelling() {
        for text in ["2 3 4", "2,3,4", "2, 3, 4", "2..4", "2..=4", "2-4", "2..3 4"] {
            assert_eq!(listed(text).unwrap(), [2, 3, 4], "{text}");
        }
        for text in ["100..349:100", "100,200,300", "1e2..3e2:1e2"] {
            assert_eq!(listed(text).unwrap(), [100, 200, 300], "{text}");
        }
        for text in ["1,200", "1\u{202f}200", "1,000,000", "2^10", "5..2", "..5", "2.. 9", "2..9:0", ","] {
            assert!(listed(text).is_err(), "{text}");
        }
    }
}
