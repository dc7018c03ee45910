//! A plane of positions as a map of cells, shown in the terminal or drawn with a square for each.

use std::ops::RangeInclusive;

use plotters::prelude::*;
use zeckon::{Condition, Entry, Result, Slice};

use super::page::{
    Canvas, ChartAxis, DARK, Drawn, FRAME_HEIGHT, FRAME_WIDTH, PaperSize, SWATCH, Titles, draw_axes, draw_legend, page,
    whole_tick,
};
use crate::cli::errors::refusal;
use crate::cli::text::joined;

/// The most cells of a map, and the most along one side. No picture shows more.
const MOST_CELLS: u64 = 1 << 20;
const MOST_ALONG_A_SIDE: u64 = 4000;
/// Cells between two numbers under the text.
const TICK_SPACING: usize = 10;

/// The size that the squares together come close to. Each is a whole number of pixels, so that all look alike.
const USUAL_WIDTH: u32 = 1500;
const USUAL_HEIGHT: u32 = 1000;
/// The chart is never smaller, so that its titles and legend fit.
const LEAST_WIDTH: u32 = 1000;
const LEAST_HEIGHT: u32 = 400;
const LARGEST_SQUARE: u32 = 100;
/// The width of the corner at the top right that the legend takes.
const LEGEND_WIDTH: u32 = 240;
const LEGEND_HEIGHT: u32 = 110;
const PALE: RGBColor = RGBColor(0xdc, 0xe7, 0xf2);

#[derive(Clone, Copy, PartialEq)]
enum SliceCell {
    Losing,
    Winning,
    /// No position, or none that was selected.
    Vacant,
}

struct SlicePoint {
    across: u32,
    up: u32,
    cell: SliceCell,
}

pub struct SliceMap {
    slice: Slice,
    points: Vec<SlicePoint>,
    /// The counts that its points span; 0 alone if there are none.
    across: RangeInclusive<u32>,
    up: RangeInclusive<u32>,
}

fn widened(span: &RangeInclusive<u32>, count: u32) -> RangeInclusive<u32> {
    count.min(*span.start())..=count.max(*span.end())
}

fn span_len(span: &RangeInclusive<u32>) -> u32 {
    span.end() - span.start() + 1
}

impl SliceCell {
    fn character(self) -> char {
        match self {
            Self::Losing => '█',
            Self::Winning => '·',
            Self::Vacant => ' ',
        }
    }
}

impl SliceMap {
    pub fn new(slice: Slice) -> Self {
        Self { slice, points: Vec::new(), across: 0..=0, up: 0..=0 }
    }

    pub fn add(&mut self, entry: &Entry) -> Result<()> {
        let count = |term: usize| entry.counts().get(term).copied().unwrap_or(0);
        let across = count(self.slice.across());
        let up = count(self.slice.up());
        if self.is_empty() {
            self.across = across..=across;
            self.up = up..=up;
        }
        self.across = widened(&self.across, across);
        self.up = widened(&self.up, up);
        let width = u64::from(span_len(&self.across));
        let height = u64::from(span_len(&self.up));
        if width * height > MOST_CELLS || width.max(height) > MOST_ALONG_A_SIDE {
            let [across, up] = self.axis_names();
            return refusal(format!(
                "the plane is too large to draw; take a part, as by --where '{across}<999,{up}<999'"
            ));
        }
        let cell = if entry.mover_wins() { SliceCell::Winning } else { SliceCell::Losing };
        self.points.push(SlicePoint { across, up, cell });
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    fn axis_names(&self) -> [String; 2] {
        [self.slice.across(), self.slice.up()].map(|term| format!("s{}", term + 1))
    }

    pub fn describe(&self, conditions: &[Condition]) -> String {
        let [across, up] = self.axis_names();
        let mut words = format!("Losing positions in the plane of {across} and {up}");
        if !conditions.is_empty() {
            words += &format!(", where {}", joined(conditions, ", "));
        }
        words
    }

    /// From the top down.
    fn rows(&self) -> Vec<Vec<SliceCell>> {
        let vacant_row = vec![SliceCell::Vacant; span_len(&self.across) as usize];
        let mut rows = vec![vacant_row; span_len(&self.up) as usize];
        for SlicePoint { across, up, cell } in &self.points {
            rows[(self.up.end() - up) as usize][(across - self.across.start()) as usize] = *cell;
        }
        rows
    }

    /// A character for each cell.
    pub fn in_text(&self) -> String {
        if self.is_empty() {
            return "No position lies in this plane.\n".into();
        }
        let [across, up] = self.axis_names();
        let margin = up.len().max(self.up.end().to_string().len());
        let mut lines = vec![format!("{up:>margin$}")];
        for (count, row) in self.up.clone().rev().zip(self.rows()) {
            let cells: String = row.into_iter().map(SliceCell::character).collect();
            lines.push(format!("{count:>margin$} {cells}"));
        }
        let ticks: String =
            self.across.clone().step_by(TICK_SPACING).map(|count| format!("{count:<TICK_SPACING$}")).collect();
        lines.push(format!("{:margin$} {}  {across}", "", ticks.trim_end()));
        lines.push(format!("\n{} losing, {} winning", SliceCell::Losing.character(), SliceCell::Winning.character()));
        lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
    }
}

/// An axis of so many `squares` from the start of `span` on, each centred on its count.
fn axis(name: &str, term: Option<&u64>, span: &RangeInclusive<u32>, squares: u32) -> ChartAxis {
    let start = f64::from(*span.start()) - 0.5;
    let name = term.map_or(name.to_owned(), |term| format!("{name}, the count of {term}s"));
    ChartAxis { name, range: start..start + f64::from(squares), tick: whole_tick }
}

pub fn draw(plane: &SliceMap, terms: &[u64], titles: Option<&Titles>) -> Drawn {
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
        let mut chart = draw_axes(canvas, &x, &y, 0.0)?;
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
fn reaches_the_legend(rows: &[Vec<SliceCell>], columns: u32, square: u32) -> bool {
    let top_rows = rows.iter().take(LEGEND_HEIGHT.div_ceil(square) as usize);
    let first_column = (columns - LEGEND_WIDTH.div_ceil(square)) as usize;
    top_rows.flat_map(|row| row.iter().skip(first_column)).any(|&cell| cell != SliceCell::Vacant)
}

/// Neighbours of one kind are drawn as one rectangle.
fn draw_row(area: &Canvas, cells: &[SliceCell], row: u32, square: u32) -> Drawn<()> {
    let top = (row * square) as i32;
    let mut left = 0;
    for run in cells.chunk_by(|one, next| one == next) {
        let right = left + (run.len() as u32 * square) as i32;
        let corners = [(left, top), (right, top + square as i32)];
        match run[0] {
            SliceCell::Losing => area.draw(&Rectangle::new(corners, DARK.filled()))?,
            SliceCell::Winning => area.draw(&Rectangle::new(corners, PALE.filled()))?,
            SliceCell::Vacant => {}
        }
        left = right;
    }
    Ok(())
}
