//! Several n as people type them: `10 20`, `10,20`, `2..300`, `100..500:50` and `2..`.

use zeckon::{Error, Progression, Result, Totals};

use super::quantity::{check_commas, limit, total};
use crate::cli::errors::refusal;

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
    let Some((first, last)) = ends(span) else {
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

/// The two ends of `2..=4`, `2..4` or `2-4`. None if `span` is no range.
fn ends(span: &str) -> Option<(&str, &str)> {
    if let Some(ends) = span.split_once("..=").or(span.split_once("..")) {
        return Some(ends);
    }
    let (first, last) = span.split_once('-')?;
    let is_a_sign = first.is_empty() || first.ends_with(['e', 'E']);
    if is_a_sign { None } else { Some((first, last)) }
}

#[cfg(test)]
mod tests {
    use super::*;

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
