//! Times as people type them.

use std::time::Duration;

use fundu::TimeUnit::{Day, Hour, MilliSecond, Minute, Second};
use fundu::{CustomDurationParser, CustomTimeUnit};

use super::number::is_digits;

/// Times stay below this, so that no sum with them overflows.
const TIME_BOUND: Duration = Duration::from_secs(1_000_000_000);

const TIME_UNITS: [CustomTimeUnit; 5] = [
    CustomTimeUnit::with_default(MilliSecond, &["ms"]),
    CustomTimeUnit::with_default(Second, &["s"]),
    CustomTimeUnit::with_default(Minute, &["m", "min"]),
    CustomTimeUnit::with_default(Hour, &["h"]),
    CustomTimeUnit::with_default(Day, &["d"]),
];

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
