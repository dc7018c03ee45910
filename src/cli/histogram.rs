//! A histogram of lengths, cut and merged into as many bars as there is room to show.
//!
//! The tails of a histogram are too small for an `f64`, so every probability is held as its common logarithm.

use zeckon::Bin;

/// The lengths from `first_length` up to the next bar's.
#[derive(Clone, Copy)]
pub struct Bar {
    pub first_length: u64,
    pub log10_probability: f64,
}

/// The part of a histogram that is shown.
pub struct Bars {
    /// At least one, shortest lengths first.
    pub bars: Vec<Bar>,
    /// The lengths in each bar.
    pub width: u64,
    /// How many lengths occur outside the bars.
    pub omitted: usize,
}

impl Bars {
    /// At most `most` bars, over the lengths from the first to the last that is `floor` times as likely as the mode.
    /// The `histogram` must not be empty.
    pub fn of(histogram: &[Bin], floor: f64, most: u64) -> Self {
        let singles: Vec<Bar> = histogram
            .iter()
            .map(|bin| Bar { first_length: bin.length, log10_probability: bin.log10_probability })
            .collect();
        let kept = without_tails(&singles, floor);
        let first = kept[0].first_length;
        let last = kept[kept.len() - 1].first_length;
        let width = (last - first + 1).div_ceil(most);

        let place = |single: &Bar| (single.first_length - first) / width;
        let mut bars = Vec::new();
        for merged in kept.chunk_by(|left, right| place(left) == place(right)) {
            bars.push(Bar { first_length: first + place(&merged[0]) * width, log10_probability: log10_of_sum(merged) });
        }
        Self { bars, width, omitted: singles.len() - kept.len() }
    }

    /// The logarithm of the probability of the highest bar.
    pub fn peak(&self) -> f64 {
        highest(&self.bars)
    }
}

fn highest(bars: &[Bar]) -> f64 {
    bars.iter().map(|bar| bar.log10_probability).fold(f64::MIN, f64::max)
}

fn without_tails(bars: &[Bar], floor: f64) -> &[Bar] {
    let least = highest(bars) + floor.log10();
    let is_likely = |bar: &Bar| bar.log10_probability >= least;
    let first = bars.iter().position(is_likely).unwrap_or(0);
    let last = bars.iter().rposition(is_likely).unwrap_or(0);
    &bars[first..=last]
}

/// Each probability is divided by the highest before they are added, so that the sum cannot underflow.
fn log10_of_sum(bars: &[Bar]) -> f64 {
    let top = highest(bars);
    let scaled_sum: f64 = bars.iter().map(|bar| 10f64.powf(bar.log10_probability - top)).sum();
    top + scaled_sum.log10()
}
