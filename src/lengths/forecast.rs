//! Bounds on the [`Peaks`] of a complete game, before it is surveyed.
//!
//! The cells of a layer are at most the sum of [`slack`](super::slack) + 1 over its nodes.
//!
//! Level and slack are linear in the counts of the pieces. So the positions are not listed, but tallied in *classes* of
//! one level and one value in the pieces from S3 up, a term at a time, as partitions are counted. There are no more
//! classes than positions, and for the Fibonacci game fewer than n². Each S2 moves a position by one level, so with all
//! its counts of S2 a class covers a run of levels, and a running sum adds all these runs at once. Ones fill up the
//! rest.

use std::cell::OnceCell;

use super::nodes::nodes_per_position;
use super::peaks::Peaks;
use super::slack::{Gauge, change_by, direction};
use crate::error::Result;
use crate::game::{Rules, value};
use crate::layers::{Extent, LayerSizes};

/// No more classes are tallied. Two lists of them are held at once, of up to 16 MiB each.
const MOST_CLASSES: usize = 1 << 19;
/// Nor are those of a game whose window may have more cells than this, which is terabytes. Below it, the
/// floats of a tally are exact.
const MOST_CELLS: f64 = 1e12;

/// What is foretold of one game. Each part takes milliseconds, so it is worked out once, when first asked for.
pub struct Forecast<'a> {
    pub rules: &'a Rules,
    layer_sizes: OnceCell<LayerSizes>,
    close: OnceCell<Peaks>,
}

impl<'a> Forecast<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        Self { rules, layer_sizes: OnceCell::new(), close: OnceCell::new() }
    }

    pub fn layer_sizes(&self) -> Result<&LayerSizes> {
        if let Some(sizes) = self.layer_sizes.get() {
            return Ok(sizes);
        }
        let sizes = LayerSizes::of(self.rules)?;
        Ok(self.layer_sizes.get_or_init(|| sizes))
    }

    pub(super) fn extent(&self, on_gpu: bool) -> Result<Extent> {
        Extent::of(self.rules, self.layer_sizes()?, on_gpu)
    }

    /// For a pass, whose stream is on the CPU.
    pub(super) fn close(&self) -> Result<Peaks> {
        let extent = self.extent(false)?;
        Ok(*self.close.get_or_init(|| close(self.rules, &extent)))
    }
}

/// Bounds from the size of the stream alone. All bands count as the widest, which about doubles the cells.
pub fn coarse(rules: &Rules, extent: &Extent) -> Peaks {
    let per_position = nodes_per_position(rules) as f64;
    let band = (Gauge::new(rules).at_end.slack + 1) as f64;
    let largest_drop = rules.drops.iter().max().unwrap_or(&0);
    Peaks {
        window_layers: (largest_drop + 1) as f64,
        window_nodes: extent.window * per_position,
        window_cells: extent.window * per_position * band,
        layer_nodes: extent.layer * per_position,
        layer_edges: extent.layer * rules.moves.len() as f64 * edges_per_move(rules),
        band,
        stream_bytes: extent.host_bytes + extent.kernel_bytes,
    }
}

/// Close bounds; or the coarse ones, for a game that is too large to tally.
fn close(rules: &Rules, extent: &Extent) -> Peaks {
    let coarse = coarse(rules, extent);
    let has_only_ones = rules.terms.len() == 1;
    if has_only_ones || coarse.window_cells > MOST_CELLS {
        return coarse;
    }
    match PositionClasses::of(rules) {
        Some(classes) => Peaks { band: coarse.band, stream_bytes: coarse.stream_bytes, ..classes.peaks() },
        None => coarse,
    }
}

/// In accelerated play, a move joins up to two nodes of one position to up to two of the next.
fn edges_per_move(rules: &Rules) -> f64 {
    if rules.accelerated { 4.0 } else { 1.0 }
}

/// Some nodes, and a bound on the cells of their bands.
#[derive(Clone, Copy, Default)]
struct NodeTally {
    nodes: f64,
    cells: f64,
}

impl NodeTally {
    /// Adds the nodes of `other`, each with so much `more_slack`.
    fn add(&mut self, other: Self, more_slack: i64) {
        self.nodes += other.nodes;
        self.cells += other.cells + other.nodes * more_slack as f64;
    }

    fn negated(self) -> Self {
        Self { nodes: -self.nodes, cells: -self.cells }
    }
}

/// The positions without an S2 that have one level, and one value in pieces other than ones.
#[derive(Clone, Copy)]
struct PositionClass {
    value: u64,
    level: i64,
    tally: NodeTally,
}

/// The classes of a complete game that has an S2.
struct PositionClasses<'a> {
    rules: &'a Rules,
    gauge: Gauge,
    /// Sorted by value, and then by level.
    classes: Vec<PositionClass>,
}

impl<'a> PositionClasses<'a> {
    /// `None` if they are too many.
    fn of(rules: &'a Rules) -> Option<Self> {
        let gauge = Gauge::new(rules);
        let tally = NodeTally { nodes: 1.0, cells: (gauge.at_ones.slack + 1) as f64 };
        let ones = PositionClass { value: 0, level: gauge.at_ones.level, tally };
        let mut all = Self { rules, gauge, classes: vec![ones] };
        // The large terms go first, since they make few classes.
        for term in (2..rules.terms.len()).rev() {
            all.classes = all.with_term(term)?;
        }
        Some(all)
    }

