//! Rates against n: a panel for each job, and in it a curve for each device.

use std::ops::Range;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::charts::whole_tick;
use super::{Area, BLUE, Drawn, FONT, RED, TITLES, page};

const GREY: RGBColor = RGBColor(0x70, 0x70, 0x70);
const PANEL_WIDTH: u32 = 900;
const PANEL_HEIGHT: u32 = 760;
/// A page is never narrower, so that the name of a machine fits.
const LEAST_WIDTH: u32 = 1600;
const LEGEND_LINE: u32 = 50;
const DASH: u32 = 14;

/// What a rate was measured on. A software driver's curve is grey and dashed, so that nobody takes it for a GPU's.
#[derive(Clone, Copy, PartialEq)]
pub enum Processor {
    Cpu,
    Gpu,
    SoftwareDriver,
}

/// Work done in a second, over repeated runs.
pub struct Rate {
    pub processor: Processor,
    pub n: u64,
    pub median: f64,
    pub lowest: f64,
    pub highest: f64,
}

pub struct RatePanel {
    pub name: String,
    /// What the rates count, in the plural.
    pub unit: &'static str,
    pub rates: Vec<Rate>,
}

impl Processor {
    fn style(self) -> ShapeStyle {
        let colour = match self {
            Self::Cpu => BLUE,
            Self::Gpu => RED,
            Self::SoftwareDriver => GREY,
        };
        colour.stroke_width(3)
    }
}

/// The panels in a grid, under a `legend` that names each processor.
pub fn rates(panels: &[RatePanel], legend: &[(Processor, String)], titles: (&str, &str)) -> Drawn {
    let rows = panels.len().div_ceil(3).max(1);
    let columns = panels.len().div_ceil(rows).max(1);
    let legend_height = LEGEND_LINE * (legend.len() as u32 + 1);
    let width = LEAST_WIDTH.max(PANEL_WIDTH * columns as u32);
    let height = TITLES + legend_height + PANEL_HEIGHT * rows as u32;
    page((width, height), titles, |area| {
        let (above, below) = area.split_vertically(legend_height);
        draw_legend(&above, legend)?;
        for (panel, cell) in panels.iter().zip(below.split_evenly((rows, columns))) {
            draw_panel(&cell, panel)?;
        }
        Ok(())
    })
}

fn draw_legend(area: &Area, legend: &[(Processor, String)]) -> Drawn<()> {
    const TEXT_LEFT: u32 = 170;
    let room = area.dim_in_pixel().0 - TEXT_LEFT;
    for (line, (processor, label)) in (1..).zip(legend) {
        let y = line * LEGEND_LINE as i32 - 10;
        let style = processor.style();
        let ends = [(60, y), (150, y)];
        if *processor == Processor::SoftwareDriver {
            area.draw(&plotters::element::DashedPathElement::new(ends, DASH, DASH, style))?;
        } else {
            area.draw(&PathElement::new(ends, style))?;
        }
        area.draw(&Circle::new((105, y), 7, style.filled()))?;
        // A character is about half as wide as the font's size.
        let size = (2 * room / label.chars().count().max(1) as u32).min(34);
        let font = TextStyle::from((FONT, size)).pos(Pos::new(HPos::Left, VPos::Center));
        area.draw_text(label, &font, (TEXT_LEFT as i32, y))?;
    }
    Ok(())
}

fn draw_panel(area: &Area, panel: &RatePanel) -> Drawn<()> {
    // A game with no moves has a rate of 0, which has no place on a logarithmic axis.
    let mut rates: Vec<&Rate> =
        panel.rates.iter().filter(|rate| rate.lowest > 0.0 && rate.highest.is_finite()).collect();
    rates.sort_by_key(|rate| rate.n);

    let mut chart = ChartBuilder::on(area)
        .caption(&panel.name, (FONT, 42))
        .margin(20)
        .margin_right(60)
        .x_label_area_size(100)
        .y_label_area_size(160)
        .build_cartesian_2d(n_axis(&panel.rates), rate_axis(&rates).log_scale())?;
    chart
        .configure_mesh()
        .x_desc("n")
        .y_desc(format!("{} a second", panel.unit))
        .label_style((FONT, 34))
        .axis_desc_style((FONT, 38))
        .x_labels(7)
        .y_labels(9)
        .x_label_formatter(&whole_tick)
        .y_label_formatter(&rate_tick)
        .x_max_light_lines(0)
        .light_line_style(BLACK.mix(0.05))
        .bold_line_style(BLACK.mix(0.12))
        .axis_style(BLACK.stroke_width(2))
        .set_all_tick_mark_size(10)
        .draw()?;

    for processor in [Processor::Cpu, Processor::Gpu, Processor::SoftwareDriver] {
        let style = processor.style();
        let own: Vec<&Rate> = rates.iter().copied().filter(|rate| rate.processor == processor).collect();
        let medians: Vec<(f64, f64)> = own.iter().map(|rate| (rate.n as f64, rate.median)).collect();
        if processor == Processor::SoftwareDriver {
            chart.draw_series(DashedLineSeries::new(medians, DASH, DASH, style))?;
        } else {
            chart.draw_series(LineSeries::new(medians, style))?;
        }
        for rate in own {
            let n = rate.n as f64;
            let cap = |height| EmptyElement::at((n, height)) + PathElement::new([(-10, 0), (10, 0)], style);
            chart.draw_series([PathElement::new([(n, rate.lowest), (n, rate.highest)], style)])?;
            chart.draw_series([cap(rate.lowest), cap(rate.highest)])?;
            chart.draw_series([Circle::new((n, rate.median), 7, style.filled())])?;
        }
    }
    Ok(())
}

/// All n, with a margin that also gives a single n some room.
fn n_axis(rates: &[Rate]) -> Range<f64> {
    let first = rates.iter().map(|rate| rate.n).min().unwrap_or(1) as f64;
    let last = rates.iter().map(|rate| rate.n).max().unwrap_or(1) as f64;
    let margin = (0.06 * (last - first)).max(0.9);
    first - margin..last + margin
}

/// Whole powers of ten around all rates, so that the axis has at least two ticks.
fn rate_axis(rates: &[&Rate]) -> Range<f64> {
    let lowest = rates.iter().map(|rate| rate.lowest).reduce(f64::min).unwrap_or(1.0);
    let highest = rates.iter().map(|rate| rate.highest).reduce(f64::max).unwrap_or(1.0);
    let bottom = 10f64.powf(lowest.log10().floor());
    let top = 10f64.powf(highest.log10().floor() + 1.0);
    // Without the slack, rounding can drop the tick at either end.
    0.99 * bottom..1.01 * top
}

/// `2e7` as `20 M`.
fn rate_tick(rate: &f64) -> String {
    for (unit, prefix) in [(1e12, " T"), (1e9, " G"), (1e6, " M"), (1e3, " k")] {
        if rate.round() >= unit {
            return format!("{:.0}{prefix}", rate / unit);
        }
    }
    format!("{}", *rate as f32)
}
