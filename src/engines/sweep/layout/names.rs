//! The names of blocks, and their numbering.
//!
//! A block's *name* is its counts of the high terms, and its *grade* the value and the level of those pieces. The
//! blocks of one grade form a *group*: they have one shape, and lie in one layer.
//!
//! Within a group, names are ranked by falling count of the last term, then of the one before, and so on. Let
//! N(i, g) count the names of grade g that use high terms 0 to i only, and let T(i) be the grade of term i. A name
//! either lacks term i or has a piece of it to spare, so
//!
//! N(i, g) = N(i - 1, g) + N(i, g - T(i)).
//!
//! The names that agree with a given one above term i, and have more of term i, share among terms 0 to i what the
//! given one has below i, less one piece of term i. So with g(i) the grade of its pieces below term i,
//!
//! rank = the sum over i of N(i, g(i) - T(i)).
//!
//! Terms 0 and 1 add nothing to this sum. They differ in level per value, so the grade fixes both their counts.
//!
//! # The order in which blocks are solved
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

use std::ops::{Add, Mul, Range, Sub};

use bytemuck::{Pod, Zeroable};

use crate::error::{Error, Result};
use crate::game::{MoveVector, Rules};

/// The most entries of N. They are indexed by 32 bits on a GPU.
const MAX_ENTRIES: usize = 1 << 30;

/// The two orders without a stretch.
pub const COLUMNS: Order = Order { block: BlockSize::Column, stretch: 0 };
pub const PYRAMIDS: Order = Order { block: BlockSize::Pyramid, stretch: 0 };

/// The value and the level of some high pieces. In a difference, either may be negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grade {
    pub value: i64,
    pub level: i64,
}

impl Add for Grade {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, level: self.level + other.level }
    }
}

impl Sub for Grade {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { value: self.value - other.value, level: self.level - other.level }
    }
}

impl Mul<i64> for Grade {
    type Output = Self;

    fn mul(self, count: i64) -> Self {
        Self { value: self.value * count, level: self.level * count }
    }
}

/// The values from the least to the greatest that a name of one level can have. Each such grade has a number, its
/// *cell*, by which tables are indexed. So what one layer looks up lies close together.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct ValueRange {
    pub first_cell: u32,
    pub first_value: u32,
    pub values: u32,
}

impl ValueRange {
    fn cells(self) -> Range<usize> {
        self.first_cell as usize..(self.first_cell + self.values) as usize
    }
}

pub struct Names {
    /// T, the grade of each high term.
    pub terms: Vec<Grade>,
    /// By level.
    pub ranges: Vec<ValueRange>,
    /// N, by term and then by cell. Without high terms it has one row, for the empty name.
    pub ways: Vec<u32>,
    pub cells: usize,
}

/// The terms with the least and with the most value for each level. Every name lies between their multiples.
/// None without high terms.
fn extreme_terms(terms: &[Grade]) -> Option<(Grade, Grade)> {
    let by_value_per_level = |one: &Grade, other: &Grade| (one.value * other.level).cmp(&(other.value * one.level));
    terms.iter().copied().min_by(by_value_per_level).zip(terms.iter().copied().max_by(by_value_per_level))
}

impl Names {
    /// A bound on the cells and the levels, taken together, that the names of value up to `top` would have.
    ///
    /// Drawn by value and level, the cells fill a triangle: its sides are the multiples of the two extreme terms, and
    /// the value `top`. A level has at most one more cell than the triangle is wide there, and counts once itself.
    pub fn count_cells(terms: &[Grade], top: usize) -> usize {
        let Some((lightest, heaviest)) = extreme_terms(terms) else { return 2 };
        let top_level = |term: Grade| (top as i64 * term.level / term.value) as usize + 1;
        let triangle = top * (top_level(lightest) - top_level(heaviest) + 1) / 2;
        triangle + 2 * top_level(lightest)
    }

    /// Whether N is small enough for so many high terms and cells.
    pub fn can_number(terms: usize, cells: usize) -> bool {
        cells <= MAX_ENTRIES / terms.max(1)
    }

    pub fn new(terms: Vec<Grade>, top: usize) -> Result<Self> {
        let too_many = || Error::TooBig(format!("n = {top} has too many blocks to number"));
        if !Self::can_number(terms.len(), Self::count_cells(&terms, top)) {
            return Err(too_many());
        }
        let mut ranges = vec![ValueRange { first_cell: 0, first_value: 0, values: 1 }];
        let mut cells = 1;
        if let Some((lightest, heaviest)) = extreme_terms(&terms) {
            for level in 1..=top as i64 * lightest.level / lightest.value {
                let least = (level * lightest.value + lightest.level - 1) / lightest.level;
                let greatest = (level * heaviest.value / heaviest.level).min(top as i64);
                let values = (greatest + 1 - least) as usize;
                ranges.push(ValueRange { first_cell: cells as u32, first_value: least as u32, values: values as u32 });
                cells += values;
            }
        }

        let mut ways = vec![0; cells * terms.len().max(1)];
        ways[0] = 1;
        for (index, &term) in terms.iter().enumerate() {
            if index > 0 {
                ways.copy_within((index - 1) * cells..index * cells, index * cells);
            }
            admit_term(&mut ways[index * cells..][..cells], &ranges, term).ok_or_else(too_many)?;
        }
        Ok(Self { terms, ranges, ways, cells })
    }

