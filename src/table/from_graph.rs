//! A table from a game graph.
//!
//! The graph has its positions in layers, and keeps no counts. So once the values are folded, the graph is dropped, and
//! a second expansion tells the counts of each node, and so its place in the table.

use rayon::prelude::*;

use super::block::{Block, key_order};
use super::header::{Header, Subject};
use super::write::{self, OpenFile};
use crate::error::Result;
use crate::game::rank::Ranking;
use crate::gpu::Gpu;
use crate::graph::{Dag, NodeId, NodeValues};
use crate::layers::{FedLayer, Keys, Stream};
use crate::run::Run;

/// The positions that the threads rank at once.
const RANKED_AT_ONCE: usize = 1 << 16;

/// The most that [`build`] holds for a game of so many `positions`, beside the graph engine's own.
pub fn bytes(subject: &Subject, positions: u64, threads: usize) -> f64 {
    let header = Header::new(subject, positions);
    let bits = positions as f64 * header.planes() as f64 / 8.0;
    let ordering = if header.is_keyed {
        // Each key stands once in the order of the layers, and once in its block.
        positions as f64 * (2 * size_of::<u32>() * header.key_words() + size_of::<KeyedNode>()) as f64
    } else {
        Ranking::bytes_for(&subject.rules) + (size_of::<u64>() * RANKED_AT_ONCE.min(positions as usize)) as f64
    };
    bits + ordering + write::bytes(&header, threads)
}

/// A node, and which key is its own among those of all layers.
struct KeyedNode {
    key_number: usize,
    node: NodeId,
}

/// The blocks of a table, filled in any order.
struct Filling<'a> {
    header: &'a Header,
    /// G of every node, for each contest.
    outcomes: Vec<NodeValues<u32>>,
    blocks: Vec<Block>,
}

/// The second expansion.
struct Reexpansion<'a> {
    stream: Stream<'a>,
    positions: u64,
    /// What the job holds beside the stream.
    other_bytes: u64,
    run: &'a Run<'a>,
}

impl Reexpansion<'_> {
    /// Calls `visit` with the number, the keys and the length of each layer.
    fn for_each_layer(mut self, mut visit: impl FnMut(usize, &Keys, usize)) -> Result<()> {
        let mut number = 0;
        while let Some(FedLayer { layer, .. }) = self.stream.advance(self.run)? {
            self.run.step("ordering", self.stream.positions, Some(self.positions))?;
            self.run.hold(self.stream.bytes() + self.other_bytes)?;
            visit(number, &self.stream.keys(&layer)?, layer.len());
            number += 1;
        }
        Ok(())
    }
}

impl Filling<'_> {
    /// Gives the position with this number the values of `node`, and returns its block.
    fn set(&mut self, position: usize, node: NodeId) -> &mut Block {
        let block = &mut self.blocks[position / self.header.block_positions];
        let at = position % self.header.block_positions;
        for (planes, outcomes) in self.header.contests.iter().zip(&self.outcomes) {
            for seat in 0..planes.contest.period {
                block.set(planes.first + seat, at, u64::from((outcomes[node] >> seat) & 1));
            }
        }
        block
    }

    fn by_rank(&mut self, layers: Reexpansion) -> Result<()> {
        let ranking = Ranking::new(self.header.rules())?;
        let mut ranks = Vec::new();
        layers.for_each_layer(|layer, keys, len| {
            for first in (0..len).step_by(RANKED_AT_ONCE) {
                let indices = first..len.min(first + RANKED_AT_ONCE);
                indices.into_par_iter().map(|index| ranking.rank(&keys.counts(index))).collect_into_vec(&mut ranks);
                for (index, &rank) in (first..).zip(&ranks) {
                    self.set(rank as usize, NodeId { layer, index });
                }
            }
        })
    }

    fn by_sorting(&mut self, layers: Reexpansion) -> Result<()> {
        let positions = self.header.positions as usize;
        let width = self.header.key_words();
        let mut all_keys = Vec::with_capacity(positions * width);
        let mut nodes = Vec::with_capacity(positions);
        layers.for_each_layer(|layer, keys, len| {
            all_keys.par_extend((0..len).into_par_iter().flat_map_iter(|index| keys.counts(index)));
            for index in 0..len {
                nodes.push(KeyedNode { key_number: nodes.len(), node: NodeId { layer, index } });
            }
        })?;
        let key = |keyed: &KeyedNode| &all_keys[keyed.key_number * width..][..width];
        nodes.par_sort_unstable_by(|one, other| key_order(key(one), key(other)));
        for (position, keyed) in nodes.iter().enumerate() {
            self.set(position, keyed.node).keys.extend(key(keyed));
        }
        Ok(())
    }
}

/// `dag` is the graph of `subject`. The second expansion runs on `gpu`, or without one.
pub fn build(subject: &Subject, dag: Dag, gpu: Option<&Gpu>, output: OpenFile, run: &Run) -> Result<()> {
    let header = &Header::new(subject, dag.positions);
    let mut outcomes = Vec::new();
    for planes in &header.contests {
        outcomes.push(dag.all_outcomes(&planes.contest, subject.rules.misere, run)?);
    }
    drop(dag);

    let own_bytes = bytes(subject, header.positions, rayon::current_num_threads()) as u64;
    let other_bytes = own_bytes + outcomes.iter().map(NodeValues::bytes).sum::<u64>();
    run.hold(other_bytes)?;
    let blocks = (0..header.blocks()).map(|number| Block::new(header.block_len(number), header.planes())).collect();
    let mut filling = Filling { header, outcomes, blocks };
    let layers =
        Reexpansion { stream: Stream::new(&subject.rules, gpu)?, positions: header.positions, other_bytes, run };
    if header.is_keyed {
        filling.by_sorting(layers)?;
    } else {
        filling.by_rank(layers)?;
    }
    write::write(output, header, run, |number| Ok(filling.blocks[number].clone()))
}
