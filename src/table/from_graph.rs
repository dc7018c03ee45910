//! A table from a game graph.
//!
//! The graph has its positions in layers, and keeps no counts. So once the values are folded, the graph is dropped, and
//! a second expansion tells the counts of each node, and so its place in the table.

use rayon::prelude::*;

use super::format::{Block, key_order};
use super::header::{GameSetup, Header};
use super::write::{self, OpenFile};
use crate::engines::graph::{BestPlayValue, Dag, NodeId, NodeValues, Reexpansion, grundy_too_large};
use crate::engines::layers::Stream;
use crate::error::Result;
use crate::game::Ranking;
use crate::gpu::Gpu;
use crate::run::Run;

/// The positions that the threads rank at once.
const RANKED_AT_ONCE: usize = 1 << 16;

/// Which of the [`FineValues`] are to be found.
#[derive(Clone, Copy, Default)]
pub struct WantedValues {
    pub grundy: bool,
    pub depth: bool,
}

/// What a graph knows of each position beyond what a table stores, in the table's order. A list that was not asked for
/// is empty.
#[derive(Default)]
pub struct FineValues {
    pub grundy: Vec<u16>,
    pub depths: Vec<u32>,
}

/// The most that [`build`] holds for a game of so many `positions`, beside the graph engine's own.
pub fn bytes(setup: &GameSetup, positions: u64, wanted: WantedValues, threads: usize) -> f64 {
    let header = Header::new(setup, positions);
    let bits = positions as f64 * header.planes() as f64 / 8.0;
    let ordering = if header.is_keyed {
        // Each key stands once in the order of the layers, and once in its block.
        positions as f64 * (2 * size_of::<u32>() * header.key_words() + size_of::<KeyedNode>()) as f64
    } else {
        Ranking::bytes_for(&setup.rules) + (size_of::<u64>() * RANKED_AT_ONCE.min(positions as usize)) as f64
    };
    let fine_value_bytes = usize::from(wanted.grundy) * size_of::<u16>() + usize::from(wanted.depth) * size_of::<u32>();
    bits + ordering + positions as f64 * fine_value_bytes as f64 + write::bytes(&header, threads)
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
    grundy: Option<NodeValues<u16>>,
    best_play: Option<NodeValues<BestPlayValue>>,
    blocks: Vec<Block>,
    fine_values: FineValues,
}

impl Filling<'_> {
    /// Gives the position with this number the values of `node`, and returns its block.
    fn set(&mut self, position: usize, node: NodeId) -> &mut Block {
        if let Some(grundy) = &self.grundy {
            self.fine_values.grundy[position] = grundy[node];
        }
        if let Some(best_play) = &self.best_play {
            self.fine_values.depths[position] = best_play[node].turns();
        }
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

/// `dag` is the graph of `setup`. The second expansion runs on `gpu`, or without one.
pub fn build(
    setup: &GameSetup,
    dag: Dag,
    wanted: WantedValues,
    gpu: Option<&Gpu>,
    output: OpenFile,
    run: &Run,
) -> Result<FineValues> {
    let header = &Header::new(setup, dag.positions);
    let misere = setup.rules.misere;
    let grundy = if wanted.grundy { Some(dag.all_grundy_values(run)?.ok_or_else(grundy_too_large)?) } else { None };
    let best_play = if wanted.depth { Some(dag.all_best_play_values(misere, run)?) } else { None };
    let mut outcomes = Vec::new();
    for planes in &header.contests {
        outcomes.push(dag.all_outcomes(&planes.contest, misere, run)?);
    }
    let value_bytes = dag.held_bytes() - dag.bytes();
    drop(dag);

    let other_bytes = value_bytes + bytes(setup, header.positions, wanted, rayon::current_num_threads()) as u64;
    run.hold(other_bytes)?;
    let blocks = (0..header.blocks()).map(|number| Block::new(header.block_len(number), header.planes())).collect();
    let len_if = |is_wanted| if is_wanted { header.positions as usize } else { 0 };
    let fine_values = FineValues { grundy: vec![0; len_if(wanted.grundy)], depths: vec![0; len_if(wanted.depth)] };
    let mut filling = Filling { header, outcomes, grundy, best_play, blocks, fine_values };
    let layers = Reexpansion { stream: Stream::new(&setup.rules, gpu)?, positions: header.positions, other_bytes, run };
    if header.is_keyed {
        filling.by_sorting(layers)?;
    } else {
        filling.by_rank(layers)?;
    }
    write::write(output, header, run, |number| Ok(filling.blocks[number].clone()))?;
    Ok(filling.fine_values)
}
