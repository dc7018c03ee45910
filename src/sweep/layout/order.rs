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

use super::names::Grade;
use crate::game::{MoveVector, Rules};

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

    /// Whether a move is *aligned*: it leads from each word to the same place in its child, where that has one. Blocks
    /// are laid out by rising value, so the smaller of the two is the beginning of the larger.
    pub fn aligns(self, played: &MoveVector) -> bool {
        (0..self.low_terms() - 1).all(|term| played.change(term) == 0)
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

/// Blocks whose names are worth `least_value` or more stay in the window for so many more `layers`, at most.
pub struct Tenure {
    pub least_value: usize,
    pub layers: f64,
}

impl Order {
    /// The value of each high term, with the least level that lets the moves rise as they must.
    pub fn high_terms(self, rules: &Rules) -> Vec<Grade> {
        let low = self.block.low_terms();
        let mut levels = vec![0; rules.terms.len()];
        // Each move makes one piece of its highest term, and the moves come in the order of that term.
        for played in &rules.moves {
            // Levels are those of standard play.
            let taken = if rules.reversed { &played.give } else { &played.take };
            let given = if rules.reversed { &played.take } else { &played.give };
            let Some(made) = (low..levels.len()).rfind(|&term| given[term] > 0) else { continue };
            let is_combine = given.iter().sum::<u32>() == 1;
            let rise = if is_combine { 1 + i64::from(self.stretch) } else { 1 };
            let lost = |term: usize| (i64::from(taken[term]) - i64::from(given[term])) * levels[term];
            let needed = rise + (low..made).map(lost).sum::<i64>();
            levels[made] = levels[made].max(needed);
            // Names are told apart by their grades only if the first two high terms differ in level per value.
            if made == low + 1 && levels[made] * rules.terms[low] as i64 == levels[low] * rules.terms[made] as i64 {
                levels[made] += 1;
            }
        }
        let graded = rules.terms.iter().zip(levels).map(|(&term, level)| Grade { value: term as i64, level });
        graded.skip(low).collect()
    }

    /// The distance between layers that are not empty. Where no split makes a high term, a stretch only widens it.
    pub fn layer_spacing(self, rules: &Rules) -> i64 {
        self.high_terms(rules).iter().map(|term| term.level).reduce(num_integer::gcd).unwrap_or(1)
    }

    /// A block stays for its own layer, which stands for the empty ones up to the next, and then for the longest rise
    /// of a move that could have made one of its pieces. Those are no larger than its value allows.
    pub fn tenures(self, rules: &Rules) -> Vec<Tenure> {
        let mut tenures = vec![Tenure { least_value: 0, layers: self.layer_spacing(rules) as f64 }];
        let mut longest_rise = 0;
        for (index, (term, rise)) in self.high_terms(rules).iter().zip(self.rises(rules)).enumerate() {
            // In reversed play, even the block of the empty name waits for the first high term to be taken apart.
            let least_value = if index == 0 { 0 } else { term.value as usize };
            tenures.push(Tenure { least_value, layers: (rise - longest_rise).max(0) as f64 });
            longest_rise = longest_rise.max(rise);
        }
        tenures
    }

    /// By high term: the most levels that a move which makes it rises.
    fn rises(self, rules: &Rules) -> Vec<i64> {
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
