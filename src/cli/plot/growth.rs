//! The mean and the variance of the length against n, in a panel each.

use std::ops::Range;

use plotters::prelude::*;

use super::axes::{AxisScale, ChartAxis, draw_axes, plain_tick, whole_tick};
use super::page::{BLUE, Canvas, Drawn, PaperSize, Titles, page};

const SIZE: PaperSize = PaperSize { width: 2000, height: 1000 };
/// With more n than this, their dots would run together, and only the line is drawn.
const MOST_DOTS: usize = 80;
const DOT_RADIUS: u32 = 6;

#[derive(Clone, Copy)]
pub struct GrowthPoint {
    pub n: u64,
    pub mean: f64,
    pub variance: f64,
}

/// A logarithmic scale leaves out zeros.
pub fn draw(points: &[GrowthPoint], titles: &Titles, scale: AxisScale) -> Drawn {
    let mut points = points.to_vec();
    points.sort_by_key(|point| point.n);
    page(SIZE, titles, |canvas| {
        let panels = canvas.split_evenly((1, 2));
        draw_panel(&panels[0], &points, "mean length (moves)", |point| point.mean, scale)?;
        draw_panel(&panels[1], &points, "variance of the length", |point| point.variance, scale)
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
        AxisScale::Logarithmic => value.log10(),
    };
    let mut xs = Vec::new();
    let mut ys = Vec::new();
    for point in points {
        let y = scaled(quantity(point));
        if y.is_finite() {
            xs.push(scaled(point.n as f64));
            ys.push(y);
        }
    }

    let n_tick = if scale == AxisScale::Linear { whole_tick } else { plain_tick };
    let x = ChartAxis { name: scale.name("n"), range: range_around(&xs, scale), tick: n_tick };
    let y = ChartAxis { name: scale.name(name), range: range_around(&ys, scale), tick: plain_tick };
    let dot_radius = if points.len() > MOST_DOTS { 0 } else { DOT_RADIUS };
    let line = LineSeries::new(xs.into_iter().zip(ys), BLUE.filled().stroke_width(3)).point_size(dot_radius);
    draw_axes(canvas, &x, &y)?.draw_series(line)?;
    Ok(())
}

/// A range that holds `values` with a twentieth to spare. On a linear scale it starts at 0.
fn range_around(values: &[f64], scale: AxisScale) -> Range<f64> {
    let least = values.iter().copied().reduce(f64::min).unwrap_or(0.0);
    let most = values.iter().copied().reduce(f64::max).unwrap_or(0.0);
    match scale {
        AxisScale::Linear => 0.0..1.05 * most.max(1.0),
        AxisScale::Logarithmic => {
            let room = 0.05 * (most - least).max(0.5);
            least - room..most + room
        }
    }
}
