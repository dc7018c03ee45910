//! Expansion on the CPU.
//!
//! A layer is cut into [pieces](super::pieces), each piece's lists are [united](super::union), and the unions are
//! copied end to end. Then each tile is *linked*: its sets of moves are transposed into arrivals, and its keys are
//! tested for departures. A small layer does all this on the calling thread, since waking others would take longer.

use std::collections::HashMap;
use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x16};
use rayon::prelude::*;

use super::layer::{EdgeEnds, Expander, Feeder};
use super::packing::Packing;
use super::pieces::{LayerPiece, PieceCutter};
use super::planes::{PlaneLine, Planes, TILE};
use super::sizes::{KEYS_PER_SPARE_KEY, StreamMemory, WindowLoad};
use super::union::{KeyList, MoveSet, Union, UnionBuilder, WordKey};
use crate::engines::prefetch;
use crate::error::Result;
use crate::run::Run;

/// The keys that one task reads: its result then stays in the second-level cache.
pub const PIECE_KEYS: usize = 1 << 17;
/// How far ahead of a move its keys are asked for.
const KEYS_AHEAD: usize = 128;
/// The fewest tiles that one task links.
const TILES_PER_TASK: usize = 8;

/// The expander for the width of `packing`, with tasks that read at most `piece_keys` keys.
pub fn expander(packing: &Packing, piece_keys: usize) -> Box<dyn Expander> {
    match packing.lanes {
        2 => Box::new(CpuExpander::<1, 1>::new(packing, piece_keys)),
        4 => Box::new(CpuExpander::<2, 1>::new(packing, piece_keys)),
        8 => Box::new(CpuExpander::<4, 2>::new(packing, piece_keys)),
        16 => Box::new(CpuExpander::<8, 4>::new(packing, piece_keys)),
        _ => Box::new(CpuExpander::<16, 4>::new(packing, piece_keys)),
    }
}

/// For keys of `W` 64-bit words, and sets of moves of `G` 32-bit words.
struct CpuExpander<const W: usize, const G: usize> {
    packing: Packing,
    piece_keys: usize,
    /// By level.
    window: HashMap<u64, Vec<WordKey<W>>>,
    /// Released memory, kept because fresh pages cost more than the work done on them.
    spare: Union<W, G>,
}

impl<const W: usize, const G: usize> CpuExpander<W, G> {
    fn new(packing: &Packing, piece_keys: usize) -> Self {
        Self { packing: packing.clone(), piece_keys, window: HashMap::new(), spare: Union::default() }
    }

    /// The keys that the feeders lead to, each with the moves that do.
    fn unite(&mut self, feeders: &[Feeder]) -> Union<W, G> {
        if feeders.is_empty() {
            return Union { keys: vec![WordKey::new(&self.packing.start)], sets: vec![[0; G]] };
        }
        let lanes: Vec<&[u32]> =
            feeders.iter().map(|feeder| bytemuck::cast_slice(&self.window[&feeder.layer.level])).collect();
        let played = feeders.iter().map(|feeder| feeder.played).collect();
        let trim = |feeder: usize, range| feeders[feeder].trim(range);
        let cutter = PieceCutter { packing: &self.packing, played, lanes: &lanes, trim: &trim, limit: self.piece_keys };
        let pieces = cutter.cut(LayerPiece::whole(feeders));
        let unite_piece = |piece: &LayerPiece| dispatch!(Level::new(), _ => self.unite_piece(feeders, piece));
        let parts = match &pieces[..] {
            [only] => vec![unite_piece(only)],
            _ => pieces.par_iter().map(unite_piece).collect(),
        };
        self.concatenate(&parts)
    }

    #[inline(always)]
    fn unite_piece(&self, feeders: &[Feeder], piece: &LayerPiece) -> Union<W, G> {
        let ranges = &piece.ranges;
        let mut base = 0;
        let mut base_len = 0;
        for (feeder, Feeder { played, layer }) in feeders.iter().enumerate() {
            let len = layer.departures.count_in(*played, ranges[feeder].clone());
            if len >= base_len {
                base = feeder;
                base_len = len;
            }
        }
        let mut keys = Vec::with_capacity(base_len);
        self.play(&feeders[base], &ranges[base], |key| keys.push(key));

        let mut union = UnionBuilder::new(KeyList { played: feeders[base].played, keys });
        for other in (0..feeders.len()).filter(|&feeder| feeder != base) {
            let mut lookup = union.look_up(feeders[other].played);
            self.play(
                &feeders[other],
                &ranges[other],
                #[inline(always)]
                |key| lookup.add(key),
            );
        }
        union.finish()
    }

