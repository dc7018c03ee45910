//! Cuts the making of a layer into independent pieces, by ranges of its keys.
//!
//! A move keeps order, so the keys of a feeder that lead below some *pivot* come before those that do not. One binary
//! search in each feeder therefore cuts the work in two, and the unions of the halves, end to end, are the layer.

use std::ops::Range;

use super::layer::Feeder;
use super::packing::Packing;

/// For each feeder, the positions of its layer that may lead into one range of keys. Its move is legal at both ends.
pub struct LayerPiece {
    pub ranges: Vec<Range<usize>>,
}

impl LayerPiece {
    pub fn whole(feeders: &[Feeder]) -> Self {
        Self { ranges: feeders.iter().map(|feeder| feeder.trim(0..feeder.layer.len())).collect() }
    }

    /// The keys in all its ranges.
    pub fn keys(&self) -> usize {
        self.ranges.iter().map(Range::len).sum()
    }
}

pub struct PieceCutter<'a> {
    pub packing: &'a Packing,
    /// For each feeder, its move and the lanes of the keys of its layer.
    pub played: Vec<usize>,
    pub lanes: &'a [&'a [u32]],
    /// A range of a feeder's layer, less the positions at either end where its move is not legal.
    pub trim: &'a (dyn Fn(usize, Range<usize>) -> Range<usize> + Sync),
    /// The most keys of a piece.
    pub limit: usize,
}

impl PieceCutter<'_> {
    /// Halves `piece` until each part is within the limit or has at most one key of each feeder. The parts ascend.
    pub fn cut(&self, piece: LayerPiece) -> Vec<LayerPiece> {
        if piece.keys() <= self.limit {
            return vec![piece];
        }
        let Some(pivot) = self.pivot(&piece) else {
            return vec![piece];
        };
        let mut low = LayerPiece { ranges: Vec::with_capacity(self.played.len()) };
        let mut high = LayerPiece { ranges: Vec::with_capacity(self.played.len()) };
        for (feeder, range) in piece.ranges.iter().enumerate() {
            let border = self.first_not_below(feeder, range.clone(), &pivot);
            low.ranges.push((self.trim)(feeder, range.start..border));
            high.ranges.push((self.trim)(feeder, border..range.end));
        }
        let (mut parts, high_parts) = rayon::join(|| self.cut(low), || self.cut(high));
        parts.extend(high_parts);
        parts
    }

    fn key(&self, feeder: usize, index: usize) -> &[u32] {
        &self.lanes[feeder][index * self.packing.lanes..][..self.packing.lanes]
    }

    /// Where the middle of the longest range leads, if that has two keys. Its first key leads below the pivot and
    /// its last does not, so both halves are smaller than `piece`.
    fn pivot(&self, piece: &LayerPiece) -> Option<Vec<u32>> {
        let (feeder, range) = piece.ranges.iter().enumerate().max_by_key(|(_, range)| range.len())?;
        if range.len() < 2 {
            return None;
        }
        let legal_middle = (self.trim)(feeder, range.start.midpoint(range.end)..range.end).start;
        let key = self.key(feeder, legal_middle);
        let played = &self.packing.moves[self.played[feeder]];
        Some((0..key.len()).map(|lane| key[lane] - played.take[lane] + played.give[lane]).collect())
    }

    /// The first position in `range` from which the feeder's move would not lead below `pivot`, or the range's end.
    fn first_not_below(&self, feeder: usize, range: Range<usize>, pivot: &[u32]) -> usize {
        let played = &self.packing.moves[self.played[feeder]];
        // As `packing` explains, this needs no legal move.
        let leads_below = |key: &[u32]| {
            let with_give = (0..key.len()).rev().map(|lane| key[lane] + played.give[lane]);
            let with_take = (0..key.len()).rev().map(|lane| pivot[lane] + played.take[lane]);
            with_give.lt(with_take)
        };
        let mut low = range.start;
        let mut high = range.end;
        while low < high {
            let middle = low.midpoint(high);
            if leads_below(self.key(feeder, middle)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }
}