    #[inline(always)]
    pub fn cell(&self, grade: Grade) -> Option<usize> {
        // Negative numbers wrap round, and so fail both tests.
        let range = self.ranges.get(grade.level as usize)?;
        let above_least = (grade.value - i64::from(range.first_value)) as usize;
        (above_least < range.values as usize).then(|| range.first_cell as usize + above_least)
    }

    /// The values that a name of this level may have.
    pub fn values_at(&self, level: usize) -> Range<i64> {
        let range = self.ranges[level];
        range.first_value.into()..(range.first_value + range.values).into()
    }

    /// N(`term`, `grade`).
    #[inline(always)]
    pub fn ways(&self, term: usize, grade: Grade) -> u32 {
        self.cell(grade).map_or(0, |cell| self.ways[term * self.cells + cell])
    }

    /// How many names the grade of this cell has.
    #[inline]
    pub fn count_in(&self, cell: usize) -> usize {
        self.ways[self.ways.len() - self.cells + cell] as usize
    }

    #[inline]
    pub fn has_names(&self, grade: Grade) -> bool {
        self.cell(grade).is_some_and(|cell| self.count_in(cell) > 0)
    }

    /// The grade of a name, or of a change to one.
    pub fn grade(&self, counts: &[i64]) -> Grade {
        self.terms.iter().zip(counts).fold(Grade::default(), |sum, (&term, &count)| sum + term * count)
    }

    /// The rank in its group of the name that has `count(i)` pieces of high term i.
    #[inline(always)]
    pub fn rank(&self, count: impl Fn(usize) -> i64) -> usize {
        let mut rank = 0;
        let mut below = Grade::default();
        for (index, &term) in self.terms.iter().enumerate() {
            if index >= 2 {
                rank += self.ways(index, below - term);
            }
            below = below + term * count(index);
        }
        rank as usize
    }

    /// Writes to `name` the one of this grade and rank.
    pub fn unrank(&self, grade: Grade, rank: usize, name: &mut [i64]) {
        let mut left = grade;
        let mut rank = rank as u32;
        for (index, &term) in self.terms.iter().enumerate().skip(1).rev() {
            name[index] = 0;
            let mut with_more = self.ways(index, left - term);
            while rank < with_more {
                name[index] += 1;
                left = left - term;
                with_more = self.ways(index, left - term);
            }
            rank -= with_more;
        }
        if let Some(lowest) = self.terms.first() {
            name[0] = left.value / lowest.value;
        }
    }
}

/// Turns N(i - 1, ·) into N(i, ·), for the `term` T(i). Fails if a count passes 32 bits.
fn admit_term(ways: &mut [u32], ranges: &[ValueRange], term: Grade) -> Option<()> {
    let mut overflowed = false;
    for (before, after) in ranges.iter().zip(ranges.iter().skip(term.level as usize)) {
        let (earlier, later) = ways.split_at_mut(after.first_cell as usize);
        let offset = i64::from(before.first_value) + term.value - i64::from(after.first_value);
        // The sums end where the value would pass the top.
        let sums = later[..after.values as usize].iter_mut().skip(offset as usize);
        for (sum, &spare) in sums.zip(&earlier[before.cells()]) {
            *sum = sum.wrapping_add(spare);
            overflowed |= *sum < spare;
        }
    }
    (!overflowed).then_some(())
}

/// Which counts vary within a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockSize {
    /// A block has all counts of S1 to S3. There are many blocks, which suits a GPU, and the window is smallest.
    Column,
    /// A block has all counts of S1 to S4. A CPU spends less on finding the children of so few blocks.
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
pub struct Lifetime {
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
    pub fn lifetimes(self, rules: &Rules) -> Vec<Lifetime> {
        let mut lifetimes = vec![Lifetime { least_value: 0, layers: self.layer_spacing(rules) as f64 }];
        let mut longest_rise = 0;
        for (index, (term, rise)) in self.high_terms(rules).iter().zip(self.rises(rules)).enumerate() {
            // In reversed play, even the block of the empty name waits for the first high term to be taken apart.
            let least_value = if index == 0 { 0 } else { term.value as usize };
            lifetimes.push(Lifetime { least_value, layers: (rise - longest_rise).max(0) as f64 });
            longest_rise = longest_rise.max(rise);
        }
        lifetimes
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