    /// Calls `visit` with the result of the feeder's move at each position of `range` where it is legal.
    #[inline(always)]
    fn play(&self, feeder: &Feeder, range: &Range<usize>, mut visit: impl FnMut(WordKey<W>)) {
        let change = WordKey::change(&self.packing.moves[feeder.played]);
        let keys = &self.window[&feeder.layer.level];
        for (first, mut legal) in feeder.layer.departures.words(feeder.played, range.clone()) {
            if legal != 0 {
                Self::prefetch_word(keys.as_ptr().wrapping_add(first + KEYS_AHEAD));
            }
            while legal != 0 {
                visit(keys[first + legal.trailing_zeros() as usize].plus(change));
                legal &= legal - 1;
            }
        }
    }

    /// Asks for the 64 keys from `first` on. A piece reads many short stretches, each with gaps.
    #[inline(always)]
    fn prefetch_word(first: *const WordKey<W>) {
        for offset in (0..64 * size_of::<WordKey<W>>()).step_by(prefetch::LINE_BYTES) {
            prefetch::to_first_level(first.wrapping_byte_add(offset));
        }
    }

    /// Copies `parts` end to end.
    fn concatenate(&mut self, parts: &[Union<W, G>]) -> Union<W, G> {
        let mut whole = self.take_spare(parts.iter().map(|part| part.keys.len()).sum());
        if let [only] = parts {
            whole.keys.copy_from_slice(&only.keys);
            whole.sets.copy_from_slice(&only.sets);
            return whole;
        }
        let mut free_keys = &mut whole.keys[..];
        let mut free_sets = &mut whole.sets[..];
        let mut places = Vec::with_capacity(parts.len());
        for part in parts {
            let keys = free_keys.split_off_mut(..part.keys.len()).expect("the lengths were summed");
            let sets = free_sets.split_off_mut(..part.sets.len()).expect("the lengths were summed");
            places.push((keys, sets));
        }
        places.into_par_iter().zip(parts).for_each(|((keys, sets), part)| {
            keys.copy_from_slice(&part.keys);
            sets.copy_from_slice(&part.sets);
        });
        whole
    }

    /// Room for `len` keys and sets, in the spare memory if that is large enough. It has no more capacity for keys
    /// than [`StreamMemory`] counts.
    fn take_spare(&mut self, len: usize) -> Union<W, G> {
        let Union { mut keys, mut sets } = std::mem::take(&mut self.spare);
        let capacity = len + len / KEYS_PER_SPARE_KEY;
        if keys.capacity() < len {
            drop(keys);
            keys = bytemuck::zeroed_vec(capacity);
        }
        keys.resize(len, WordKey::zeroed());
        keys.shrink_to(capacity);
        sets.resize(len, [0; G]);
        Union { keys, sets }
    }

    /// The planes of the positions of `layer`.
    fn link(&self, layer: &Union<W, G>) -> EdgeEnds {
        let len = layer.keys.len();
        let moves = self.packing.moves.len();
        let mut arrivals = Planes::blank(len, moves);
        let mut departures = Planes::blank(len, moves);
        let link_tile = |(tile, (arrivals, departures)): (usize, (&mut [PlaneLine], &mut [PlaneLine]))| {
            let positions = tile * TILE..len.min((tile + 1) * TILE);
            let keys = &layer.keys[positions.clone()];
            let sets = &layer.sets[positions];
            dispatch!(Level::new(), simd => self.link_tile(simd, keys, sets, arrivals, departures));
        };
        // A game without moves has no lines, but a chunk must have a length.
        let tile_lines = moves.max(1);
        // Linking tests every move at every position, and so is worth sharing out where a piece would be.
        if len * moves > self.piece_keys {
            let tiles = arrivals.par_chunks_mut(tile_lines).zip(departures.par_chunks_mut(tile_lines));
            tiles.enumerate().with_min_len(TILES_PER_TASK).for_each(link_tile);
        } else {
            for tile in arrivals.chunks_mut(tile_lines).zip(departures.chunks_mut(tile_lines)).enumerate() {
                link_tile(tile);
            }
        }
        EdgeEnds { arrivals: Planes::new(len, moves, arrivals), departures: Planes::new(len, moves, departures) }
    }

