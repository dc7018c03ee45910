//! Where the keys, the slots and the claims of one piece lie in their buffers.

use std::ops::Range;

use super::shader_structs::{ScanArgs, SlotArgs, SlotRange};
use crate::engines::layers::pieces::LayerPiece;
use crate::gpu::WORKGROUP;

const GROUP: usize = WORKGROUP as usize;

/// The keys of one layer from the first where a move is legal to the last.
pub struct KeyRange {
    pub played: usize,
    pub level: u64,
    pub positions: Range<usize>,
}

/// Consecutive keys of one layer, to be copied into the buffer of the feeders' keys.
pub struct KeyCopy {
    pub level: u64,
    pub positions: Range<usize>,
    /// Where the first goes.
    pub first_key: usize,
}

/// The buffer of claims has two words for every 32 slots: their marks, and the number of marks before them in their
/// workgroup. Then come a sum for every workgroup, one for every 256 of those, one for every 256 of those, and the
/// total. Each round of `scan` turns one of these lists into prefix sums, and writes the next.
pub struct SlotLayout {
    pub copies: Vec<KeyCopy>,
    /// Ordered by move.
    pub ranges: Vec<SlotRange>,
    /// With the idle ones.
    pub slots: usize,
}

impl SlotLayout {
    pub fn new(feeders: &[KeyRange], piece: &LayerPiece) -> Self {
        let mut used: Vec<_> = feeders.iter().zip(&piece.ranges).filter(|(_, range)| !range.is_empty()).collect();
        used.sort_by_key(|(feeder, positions)| (feeder.level, positions.start));

        let mut layout = Self { copies: Vec::new(), ranges: Vec::new(), slots: 0 };
        for (feeder, positions) in used {
            let first_key = layout.copy(feeder.level, positions) as u32;
            let played = feeder.played as u32;
            let len = positions.len() as u32;
            layout.ranges.push(SlotRange { played, first_key, len, first_slot: 0, first_set: 0 });
        }
        layout.ranges.sort_by_key(|range| range.played);
        let mut sets = 0;
        for range in &mut layout.ranges {
            range.first_set = sets;
            sets += range.len;
            range.first_slot = layout.slots as u32;
            layout.slots += (range.len as usize + 1).next_multiple_of(GROUP);
        }
        layout
    }

    /// Has `positions` of a layer copied, and returns where the first goes. Calls come in ascending order of level and
    /// start, so that moves out of one layer share a copy where their ranges overlap.
    fn copy(&mut self, level: u64, positions: &Range<usize>) -> usize {
        if let Some(last) = self.copies.last_mut()
            && last.level == level
            && positions.start <= last.positions.end
        {
            last.positions.end = last.positions.end.max(positions.end);
            return last.first_key + positions.start - last.positions.start;
        }
        let first_key = self.keys();
        self.copies.push(KeyCopy { level, positions: positions.clone(), first_key });
        first_key
    }

    /// The keys in all copies.
    pub fn keys(&self) -> usize {
        self.copies.last().map_or(0, |last| last.first_key + last.positions.len())
    }

    pub fn scan_rounds(&self) -> [ScanArgs; 3] {
        let mut first = 2 * self.slots / 32;
        [GROUP, GROUP.pow(2), GROUP.pow(3)].map(|slots_per_sum| {
            let numbers = self.slots.div_ceil(slots_per_sum);
            let args = ScanArgs { first: first as u32, totals: (first + numbers) as u32 };
            first += numbers;
            args
        })
    }

    /// The slots that have a key.
    pub fn slots_in_use(&self) -> usize {
        self.ranges.iter().map(|range| range.len as usize).sum()
    }

    /// Where the buffer of claims has their total.
    pub fn total_at(&self) -> usize {
        let [.., last] = self.scan_rounds();
        last.totals as usize
    }

    /// The size of that buffer.
    pub fn claim_words(&self) -> usize {
        self.total_at() + 1
    }

    pub fn args(&self, room: usize) -> SlotArgs {
        let [first_sums, second_sums, third_sums] = self.scan_rounds().map(|round| round.first);
        SlotArgs { ranges: self.ranges.len() as u32, first_sums, second_sums, third_sums, room: room as u32 }
    }
}
