//! Numbers, sizes and times as people type them.

use std::time::Duration;

use zeckon::internal::{MAX_TOTAL, Shard, whole_number};

/// A whole number such as `200`, `1_000` or `1.5e3`, from 1 to `most`.
fn whole(text: &str, name: &str, most: u64) -> Result<u64, String> {
    let plain = text.trim();
    let value = whole_number(plain.trim_start_matches(['+', '-']));
    let value = value.ok_or(format!("'{text}' is not a whole number; write {name} as 200, 1_000 or 1e3"))?;
    if plain.starts_with('-') || !(1..=most).contains(&value) {
        return Err(format!("{name} must be from 1 to {most}, not {text}"));
    }
    Ok(value)
}

/// Refuses `2^10`, which is a power to some and a position to others.
fn check_power(text: &str) -> Result<(), String> {
    let Some((base, power)) = text.trim().split_once('^') else { return Ok(()) };
    let (Ok(base), Ok(power)) = (base.parse::<u64>(), power.parse::<u32>()) else { return Ok(()) };
    let value = base.checked_pow(power).map_or("the number in full".into(), |value| value.to_string());
    Err(format!(
        "'{text}' could mean {base} to the power {power}, or a position of {power} pieces of {base}; \
         write {value}, or --from '{text}'"
    ))
}

/// Refuses `1,200`, which is one number to some and two to others, also with a no-break space for the comma.
pub fn check_commas(text: &str) -> Result<(), String> {
    let parts: Vec<&str> = text.split([',', '\u{a0}', '\u{2009}', '\u{202f}']).collect();
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let grouped = (1..=3).contains(&parts[0].len())
        && parts.iter().all(|part| digits(part))
        && parts[1..].iter().all(|part| part.len() == 3);
    // Three or more of three digits each, such as 100,200,300, would be far beyond any search as one number.
    if grouped && (parts.len() == 2 || (parts.len() > 2 && parts[0].len() < 3)) {
        return Err(format!(
            "'{text}' could be one number or several; write {} for one, or {} for several",
            parts.concat(),
            parts.join(" ")
        ));
    }
    Ok(())
}

/// One n.
pub fn total(text: &str) -> Result<u64, String> {
    if text.contains("..") || text.contains(',') {
        check_commas(text)?;
        return Err(format!("'{text}' is not one n; only solve, estimate, lengths and bench take several"));
    }
    check_power(text)?;
    whole(text, "n", MAX_TOTAL)
}

/// An end of a range of n, where no position would do.
pub fn limit(text: &str) -> Result<u64, String> {
    whole(text, "n", MAX_TOTAL)
}

pub fn count(text: &str) -> Result<u64, String> {
    whole(text, "the count", 1 << 53)
}

/// A positive number with one of `units`.
fn measure(text: &str, units: impl Fn(&str) -> Option<f64>) -> Option<f64> {
    let plain = text.trim().replace('_', "").to_lowercase();
    let (number, unit) = plain.split_at(plain.trim_end_matches(char::is_alphabetic).len());
    Some(number.trim().parse::<f64>().ok()? * units(unit)?).filter(|amount| amount.is_finite() && *amount >= 0.0)
}

/// `G` and `GiB` are powers of 1024, as in Slurm; `GB` is a power of 1000.
pub fn bytes(text: &str) -> Result<u64, String> {
    let unit = |unit: &str| {
        let Some(power) = unit.chars().next().and_then(|prefix| "kmgtp".find(prefix)) else {
            return ["", "b"].contains(&unit).then_some(1.0);
        };
        [("", 1024.0), ("ib", 1024.0), ("b", 1000.0)]
            .iter()
            .find(|(rest, _)| *rest == &unit[1..])
            .map(|(_, base)| f64::powi(*base, power as i32 + 1))
    };
    let bytes = measure(text, unit).filter(|bytes| (1.0..1e18).contains(bytes));
    bytes.map(|bytes| bytes as u64).ok_or(format!("'{text}' is not a size; write one such as 8G, 8GiB or 512MB"))
}

pub fn duration(text: &str) -> Result<Duration, String> {
    const UNITS: [(&str, f64); 7] =
        [("", 1.0), ("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0), ("d", 86400.0)];
    let seconds = measure(text, |unit| UNITS.iter().find(|(name, _)| *name == unit).map(|(_, seconds)| *seconds));
    seconds
        .filter(|&seconds| seconds < 1e9)
        .map(Duration::from_secs_f64)
        .ok_or(format!("'{text}' is not a time; write one such as 90s, 15m, 8h or 2d"))
}

pub fn shard(text: &str) -> Result<Shard, String> {
    let parts = text.split_once('/').and_then(|(part, parts)| part.trim().parse().ok().zip(parts.trim().parse().ok()));
    parts
        .filter(|&(part, parts)| part < parts && parts <= 1 << 20)
        .map(|(part, parts)| Shard { part, parts })
        .ok_or(format!("'{text}' is not a shard; write I/K with I from 0 to K-1, such as 0/4"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_read_as_people_mean_them() {
        assert_eq!(["1000", "1e3", "1_000", "1.0E3", "+1000"].map(total), [const { Ok(1000) }; 5]);
        assert!(
            ["0", "-1", "1e30", "abc", "1.5", "1.000", "1e-1", "", "1e99999999999"]
                .iter()
                .all(|text| total(text).is_err())
        );
        assert_eq!(
            ["8G", "8GiB", "8 gib", "512MB", "1.5k"].map(|text| bytes(text).unwrap()),
            [8 << 30, 8 << 30, 8 << 30, 512_000_000, 1536]
        );
        assert!(["", "G", "-1G", "8X", "inf", "0", "8é"].iter().all(|text| bytes(text).is_err()));
        assert_eq!(["90", "1.5m", "8h"].map(|text| duration(text).unwrap().as_secs()), [90, 90, 28_800]);
    }
}