    /// Fills the lines of one tile, a word of 64 positions at a time.
    #[inline(always)]
    fn link_tile<S: Simd>(
        &self,
        simd: S,
        keys: &[WordKey<W>],
        sets: &[MoveSet<G>],
        arrivals: &mut [PlaneLine],
        departures: &mut [PlaneLine],
    ) {
        for (word, (keys, sets)) in keys.chunks(64).zip(sets.chunks(64)).enumerate() {
            // Transposed, so that a vector holds one lane of many keys. Places past the end stay zero, where no move
            // is legal and none arrives.
            let mut lane_pairs = [[[0; 64]; 2]; W];
            let lanes = lane_pairs.as_flattened_mut();
            let mut set_words = [[0; 64]; G];
            for (bit, (key, set)) in keys.iter().zip(sets).enumerate() {
                let key: &[u32] = bytemuck::cast_slice(std::slice::from_ref(key));
                for lane in 0..2 * W {
                    lanes[lane][bit] = key[lane];
                }
                for set_word in 0..G {
                    set_words[set_word][bit] = set[set_word];
                }
            }
            for (played, packed) in self.packing.moves.iter().enumerate() {
                arrivals[played][word] = which_contain(simd, &set_words[played / 32], 1 << (played % 32));
                let mut legal = !0;
                for (lane, values) in lanes.iter().enumerate() {
                    if packed.take[lane] != 0 {
                        legal &= which_hold(simd, values, packed.take[lane], self.packing.guard[lane]);
                    }
                }
                departures[played][word] = legal;
            }
        }
        if self.packing.has_last_resort() {
            self.hold_back_last_resorts(departures);
        }
    }

    /// Clears the departures of last resorts from the positions of a tile that have an ordinary move.
    fn hold_back_last_resorts(&self, departures: &mut [PlaneLine]) {
        let mut have_ordinary_move = PlaneLine::default();
        for (packed, line) in self.packing.moves.iter().zip(&*departures) {
            if !packed.is_last_resort {
                have_ordinary_move = std::array::from_fn(|word| have_ordinary_move[word] | line[word]);
            }
        }
        for (packed, line) in self.packing.moves.iter().zip(departures) {
            if packed.is_last_resort {
                *line = std::array::from_fn(|word| line[word] & !have_ordinary_move[word]);
            }
        }
    }
}

/// Bit i: `sets[i]` has the bit `member`.
#[inline(always)]
fn which_contain<S: Simd>(simd: S, sets: &[u32; 64], member: u32) -> u64 {
    let mut bits = 0;
    for (quarter, sets) in sets.as_chunks::<16>().0.iter().enumerate() {
        let found = u32x16::load_array_ref(simd, sets) & member;
        bits |= found.simd_eq(member).to_bitmask() << (16 * quarter);
    }
    bits
}

/// Bit i: subtracting `take` from `lanes[i]` borrows from no guard bit.
#[inline(always)]
fn which_hold<S: Simd>(simd: S, lanes: &[u32; 64], take: u32, guard: u32) -> u64 {
    let mut bits = 0;
    for (quarter, lanes) in lanes.as_chunks::<16>().0.iter().enumerate() {
        let guard_left = ((u32x16::load_array_ref(simd, lanes) | guard) - take) & guard;
        bits |= guard_left.simd_eq(guard).to_bitmask() << (16 * quarter);
    }
    bits
}

impl<const W: usize, const G: usize> Expander for CpuExpander<W, G> {
    fn expand(&mut self, level: u64, feeders: &[Feeder], run: &Run) -> Result<EdgeEnds> {
        run.timed("expand", || {
            let layer = self.unite(feeders);
            let ends = self.link(&layer);
            self.window.insert(level, layer.keys);
            self.spare.sets = layer.sets;
            Ok(ends)
        })
    }

    fn keys(&mut self, level: u64) -> Result<Vec<u32>> {
        Ok(bytemuck::cast_slice(&self.window[&level]).to_vec())
    }

    fn release(&mut self, level: u64) {
        self.spare.keys = self.window.remove(&level).unwrap_or_default();
    }

    fn host_bytes(&self, load: &WindowLoad) -> u64 {
        StreamMemory::on_cpu(&self.packing).cpu_bytes(load) as u64
    }
}
