//! From each engine's own order to that of a table file.

use rayon::prelude::*;

use super::solve::Target;
use crate::game::Rules;
use crate::game::rank::Ranking;
use crate::gpu::Gpu;
use crate::graph::Dag;
use crate::graph::values::Outcome;
use crate::layers::Stream;
use crate::run::Run;
use crate::sweep::SolvedGame;
use crate::table::{self, Block, Header};
use crate::{Request, Result};

/// `solved` has the values of each contest.
pub fn from_sweeps(
    request: &Request,
    rules: &Rules,
    solved: &[SolvedGame],
    (file, path): Target,
    run: &Run,
) -> Result<()> {
    let ranking = Ranking::new(rules)?;
    let header = Header::new(&request.game, &request.start, &request.seating, rules, ranking.positions());
    table::write(file, path, &header, run, |number| {
        let (first_rank, len) = header.span(number);
        let mut block = Block::new(len, header.planes());
        for (game, (_, first_plane)) in solved.iter().zip(header.first_planes()) {
            let ranks = first_rank..first_rank + len as u64;
            game.values(&ranking, ranks, |seat, at, bits| block.set(first_plane + seat, at, bits))?;
        }
        Ok(block)
    })
}

/// The DAG keeps no keys, so a second expansion supplies them.
pub fn from_graph(
    request: &Request,
    rules: &Rules,
    dag: Dag,
    gpu: Option<&Gpu>,
    (file, path): Target,
    run: &Run,
) -> Result<()> {
    let header = Header::new(&request.game, &request.start, &request.seating, rules, dag.positions);
    let (width, positions) = (header.key_words(), dag.positions as usize);
    let held = (positions * (4 * header.contests.len() + if header.keyed { 4 * width + 24 } else { 0 })
        + positions * header.planes() / 8) as u64;
    run.hold(dag.bytes() + held)?;
    let fold = |contest| Ok(dag.fold_all(&Outcome::<u32>::new(contest, rules.misere), run)?.values);
    let values = header.contests.iter().map(fold).collect::<Result<Vec<_>>>()?;
    drop(dag);

    let mut blocks: Vec<Block> =
        (0..header.blocks() as usize).map(|number| Block::new(header.span(number).1, header.planes())).collect();
    let mut set = |position: usize, (layer, index): (usize, usize), counts: &[u32]| {
        let block = &mut blocks[position / header.block_positions];
        block.keys.extend(&counts[..width]);
        for ((contest, first), values) in header.first_planes().zip(&values) {
            (0..contest.period).for_each(|t| {
                block.set(first + t, position % header.block_positions, (values[layer][index] >> t & 1).into())
            });
        }
    };
    let ranking = (!header.keyed).then(|| Ranking::new(rules)).transpose()?;
    let (mut stream, mut keys, mut nodes) =
        (Stream::new(rules, gpu)?, Vec::with_capacity(positions * width), Vec::new());
    for number in 0.. {
        let Some((layer, _)) = stream.next(run)? else { break };
        run.step("ordering", stream.positions, Some(positions as u64))?;
        run.hold(stream.bytes() + held + 4 * keys.capacity() as u64)?;
        let (packed, indices) = (stream.keys(&layer)?, (0..layer.len()).into_par_iter());
        if let Some(ranking) = &ranking {
            let ranks: Vec<u64> = indices.map(|index| ranking.rank(&packed.counts(index))).collect();
            ranks.into_iter().enumerate().for_each(|(index, rank)| set(rank as usize, (number, index), &[]));
        } else {
            let first = nodes.len();
            keys.par_extend(indices.flat_map_iter(|index| packed.counts(index)));
            nodes.extend((0..layer.len()).map(|index| (first + index, (number, index))));
        }
    }
    let key = |at: usize| &keys[at * width..][..width];
    nodes.par_sort_unstable_by(|a, b| key(a.0).iter().rev().cmp(key(b.0).iter().rev()));
    nodes.into_iter().enumerate().for_each(|(position, (at, node))| set(position, node, key(at)));
    table::write(file, path, &header, run, |number| Ok(blocks[number].clone()))
}
