//! Cuts a layer into *tiles*: up to 16 blocks of one class, which are solved together, a block to a lane.

use std::cmp::Reverse;
use std::ops::Range;

use super::line::LANES;
use crate::sweep::layout::{Board, Group, GroupPart};

/// The first and largest block of a tile.
#[derive(Clone, Copy)]
pub struct Tile {
    /// The index of its part.
    part: usize,
    rank: usize,
}

/// A part of a group of the layer.
#[derive(Clone, Copy)]
pub struct LayerPart {
    /// The index of its group in the layer.
    pub index: usize,
    pub part: GroupPart,
    class: usize,
}

pub struct Tiling {
    /// By class, and then by falling r.
    parts: Vec<LayerPart>,
    /// The largest first, so that threads finish together.
    pub tiles: Vec<Tile>,
}

impl Tiling {
    pub fn new(board: &Board, layer: &[Group]) -> Self {
        let modulus = board.geometry.shape.class_modulus(board.geometry.order.block);
        let mut parts = Vec::with_capacity(layer.len() * board.members.len());
        for (index, &group) in layer.iter().enumerate() {
            parts.extend(board.parts(group).map(|part| LayerPart { index, part, class: part.group.r % modulus }));
        }
        parts.sort_by_cached_key(|part| (part.class as u32, Reverse(part.part.group.r as u32)));

        let mut tiles = Vec::new();
        let mut free_lanes = 0;
        for (index, LayerPart { part, class, .. }) in parts.iter().enumerate() {
            if index > 0 && parts[index - 1].class != *class {
                free_lanes = 0;
            }
            tiles.extend((free_lanes..part.group.blocks).step_by(LANES).map(|rank| Tile { part: index, rank }));
            free_lanes = (free_lanes + LANES - part.group.blocks % LANES) % LANES;
        }
        tiles.sort_by_key(|tile| Reverse(parts[tile.part].part.group.r));
        Self { parts, tiles }
    }

    /// The blocks of a tile: each of its parts, with their ranks there.
    pub fn blocks(&self, tile: Tile) -> impl Iterator<Item = (LayerPart, Range<usize>)> {
        let class = self.parts[tile.part].class;
        let mut first_rank = tile.rank;
        let mut free_lanes = LANES;
        self.parts[tile.part..].iter().map_while(move |&part| {
            if free_lanes == 0 || part.class != class {
                return None;
            }
            let ranks = first_rank..part.part.group.blocks.min(first_rank + free_lanes);
            free_lanes -= ranks.len();
            first_rank = 0;
            Some((part, ranks))
        })
    }
}
