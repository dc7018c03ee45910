//! What `lengths` and `simulate` both show: a distribution's fields, and its histogram drawn in text.

use serde_json::json;
use zeckon::{Counted, Distribution, Request};

use crate::cli::histogram::{Bar, Bars};
use crate::cli::output::offering::Offering;
use crate::cli::text::layout::{LabelledLines, TextColumn};
use crate::cli::text::numbers::cell;
use crate::cli::text::words::devices;

/// The characters of the longest bar.
const BAR_LENGTH: usize = 48;
const MOST_ROWS: u64 = 40;
/// A length this much rarer than the mode would show as a sliver at most.
const FLOOR: f64 = 1e-3;
/// The end of a bar, by its eighths of a character.
const PART_BLOCKS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

const FIELDS_OF_MOMENTS: [&str; 5] = ["mean", "variance", "skewness", "excess_kurtosis", "win_probability"];

/// How much of a distribution its record has.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Detail {
    NoMoments,
    Moments,
    Probabilities,
    Counts,
}

/// Adds those to what a command offers.
pub fn offer(mut offering: Offering, request: &Request, detail: Detail) -> Offering {
    if detail >= Detail::Moments {
        offering = offering.with(&FIELDS_OF_MOMENTS);
        if request.counted == Counted::Moves {
            offering = offering.with_numbers("win_probability", request.seating.seats().len());
        }
    }
    offering = offering.with(&["device", "seconds", "counted", "devices"]).with_picture();
    if request.counted != Counted::Moves {
        offering = offering.showing(&["counted"]);
    }
    let bin = ["length", "probability", "log10_probability", "count"];
    match detail {
        Detail::NoMoments | Detail::Moments => offering,
        Detail::Probabilities => offering.with(&["kolmogorov"]).with_list("histogram", &bin[..3]),
        Detail::Counts => offering.with(&["kolmogorov"]).with_list("histogram", &bin),
    }
}

/// The columns of the moments, in a table of several n.
pub fn moment_columns() -> [TextColumn; 4] {
    [
        TextColumn::wide("mean", 12),
        TextColumn::wide("variance", 12),
        TextColumn::wide("skewness", 10),
        TextColumn::narrow("excess_kurtosis"),
    ]
}

/// The heading, the histogram if there is one, and under it the command's own `lines` and the moments.
pub fn in_full(heading: &str, found: &Distribution, mut lines: LabelledLines) -> String {
    lines.add("mean", cell(&json!(found.mean)));
    lines.add("variance", cell(&json!(found.variance)));
    lines.add("skewness", cell(&json!(found.skewness)));
    lines.add("excess kurtosis", cell(&json!(found.excess_kurtosis)));
    if let Some(distance) = found.kolmogorov() {
        lines.add("Kolmogorov distance", cell(&json!(distance)));
    }
    if !found.win_probability.is_empty() {
        lines.add("its side wins, by seat", cell(&json!(found.win_probability)));
    }
    add_time(&mut lines, found);
    if found.histogram.is_empty() {
        return format!("{heading}\n\n{lines}");
    }
    format!("{heading}\n\n{}\n{lines}", drawn(&Bars::of(&found.histogram, FLOOR, MOST_ROWS)))
}

pub fn add_time(lines: &mut LabelledLines, found: &Distribution) {
    lines.add("time", format!("{:.3} s on {}", found.seconds, devices(found.device, found.devices.as_deref())));
}

fn drawn(shown: &Bars) -> String {
    let label = |bar: &Bar| match shown.width {
        1 => bar.first_length.to_string(),
        width => format!("{}-{}", bar.first_length, bar.first_length + width - 1),
    };
    let width = shown.bars.iter().map(|bar| label(bar).len()).fold("length".len(), usize::max);
    let peak = shown.peak();

    let mut text = format!("  {:>width$}  probability\n", "length");
    for bar in &shown.bars {
        let probability = 10f64.powf(bar.log10_probability);
        let share_of_peak = 10f64.powf(bar.log10_probability - peak);
        let row = format!("  {:>width$}  {probability:>11.6}  {}", label(bar), blocks(share_of_peak));
        text += row.trim_end();
        text.push('\n');
    }
    if shown.omitted > 0 {
        text += &format!("  ({} rarer lengths also occur; --format csv lists all)\n", shown.omitted);
    }
    text
}

fn blocks(share_of_peak: f64) -> String {
    let eighths = (share_of_peak * (8 * BAR_LENGTH) as f64).round() as usize;
    "█".repeat(eighths / 8) + PART_BLOCKS[eighths % 8]
}
