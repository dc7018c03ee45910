//! One bit for each position of a layer and each move, and the edges that two such tables describe.
//!
//! The bits of one move are its *plane*. Positions are grouped into *tiles* of 512, and a tile holds one cache line of
//! each plane in turn, so that a task that owns some positions owns one stretch of memory:
//!
//! ```text
//!     | tile 0: move 0 | tile 0: move 1 | ... | tile 1: move 0 | tile 1: move 1 | ...
//! ```
//!
//! The k-th set bit of a plane of departures and the k-th of the matching plane of arrivals are *partners*: the two
//! ends of one edge. [`Planes::partners`] counts its way to a few of them, and [`links`] walks on from one.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

/// Positions in a tile.
pub const TILE: usize = 512;
const WORDS_PER_TILE: usize = TILE / 64;
/// Copying or counting fewer tiles than this is not worth waking a thread for.
const TILES_PER_TASK: usize = 128;

/// The bits of one move in one tile.
pub type PlaneLine = [u64; WORDS_PER_TILE];

/// The bits past the last position are clear.
#[derive(Debug, PartialEq)]
pub struct Planes {
    /// The number of positions.
    len: usize,
    lines: Vec<PlaneLine>,
    /// The set bits of each plane.
    counts: Vec<u64>,
}

impl Planes {
    /// Zeroed lines for `len` positions.
    pub(super) fn blank(len: usize, moves: usize) -> Vec<PlaneLine> {
        bytemuck::zeroed_vec(len.div_ceil(TILE) * moves)
    }

    pub(super) fn new(len: usize, moves: usize, lines: Vec<PlaneLine>) -> Self {
        // A game without moves has no lines, but a chunk must have a length.
        let task_lines = TILES_PER_TASK * moves.max(1);
        let add = |one: Vec<u64>, other: Vec<u64>| one.iter().zip(other).map(|(one, other)| one + other).collect();
        let tasks = lines.par_chunks(task_lines).map(|tiles| count_planes(tiles, moves));
        let counts = tasks.reduce_with(add).unwrap_or_else(|| vec![0; moves]);
        Self { len, lines, counts }
    }

    /// With a copy of the lines in a GPU's `words`. Most of its cost is the first touch of fresh pages, which threads
    /// can share.
    pub(super) fn copied(len: usize, moves: usize, words: &[u32]) -> Self {
        let (lines, _) = words.as_chunks::<{ 2 * WORDS_PER_TILE }>();
        let tasks = lines.par_iter().with_min_len(TILES_PER_TASK * moves);
        Self::new(len, moves, tasks.map(|&line| bytemuck::cast(line)).collect())
    }

    /// The tables of consecutive runs of positions, as one.
    pub(super) fn joined(parts: &[&Self]) -> Self {
        let len = parts.iter().map(|part| part.len).sum();
        let moves = parts[0].moves();
        let mut lines = Self::blank(len, moves);
        let mut set_bits = |played: usize, word: usize, bits: u64| {
            // Bits that are all clear may lie past the last line.
            if bits != 0 {
                lines[word / WORDS_PER_TILE * moves + played][word % WORDS_PER_TILE] |= bits;
            }
        };
        let mut first = 0;
        for part in parts {
            for played in 0..moves {
                for word in 0..part.len.div_ceil(64) {
                    let straddling = u128::from(part.word(played, word)) << (first % 64);
                    set_bits(played, first / 64 + word, straddling as u64);
                    set_bits(played, first / 64 + word + 1, (straddling >> 64) as u64);
                }
            }
            first += part.len;
        }
        Self::new(len, moves, lines)
    }

    /// The number of positions.
    pub fn len(&self) -> usize {
        self.len
    }

    /// The number of planes.
    #[inline(always)]
    pub fn moves(&self) -> usize {
        self.counts.len()
    }

    /// The set bits of a move.
    pub fn count(&self, played: usize) -> u64 {
        self.counts[played]
    }

    /// The moves that have a set bit.
    pub fn occupied(&self) -> impl Iterator<Item = usize> {
        (0..self.moves()).filter(|&played| self.counts[played] > 0)
    }

    /// The bits of a move at the 64 positions from `64 * word` on.
    #[inline(always)]
    pub fn word(&self, played: usize, word: usize) -> u64 {
        self.lines[word / WORDS_PER_TILE * self.moves() + played][word % WORDS_PER_TILE]
    }

    pub fn get(&self, played: usize, index: usize) -> bool {
        (self.word(played, index / 64) >> (index % 64)) & 1 == 1
    }

    /// Which of the 64 positions from `64 * word` on have a bit for some move.
    #[inline(always)]
    pub fn any(&self, word: usize) -> u64 {
        (0..self.moves()).fold(0, |any, played| any | self.word(played, word))
    }

    /// How many positions have a bit for no move.
    pub fn vacant(&self) -> u64 {
        let mut occupied = 0;
        for tile in self.lines.chunks_exact(self.moves().max(1)) {
            let mut any = PlaneLine::default();
            for line in tile {
                any = std::array::from_fn(|word| any[word] | line[word]);
            }
            occupied += any.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
        }
        self.len as u64 - occupied
    }

    /// The words of a move that meet `range`, cut to it, each after the position of its lowest bit.
    #[inline(always)]
    pub fn words(&self, played: usize, range: Range<usize>) -> impl DoubleEndedIterator<Item = (usize, u64)> {
        (range.start / 64..range.end.div_ceil(64)).map(move |word| {
            let first = 64 * word;
            let bits_before = range.start.saturating_sub(first);
            let bits_after = (first + 64).saturating_sub(range.end);
            (first, self.word(played, word) & (!0 << bits_before) & (!0 >> bits_after))
        })
    }

