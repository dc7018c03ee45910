//! The plan of a layer: for each node its band, and the bands that it is the sum of.

use std::ops::Range;

use super::pages::{Band, MAX_WIDTH};
use crate::lengths::nodes::ChunkNodes;
use crate::lengths::view::LayerView;

/// The bytes that the window keeps of so many nodes, apart from their cells.
pub fn kept_bytes(nodes: f64) -> f64 {
    nodes * size_of::<Band>() as f64
}

/// The further bytes of the layer being made: a share and a start for each node, and a parent for each edge.
pub fn planning_bytes(nodes: f64, edges: f64) -> f64 {
    nodes * (2 * size_of::<u32>()) as f64 + edges * size_of::<Band>() as f64
}

/// The bands of the parents of a chunk's nodes.
struct ParentLists {
    /// Node i has the parents from `starts[i]` to `starts[i + 1]`.
    starts: Vec<u32>,
    parents: Vec<Band>,
}

impl ParentLists {
    /// Edges come move by move, so they are sorted by node, by counting.
    #[inline(always)]
    fn new(view: &LayerView<Vec<Band>>, chunk: usize, nodes: usize) -> Self {
        let mut edges: Vec<(u32, Band)> = Vec::new();
        view.edges(chunk, |run| {
            let parents = run.parents[run.first_parent..][..run.len].iter().copied();
            edges.extend((run.first_node as u32..).zip(parents));
        });

        // The start of node i is first put at i + 1. There it serves as a cursor, and ends up as the next node's start.
        let mut starts = vec![0; nodes + 2];
        for &(node, _) in &edges {
            starts[node as usize + 2] += 1;
        }
        for index in 2..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut parents = vec![Band::default(); edges.len()];
        for (node, parent) in edges {
            let cursor = &mut starts[node as usize + 1];
            parents[*cursor as usize] = parent;
            *cursor += 1;
        }
        Self { starts, parents }
    }

    #[inline(always)]
    fn of(&self, node: usize) -> &[Band] {
        &self.parents[self.starts[node] as usize..self.starts[node + 1] as usize]
    }
}

/// The band that holds all of the `parents` after so many more `turns`. It has no place yet.
#[inline(always)]
fn covering(parents: &[Band], turns: u32) -> Band {
    if parents.is_empty() {
        return Band::default();
    }
    let mut start = u32::MAX;
    let mut end = 0;
    for parent in parents {
        start = start.min(parent.lengths().start);
        end = end.max(parent.lengths().end);
    }
    // A band that is too wide must stay so in 16 bits, to be refused when it is placed.
    let width = (end - start).min(MAX_WIDTH + 1) as u16;
    Band { page: 0, at: 0, width, shortest: start + turns }
}

pub struct PlannedChunk {
    pub nodes: ChunkNodes,
    /// By node.
    pub bands: Vec<Band>,
    lists: ParentLists,
}

impl PlannedChunk {
    #[inline(always)]
    pub fn new(view: &LayerView<Vec<Band>>, chunk: usize) -> Self {
        let nodes = view.nodes(chunk);
        let lists = ParentLists::new(view, chunk, nodes.len());
        let mut bands: Vec<Band> = (0..nodes.len()).map(|node| covering(lists.of(node), nodes.turns(node))).collect();
        if view.is_start() {
            bands[0].width = 1;
        }
        Self { nodes, bands, lists }
    }

    pub fn edges(&self) -> usize {
        self.lists.parents.len()
    }
}

/// One node for a kernel to compute: the sum of its `parents`, over its `divisor`, goes to its `band`.
pub struct BandSum<'a> {
    pub band: Band,
    pub parents: &'a [Band],
    pub divisor: u32,
    /// The length that a game has at a parent, if it lands in the first cell of the band.
    first_length: u32,
}

impl BandSum<'_> {
    /// The cell of the band to which the first cell of `parent` is added.
    #[inline(always)]
    pub fn offset(&self, parent: &Band) -> usize {
        (parent.shortest - self.first_length) as usize
    }
}

/// Consecutive nodes of a chunk, all in use and in one page.
pub struct NodeRun<'a> {
    chunk: &'a PlannedChunk,
    nodes: Range<usize>,
}

impl<'a> NodeRun<'a> {
    #[inline(always)]
    pub fn sums(&self) -> impl Iterator<Item = BandSum<'a>> {
        let PlannedChunk { nodes, bands, lists } = self.chunk;
        self.nodes.clone().map(
            #[inline(always)]
            |node| BandSum {
                band: bands[node],
                parents: lists.of(node),
                divisor: nodes.divisor(node),
                first_length: bands[node].shortest - nodes.turns(node),
            },
        )
    }
}

/// The nodes of one page, in the order of their places.
pub struct PageWork<'a> {
    pub page: usize,
    pub runs: Vec<NodeRun<'a>>,
}

impl PageWork<'_> {
    /// How many cells of the page are in use.
    pub fn cells(&self) -> usize {
        self.runs.last().map_or(0, |run| run.chunk.bands[run.nodes.end - 1].cells().end)
    }
}

/// Regroups a layer whose bands have been placed.
pub fn by_page(chunks: &[PlannedChunk]) -> Vec<PageWork<'_>> {
    let belong_together = |left: &Band, right: &Band| !left.is_empty() && !right.is_empty() && left.page == right.page;
    let mut work: Vec<PageWork> = Vec::new();
    for chunk in chunks {
        let mut next_node = 0;
        for bands in chunk.bands.chunk_by(belong_together) {
            let run = NodeRun { chunk, nodes: next_node..next_node + bands.len() };
            next_node += bands.len();
            if bands[0].is_empty() {
                continue;
            }
            let page = bands[0].page as usize;
            match work.last_mut() {
                Some(last) if last.page == page => last.runs.push(run),
                _ => work.push(PageWork { page, runs: vec![run] }),
            }
        }
    }
    work
}
