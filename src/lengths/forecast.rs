//! Bounds on the [`Peaks`] of a complete game, before it is surveyed.
//!
//! The cells of a layer are at most the sum of [`slack`](super::slack) + 1 over its nodes. Slack is linear in the
//! counts of the pieces, so the layers' own counter can sum it.

use std::cell::OnceCell;

use super::nodes::nodes_per_position;
use super::peaks::Peaks;
use super::slack::SlackGauge;
use crate::error::Result;
use crate::game::{CountedMoves, Rules};
use crate::layers::{Extent, LayerCounter, LayerSizes};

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
