//! The order in which blocks are solved.
//!
//! Each high term gets a *level*, and a block the sum of the levels of its high pieces. In standard play every move
//! that leaves a block must raise the level; then the blocks of one level, a *layer*, do not depend on each other.
//! A block is needed until its last parent is solved, so the window is as deep as the greatest rise.
//!
//! The split into a term is its combine with the combine into the term before undone. So the rise of a split is the
//! difference of those two combines' rises, and if every split rises by 1, the combine into the i-th high term must
//! rise by i. With a dozen terms, the window is then a dozen layers.
//!
//! The *stretch* M makes that combine rise by M + i, and the splits still by 1. The same positions now spread over
//! several times as many layers, of which the window holds only M more. As M grows, the window falls to the
//! positions that one combine spans, a third or a quarter of what it was. The price is more and smaller layers.

use super::Grade;
use crate::game::Rules;

/// Which counts vary within a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockSize {
    /// Those of S1 to S3. There are many blocks, which suits a GPU, and the window is smallest.
    Column,
    /// Those of S1 to S4. A CPU spends less on finding the children of so few blocks.
    Pyramid,
}

impl BlockSize {
    /// How many terms are low.
    pub fn low_terms(self) -> usize {
        match self {
            Self::Column => 3,
            Self::Pyramid => 4,
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Column => Self::Pyramid,
            Self::Pyramid => Self::Column,
        }
    }
}

/// How a sweep cuts a game into blocks and layers. Every order gives the same values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    pub block: BlockSize,
    /// How many more levels a combine rises than it has to.
    pub stretch: u16,
}

impl Order {
    /// The value of each high term, with the least level that lets the moves rise as they must.
    pub fn high_terms(self, rules: &Rules) -> Vec<Grade> {
        let low = self.block.low_terms();
        let mut levels = vec![0; rules.terms.len()];
        // Each move makes one piece of its highest term, and the moves come in the order of that term.
        for played in &rules.moves {
            let (taken, given) = match rules.reversed {
                false => (&played.take, &played.give),
                true => (&played.give, &played.take),
            };
            let Some(made) = (low..levels.len()).rfind(|&term| given[term] > 0) else { continue };
            let is_combine = given.iter().sum::<u32>() == 1;
            let rise = if is_combine { 1 + i64::from(self.stretch) } else { 1 };
            let lost = |term: usize| (i64::from(taken[term]) - i64::from(given[term])) * levels[term];
            let needed = rise + (low..made).map(lost).sum::<i64>();
            levels[made] = levels[made].max(needed);
        }
        let graded = rules.terms.iter().zip(levels).map(|(&term, level)| Grade { value: term as i64, level });
        graded.skip(low).collect()
    }

    /// By high term: how many levels the move that makes it rises, or of two the one that rises more.
    pub fn rises(self, rules: &Rules) -> Vec<i64> {
        let low = self.block.low_terms();
        let high_terms = self.high_terms(rules);
        let mut rises = vec![0; high_terms.len()];
        for played in &rules.moves {
            let Some(made) = (0..high_terms.len()).rfind(|&term| played.change(low + term) != 0) else { continue };
            let change: i64 =
                high_terms.iter().enumerate().map(|(term, grade)| played.change(low + term) * grade.level).sum();
            rises[made] = rises[made].max(change.abs());
        }
        rises
    }
}
