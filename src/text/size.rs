//! Sizes for people.

const UNITS: [&str; 7] = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

/// A number of bytes, such as `512 B`, `1.5 GiB` or `162 MiB`. Past the last unit it has an exponent: `3.0e40 B`.
pub fn size(bytes: f64) -> String {
    let power = (bytes.max(1.0).log2() / 10.0) as usize;
    let Some(unit) = UNITS.get(power) else { return format!("{bytes:.1e} B") };
    let amount = bytes / 1024f64.powi(power as i32);
    let decimals = if power > 0 && amount < 100.0 { 1 } else { 0 };
    format!("{amount:.decimals$} {unit}")
}
