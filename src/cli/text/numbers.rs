//! Numbers and fields, written to be read at a glance.

use serde_json::Value;

/// Of a count in a field.
const MOST_DIGITS: usize = 30;
/// A bound that is shown to two figures is first raised by this factor, so that rounding cannot lower it.
const ROUNDING_ROOM: f64 = 1.05;
/// By the power of 1000.
const METRIC_PREFIXES: [&str; 6] = ["", " k", " M", " G", " T", " P"];

/// The fields whose digits are no quantity, and so are shown as they are.
pub const FIELDS_OF_NAMES: [&str; 3] = ["game", "adapter", "seed"];

/// `5192004` as `5,192,004`.
pub fn grouped(digits: &str) -> String {
    let mut text = String::new();
    for (place, digit) in digits.chars().enumerate() {
        if place > 0 && (digits.len() - place).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// Three significant figures, with a metric prefix from a thousand up.
pub fn rounded(number: f64) -> String {
    let thousands = (number.max(1.0).log10() / 3.0) as usize;
    let thousands = thousands.min(METRIC_PREFIXES.len() - 1);
    let scaled = number / 1000f64.powi(thousands as i32);
    let leading_place = scaled.max(1e-4).log10().floor();
    let decimals = (2.0 - leading_place).max(0.0) as usize;
    format!("{scaled:.decimals$}{}", METRIC_PREFIXES[thousands])
}

/// A field of a record.
pub fn cell(value: &Value) -> String {
    match value {
        Value::Null => "-".into(),
        Value::Bool(true) => "yes".into(),
        Value::Bool(false) => "no".into(),
        Value::String(digits) if digits.bytes().all(|byte| byte.is_ascii_digit()) => decimal_count(digits, MOST_DIGITS),
        Value::String(text) => text.clone(),
        Value::Number(number) => match number.as_f64() {
            Some(real) if number.is_f64() => six_decimals(real),
            _ => number.to_string(),
        },
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join("  "),
        Value::Object(_) => value.to_string(),
    }
}

/// Rounding can leave a moment that is 0 a little below it, so a zero has no sign.
fn six_decimals(real: f64) -> String {
    let text = format!("{real:.6}");
    if text == "-0.000000" { text[1..].to_owned() } else { text }
}

/// One that six decimals would hide has an exponent.
pub fn probability(real: f64) -> String {
    if real > 0.0 && real < 1e-6 { format!("{real:.2e}") } else { six_decimals(real) }
}

/// Two figures, and never less than `bound`.
pub fn upper_bound(bound: f64) -> String {
    format!("{:.1e}", ROUNDING_ROOM * bound)
}

/// A count of more than `most_digits`, which are at least 7, is shown by its first few and its power of ten.
pub fn decimal_count(digits: &str, most_digits: usize) -> String {
    if digits.len() <= most_digits {
        return grouped(digits);
    }
    format!("about {}.{}e{}", &digits[..1], &digits[1..7], digits.len() - 1)
}
