//! A census as bars: all positions of each value, and in front of them the losing ones.

use plotters::prelude::*;
use zeckon::CensusClass;

use super::page::{
    AxisScale, BLUE, Chart, ChartAxis, DARK, Drawn, PaperSize, SWATCH, Titles, draw_axes, draw_legend, page,
    plain_tick, whole_tick,
};
use crate::cli::text::rounded;

const SIZE: PaperSize = PaperSize { width: 1600, height: 910 };
/// More bars than this have no gaps between them.
const MOST_SPACED_BARS: f64 = 100.0;
/// On a logarithmic scale the bars start below 0, so that a single position shows.
const LOGARITHMIC_BASELINE: f64 = -0.3;
/// What is left free above the bars, for the legend.
const HEADROOM: f64 = 1.25;

struct CensusChart<'a> {
    classes: &'a [CensusClass],
    scale: AxisScale,
    baseline: f64,
    half_width: f64,
}

/// There must be a class. `quantity` names their values.
pub fn draw(classes: &[CensusClass], quantity: &str, titles: Option<&Titles>, scale: AxisScale) -> Drawn {
    let least = classes[0].value as f64;
    let greatest = classes[classes.len() - 1].value as f64;
    let census = CensusChart {
        classes,
        scale,
        baseline: if scale == AxisScale::Linear { 0.0 } else { LOGARITHMIC_BASELINE },
        half_width: if greatest - least > MOST_SPACED_BARS { 0.5 } else { 0.44 },
    };
    let tallest = classes.iter().map(|class| census.height(class.positions)).fold(1.0, f64::max);
    let x = ChartAxis { name: quantity.into(), range: least - 0.9..greatest + 0.9, tick: whole_tick };
    let tick = if scale == AxisScale::Linear { count_tick } else { plain_tick };
    let y = ChartAxis { name: scale.name("positions"), range: census.baseline..HEADROOM * tallest, tick };
    page(SIZE, titles, |canvas| {
        let mut chart = draw_axes(canvas, &x, &y)?;
        census.draw_bars(&mut chart, "all positions", BLUE, |class| class.positions)?;
        census.draw_bars(&mut chart, "losing positions", DARK, |class| class.losing_positions)?;
        draw_legend(&mut chart, SeriesLabelPosition::UpperRight)
    })
}

impl CensusChart<'_> {
    fn height(&self, positions: u64) -> f64 {
        self.scale.of_logarithm((positions as f64).log10())
    }

    fn draw_bars(&self, chart: &mut Chart, label: &str, colour: RGBColor, count: fn(&CensusClass) -> u64) -> Drawn<()> {
        let bars = self.classes.iter().filter(|class| count(class) > 0).map(|class| {
            let centre = class.value as f64;
            let top = self.height(count(class));
            Rectangle::new(
                [(centre - self.half_width, self.baseline), (centre + self.half_width, top)],
                colour.filled(),
            )
        });
        chart
            .draw_series(bars)?
            .label(label)
            .legend(move |(x, y)| Rectangle::new([(x, y - 10), (x + SWATCH, y + 10)], colour.filled()));
        Ok(())
    }
}

fn count_tick(positions: &f64) -> String {
    if *positions < 1000.0 { whole_tick(positions) } else { rounded(*positions) }
}
