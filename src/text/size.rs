//! Sizes for people.

/// Sizes stay below this, so that no sum with them overflows.
const BYTES_BOUND: u64 = 1_000_000_000_000_000_000;

const UNITS: [&str; 7] = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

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
}
