//! What `lengths` and `simulate` both show: a distribution's fields, and a histogram drawn in text.

use std::fmt::Write;

use serde_json::{Value, json};
use zeckon::{Bin, Distribution, Request};

use crate::cli::output::{Record, answer, cell, pairs};
use crate::cli::plot::Histogram;

const BAR: usize = 48;
const ROWS: usize = 40;

/// The question, then `first`, the moments and the histogram.
pub fn fields(request: &Request, first: Value, found: &Distribution) -> Record {
    let mut fields = answer(request, first);
    fields.extend(crate::cli::output::record(json!({
        "mean": found.mean,
        "variance": found.variance,
        "skewness": found.skewness,
        "excess_kurtosis": found.excess_kurtosis,
        "win_probability": found.win_probability,
        "device": found.device.to_string(),
        "seconds": found.seconds,
    })));
    let bin = |bin: &Bin| {
        let mut fields =
            json!({ "length": bin.length, "probability": bin.probability, "log10_probability": bin.log10_probability });
        bin.count.iter().for_each(|count| fields["count"] = json!(count));
        fields
    };
    if !found.histogram.is_empty() {
        fields.insert("histogram".into(), found.histogram.iter().map(bin).collect());
    }
    fields
}

/// The lengths that would show as more than a sliver, in at most [`ROWS`] rows.
fn bars(histogram: &Histogram) -> String {
    let (shown, mut text) = (histogram.binned(1e-3, ROWS), String::new());
    let peak = shown.bins.iter().map(|(_, log)| *log).fold(f64::MIN, f64::max);
    let label =
        |first: u64| if shown.width == 1 { first.to_string() } else { format!("{first}-{}", first + shown.width - 1) };
    let width = shown.bins.last().map_or(0, |(first, _)| label(*first).len()).max(6);
    let _ = writeln!(text, "  {:>width$}  probability", "length");
    for &(first, log) in &shown.bins {
        let eighths = (10f64.powf(log - peak) * (8 * BAR) as f64).round() as usize;
        let bar = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
        let _ =
            writeln!(text, "{}", format!("  {:>width$}  {:>11.6}  {bar}", label(first), 10f64.powf(log)).trim_end());
    }
    if shown.omitted > 0 {
        let _ = writeln!(text, "  ({} rarer lengths also occur; --format csv lists all)", shown.omitted);
    }
    text
}

/// The heading, the histogram if there is one, and the summary under it. `first` are lines of the command's own.
pub fn in_full(heading: &str, fields: &Record, first: Vec<(&str, String)>) -> String {
    let named = [
        ("mean", "mean"),
        ("variance", "variance"),
        ("skewness", "skewness"),
        ("excess kurtosis", "excess_kurtosis"),
        ("its side wins, by seat", "win_probability"),
    ];
    let time = format!("{:.3} s on {}", fields["seconds"].as_f64().unwrap_or(0.0), cell(&fields["device"]));
    let lines =
        first.into_iter().chain(named.map(|(label, name)| (label, cell(&fields[name])))).chain([("time", time)]);
    format!(
        "{heading}\n\n{}{}",
        Histogram::of(fields).map_or(String::new(), |histogram| bars(&histogram) + "\n"),
        pairs(lines)
    )
}
