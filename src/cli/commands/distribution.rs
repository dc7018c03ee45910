//! What `lengths` and `simulate` both show: a distribution's fields, and its histogram drawn in text.

use serde_json::json;
use zeckon::{Counted, Distribution, Query, Request};

use crate::cli::histogram::{Bar, Bars};
use crate::cli::output::schema::Schema;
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

/// The schema of a query that answers with a distribution. A table for a paper shows what is counted, unless that is all.
pub fn schema(query: &impl Query, request: &Request) -> Schema {
    let schema = Schema::of(query, request).with_picture();
    if request.counted == Counted::Moves { schema } else { schema.showing(&["counted"]) }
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
    if let Some(distance) = found.kolmogorov {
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