    /// The set bits of a move within `range`.
    #[inline(always)]
    pub(super) fn count_in(&self, played: usize, range: Range<usize>) -> usize {
        self.words(played, range).map(|(_, bits)| bits.count_ones() as usize).sum()
    }

    /// `range` without the clear bits of a move at its ends.
    pub(super) fn trim(&self, played: usize, range: Range<usize>) -> Range<usize> {
        let mut occupied = self.words(played, range.clone()).filter(|&(_, bits)| bits != 0);
        let Some((low, low_bits)) = occupied.next() else {
            return range.start..range.start;
        };
        let (high, high_bits) = occupied.next_back().unwrap_or((low, low_bits));
        low + low_bits.trailing_zeros() as usize..high + 64 - high_bits.leading_zeros() as usize
    }

    /// For each of the ascending `starts`: the partner in `other` of the first set bit of the move from there on, or
    /// the length of `other` if there is none.
    #[inline(always)]
    pub fn partners(&self, other: &Self, played: usize, starts: impl Iterator<Item = usize>) -> Vec<usize> {
        let other_words = other.len.div_ceil(64);
        let mut partners = Vec::new();
        // The set bits here before `counted` are as many as those of `other` before `word`, and `surplus` more.
        let mut counted = 0;
        let mut word = 0;
        let mut surplus = 0;
        for start in starts {
            surplus += self.count_in(played, counted..start);
            counted = start;
            while word < other_words && surplus >= other.word(played, word).count_ones() as usize {
                surplus -= other.word(played, word).count_ones() as usize;
                word += 1;
            }
            if word < other_words {
                partners.push(64 * word + nth_set_bit(other.word(played, word), surplus));
            } else {
                partners.push(other.len);
            }
        }
        partners
    }
}

/// The set bits of each of the `moves` in some whole `tiles`.
fn count_planes(tiles: &[PlaneLine], moves: usize) -> Vec<u64> {
    let mut counts = vec![0; moves];
    dispatch!(Level::new(), _ => {
        for tile in tiles.chunks_exact(moves) {
            for (count, line) in counts.iter_mut().zip(tile) {
                *count += line.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
            }
        }
    });
    counts
}

/// For each byte, the places of its set bits, and then zeros.
static PLACES_IN_BYTE: [[u16; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 1usize;
    while byte < 256 {
        let mut bits = byte;
        let mut listed = 0;
        while bits != 0 {
            table[byte][listed] = bits.trailing_zeros() as u16;
            bits &= bits - 1;
            listed += 1;
        }
        byte += 1;
    }
    table
};

/// Room to list the set bits of one move in one tile. A loop over such a list has no branch that depends on the bits.
pub struct Places([u16; TILE + 8]);

impl Places {
    pub const EMPTY: Self = Self([0; TILE + 8]);

    /// The set bits of a move in `range`, counted from `origin`. That is a multiple of 64, at most a tile before its
    /// end.
    #[inline(always)]
    pub fn list(&mut self, planes: &Planes, played: usize, range: Range<usize>, origin: usize) -> &[u16] {
        let mut len = 0;
        for (first, bits) in planes.words(played, range) {
            if bits == 0 {
                continue;
            }
            // All eight places of a byte are written, and those that it lacks are overwritten by the next.
            let room = &mut self.0[len..len + 64 + 8];
            for byte in 0..8 {
                let listed = (bits & ((1 << (8 * byte)) - 1)).count_ones() as usize;
                let start = (first - origin + 8 * byte) as u16;
                let places = &PLACES_IN_BYTE[usize::from((bits >> (8 * byte)) as u8)];
                room[listed..listed + 8].copy_from_slice(&std::array::from_fn::<_, 8, _>(|at| start + places[at]));
            }
            len += bits.count_ones() as usize;
        }
        &self.0[..len]
    }
}

/// The place of the set bit that has `n` set bits below it.
#[inline(always)]
fn nth_set_bit(mut bits: u64, n: usize) -> usize {
    for _ in 0..n {
        bits &= bits - 1;
    }
    bits.trailing_zeros() as usize
}

/// Calls `visit(i, j, len)` for the edges of a move at the positions `range` of `here`, in runs: position i + t of
/// `here` is joined to j + t of `there`, for t below len. A run stays within one word of each plane.
///
/// `partner` is what [`Planes::partners`] gives for the start of `range`.
#[inline(always)]
pub fn links(
    here: &Planes,
    there: &Planes,
    played: usize,
    range: Range<usize>,
    partner: usize,
    mut visit: impl FnMut(usize, usize, usize),
) {
    if partner >= there.len {
        return;
    }
    // `near` and `far` are the bits, of one word here and one there, that are still to be paired.
    let mut far_word = partner / 64;
    let mut far = there.word(played, far_word) & (!0 << (partner % 64));
    for (first, mut near) in here.words(played, range) {
        while near != 0 {
            while far == 0 {
                far_word += 1;
                far = there.word(played, far_word);
            }
            let near_bit = near.trailing_zeros();
            let far_bit = far.trailing_zeros();
            let len = ((near >> near_bit) & (far >> far_bit)).trailing_ones();
            visit(first + near_bit as usize, 64 * far_word + far_bit as usize, len as usize);
            let paired = !0 >> (64 - len);
            near ^= paired << near_bit;
            far ^= paired << far_bit;
        }
    }
}
