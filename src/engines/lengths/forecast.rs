//! Bounds on the [`Peaks`] of a complete game, before it is surveyed.
//!
//! The cells of a layer are at most the sum of *slack* + 1 over its nodes. Slack is linear in the counts of the pieces,
//! so the layers' own counter can sum it.
//!
//! # Slack
//!
//! Give the pieces *high* [prices](crate::game::prices), at which every move raises the total by at least what it adds
//! to the length, and *low* ones, at which it raises it by at most that. (A turn of accelerated play is any number of
//! moves, so there the low prices are 0.) Then the length of any way from the ones to a position p lies between the low
//! and the high price of p. The band of p is thus no wider than
//!
//! ```text
//! slack(p) + 1,    where    slack(p) = high(p) - low(p).
//! ```
//!
//! This is close. If all moves count, a piece's low price is the number of combines that make it, and combines alone
//! give a way that meets that bound. A carry raises the high price by exactly 1, and most positions can be reached by
//! carries and only a few combines. No move lowers the slack, so it is largest at the decomposition. Reversed play
//! starts there, and its slack is what has been lost since.

use std::cell::OnceCell;

use super::view::nodes_per_position;
use crate::engines::layers::{Extent, LayerCounter, LayerSizes, MarkedCount};
use crate::error::Result;
use crate::game::{CountedMoves, Rise, Rules, prices};

/// Cells are not summed for a game whose window may have more than this, which is terabytes.
const MOST_CELLS: f64 = 1e12;

/// What is foretold of one game, in one order of its layers.
pub struct Forecast {
    pub rules: Rules,
    pub layer_sizes: LayerSizes,
    counted: CountedMoves,
    /// It takes milliseconds, so it is worked out once, when first asked for.
    window_cells: OnceCell<Option<f64>>,
}

impl Forecast {
    pub fn new(rules: Rules, counted: CountedMoves) -> Result<Self> {
        Ok(Self { layer_sizes: LayerSizes::of(&rules)?, rules, counted, window_cells: OnceCell::new() })
    }

    pub(super) fn extent(&self, on_gpu: bool) -> Result<Extent> {
        Extent::of(&self.rules, &self.layer_sizes, on_gpu)
    }

    /// Bounds from the size of the stream alone. All bands count as the widest, which about doubles the cells.
    pub(super) fn coarse(&self, extent: &Extent) -> Peaks {
        let rules = &self.rules;
        let per_position = nodes_per_position(rules) as f64;
        let band = SlackGauge::new(rules, &self.counted).band;
        // In accelerated play, a move joins up to two nodes of one position to up to two of the next.
        let edges_per_move = if rules.accelerated { 4.0 } else { 1.0 };
        Peaks {
            window_layers: extent.window_layers,
            window_nodes: extent.window * per_position,
            window_cells: extent.window * per_position * band,
            layer_nodes: extent.layer * per_position,
            layer_edges: extent.layer * rules.moves.len() as f64 * edges_per_move,
            band,
            stream_bytes: extent.host_bytes + extent.kernel_bytes,
        }
    }

    /// For a pass, whose stream is on the CPU. The cells are the coarse ones only in a game that is too large to count.
    pub(super) fn close(&self) -> Result<Peaks> {
        let mut peaks = self.coarse(&self.extent(false)?);
        if self.layer_sizes.is_counted
            && peaks.window_cells <= MOST_CELLS
            && let Some(cells) = self.window_cells.get_or_init(|| self.most_window_cells())
        {
            peaks.window_cells = *cells;
        }
        Ok(peaks)
    }

    fn most_window_cells(&self) -> Option<f64> {
        let layer_cells = self.layer_cells()?;
        // By level, the cells of the layers whose last children are there.
        let mut leaving = vec![0.0; layer_cells.len()];
        let mut held = 0.0;
        let mut most: f64 = 0.0;
        for (level, cells) in layer_cells.into_iter().enumerate() {
            held += cells;
            most = most.max(held);
            leaving[self.layer_sizes.reach(level)] += cells;
            held -= leaving[level];
        }
        Some(most)
    }

    /// By level.
    fn layer_cells(&self) -> Option<Vec<f64>> {
        let rules = &self.rules;
        let gauge = SlackGauge::new(rules, &self.counted);
        let counter = LayerCounter { rules, marks: &gauge.per_piece, levels: self.layer_sizes.by_level.len() };
        // What a position must have for each of its nodes to be in use. A ray node's move both arrives and departs.
        let mut kinds_of_node = vec![vec![0; rules.terms.len()]];
        if rules.accelerated {
            for played in &rules.moves {
                kinds_of_node.push(played.take.iter().zip(&played.give).map(|(take, give)| *take.max(give)).collect());
            }
        }
        let mut layer_cells = vec![0.0; counter.levels];
        for pieces in kinds_of_node {
            for (cells, count) in layer_cells.iter_mut().zip(counter.having(&pieces)?) {
                *cells += gauge.cells(count);
            }
        }
        Some(layer_cells)
    }
}

struct SlackGauge {
    /// By term, the slack of one piece.
    per_piece: Vec<i64>,
    /// The width of the widest band.
    band: f64,
    reversed: bool,
}

impl SlackGauge {
    fn new(rules: &Rules, counted: &CountedMoves) -> Self {
        let gain = |played| i64::from(counted.of(played));
        let high = prices(rules, Rise::AtLeast, gain);
        let low = prices(rules, Rise::AtMost, |played| if rules.accelerated { 0 } else { gain(played) });
        let per_piece: Vec<i64> = high.iter().zip(low).map(|(high, low)| high - low).collect();
        Self { band: price_of_decomposition(rules, &per_piece) + 1.0, per_piece, reversed: rules.reversed }
    }

    /// The cells of some positions, whose marks are [`SlackGauge::per_piece`].
    fn cells(&self, count: MarkedCount) -> f64 {
        if self.reversed { count.positions * self.band - count.marks } else { count.positions + count.marks }
    }
}

/// No game has more single moves than this.
pub fn most_moves(rules: &Rules) -> f64 {
    price_of_decomposition(rules, &prices(rules, Rise::AtLeast, |_| 1))
}

fn price_of_decomposition(rules: &Rules, prices: &[i64]) -> f64 {
    rules.decomposition().into_iter().zip(prices).map(|(count, &price)| f64::from(count) * price as f64).sum()
}

/// The numbers that decide how much memory a walk takes: the most of each thing at any one time. A survey measures
/// them, and a forecast bounds them from formulas. They are floats, since a job that is refused may pass 2^64.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Peaks {
    /// The window is the layer being made, and all that have children in it or after it.
    pub window_layers: f64,
    pub window_nodes: f64,
    /// The widths of the bands of its nodes, summed.
    pub window_cells: f64,
    pub layer_nodes: f64,
    /// The edges into one layer.
    pub layer_edges: f64,
    /// The width of one band.
    pub band: f64,
    /// What the stream of layers holds itself.
    pub stream_bytes: f64,
}

impl Peaks {
    /// Takes the larger of each pair.
    pub fn raise_to(&mut self, other: &Self) {
        self.window_layers = self.window_layers.max(other.window_layers);
        self.window_nodes = self.window_nodes.max(other.window_nodes);
        self.window_cells = self.window_cells.max(other.window_cells);
        self.layer_nodes = self.layer_nodes.max(other.layer_nodes);
        self.layer_edges = self.layer_edges.max(other.layer_edges);
        self.band = self.band.max(other.band);
        self.stream_bytes = self.stream_bytes.max(other.stream_bytes);
    }
}
