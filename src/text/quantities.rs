//! Whole numbers, sizes and times, as people type and read them.

use std::ops::RangeInclusive;
use std::time::Duration;

use fundu::TimeUnit::{Day, Hour, MilliSecond, Minute, Second};
use fundu::{CustomDurationParser, CustomTimeUnit};

/// Sizes and times stay below these, so that no sum with them overflows.
const BYTES_BOUND: u64 = 1_000_000_000_000_000_000;
const TIME_BOUND: Duration = Duration::from_secs(1_000_000_000);

const UNITS: [&str; 7] = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
const TIME_UNITS: [CustomTimeUnit; 5] = [
    CustomTimeUnit::with_default(MilliSecond, &["ms"]),
    CustomTimeUnit::with_default(Second, &["s"]),
    CustomTimeUnit::with_default(Minute, &["m", "min"]),
    CustomTimeUnit::with_default(Hour, &["h"]),
    CustomTimeUnit::with_default(Day, &["d"]),
];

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

/// The two ends of `1..8` or `1..=8`, as they are typed. Either may be empty. None if `text` is no such range.
pub fn range_ends(text: &str) -> Option<(&str, &str)> {
    text.split_once("..=").or(text.split_once(".."))
}

/// The numbers of `1..8` or `1..=8`, which both include 8, or one number alone. Each is a [`whole_number`].
pub fn rising_range(text: &str) -> Option<RangeInclusive<u64>> {
    let (first, last) = range_ends(text).unwrap_or((text, text));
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

/// A number of bytes, such as `512 B`, `1.5 GiB` or `162 MiB`. Past the last unit it has an exponent: `3.0e40 B`.
pub fn size(bytes: f64) -> String {
    rounded_size(bytes, |figures| figures)
}

/// As [`size`], but rounded up, so that a job which needs `bytes` fits in the size that is shown.
pub fn needed_size(bytes: f64) -> String {
    rounded_size(bytes, f64::ceil)
}

/// `round` is given the amount in units of its last figure.
fn rounded_size(bytes: f64, round: fn(f64) -> f64) -> String {
    let power = (bytes.max(1.0).log2() / 10.0) as usize;
    let Some(unit) = UNITS.get(power) else { return format!("{bytes:.1e} B") };
    let amount = bytes / 1024f64.powi(power as i32);
    let decimals = if power > 0 && amount < 100.0 { 1 } else { 0 };
    let scale = 10f64.powi(decimals as i32);
    format!("{:.decimals$} {unit}", round(amount * scale) / scale)
}

/// The bytes of a size such as `8G`, if it is from 1 byte to under 10^18. `G` and `GiB` are powers of 1024, as in
/// Slurm; `GB` is a power of 1000.
pub fn parse_size(text: &str) -> Option<u64> {
    // The parser wants a digit first and only plain spaces. It reads `GiB` alike in either system.
    let plain = format!("0{}", text.trim().trim_start_matches('+')).replace(char::is_whitespace, " ");
    let system = parse_size::Config::new();
    let system = if plain.ends_with(['b', 'B']) { system.with_decimal() } else { system.with_binary() };
    system.parse_size(plain).ok().filter(|bytes| (1..BYTES_BOUND).contains(bytes))
}

/// A time such as `90s`, `15m`, `8h` or `2d`, or in a form of Slurm's such as `1-00:00:00`, if it is under 10^9
/// seconds. A bare number is of seconds.
pub fn parse_duration(text: &str) -> Option<Duration> {
    let plain = text.trim().replace('_', "").to_lowercase();
    let parser = CustomDurationParser::builder().time_units(&TIME_UNITS).allow_time_unit_delimiter().build();
    let time = match parser.parse(&plain) {
        Ok(time) => Duration::try_from(time).ok(),
        Err(_) => as_in_slurm(&plain),
    };
    time.filter(|&time| time < TIME_BOUND)
}

/// `M:S`, `H:M:S`, `D-H`, `D-H:M` or `D-H:M:S`.
fn as_in_slurm(text: &str) -> Option<Duration> {
    const SECONDS: [u64; 4] = [86_400, 3600, 60, 1];
    let (units, parts): (&[u64], Vec<&str>) = match text.split_once('-') {
        Some((days, clock)) => (&SECONDS, [days].into_iter().chain(clock.split(':')).collect()),
        None if text.matches(':').count() == 1 => (&SECONDS[2..], text.split(':').collect()),
        None => (&SECONDS[1..], text.split(':').collect()),
    };
    if !(2..=units.len()).contains(&parts.len()) || !parts.iter().all(|part| is_digits(part)) {
        return None;
    }
    let seconds = parts.iter().zip(units).map(|(part, unit)| Some(unit * u64::from(part.parse::<u32>().ok()?)));
    seconds.sum::<Option<u64>>().map(Duration::from_secs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_needed_size_suffices_when_typed() {
        for bytes in (1..4000).map(|step| 1.01f64.powi(step).floor()) {
            assert!(parse_size(&needed_size(bytes)).unwrap() as f64 >= bytes, "{bytes}");
        }
        assert_eq!([size(1540.0), needed_size(1540.0), needed_size(1536.0)], ["1.5 KiB", "1.6 KiB", "1.5 KiB"]);
    }

    #[test]
    fn sizes_are_binary_unless_they_end_in_a_plain_b() {
        for text in ["8G", "8GiB", "8 gib", "+8g", "8_192M", "8e0G", "8.G", "8\u{a0}G"] {
            assert_eq!(parse_size(text).unwrap(), 8 << 30, "{text}");
        }
        for (text, size) in [("512MB", 512_000_000), ("1.5k", 1536), (".5k", 512), ("1_000", 1000), ("1e3 b", 1000)] {
            assert_eq!(parse_size(text).unwrap(), size, "{text}");
        }
        for text in ["", "G", "-1G", "8X", "inf", "0", "8é", "1e18", "1,5G"] {
            assert!(parse_size(text).is_none(), "{text}");
        }
    }

    #[test]
    fn times_are_in_seconds_unless_they_have_a_unit_or_a_form_of_slurm() {
        for text in ["90", "1.5m", "1.5 MIN", "9_0s", "+90", ".025h", "9e1s", "9e4ms", "1:30", "0:01:30", "0-0:1:30"] {
            assert_eq!(parse_duration(text), Some(Duration::from_secs(90)), "{text}");
        }
        for (text, hours) in [("0", 0), ("8h", 8), ("2d", 48), ("1-00:00:00", 24), ("1-2", 26), ("0-1:60", 2)] {
            assert_eq!(parse_duration(text), Some(Duration::from_secs(3600 * hours)), "{text}");
        }
        for text in ["", "s", "-1", "inf", "1e9", "1w", "1h30m", "1:", "1:2:3:4", "1-2-3", "1-2:3:4:5", "99999-0"] {
            assert_eq!(parse_duration(text), None, "{text}");
        }
    }
}
