//! Expansion on all cores.

use std::collections::HashMap;
use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch, prelude::*, u32x16};
use rayon::prelude::*;

use super::pieces::{self, Piece};
use super::planes::{Line, TILE};
use super::union::{Builder, Key, Union};
use super::{Kernel, Packing, Planes, Source};
use crate::Result;
use crate::run::Run;

/// Source keys in one task: its result then stays in the second-level cache.
pub const PIECE: usize = 1 << 17;

pub fn kernel(packing: &Packing, piece: usize) -> Box<dyn Kernel> {
    match packing.lanes {
        2 => Box::new(Expansion::<1, 1>::new(packing, piece)),
        4 => Box::new(Expansion::<2, 1>::new(packing, piece)),
        8 => Box::new(Expansion::<4, 2>::new(packing, piece)),
        _ => Box::new(Expansion::<16, 4>::new(packing, piece)),
    }
}

/// Keys of `W` 64-bit words, and sets of moves of `G` 32-bit words.
struct Expansion<const W: usize, const G: usize> {
    packing: Packing,
    piece: usize,
    window: HashMap<u64, Vec<Key<W>>>,
    /// Released memory, kept because fresh pages cost more than the work done on them.
    spare: Union<W, G>,
}

impl<const W: usize, const G: usize> Expansion<W, G> {
    fn new(packing: &Packing, piece: usize) -> Self {
        Self { packing: packing.clone(), piece, window: HashMap::new(), spare: Union::default() }
    }

    /// Calls `visit` with the result of the source's move at each position of `range` where it is legal.
    #[inline(always)]
    fn shifted(&self, source: &Source, range: &Range<usize>, mut visit: impl FnMut(Key<W>)) {
        let (take, give) = &self.packing.moves[source.played];
        let (change, keys) = (Key::change(take, give), &self.window[&source.layer.level]);
        for (base, mut legal) in source.layer.departures.words(source.played, range.clone()) {
            while legal != 0 {
                visit(keys[base + legal.trailing_zeros() as usize].plus(change));
                legal &= legal - 1;
            }
        }
    }

    #[inline(always)]
    fn unite(&self, sources: &[Source], piece: &Piece) -> Union<W, G> {
        let count = |s: usize| {
            let words = sources[s].layer.departures.words(sources[s].played, piece[s].clone());
            words.map(|(_, word)| word.count_ones() as usize).sum::<usize>()
        };
        let (len, longest) = (0..sources.len()).map(|s| (count(s), s)).max().expect("a layer has a source");
        let mut keys = Vec::with_capacity(len);
        self.shifted(&sources[longest], &piece[longest], |key| keys.push(key));
        let mut union = Builder::new(sources[longest].played, keys);
        for s in (0..sources.len()).filter(|&s| s != longest) {
            let mut list = union.list(sources[s].played);
            self.shifted(
                &sources[s],
                &piece[s],
                #[inline(always)]
                |key| list.add(key),
            );
        }
        union.finish()
    }

    /// Copies `parts` end to end into the spare memory.
    fn join(&mut self, parts: &[Union<W, G>]) -> Union<W, G> {
        let len = parts.iter().map(|part| part.keys.len()).sum();
        let mut all = std::mem::take(&mut self.spare);
        if all.keys.capacity() < len || all.keys.capacity() > 2 * len {
            all.keys = bytemuck::zeroed_vec(len + len / 8);
        }
        all.keys.resize(len, Key::zeroed());
        all.moves.resize(len, [0; G]);
        let (mut keys, mut moves) = (&mut all.keys[..], &mut all.moves[..]);
        let mut cut = |len| keys.split_off_mut(..len).zip(moves.split_off_mut(..len)).expect("the lengths were summed");
        let places: Vec<_> = parts.iter().map(|part| cut(part.keys.len())).collect();
        places.into_par_iter().zip(parts).for_each(|((keys, moves), part)| {
            keys.copy_from_slice(&part.keys);
            moves.copy_from_slice(&part.moves);
        });
        all
    }

