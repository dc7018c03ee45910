//! Writes the script of a pass, a part at a time.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::pages::{Band, PagePool, Paging};
use super::script::{LayerScript, ScriptPart, script_bytes};
use super::shader_structs::{ListedBand, ListedNode};
use crate::engines::layers::Stream;
use crate::engines::lengths::floats::Reciprocal;
use crate::engines::lengths::view::{ChunkNodes, LayerView, NodeEdge, WeighedGame, least_share};
use crate::engines::lengths::walk::{LayerVisitor, LayerWalk};
use crate::error::{Error, Result};
use crate::run::Run;

/// The bytes that the window keeps of so many nodes, apart from their cells.
pub fn kept_bytes(nodes: f64) -> f64 {
    nodes * size_of::<Band>() as f64
}

pub struct Planner<'a> {
    walk: LayerWalk<'a, ScriptWriter>,
    part_bytes: usize,
}

impl<'a> Planner<'a> {
    /// The layers are made on the CPU, whichever device performs the script.
    pub fn new(game: WeighedGame<'a>, paging: Paging, part_bytes: usize, run: &Run) -> Result<Self> {
        let writer = ScriptWriter { pool: PagePool::new(paging), layers: Vec::new(), bytes: 0 };
        Ok(Self { walk: LayerWalk::new(game, Stream::new(game.rules, None)?, writer, run)?, part_bytes })
    }

    /// `None` after the last.
    pub fn next_part(&mut self, run: &Run) -> Result<Option<ScriptPart>> {
        while self.walk.visitor.bytes <= self.part_bytes && self.walk.step(run)? {}
        let writer = &mut self.walk.visitor;
        writer.bytes = 0;
        let part = ScriptPart { layers: std::mem::take(&mut writer.layers), pages: writer.pool.made };
        Ok(if part.layers.is_empty() { None } else { Some(part) })
    }
}

/// What is known of a node's parents before they are listed.
#[derive(Clone, Copy)]
struct ParentSpan {
    parents: u32,
    /// The lengths that their bands bring to the node.
    start: u32,
    end: u32,
}

struct PlannedChunk {
    nodes: ChunkNodes,
    /// By node. They have no place yet.
    bands: Vec<Band>,
    /// By node, where its parents end. They start where those of the node before end.
    parent_ends: Vec<u32>,
    parents: Vec<ListedBand>,
    /// How many nodes have a parent, and so are in the script.
    listed_nodes: usize,
    /// The nodes where the game ends.
    ends: Vec<usize>,
}

/// The part of a layer's script that one chunk writes.
struct ScriptShare<'a> {
    nodes: &'a mut [ListedNode],
    parents: &'a mut [ListedBand],
    /// The number of parents of the chunks before.
    earlier_parents: u32,
}

impl PlannedChunk {
    /// Edges come move by move. So they are gone through twice: to count those of each node, and to sort them by node.
    #[inline(always)]
    fn new(view: &LayerView<Vec<Band>>, chunk: usize) -> Self {
        let nodes = view.nodes(chunk);
        let mut spans = vec![ParentSpan { parents: 0, start: u32::MAX, end: 0 }; nodes.len()];
        view.edges(
            chunk,
            #[inline(always)]
            |list| {
                for NodeEdge { node, parent } in list.iter() {
                    let Band { shortest, width, .. } = list.source[parent];
                    let span = &mut spans[node];
                    span.parents += 1;
                    span.start = span.start.min(shortest + list.gain);
                    span.end = span.end.max(shortest + list.gain + width);
                }
            },
        );

        let mut bands = Vec::with_capacity(nodes.len());
        let mut next_parents = Vec::with_capacity(nodes.len());
        let listed_nodes = spans.iter().filter(|span| span.parents > 0).count();
        let mut edges = 0;
        for span in spans {
            bands.push(Band { address: 0, shortest: span.start, width: span.end.saturating_sub(span.start) });
            next_parents.push(edges);
            edges += span.parents;
        }
        if view.is_start() {
            bands[0] = Band { address: 0, shortest: 0, width: 1 };
        }

        let mut parents: Vec<ListedBand> = bytemuck::zeroed_vec(edges as usize);
        view.edges(
            chunk,
            #[inline(always)]
            |list| {
                for NodeEdge { node, parent } in list.iter() {
                    let Band { address, shortest, width } = list.source[parent];
                    let offset = shortest + list.gain - bands[node].shortest;
                    parents[next_parents[node] as usize] = ListedBand::new(address, offset, width);
                    next_parents[node] += 1;
                }
            },
        );
        Self { ends: nodes.ends().collect(), nodes, bands, parent_ends: next_parents, parents, listed_nodes }
    }

