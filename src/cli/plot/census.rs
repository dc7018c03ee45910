//! A census as bars: all positions of each value, and in front of them the losing ones.

use plotters::prelude::*;
use zeckon::CensusClass;

use super::page::{
    AxisScale, BLUE, CHART_SIZE, ChartAxis, DARK, Drawn, GRID_INK, Titles, draw_axes, draw_bars, draw_legend, page,
    plain_tick, whole_tick,
};
use crate::cli::text::rounded;

/// More bars than this have no gaps between them.
const MOST_SPACED_BARS: f64 = 100.0;
/// On a logarithmic scale the bars start below 0, so that a single position shows.
const LOGARITHMIC_BASELINE: f64 = -0.3;
/// What is left free above the bars, for the legend.
const HEADROOM: f64 = 1.25;

/// There must be a class. `quantity` names their values.
pub fn draw(classes: &[CensusClass], quantity: &str, titles: Option<&Titles>, scale: AxisScale) -> Drawn {
    let least = classes[0].value as f64;
    let greatest = classes[classes.len() - 1].value as f64;
    let baseline = if scale == AxisScale::Linear { 0.0 } else { LOGARITHMIC_BASELINE };
    let half_width = if greatest - least > MOST_SPACED_BARS { 0.5 } else { 0.44 };
    let height = |positions: u64| scale.of_logarithm((positions as f64).log10());
    let bars = |count: fn(&CensusClass) -> u64| {
        let corners = |class: &CensusClass| {
            let centre = class.value as f64;
            [(centre - half_width, baseline), (centre + half_width, height(count(class)))]
        };
        classes.iter().filter(|class| count(class) > 0).map(corners).collect()
    };

    let tallest = classes.iter().map(|class| height(class.positions)).fold(1.0, f64::max);
    let x = ChartAxis { name: quantity.into(), range: least - 0.9..greatest + 0.9, tick: whole_tick };
    let tick = if scale == AxisScale::Linear { count_tick } else { plain_tick };
    let y = ChartAxis { name: scale.name("positions"), range: baseline..HEADROOM * tallest, tick };
    page(CHART_SIZE, titles, |canvas| {
        let mut chart = draw_axes(canvas, &x, &y, GRID_INK)?;
        draw_bars(&mut chart, "all positions", BLUE, bars(|class| class.positions))?;
        draw_bars(&mut chart, "losing positions", DARK, bars(|class| class.losing_positions))?;
        draw_legend(&mut chart, SeriesLabelPosition::UpperRight)
    })
}

fn count_tick(positions: &f64) -> String {
    if *positions < 1000.0 { whole_tick(positions) } else { rounded(*positions) }
}
