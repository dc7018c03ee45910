//! The numbers that decide how much memory a walk takes.

/// The most of each thing at any one time. A survey measures them, and a forecast bounds them from formulas. They are
/// floats, since a job that is refused may pass 2^64.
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