    /// Call it once the bands have places.
    fn write_to(&self, share: ScriptShare) {
        share.parents.copy_from_slice(&self.parents);
        let mut entries = share.nodes.iter_mut();
        let mut first_parent = 0;
        for (node, (band, &parent_end)) in self.bands.iter().zip(&self.parent_ends).enumerate() {
            if parent_end == first_parent {
                continue;
            }
            let factor = Reciprocal::of(self.nodes.divisor(node));
            *entries.next().expect("the nodes with a parent were counted") = ListedNode {
                band: ListedBand::new(band.address, parent_end - first_parent, band.width),
                first_parent: share.earlier_parents + first_parent,
                factor_shift: factor.shift,
                factor_mantissa: factor.mantissa,
            };
            first_parent = parent_end;
        }
    }
}

/// The nodes and the parents of a layer's `chunks`, each laid end to end.
fn lists(chunks: &[PlannedChunk]) -> Result<(Vec<ListedNode>, Vec<ListedBand>)> {
    let edges: usize = chunks.iter().map(|chunk| chunk.parents.len()).sum();
    if u32::try_from(edges).is_err() {
        return Err(Error::TooBig("a layer has more than 2^32 edges; use `method = moments`".into()));
    }
    let mut nodes = bytemuck::zeroed_vec(chunks.iter().map(|chunk| chunk.listed_nodes).sum());
    let mut parents = bytemuck::zeroed_vec(edges);

    let mut free_nodes = &mut nodes[..];
    let mut free_parents = &mut parents[..];
    let mut shares = Vec::with_capacity(chunks.len());
    for chunk in chunks {
        shares.push(ScriptShare {
            earlier_parents: (edges - free_parents.len()) as u32,
            nodes: free_nodes.split_off_mut(..chunk.listed_nodes).expect("the lengths were summed"),
            parents: free_parents.split_off_mut(..chunk.parents.len()).expect("the lengths were summed"),
        });
    }
    let tasks = chunks.par_iter().zip(shares).with_min_len(least_share(chunks.len()));
    tasks.for_each(|(chunk, share)| chunk.write_to(share));
    Ok((nodes, parents))
}

struct ScriptWriter {
    pool: PagePool,
    /// The layers of the part that is being written, and their size.
    layers: Vec<LayerScript>,
    bytes: usize,
}

impl LayerVisitor for ScriptWriter {
    type Kept = Vec<Band>;

    fn visit(&mut self, view: &LayerView<Vec<Band>>, _stream_bytes: u64, run: &Run) -> Result<Vec<Vec<Band>>> {
        let plan = |chunk| dispatch!(Level::new(), _ => PlannedChunk::new(view, chunk));
        let mut chunks = run.timed("plan", || view.map_chunks(plan));
        let mut pages = self.pool.place(chunks.iter_mut().flat_map(|chunk| &mut chunk.bands))?;
        if view.is_start() {
            // A kernel is made with that band in place.
            pages.clear();
        }
        let (nodes, parents) = run.timed("plan", || lists(&chunks))?;
        let ends = chunks.iter().flat_map(|chunk| chunk.ends.iter().map(|&end| chunk.bands[end])).collect();
        self.bytes += script_bytes(1.0, nodes.len() as f64, parents.len() as f64) as usize;
        self.layers.push(LayerScript { nodes, parents, pages, ends });
        Ok(chunks.into_iter().map(|chunk| chunk.bands).collect())
    }

    fn release(&mut self, chunks: Vec<Vec<Band>>) {
        self.pool.release(chunks.iter().flatten());
    }
}
