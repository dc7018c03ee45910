//! A smooth line down a page, through given points.
//!
//! Between two knots x is a cubic in y. Its slope at a knot is the harmonic mean of those of the chords on either side,
//! or 0 where they differ in sign. So the line never swings out beyond its knots, and into what lies beside them.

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
    fn a_line_keeps_its_slope_through_a_knot_that_lies_on_its_way() {
        let knots = [0.0, 30.0, 60.0].map(|y| Knot { x: 2.0 * y, y });
        assert_eq!(path_through(&knots), "M 0.0 0.0 C 0.0 10.0 40.0 20.0 60.0 30.0 C 80.0 40.0 120.0 50.0 120.0 60.0");
    }
}