    /// Fills one tile of arrivals and departures, testing 16 positions at once.
    #[inline(always)]
    fn link<S: Simd>(
        &self,
        simd: S,
        keys: &[Key<W>],
        sets: &[[u32; G]],
        arrivals: &mut [Line],
        departures: &mut [Line],
    ) {
        for (w, (keys, sets)) in keys.chunks(64).zip(sets.chunks(64)).enumerate() {
            // Places past the end stay zero, where no move is legal and none arrives.
            let (mut lanes, mut words) = ([[[0; 64]; 2]; W], [[0; 64]; G]);
            let lanes = lanes.as_flattened_mut();
            for (i, (key, set)) in keys.iter().zip(sets).enumerate() {
                let key: &[u32] = bytemuck::cast_slice(std::slice::from_ref(key));
                (0..2 * W).for_each(|lane| lanes[lane][i] = key[lane]);
                (0..G).for_each(|g| words[g][i] = set[g]);
            }
            for (m, (take, _)) in self.packing.moves.iter().enumerate() {
                arrivals[m][w] = keeps(simd, &words[m / 32], 0, 0, 1 << (m % 32));
                departures[m][w] = !0;
                for lane in 0..2 * W {
                    if take[lane] != 0 {
                        let guard = self.packing.guard[lane];
                        departures[m][w] &= keeps(simd, &lanes[lane], guard, take[lane], guard);
                    }
                }
            }
        }
    }
}

/// Bit i: `(values[i] | set) - subtract` has every bit of `wanted`.
#[inline(always)]
fn keeps<S: Simd>(simd: S, values: &[u32; 64], set: u32, subtract: u32, wanted: u32) -> u64 {
    let mut bits = 0;
    for (quarter, values) in values.as_chunks::<16>().0.iter().enumerate() {
        let left = ((u32x16::load_array_ref(simd, values) | set) - subtract) & wanted;
        bits |= left.simd_eq(wanted).to_bitmask() << (16 * quarter);
    }
    bits
}

impl<const W: usize, const G: usize> Kernel for Expansion<W, G> {
    fn expand(&mut self, level: u64, sources: &[Source], run: &Run) -> Result<(Planes, Planes)> {
        run.timed("expand", || {
            let layer = if sources.is_empty() {
                Union { keys: vec![Key::new(&self.packing.start)], moves: vec![[0; G]] }
            } else {
                let keys: Vec<&[u32]> =
                    sources.iter().map(|source| bytemuck::cast_slice(&self.window[&source.layer.level])).collect();
                let pieces = pieces::split(&self.packing, sources, &keys, pieces::whole(sources), self.piece);
                let parts: Vec<_> =
                    pieces.par_iter().map(|piece| dispatch!(Level::new(), _ => self.unite(sources, piece))).collect();
                self.join(&parts)
            };
            let (len, moves) = (layer.keys.len(), self.packing.moves.len());
            let (mut arrivals, mut departures) = (Planes::blank(len, moves), Planes::blank(len, moves));
            let tile = moves.max(1);
            (
                layer.keys.par_chunks(TILE),
                layer.moves.par_chunks(TILE),
                arrivals.par_chunks_mut(tile),
                departures.par_chunks_mut(tile),
            )
                .into_par_iter()
                .with_min_len(8)
                .for_each(
                    |(keys, sets, to, from)| dispatch!(Level::new(), simd => self.link(simd, keys, sets, to, from)),
                );
            self.window.insert(level, layer.keys);
            self.spare.moves = layer.moves;
            Ok((Planes::new(len, moves, arrivals), Planes::new(len, moves, departures)))
        })
    }

    fn keys(&mut self, level: u64) -> Result<Vec<u32>> {
        Ok(bytemuck::cast_slice(&self.window[&level]).to_vec())
    }

    fn release(&mut self, level: u64) {
        self.spare.keys = self.window.remove(&level).unwrap_or_default();
    }

    fn bytes(&self) -> u64 {
        // The next layer is about as large as the last, and is held twice while its pieces are joined.
        let keys = self.window.values().map(Vec::capacity).sum::<usize>();
        (keys * 8 * W + self.spare.moves.len() * 3 * (8 * W + 4 * G)) as u64
    }
}
