//! The mean over n, the variance over n and the skewness, against n and in a panel each.
//!
//! If the lengths tend to a Gaussian whose mean and variance grow like n, the first two level off and the third falls
//! to 0.

use std::ops::Range;

use plotters::prelude::*;
use zeckon::Distribution;

use super::page::{
    AxisScale, BLUE, Canvas, ChartAxis, Drawn, GRID_INK, PaperSize, Titles, draw_axes, page, plain_tick, whole_tick,
};

const SIZE: PaperSize = PaperSize { width: 2700, height: 800 };
/// With more n than this, their dots would run together, and only the line is drawn.
const MOST_DOTS: usize = 80;
const DOT_RADIUS: u32 = 6;
/// An axis spans at least this much, so that it has ticks of a few digits.
const LEAST_SPAN: f64 = 0.01;

#[derive(Clone, Copy)]
pub struct GrowthPoint {
    n: f64,
    mean_over_n: f64,
    variance_over_n: f64,
    /// Not a number where the variance is 0.
    skewness: f64,
}

impl GrowthPoint {
    pub fn of(n: u64, found: &Distribution) -> Self {
        let n = n as f64;
        let skewness = found.skewness.unwrap_or(f64::NAN);
        Self { n, mean_over_n: found.mean / n, variance_over_n: found.variance / n, skewness }
    }
}

/// `unit` is what a length counts. A logarithmic scale leaves out zeros, and signs.
pub fn draw(points: &[GrowthPoint], unit: &str, titles: Option<&Titles>, scale: AxisScale) -> Drawn {
    let mut points = points.to_vec();
    points.sort_by(|left, right| left.n.total_cmp(&right.n));
    let skewness = if scale == AxisScale::Linear { "skewness" } else { "|skewness|" };
    page(SIZE, titles, |canvas| {
        let panels = canvas.split_evenly((1, 3));
        draw_panel(&panels[0], &points, &format!("mean {unit} / n"), |point| point.mean_over_n, scale)?;
        draw_panel(&panels[1], &points, "variance / n", |point| point.variance_over_n, scale)?;
        draw_panel(&panels[2], &points, skewness, |point| point.skewness, scale)
    })
}

fn draw_panel(
    canvas: &Canvas,
    points: &[GrowthPoint],
    name: &str,
    quantity: fn(&GrowthPoint) -> f64,
    scale: AxisScale,
) -> Drawn<()> {
    let scaled = |value: f64| match scale {
        AxisScale::Linear => value,
        AxisScale::Logarithmic => value.abs().log10(),
    };
    let xs: Vec<f64> = points.iter().map(|point| scaled(point.n)).collect();
    let ys: Vec<f64> = points.iter().map(|point| scaled(quantity(point))).collect();

    let n_tick = if scale == AxisScale::Linear { whole_tick } else { plain_tick };
    let x = ChartAxis { name: scale.name("n"), range: range_around(&xs), tick: n_tick };
    let y = ChartAxis { name: scale.name(name), range: range_around(&ys), tick: plain_tick };
    let dot_radius = if points.len() > MOST_DOTS { 0 } else { DOT_RADIUS };
    let dots = xs.into_iter().zip(ys).filter(|(_, y)| y.is_finite());
    let line = LineSeries::new(dots, BLUE.filled().stroke_width(3)).point_size(dot_radius);
    draw_axes(canvas, &x, &y, GRID_INK)?.draw_series(line)?;
    Ok(())
}

/// A range that holds the finite `values`, with a twentieth to spare on each side.
fn range_around(values: &[f64]) -> Range<f64> {
    let finite = values.iter().copied().filter(|value| value.is_finite());
    let least = finite.clone().reduce(f64::min).unwrap_or(0.0);
    let most = finite.reduce(f64::max).unwrap_or(0.0);
    let room = f64::max(0.05 * (most - least), (LEAST_SPAN - (most - least)) / 2.0);
    least - room..most + room
}
