//! Histograms of lengths, and their growth with n.

use std::f64::consts::{LN_10, TAU};

use plotters::prelude::*;
use serde_json::Value;

use super::{Area, BLUE, Drawn, FONT, RED, page};
use crate::cli::output::Record;

const SIZE: (u32, u32) = (1600, 1040);

/// Lengths with the common logarithms of their probabilities.
pub struct Histogram {
    bins: Vec<(u64, f64)>,
    mean: f64,
    variance: f64,
}

/// Part of a histogram, in bins of `width` lengths that are named by their first.
pub struct Binned {
    pub bins: Vec<(u64, f64)>,
    pub width: u64,
    /// The lengths that occur outside it.
    pub omitted: usize,
}

impl Histogram {
    pub fn of(fields: &Record) -> Option<Self> {
        let bin = |bin: &Value| bin["length"].as_u64().zip(bin["log10_probability"].as_f64());
        let bins = fields.get("histogram")?.as_array()?.iter().map(bin).collect::<Option<_>>()?;
        Some(Self { bins, mean: fields["mean"].as_f64()?, variance: fields["variance"].as_f64()? })
    }

    /// At most `most` bins, over the lengths from the first to the last that is `floor` times as likely as the mode.
    pub fn binned(&self, floor: f64, most: usize) -> Binned {
        let least = self.bins.iter().map(|(_, log)| *log).fold(f64::MIN, f64::max) + floor.log10();
        let likely = |(_, log): &(u64, f64)| *log >= least;
        let kept = &self.bins
            [self.bins.iter().position(likely).unwrap_or(0)..=self.bins.iter().rposition(likely).unwrap_or(0)];
        let (first, last) = (kept[0].0, kept[kept.len() - 1].0);
        let width = (last - first + 1).div_ceil(most as u64);
        let merged = |bins: &[(u64, f64)]| {
            let top = bins.iter().map(|(_, log)| *log).fold(f64::MIN, f64::max);
            (
                bins[0].0 - (bins[0].0 - first) % width,
                top + bins.iter().map(|(_, log)| 10f64.powf(log - top)).sum::<f64>().log10(),
            )
        };
        let bins = kept.chunk_by(|a, b| (a.0 - first) / width == (b.0 - first) / width).map(merged).collect();
        Binned { bins, width, omitted: self.bins.len() - kept.len() }
    }
}

/// A tick's number, without the noise of its floating point.
fn tick(value: &f64) -> String {
    format!("{value:.8}")
        .trim_end_matches('0')
        .trim_end_matches('.')
        .replace("-0", if value.abs() < 1e-9 { "0" } else { "-0" })
}

pub(super) fn whole_tick(value: &f64) -> String {
    if (value - value.round()).abs() < 1e-6 { tick(value) } else { String::new() }
}

type Chart<'a, 'b> = ChartContext<
    'a,
    SVGBackend<'b>,
    Cartesian2d<plotters::coord::types::RangedCoordf64, plotters::coord::types::RangedCoordf64>,
>;

struct Axis<'a> {
    name: &'a str,
    range: (f64, f64),
    label: fn(&f64) -> String,
}

/// The logarithm of a probability is never above 0.
fn log_probability_tick(value: &f64) -> String {
    if *value > 1e-9 { String::new() } else { tick(value) }
}

fn axes<'a, 'b>(area: &'a Area<'b>, x: &Axis, y: &Axis) -> Drawn<Chart<'a, 'b>> {
    let mut chart = ChartBuilder::on(area)
        .margin(20)
        .margin_right(60)
        .x_label_area_size(100)
        .y_label_area_size(160)
        .build_cartesian_2d(x.range.0..x.range.1, y.range.0..y.range.1)?;
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(x.name).y_desc(y.name).label_style((FONT, 34)).axis_desc_style((FONT, 38)).x_labels(9).y_labels(9);
    mesh.x_label_formatter(&x.label).y_label_formatter(&y.label).max_light_lines(0).bold_line_style(BLACK.mix(0.12));
    mesh.axis_style(BLACK.stroke_width(2)).set_all_tick_mark_size(10).draw()?;
    Ok(chart)
}

