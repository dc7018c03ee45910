//! A plane of positions, with a square for each.

use std::ops::RangeInclusive;

use plotters::prelude::*;

use super::axes::{ChartAxis, FRAME_HEIGHT, FRAME_WIDTH, SWATCH, draw_bare_axes, draw_legend, whole_tick};
use super::page::{Canvas, DARK, Drawn, PaperSize, Titles, page};
use crate::cli::plane::{PlaneCell, PlaneMap, span_len};

/// The size that the squares together come close to. Each is a whole number of pixels, so that all look alike.
const USUAL_WIDTH: u32 = 1500;
const USUAL_HEIGHT: u32 = 1000;
/// The chart is never smaller, so that its titles and legend fit.
const LEAST_WIDTH: u32 = 1000;
const LEAST_HEIGHT: u32 = 400;
const LARGEST_SQUARE: u32 = 100;
/// Of the corner at the top right that the legend takes.
const LEGEND_WIDTH: u32 = 240;
const LEGEND_HEIGHT: u32 = 110;
const PALE: RGBColor = RGBColor(0xdc, 0xe7, 0xf2);

/// An axis of so many `squares` from the start of `span` on, each centred on its count.
fn axis(name: &str, term: Option<&u64>, span: &RangeInclusive<u32>, squares: u32) -> ChartAxis {
    let start = f64::from(*span.start()) - 0.5;
    let name = term.map_or(name.to_owned(), |term| format!("{name}, the count of {term}s"));
    ChartAxis { name, range: start..start + f64::from(squares), tick: whole_tick }
}

pub fn draw(plane: &PlaneMap, terms: &[u64], titles: Option<&Titles>) -> Drawn {
    let width = span_len(&plane.across);
    let height = span_len(&plane.up);
    let square = (USUAL_WIDTH / width).min(USUAL_HEIGHT / height).clamp(1, LARGEST_SQUARE);
    let columns = width.max(LEAST_WIDTH.div_ceil(square));
    let cells = plane.rows();
    let headroom = if reaches_the_legend(&cells, columns, square) { LEGEND_HEIGHT.div_ceil(square) } else { 0 };
    let rows = (height + headroom).max(LEAST_HEIGHT.div_ceil(square));
    let [across, up] = plane.axis_names();
    let x = axis(&across, terms.get(plane.slice.across()), &plane.across, columns);
    let y = axis(&up, terms.get(plane.slice.up()), &plane.up, rows);

    let size = PaperSize { width: columns * square + FRAME_WIDTH, height: rows * square + FRAME_HEIGHT };
    page(size, titles, |canvas| {
        let mut chart = draw_bare_axes(canvas, &x, &y)?;
        let area = chart.plotting_area().strip_coord_spec();
        for (row, cells) in (rows - height..).zip(&cells) {
            draw_row(&area, cells, row, square)?;
        }
        for (label, colour) in [("losing", DARK), ("winning", PALE)] {
            chart
                .draw_series(std::iter::empty::<Rectangle<(f64, f64)>>())?
                .label(label)
                .legend(move |(x, y)| Rectangle::new([(x, y - 12), (x + SWATCH, y + 12)], colour.filled()));
        }
        draw_legend(&mut chart, SeriesLabelPosition::UpperRight)
    })
}

/// Whether any position would lie under the legend, in a chart of so many `columns`.
fn reaches_the_legend(rows: &[Vec<PlaneCell>], columns: u32, square: u32) -> bool {
    let top_rows = rows.iter().take(LEGEND_HEIGHT.div_ceil(square) as usize);
    let first_column = (columns - LEGEND_WIDTH.div_ceil(square)) as usize;
    top_rows.flat_map(|row| row.iter().skip(first_column)).any(|&cell| cell != PlaneCell::Vacant)
}

/// Neighbours of one kind are drawn as one rectangle.
fn draw_row(area: &Canvas, cells: &[PlaneCell], row: u32, square: u32) -> Drawn<()> {
    let top = (row * square) as i32;
    let mut left = 0;
    for run in cells.chunk_by(|one, next| one == next) {
        let right = left + (run.len() as u32 * square) as i32;
        let corners = [(left, top), (right, top + square as i32)];
        match run[0] {
            PlaneCell::Losing => area.draw(&Rectangle::new(corners, DARK.filled()))?,
            PlaneCell::Winning => area.draw(&Rectangle::new(corners, PALE.filled()))?,
            PlaneCell::Vacant => {}
        }
        left = right;
    }
    Ok(())
}
