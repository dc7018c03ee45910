//! The values of a few positions, picked out of a sweep as their groups are solved.

use super::driver::GroupKeeper;
use super::layout::{BitSpot, Board, Group};
use crate::error::Result;

/// A position whose value is wanted.
struct ProbedSpot {
    spot: BitSpot,
    /// Its place among those that were asked for.
    place: usize,
}

pub struct Probe<'a> {
    board: &'a Board,
    /// In the order of their groups' cells.
    spots: Vec<ProbedSpot>,
    /// G of each position, in the order in which they were asked for.
    pub values: Vec<u32>,
}

impl<'a> Probe<'a> {
    /// What it holds for each position.
    pub const POSITION_BYTES: usize = size_of::<ProbedSpot>() + size_of::<u32>();

    pub fn new<'c>(board: &'a Board, positions: impl ExactSizeIterator<Item = &'c [u32]>) -> Self {
        let values = vec![0; positions.len()];
        let mut spots: Vec<_> =
            positions.enumerate().map(|(place, counts)| ProbedSpot { spot: board.locate(counts), place }).collect();
        spots.sort_unstable_by_key(|probed| probed.spot.group.cell);
        Self { board, spots, values }
    }
}

fn spots_in(spots: &[ProbedSpot], group: Group) -> impl Iterator<Item = &ProbedSpot> {
    let first = spots.partition_point(|probed| probed.spot.group.cell < group.cell);
    spots[first..].iter().take_while(move |probed| probed.spot.group.cell == group.cell)
}

impl GroupKeeper for Probe<'_> {
    fn wants(&self, group: Group) -> bool {
        spots_in(&self.spots, group).next().is_some()
    }

    fn keep(&mut self, group: Group, stored: &[u32]) -> Result<()> {
        for probed in spots_in(&self.spots, group) {
            self.values[probed.place] = self.board.value(probed.spot, stored);
        }
        Ok(())
    }
}
