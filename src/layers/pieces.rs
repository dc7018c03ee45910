//! Cuts the making of a layer into independent pieces, by ranges of the new keys.

use std::ops::Range;

use super::{Packing, Source};

/// For each source, the positions that lead into one range of keys.
pub type Piece = Vec<Range<usize>>;

/// The whole layer as one piece.
pub fn whole(sources: &[Source]) -> Piece {
    sources.iter().map(|source| source.layer.departures.trim(source.played, 0..source.layer.len())).collect()
}

pub fn size(piece: &Piece) -> usize {
    piece.iter().map(Range::len).sum()
}

/// Halves `piece` until no part has more than `limit` source keys, or more than one of each source.
/// `keys` holds the keys of each source.
pub fn split(packing: &Packing, sources: &[Source], keys: &[&[u32]], piece: Piece, limit: usize) -> Vec<Piece> {
    let widest = (0..piece.len()).max_by_key(|&s| piece[s].len()).filter(|&s| piece[s].len() > 1);
    let Some(widest) = widest.filter(|_| size(&piece) > limit) else { return vec![piece] };
    let trim = |s: usize, range| sources[s].layer.departures.trim(sources[s].played, range);
    let key = |s: usize, index: usize| &keys[s][index * packing.lanes..][..packing.lanes];

    let middle = trim(widest, piece[widest].start.midpoint(piece[widest].end)..piece[widest].end).start;
    let (take, give) = &packing.moves[sources[widest].played];
    let pivot: Vec<u32> = (0..packing.lanes).map(|l| key(widest, middle)[l] - take[l] + give[l]).collect();
    let halves = piece.iter().enumerate().map(|(s, range)| {
        // Compared as key + give < pivot + take, which needs no legal move: the guard bits hold the sums.
        let (take, give) = &packing.moves[sources[s].played];
        let (mut low, mut high) = (range.start, range.end);
        while low < high {
            let (middle, lanes) = (low.midpoint(high), (0..packing.lanes).rev());
            if lanes.clone().map(|l| key(s, middle)[l] + give[l]).lt(lanes.map(|l| pivot[l] + take[l])) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        (trim(s, range.start..low), trim(s, low..range.end))
    });
    let (low, high): (Piece, Piece) = halves.unzip();
    let (mut low, high) =
        rayon::join(|| split(packing, sources, keys, low, limit), || split(packing, sources, keys, high, limit));
    low.extend(high);
    low
}
