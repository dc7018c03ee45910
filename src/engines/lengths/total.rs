//! The number of all games, whatever their lengths: one big integer for each node.
//!
//! A number is a list of 64-bit *limbs*, the lowest first, in the base 2^55. A node has at most 256 parents, so their
//! limbs add up place by place without overflow. Each place then hands what it has beyond 55 bits to the next, once.
//! That leaves limbs below 2^55 + 2^9, which is good enough for the next sum; so no carry ever runs along a number.
//!
//! All nodes of a layer have as many limbs, and the top one must hand nothing on. So once a top limb is not 0, the
//! later layers get more.

use fearless_simd::{Level, dispatch};
use num_bigint::BigUint;

use super::view::{LayerView, NodeEdge, WeighedGame};
use super::walk::{LayerVisitor, LayerWalk};
use crate::engines::layers::Stream;
use crate::error::Result;
use crate::game::MAX_MOVES;
use crate::run::Run;

const LIMB_BITS: u32 = 55;
const LIMB_MASK: u64 = (1 << LIMB_BITS) - 1;
const _: () = assert!(2 * MAX_MOVES <= 256, "a sum of limbs fits 64 bits");

/// The limbs of one vector. A number is whole groups.
const GROUP_LIMBS: usize = 4;
type LimbGroup = [u64; GROUP_LIMBS];

/// The bytes of each node in the window, if no node has as many as 2^`bits` ways into it.
pub fn node_bytes(bits: f64) -> f64 {
    let groups_in_use = ((bits / f64::from(LIMB_BITS) + 1.0) / GROUP_LIMBS as f64).ceil();
    (groups_in_use + 1.0) * size_of::<LimbGroup>() as f64
}

pub fn count_games(game: WeighedGame, stream: Stream, run: &Run) -> Result<BigUint> {
    let counter = GameCounter { groups: 1, window_bytes: 0, games: BigUint::ZERO };
    Ok(LayerWalk::new(game, stream, counter, run)?.finish("counting", run)?.games)
}

/// The ways into each node of a chunk.
struct ChunkWays {
    /// The groups of limbs in each number.
    groups: usize,
    limbs: Vec<LimbGroup>,
}

impl ChunkWays {
    #[inline(always)]
    fn of(&self, node: usize) -> &[LimbGroup] {
        &self.limbs[node * self.groups..][..self.groups]
    }

    #[inline(always)]
    fn of_mut(&mut self, node: usize) -> &mut [LimbGroup] {
        &mut self.limbs[node * self.groups..][..self.groups]
    }

    /// Hands the excess of every limb to the next. That of a top limb is 0, so none passes from number to number.
    #[inline(always)]
    fn carry(&mut self) {
        let mut carry = 0;
        for limb in self.limbs.as_flattened_mut() {
            let excess = *limb >> LIMB_BITS;
            *limb = (*limb & LIMB_MASK) + carry;
            carry = excess;
        }
    }

    fn uses_a_top_limb(&self) -> bool {
        self.limbs.chunks(self.groups).any(|number| number[self.groups - 1][GROUP_LIMBS - 1] != 0)
    }

    fn value(&self, node: usize) -> BigUint {
        self.of(node).as_flattened().iter().rev().fold(BigUint::ZERO, |higher, &limb| (higher << LIMB_BITS) + limb)
    }
}

/// A chunk, and what is noted of it once.
struct CountedChunk {
    ways: ChunkWays,
    /// The games that end in it.
    games: BigUint,
    needs_more_limbs: bool,
}

#[inline(always)]
fn count_chunk(view: &LayerView<ChunkWays>, chunk: usize, groups: usize) -> CountedChunk {
    let nodes = view.nodes(chunk);
    let mut ways = ChunkWays { groups, limbs: vec![[0; GROUP_LIMBS]; nodes.len() * groups] };
    if view.is_start() {
        ways.of_mut(0)[0][0] = 1;
    }
    view.edges(
        chunk,
        #[inline(always)]
        |list| {
            for NodeEdge { node, parent } in list.iter() {
                for (sum, addend) in ways.of_mut(node).iter_mut().zip(list.source.of(parent)) {
                    *sum = std::array::from_fn(|limb| sum[limb] + addend[limb]);
                }
            }
        },
    );
    ways.carry();
    let games = nodes.ends().map(|end| ways.value(end)).sum();
    CountedChunk { needs_more_limbs: ways.uses_a_top_limb(), ways, games }
}

struct GameCounter {
    /// The groups of limbs in each number of the next layer.
    groups: usize,
    window_bytes: usize,
    /// The number of games that have ended.
    games: BigUint,
}

impl LayerVisitor for GameCounter {
    type Kept = ChunkWays;

    fn visit(&mut self, view: &LayerView<ChunkWays>, stream_bytes: u64, run: &Run) -> Result<Vec<ChunkWays>> {
        let groups = self.groups;
        self.window_bytes += view.node_count() * groups * size_of::<LimbGroup>();
        run.hold(stream_bytes + self.window_bytes as u64)?;

        let count = |chunk| dispatch!(Level::new(), _ => count_chunk(view, chunk, groups));
        let chunks = run.timed("count", || view.map_chunks(count));
        for chunk in &chunks {
            self.games += &chunk.games;
        }
        if chunks.iter().any(|chunk| chunk.needs_more_limbs) {
            self.groups += 1;
        }
        Ok(chunks.into_iter().map(|chunk| chunk.ways).collect())
    }

    fn release(&mut self, chunks: Vec<ChunkWays>) {
        self.window_bytes -= chunks.iter().map(|chunk| size_of_val(&chunk.limbs[..])).sum::<usize>();
    }
}
