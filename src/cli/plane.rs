//! The positions of a slice as a map of cells, which is shown in the terminal or handed to a picture.

use std::ops::RangeInclusive;

use zeckon::{Condition, Entry, Result, Slice};

use super::errors::refusal;

/// The most cells of a map, and the most along one side. No picture shows more.
const MOST_CELLS: u64 = 1 << 20;
const MOST_ALONG_A_SIDE: u64 = 4000;
/// Cells between two numbers under the text.
const TICK_SPACING: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum PlaneCell {
    Losing,
    Winning,
    /// No position, or none that was selected.
    Vacant,
}

struct PlanePoint {
    across: u32,
    up: u32,
    cell: PlaneCell,
}

pub struct PlaneMap {
    pub slice: Slice,
    points: Vec<PlanePoint>,
    /// The counts that its points span; 0 alone if there are none.
    pub across: RangeInclusive<u32>,
    pub up: RangeInclusive<u32>,
}

fn widened(span: &RangeInclusive<u32>, count: u32) -> RangeInclusive<u32> {
    count.min(*span.start())..=count.max(*span.end())
}

pub fn span_len(span: &RangeInclusive<u32>) -> u32 {
    span.end() - span.start() + 1
}

impl PlaneCell {
    fn character(self) -> char {
        match self {
            Self::Losing => '█',
            Self::Winning => '·',
            Self::Vacant => ' ',
        }
    }
}

impl PlaneMap {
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
        let cell = if entry.mover_wins() { PlaneCell::Winning } else { PlaneCell::Losing };
        self.points.push(PlanePoint { across, up, cell });
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    pub fn axis_names(&self) -> [String; 2] {
        [self.slice.across(), self.slice.up()].map(|term| format!("s{}", term + 1))
    }

    pub fn describe(&self, conditions: &[Condition]) -> String {
        let [across, up] = self.axis_names();
        let mut words = format!("Losing positions in the plane of {across} and {up}");
        if !conditions.is_empty() {
            words += &format!(", where {}", conditions.iter().map(Condition::to_string).collect::<Vec<_>>().join(", "));
        }
        words
    }

    /// From the top down.
    pub fn rows(&self) -> Vec<Vec<PlaneCell>> {
        let vacant_row = vec![PlaneCell::Vacant; span_len(&self.across) as usize];
        let mut rows = vec![vacant_row; span_len(&self.up) as usize];
        for PlanePoint { across, up, cell } in &self.points {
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
            let cells: String = row.into_iter().map(PlaneCell::character).collect();
            lines.push(format!("{count:>margin$} {cells}"));
        }
        let ticks: String =
            self.across.clone().step_by(TICK_SPACING).map(|count| format!("{count:<TICK_SPACING$}")).collect();
        lines.push(format!("{:margin$} {}  {across}", "", ticks.trim_end()));
        lines.push(format!("\n{} losing, {} winning", PlaneCell::Losing.character(), PlaneCell::Winning.character()));
        lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
    }
}
