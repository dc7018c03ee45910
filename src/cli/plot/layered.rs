//! The geometry of a layered drawing: where its boxes go once each has its row, and the smooth lines between them.
//!
//! Boxes are placed by the barycentre method. Every link joins two neighbouring rows. Passes run down and up by turns,
//! and move each box towards the mean of those that it is linked to. The first passes may also reorder a row, which
//! undoes crossings; the rest only space it, which straightens the links. The crate rust-sugiyama would
//! make these pictures at least half as wide again.
//!
//! A line runs down the page through given knots. Between two knots x is a cubic in y. Its slope at a knot is the
//! harmonic mean of those of the chords on either side, or 0 where they differ in sign. So the line never swings out
//! beyond its knots, and into what lies beside them.

/// The passes that may reorder a row, and all passes.
const ORDERING_PASSES: usize = 9;
const PASSES: usize = 200;
/// The least room between two boxes of a row, in pixels.
const CLEARANCE: f64 = 26.0;

/// A box that is to be placed. One of no width is a point that a line goes through.
pub struct LayoutBox {
    pub row: usize,
    pub half_width: f64,
    /// The place of the box's centre, from the left.
    pub x: f64,
    /// The boxes that it is linked to, in the rows above and below.
    linked: Vec<usize>,
}

#[derive(Default)]
pub struct LayeredLayout {
    pub boxes: Vec<LayoutBox>,
}

/// The links that draw a box towards them.
#[derive(Clone, Copy)]
enum Pull {
    Above,
    Below,
    Both,
}

/// Where a box would lie if its row had no others.
struct PreferredPlace {
    index: usize,
    x: f64,
}

impl LayeredLayout {
    /// Adds a box, and returns its index.
    pub fn add(&mut self, row: usize, half_width: f64) -> usize {
        self.boxes.push(LayoutBox { row, half_width, x: 0.0, linked: Vec::new() });
        self.boxes.len() - 1
    }

    pub fn link(&mut self, upper: usize, lower: usize) {
        self.boxes[upper].linked.push(lower);
        self.boxes[lower].linked.push(upper);
    }

    pub fn rows(&self) -> usize {
        self.boxes.iter().map(|placed| placed.row + 1).max().unwrap_or(0)
    }

    /// Gives every box its `x`.
    pub fn arrange(&mut self) {
        let mut rows = vec![Vec::new(); self.rows()];
        for (index, placed) in self.boxes.iter().enumerate() {
            rows[placed.row].push(index);
        }
        for pass in 0..PASSES {
            for row in &mut rows {
                if pass < ORDERING_PASSES {
                    // The row that has just been placed decides the order.
                    self.order(row, if pass % 2 == 0 { Pull::Above } else { Pull::Below });
                } else {
                    self.space(&self.wishes(row, Pull::Both));
                }
            }
            // The next pass runs the other way.
            rows.reverse();
        }
    }

    fn order(&mut self, row: &mut Vec<usize>, pull: Pull) {
        let mut wishes = self.wishes(row, pull);
        wishes.sort_by(|left, right| left.x.total_cmp(&right.x));
        self.space(&wishes);
        *row = wishes.iter().map(|wish| wish.index).collect();
    }

    fn wishes(&self, row: &[usize], pull: Pull) -> Vec<PreferredPlace> {
        row.iter().map(|&index| PreferredPlace { index, x: self.barycentre(&self.boxes[index], pull) }).collect()
    }

    /// The mean of the boxes that pull on `pulled`. If there are none, it stays.
    fn barycentre(&self, pulled: &LayoutBox, pull: Pull) -> f64 {
        let mut sum = 0.0;
        let mut count = 0;
        for &index in &pulled.linked {
            let other = &self.boxes[index];
            let pulls = match pull {
                Pull::Above => other.row < pulled.row,
                Pull::Below => other.row > pulled.row,
                Pull::Both => true,
            };
            if pulls {
                sum += other.x;
                count += 1;
            }
        }
        if count > 0 { sum / f64::from(count) } else { pulled.x }
    }

    /// Places a row in the order of `wishes`. Pushing boxes to the right until they clear each other gives one valid
    /// placing, and pushing to the left another. The mean of the two keeps the clearances, and favours no side.
    fn space(&mut self, wishes: &[PreferredPlace]) {
        let half_width = |wish: &PreferredPlace| self.boxes[wish.index].half_width;
        let distances: Vec<f64> =
            wishes.windows(2).map(|pair| half_width(&pair[0]) + half_width(&pair[1]) + CLEARANCE).collect();
        let mut pushed_right: Vec<f64> = wishes.iter().map(|wish| wish.x).collect();
        let mut pushed_left = pushed_right.clone();
        for (place, distance) in distances.iter().enumerate() {
            pushed_right[place + 1] = pushed_right[place + 1].max(pushed_right[place] + distance);
        }
        for (place, distance) in distances.iter().enumerate().rev() {
            pushed_left[place] = pushed_left[place].min(pushed_left[place + 1] - distance);
        }
        for (place, wish) in wishes.iter().enumerate() {
            self.boxes[wish.index].x = pushed_right[place].midpoint(pushed_left[place]);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Knot {
    pub x: f64,
    pub y: f64,
}

/// The data of an SVG path. There must be knots, each lower than the one before.
pub fn path_through(knots: &[Knot]) -> String {
    let chords: Vec<f64> = knots.windows(2).map(|pair| (pair[1].x - pair[0].x) / (pair[1].y - pair[0].y)).collect();
    let mut slopes = vec![0.0];
    slopes.extend(chords.windows(2).map(|pair| slope_between(pair[0], pair[1])));
    slopes.push(0.0);

    let written = |knot: Knot| format!("{:.1} {:.1}", knot.x, knot.y);
    let mut path = format!("M {}", written(knots[0]));
    for (ends, slopes) in knots.windows(2).zip(slopes.windows(2)) {
        let third = (ends[1].y - ends[0].y) / 3.0;
        let leaving = Knot { x: ends[0].x + slopes[0] * third, y: ends[0].y + third };
        let arriving = Knot { x: ends[1].x - slopes[1] * third, y: ends[1].y - third };
        path += &format!(" C {} {} {}", written(leaving), written(arriving), written(ends[1]));
    }
    path
}

fn slope_between(above: f64, below: f64) -> f64 {
    if above * below > 0.0 { 2.0 * above * below / (above + below) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crossing_is_undone_and_boxes_keep_their_clearance() {
        let mut layout = LayeredLayout::default();
        let upper = [layout.add(0, 10.0), layout.add(0, 30.0)];
        let lower = [layout.add(1, 0.0), layout.add(1, 0.0)];
        layout.link(upper[0], lower[1]);
        layout.link(upper[1], lower[0]);
        layout.arrange();
        let x = |index: usize| layout.boxes[index].x;
        assert!(x(upper[1]) - x(upper[0]) >= 40.0 + CLEARANCE);
        assert_eq!([x(lower[1]), x(lower[0])], upper.map(x));
    }

    #[test]
    fn a_line_keeps_its_slope_through_a_knot_that_lies_on_its_way() {
        let knots = [0.0, 30.0, 60.0].map(|y| Knot { x: 2.0 * y, y });
        assert_eq!(path_through(&knots), "M 0.0 0.0 C 0.0 10.0 40.0 20.0 60.0 30.0 C 80.0 40.0 120.0 50.0 120.0 60.0");
    }
}
