//! The structures that the host shares with `shaders/layers/`.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::engines::layers::packing::Packing;
use crate::engines::layers::planes::TILE;

/// The parameters of `claim` and `place`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SlotArgs {
    /// The number of [`SlotRange`]s.
    pub ranges: u32,
    /// Where the buffer of claims has a sum for every 256 slots, for every 256² and for every 256³.
    pub first_sums: u32,
    pub second_sums: u32,
    pub third_sums: u32,
    /// The most keys that may be placed.
    pub room: u32,
}

/// The ascending keys from which one move may lead into a piece.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SlotRange {
    pub played: u32,
    /// Where they are in the buffer of the feeders' keys.
    pub first_key: u32,
    pub len: u32,
    /// A multiple of the workgroup's size. At least one idle slot follows the last key, so that a search that ends
    /// past them all still has a slot before which to count the claims.
    pub first_slot: u32,
    /// Where its slots have their sets of moves. The idle ones have none.
    pub first_set: u32,
}

/// The parameters of one round of `scan`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ScanArgs {
    /// Where the numbers start, and where the total of each 256 goes.
    pub first: u32,
    pub totals: u32,
}

/// The parameters of `link`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LinkArgs {
    /// If the piece has more keys than this, they have not all been placed, and none is linked.
    pub room: u32,
    pub moves: u32,
    /// Where the buffer of claims has their total.
    pub total_at: u32,
    /// The words of the buffer of planes at which the outline ends and the arrivals start, and the departures.
    pub first_arrival: u32,
    pub first_departure: u32,
}

impl LinkArgs {
    pub fn new(room: usize, moves: usize, total_at: usize) -> Self {
        let first_arrival = LegalSpan::WORDS * moves;
        Self {
            room: room as u32,
            moves: moves as u32,
            total_at: total_at as u32,
            first_arrival: first_arrival as u32,
            first_departure: (first_arrival + table_words(room, moves)) as u32,
        }
    }

    /// The outline comes first in the buffer of the planes.
    pub fn outline_words(&self) -> usize {
        self.first_arrival as usize
    }

    /// The length in words of the buffer of planes.
    pub fn words(&self) -> usize {
        self.first_departure as usize + table_words(self.room as usize, self.moves as usize)
    }
}

/// The words of the arrivals, or of the departures, at `len` positions.
pub fn table_words(len: usize, moves: usize) -> usize {
    len.next_multiple_of(TILE) * moves / 32
}

/// Where in a piece one move is legal. Both words start at 0, and only rise.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LegalSpan {
    /// The complement of the first such position.
    start_flipped: u32,
    /// One more than the last.
    end: u32,
}

impl LegalSpan {
    pub const WORDS: usize = size_of::<Self>() / size_of::<u32>();

    pub fn positions(self) -> Option<Range<usize>> {
        (self.end > 0).then_some(!self.start_flipped as usize..self.end as usize)
    }
}

/// The words of the shaders' `MoveTable`. It has no twin, because the game decides how wide its keys are.
pub fn move_table(packing: &Packing) -> Vec<u32> {
    let mut words = packing.guard.clone();
    for played in &packing.moves {
        words.extend(&played.take);
        words.extend(&played.give);
    }
    // One more, which nothing reads: a binding must hold an element even in a game without moves.
    words.resize(words.len() + 2 * packing.lanes, 0);
    words
}

#[cfg(test)]
mod tests {
    use super::super::stages::{ExpansionShaders, SCAN};
    use super::*;
    use crate::game::{Game, Rules};
    use crate::gpu::testing::{assert_twin, shader_layout};

    fn packing(n: u64) -> Packing {
        Packing::new(&Rules::at(&Game::fibonacci(), n).unwrap()).unwrap()
    }

    #[test]
    fn every_field_is_where_the_shaders_have_it() {
        let ExpansionShaders { claim, link, .. } = ExpansionShaders::new(&packing(50));
        assert_twin!(&claim, SlotArgs { ranges, first_sums, second_sums, third_sums, room });
        assert_twin!(&claim, SlotRange { played, first_key, len, first_slot, first_set });
        assert_twin!(SCAN, ScanArgs { first, totals });
        assert_twin!(&link, LinkArgs { room, moves, total_at, first_arrival, first_departure });
    }

    #[test]
    fn the_shaders_find_each_move_in_the_table_at_every_width() {
        for n in [50, 400, 11_000, 1_000_000, 700_000_000] {
            let packing = packing(n);
            let source = ExpansionShaders::new(&packing).link;
            let word_of = |structure: &str, field: &str| {
                let layout = shader_layout(&source, structure);
                layout.into_iter().find(|(name, _)| name == field).unwrap().1 / 4
            };
            let table = move_table(&packing);
            let key_at = |word: usize| &table[word..word + packing.lanes];
            assert_eq!(key_at(word_of("MoveTable", "guard")), packing.guard);
            let second_move = word_of("MoveTable", "moves") + word_of("PackedMove", "size");
            assert_eq!(key_at(second_move + word_of("PackedMove", "take")), packing.moves[1].take);
            assert_eq!(key_at(second_move + word_of("PackedMove", "give")), packing.moves[1].give);
        }
    }
}
