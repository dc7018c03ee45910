//! The lists that share an ending, where they are so few that they fit a word.
//!
//! The moves that change only their beginnings are those of the game on that value. Some of the lists are already won,
//! by other moves. Of the rest, the last in rank has no child left that could be lost, so it is lost itself, and all
//! its parents are won. That takes one step for each lost list, and those are about one in seven.

use super::bits::{WORD_BITS, lowest};
use super::ranks::ListRanks;
use crate::game::{OrderedRules, Playable};

/// The game on one small value.
pub struct Stub {
    /// A bit for each list.
    pub all: u64,
    /// Summed over the lists.
    pub moves: u64,
    /// By rank: the lists that are neither that one nor its parents.
    undecided_by: [u64; WORD_BITS],
}

impl Stub {
    /// The lists of `value` must fit a word.
    pub fn new(rules: &OrderedRules, ranks: &ListRanks, value: usize) -> Self {
        let lists = ranks.all(value);
        let mut undecided_by = std::array::from_fn(|rank| !(1 << rank));
        let mut moves = 0;
        for (rank, list) in lists.iter().enumerate() {
            for turn in rules.turns(list) {
                undecided_by[ranks.first_with(value, &turn.after)] &= !(1 << rank);
                moves += 1;
            }
        }
        Self { all: lowest(lists.len()), moves, undecided_by }
    }

    /// The lists that are lost, given those that are `won` by other moves.
    #[inline(always)]
    pub fn lost(&self, won: u64) -> u64 {
        let mut undecided = self.all & !won;
        let mut lost = 0;
        while let Some(last) = undecided.checked_ilog2() {
            lost |= 1 << last;
            undecided &= self.undecided_by[last as usize];
        }
        lost
    }
}