    /// The classes once one more term is allowed. A position has no such piece, or is one with a piece fewer and that
    /// piece. So the result is the merger of the present list with the result itself, shifted.
    fn with_term(&self, term: usize) -> Option<Vec<PositionClass>> {
        let piece = self.rules.terms[term];
        let change = self.gauge.per_piece[term];
        let beyond_n = (self.rules.n + 1, 0);
        let mut merged: Vec<PositionClass> = Vec::new();
        let mut next_without = 0;
        let mut next_fewer = 0;
        while merged.len() < MOST_CLASSES {
            let without = self.classes.get(next_without).map_or(beyond_n, |class| (class.value, class.level));
            let with =
                merged.get(next_fewer).map_or(beyond_n, |class| (class.value + piece, class.level + change.level));
            let (value, level) = without.min(with);
            if value > self.rules.n {
                return Some(merged);
            }
            let mut tally = NodeTally::default();
            if without == (value, level) {
                tally.add(self.classes[next_without].tally, 0);
                next_without += 1;
            }
            if with == (value, level) {
                tally.add(merged[next_fewer].tally, change.slack);
                next_fewer += 1;
            }
            merged.push(PositionClass { value, level, tally });
        }
        None
    }

    fn levels(&self) -> usize {
        self.gauge.at_end.level as usize + 1
    }

    /// By level, the positions that have at least these `pieces`. They are the positions that have enough ones to pay
    /// for the pieces, with the pieces in their place.
    fn having(&self, pieces: &[u32]) -> Vec<NodeTally> {
        let price = value(&self.rules.terms, pieces) as u64;
        let change = change_by(&self.gauge.per_piece, pieces);
        let per_s2 = self.gauge.per_piece[1];
        assert_eq!(per_s2.level, direction(self.rules), "the move that makes an S2 goes down one layer");
        let levels = self.levels();

        // Each class enters at the level where it has no further S2, and leaves at the first that it cannot pay for.
        let mut by_level = vec![NodeTally::default(); levels];
        let affordable = self.classes.partition_point(|class| class.value + price <= self.rules.n);
        for of_one_value in self.classes[..affordable].chunk_by(|one, next| one.value == next.value) {
            let too_many = (self.rules.n - price - of_one_value[0].value) / self.rules.terms[1] + 1;
            let beyond = change.plus(too_many as u32, per_s2);
            for class in of_one_value {
                by_level[(class.level + change.level) as usize].add(class.tally, change.slack);
                if let Ok(level) = usize::try_from(class.level + beyond.level)
                    && level < levels
                {
                    by_level[level].add(class.tally.negated(), beyond.slack);
                }
            }
        }
        // In between, it goes on to the next level with one more S2.
        let mut fewer = NodeTally::default();
        for step in 0..levels {
            let level = if self.rules.reversed { levels - 1 - step } else { step };
            by_level[level].add(fewer, per_s2.slack);
            fewer = by_level[level];
        }
        by_level
    }

    fn layers(&self) -> Vec<ForecastLayer> {
        let layer = |(level, positions): (usize, NodeTally)| ForecastLayer {
            positions: positions.nodes,
            cells: positions.cells,
            edges: 0.0,
            reach: level,
        };
        let mut layers: Vec<ForecastLayer> = self.having(&[]).into_iter().enumerate().map(layer).collect();
        for (played, &drop) in self.rules.moves.iter().zip(&self.rules.drops) {
            for (level, legal) in self.having(&played.take).into_iter().enumerate() {
                if legal.nodes > 0.0 {
                    let next = level + drop as usize;
                    layers[level].reach = layers[level].reach.max(next);
                    layers[next].edges += legal.nodes * edges_per_move(self.rules);
                }
            }
            if self.rules.accelerated {
                // A ray node is in use where its move both arrives and departs.
                let both: Vec<u32> = played.take.iter().zip(&played.give).map(|(take, give)| *take.max(give)).collect();
                for (layer, rays) in layers.iter_mut().zip(self.having(&both)) {
                    layer.cells += rays.cells;
                }
            }
        }
        layers
    }

    /// All but the band and the stream.
    fn peaks(&self) -> Peaks {
        let per_position = nodes_per_position(self.rules) as f64;
        // What is held while the layer of each level is made.
        let mut held = vec![Peaks::default(); self.levels()];
        for (level, layer) in self.layers().into_iter().enumerate().filter(|(_, layer)| layer.positions > 0.0) {
            held[level].layer_nodes = layer.positions * per_position;
            held[level].layer_edges = layer.edges;
            for window in &mut held[level..=layer.reach] {
                window.window_layers += 1.0;
                window.window_nodes += layer.positions * per_position;
                window.window_cells += layer.cells;
            }
        }
        let mut peaks = Peaks::default();
        for window in &held {
            peaks.raise_to(window);
        }
        peaks
    }
}

struct ForecastLayer {
    positions: f64,
    cells: f64,
    /// Those that lead into it.
    edges: f64,
    /// The level of its last children.
    reach: usize,
}
