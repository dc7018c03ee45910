//! A bound on the width of the band of any position of a complete game, from its counts alone.
//!
//! Every move goes down at least one layer, so no way to a position p is longer than level(p).
//!
//! For the other end, let a piece *cost* the fewest moves that make it from ones, and let p cost the sum over its
//! pieces. The costs are chosen so that no move adds more than 1, and so no reversed move takes off more than 1. Hence
//! no way to p is shorter than the difference in cost between p and the start. (A turn of accelerated play is any
//! number of moves, so there all costs are taken as 0.) The band of p is thus no wider than
//!
//! ```text
//! slack(p) + 1,    where    slack(p) = level(p) - |cost(p) - cost(start)|.
//! ```
//!
//! This is close. In a (c,k) game a combine adds 1 to the cost and a carry adds 0, so combines alone give a way that
//! meets the lower bound. A carry goes down exactly one layer, and most positions can be reached by carries and only a
//! few combines. No move lowers the slack, so it is largest at the end.

use crate::game::{MoveVector, Rules};

/// The level and slack of a position, or a change in them.
#[derive(Clone, Copy)]
pub struct Reading {
    pub level: i64,
    pub slack: i64,
}

impl Reading {
    pub fn plus(self, times: u32, change: Self) -> Self {
        let times = i64::from(times);
        Self { level: self.level + times * change.level, slack: self.slack + times * change.slack }
    }
}

/// Level and slack as linear functions of the counts.
pub struct Gauge {
    /// By term: the change when a piece takes the place of as many ones.
    pub per_piece: Vec<Reading>,
    pub at_ones: Reading,
    pub at_end: Reading,
}

impl Gauge {
    pub fn new(rules: &Rules) -> Self {
        let per_piece = |(term, cost): (usize, i64)| {
            let level = rules.terms[term] as i64 * rules.weights[0] - rules.weights[term];
            Reading { level, slack: level - direction(rules) * cost }
        };
        let per_piece: Vec<Reading> = costs(rules).into_iter().enumerate().map(per_piece).collect();
        let decomposition = rules.decomposition();
        let Reading { level, slack } = change_by(&per_piece, &decomposition);
        if rules.reversed {
            let at_ones = Reading { level: -level, slack: -slack };
            Self { per_piece, at_ones, at_end: at_ones }
        } else {
            Self { per_piece, at_ones: Reading { level: 0, slack: 0 }, at_end: Reading { level, slack } }
        }
    }
}

/// The change when all these `pieces` take the place of ones.
pub fn change_by(per_piece: &[Reading], pieces: &[u32]) -> Reading {
    let none = Reading { level: 0, slack: 0 };
    pieces.iter().zip(per_piece).fold(none, |sum, (&count, &change)| sum.plus(count, change))
}

/// 1 if moves build pieces up, and -1 if they take them apart.
pub fn direction(rules: &Rules) -> i64 {
    if rules.reversed { -1 } else { 1 }
}

/// By term: the greatest cost at which no move that makes such a piece adds more than 1. Unreversed, every move of a
/// complete game makes one piece that is larger than all else it touches, so that covers them all.
fn costs(rules: &Rules) -> Vec<i64> {
    let mut costs = vec![0; rules.terms.len()];
    if rules.accelerated {
        return costs;
    }
    let change = |played: &MoveVector, term: usize| direction(rules) * played.change(term);
    let made_by = |played: &MoveVector| (0..rules.terms.len()).rfind(|&term| played.change(term) != 0);
    for made in 1..costs.len() {
        let makers = rules.moves.iter().filter(|played| made_by(played) == Some(made));
        let used_up = |played| -(0..made).map(|term| costs[term] * change(played, term)).sum::<i64>();
        costs[made] = 1 + makers.map(used_up).min().expect("some move makes each term");
    }
    costs
}
