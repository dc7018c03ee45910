//! Numbers and fields, written to be read at a glance.

use serde_json::Value;

/// Of a count in a field.
const MOST_DIGITS: usize = 30;
/// By the power of 1000.
const METRIC_PREFIXES: [&str; 6] = ["", " k", " M", " G", " T", " P"];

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
            // Six decimals would show it as 0.
            Some(real) if real != 0.0 && real.abs() < 1e-6 => format!("{real:.2e}"),
            Some(real) if number.is_f64() => format!("{real:.6}"),
            _ => number.to_string(),
        },
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join("  "),
        Value::Object(_) => value.to_string(),
    }
}

/// A count of more than `most_digits`, which are at least 7, is shown by its first few and its power of ten.
pub fn decimal_count(digits: &str, most_digits: usize) -> String {
    if digits.len() <= most_digits {
        return grouped(digits);
    }
    format!("about {}.{}e{}", &digits[..1], &digits[1..7], digits.len() - 1)
}