/// The bars, with the Gaussian of the same mean and variance over them.
pub fn histogram(histogram: &Histogram, titles: (&str, &str), log: bool) -> Drawn {
    let Histogram { mean, variance, .. } = *histogram;
    let Binned { bins, width, .. } = if log { histogram.binned(0.0, 700) } else { histogram.binned(1e-4, 90) };
    let (width, height) = (width as f64, |log10: f64| if log { log10 } else { 10f64.powf(log10) });
    let x = (bins[0].0 as f64 - 0.5 - width, bins[bins.len() - 1].0 as f64 - 0.5 + 2.0 * width);
    let gaussian = |at: f64| (width / (TAU * variance).sqrt()).log10() - (at - mean).powi(2) / (2.0 * variance * LN_10);
    let (least, most) =
        bins.iter().fold((0.0, f64::MIN), |(least, most), &(_, log10)| (log10.min(least), log10.max(most)));
    let most = if variance > 0.0 { most.max(gaussian(mean).min(0.3)) } else { most };
    // The room above the bars is for the legend.
    let y = if log { (1.05 * least - 0.5, most + 0.2 * (1.0 - least)) } else { (0.0, 1.22 * height(most)) };
    let per_bin = if width > 1.0 { format!(" of {width} lengths") } else { String::new() };
    page(SIZE, titles, |area| {
        let y_name = format!("{}probability{per_bin}", if log { "log₁₀ " } else { "" });
        let mut chart = axes(
            area,
            &Axis { name: "length of the game (moves)", range: x, label: whole_tick },
            &Axis { name: &y_name, range: y, label: if log { log_probability_tick } else { tick } },
        )?;
        let gap = if bins.len() > 100 { 0.0 } else { 0.06 * width };
        let bar = |&(first, log10): &(u64, f64)| {
            Rectangle::new(
                [(first as f64 - 0.5 + gap, y.0), (first as f64 - 0.5 + width - gap, height(log10))],
                BLUE.filled(),
            )
        };
        chart
            .draw_series(bins.iter().map(bar))?
            .label("lengths")
            .legend(|(x, y)| Rectangle::new([(x, y - 10), (x + 40, y + 10)], BLUE.filled()));
        if variance > 0.0 {
            let curve =
                (0..=300).map(|step| x.0 + (x.1 - x.0) * f64::from(step) / 300.0).map(|at| (at, height(gaussian(at))));
            let series = chart
                .draw_series(LineSeries::new(curve.filter(|(_, at)| (y.0..=y.1).contains(at)), RED.stroke_width(4)))?;
            series.label(format!("Gaussian, mean {mean:.2} and variance {variance:.2}"));
            series.legend(|(x, y)| PathElement::new([(x, y), (x + 40, y)], RED.stroke_width(4)));
        }
        let mut legend = chart.configure_series_labels();
        Ok(legend.position(SeriesLabelPosition::UpperLeft).legend_area_size(56).label_font((FONT, 34)).draw()?)
    })
}

/// A range that holds `values` with some room; on a plain scale it starts at 0.
fn range_of(values: impl Iterator<Item = f64>, log: bool) -> (f64, f64) {
    let values: Vec<f64> = values.collect();
    let least = values.iter().copied().reduce(f64::min).unwrap_or(0.0);
    let most = values.iter().copied().reduce(f64::max).unwrap_or(0.0);
    if !log {
        return (0.0, 1.05 * most.max(1.0));
    }
    let room = 0.05 * (most - least).max(0.5);
    (least - room, most + room)
}

/// The mean and the variance against n, from rows of those three. A logarithmic scale leaves out zeros.
pub fn growth(rows: &[[f64; 3]], titles: (&str, &str), log: bool) -> Drawn {
    let mut rows = rows.to_vec();
    rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let scaled = |value: f64| if log { value.log10() } else { value };
    let named = |name: &str| if log { format!("log₁₀ {name}") } else { name.to_owned() };
    page((2000, 1000), titles, |area| {
        let quantities = [(1, "mean length (moves)"), (2, "variance of the length")];
        for (panel, (column, name)) in area.split_evenly((1, 2)).iter().zip(quantities) {
            let points = rows.iter().map(|row| (scaled(row[0]), scaled(row[column]))).filter(|(_, y)| y.is_finite());
            let x_range = range_of(points.clone().map(|(x, _)| x), log);
            let y_range = range_of(points.clone().map(|(_, y)| y), log);
            let mut chart = axes(
                panel,
                &Axis { name: &named("n"), range: x_range, label: if log { tick } else { whole_tick } },
                &Axis { name: &named(name), range: y_range, label: tick },
            )?;
            let point_size = if rows.len() > 80 { 0 } else { 6 };
            chart.draw_series(LineSeries::new(points, BLUE.filled().stroke_width(3)).point_size(point_size))?;
        }
        Ok(())
    })
}
