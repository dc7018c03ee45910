//! One bit for each position of a layer and each move, and the edges that two such tables describe.

use std::ops::Range;

/// Positions in a tile. A tile holds one cache line for each move in turn.
pub const TILE: usize = 512;
const TILE_WORDS: usize = TILE / 64;

pub type Line = [u64; TILE_WORDS];

#[derive(Debug, PartialEq)]
pub struct Planes {
    len: usize,
    lines: Vec<Line>,
    counts: Vec<u64>,
}

impl Planes {
    /// Zeroed lines for `len` positions.
    pub fn blank(len: usize, moves: usize) -> Vec<Line> {
        bytemuck::zeroed_vec(len.div_ceil(TILE) * moves)
    }

    pub fn new(len: usize, moves: usize, lines: Vec<Line>) -> Self {
        let mut counts = vec![0; moves];
        fearless_simd::dispatch!(fearless_simd::Level::new(), _ => {
            for tile in lines.chunks_exact(moves.max(1)) {
                for (count, line) in counts.iter_mut().zip(tile) {
                    *count += line.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
                }
            }
        });
        Self { len, lines, counts }
    }

    /// The tables of consecutive runs of positions, as one.
    pub fn joined(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 {
            return parts.swap_remove(0);
        }
        let (len, moves) = (parts.iter().map(Self::len).sum(), parts[0].counts.len());
        let (mut lines, mut at) = (Self::blank(len, moves), 0);
        for part in parts {
            for (m, w) in (0..moves).flat_map(|m| (0..part.len.div_ceil(64)).map(move |w| (m, w))) {
                let wide = u128::from(part.word(m, w)) << (at % 64);
                for (to, bits) in [(at / 64 + w, wide as u64), (at / 64 + w + 1, (wide >> 64) as u64)] {
                    if bits != 0 {
                        lines[to / TILE_WORDS * moves + m][to % TILE_WORDS] |= bits;
                    }
                }
            }
            at += part.len;
        }
        Self::new(len, moves, lines)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> u64 {
        (size_of_val(&*self.lines) + size_of_val(&*self.counts)) as u64
    }

    /// The set bits of move `m`.
    pub fn count(&self, m: usize) -> u64 {
        self.counts[m]
    }

    #[inline(always)]
    pub fn word(&self, m: usize, w: usize) -> u64 {
        self.lines[w / TILE_WORDS * self.counts.len() + m][w % TILE_WORDS]
    }

    pub fn get(&self, m: usize, index: usize) -> bool {
        self.word(m, index / 64) >> (index % 64) & 1 == 1
    }

    /// Word `w` of the positions that have a bit for some move.
    #[inline(always)]
    pub fn any(&self, w: usize) -> u64 {
        (0..self.counts.len()).fold(0, |any, m| any | self.word(m, w))
    }

    /// The words of move `m` that meet `range`, cut to it, each with the position of its lowest bit.
    #[inline(always)]
    pub fn words(&self, m: usize, range: Range<usize>) -> impl DoubleEndedIterator<Item = (usize, u64)> {
        (range.start / 64..range.end.div_ceil(64)).map(move |w| {
            let (low, high) = (range.start.saturating_sub(64 * w), (64 * w + 64).saturating_sub(range.end));
            (64 * w, self.word(m, w) & !0 << low & !0 >> high)
        })
    }

    /// `range` without the clear bits of move `m` at its ends.
    pub fn trim(&self, m: usize, range: Range<usize>) -> Range<usize> {
        let set = || self.words(m, range.clone()).filter(|&(_, word)| word != 0);
        match set().next().zip(set().next_back()) {
            Some(((a, first), (b, last))) => {
                a + first.trailing_zeros() as usize..b + 64 - last.leading_zeros() as usize
            }
            None => range.start..range.start,
        }
    }

    /// For each of the ascending `starts`: the position in `other` at the far end of the first edge of move `m` from
    /// there on, or its length if there is none.
    #[inline(always)]
    pub fn partners(&self, other: &Self, m: usize, starts: impl Iterator<Item = usize>) -> Vec<usize> {
        let (mut partners, mut from, mut skip, mut w) = (Vec::new(), 0, 0, 0);
        let words = other.len.div_ceil(64);
        for start in starts {
            skip += self.words(m, from..start).map(|(_, word)| word.count_ones() as usize).sum::<usize>();
            from = start;
            while w < words && skip >= other.word(m, w).count_ones() as usize {
                skip -= other.word(m, w).count_ones() as usize;
                w += 1;
            }
            let left = (w < words).then(|| (0..skip).fold(other.word(m, w), |word, _| word & (word - 1)));
            partners.push(left.map_or(other.len, |word| 64 * w + word.trailing_zeros() as usize));
        }
        partners
    }
}

/// Calls `visit(i, j, len)` for the edges of move `m` at the positions `range` of `here`, in runs: position i + t of
/// `here` is joined to j + t of `there`, for t below len. `partner` comes from [`Planes::partners`].
#[inline(always)]
pub fn links(
    here: &Planes,
    there: &Planes,
    m: usize,
    range: Range<usize>,
    partner: usize,
    mut visit: impl FnMut(usize, usize, usize),
) {
    if partner >= there.len {
        return;
    }
    let mut w = partner / 64;
    let mut far = there.word(m, w) & !0 << (partner % 64);
    for (base, mut near) in here.words(m, range) {
        while near != 0 {
            while far == 0 {
                w += 1;
                far = there.word(m, w);
            }
            let (i, j) = (near.trailing_zeros(), far.trailing_zeros());
            let len = (near >> i & far >> j).trailing_ones();
            visit(base + i as usize, 64 * w + j as usize, len as usize);
            let run = !0 >> (64 - len);
            near ^= run << i;
            far ^= run << j;
        }
    }
}
