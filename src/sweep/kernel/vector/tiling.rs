//! Cuts a layer into *tiles*: up to 16 blocks of one class, which are solved together, a block to a lane.

use std::cmp::Reverse;
use std::ops::Range;

use super::line::LANES;
use crate::sweep::layout::{Board, Group};

/// The first and largest block of a tile.
#[derive(Clone, Copy)]
pub struct Tile {
    /// The index of its group.
    group: usize,
    rank: usize,
}

/// The blocks of one group in a tile.
pub struct TilePart {
    /// That of the group.
    pub index: usize,
    pub ranks: Range<usize>,
}

pub struct Tiling {
    modulus: usize,
    /// By class, and then by falling r.
    pub groups: Vec<Group>,
    /// The largest first, so that threads finish together.
    pub tiles: Vec<Tile>,
}

impl Tiling {
    pub fn new(board: &Board, layer: &[Group]) -> Self {
        let modulus = board.geometry.shape.class_modulus(board.geometry.order.block);
        let mut groups = layer.to_vec();
        groups.sort_by_cached_key(|group| (group.r % modulus, Reverse(group.r)));

        let mut tiles = Vec::new();
        let mut free_lanes = 0;
        for (index, group) in groups.iter().enumerate() {
            if index > 0 && groups[index - 1].r % modulus != group.r % modulus {
                free_lanes = 0;
            }
            tiles.extend((free_lanes..group.blocks).step_by(LANES).map(|rank| Tile { group: index, rank }));
            free_lanes = (free_lanes + LANES - group.blocks % LANES) % LANES;
        }
        tiles.sort_by_key(|tile| Reverse(groups[tile.group].r));
        Self { modulus, groups, tiles }
    }

    /// The blocks of a tile, a group at a time.
    pub fn blocks(&self, tile: Tile) -> impl Iterator<Item = TilePart> {
        let class = self.groups[tile.group].r % self.modulus;
        let mut first_rank = tile.rank;
        let mut free_lanes = LANES;
        self.groups.iter().enumerate().skip(tile.group).map_while(move |(index, group)| {
            if free_lanes == 0 || group.r % self.modulus != class {
                return None;
            }
            let ranks = first_rank..group.blocks.min(first_rank + free_lanes);
            free_lanes -= ranks.len();
            first_rank = 0;
            Some(TilePart { index, ranks })
        })
    }
}
