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

use std::ops::{Add, Mul, Range, Sub};

use bytemuck::{Pod, Zeroable};

use crate::error::{Error, Result};

/// The most entries of N. They are indexed by 32 bits on a GPU.
const MAX_ENTRIES: usize = 1 << 30;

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
    cells: usize,
}

/// The terms with the least and with the most value for each level. Every name lies between their multiples.
struct ExtremeTerms {
    lightest: Grade,
    heaviest: Grade,
}

impl ExtremeTerms {
    /// None without high terms.
    fn of(terms: &[Grade]) -> Option<Self> {
        let by_value_per_level = |one: &Grade, other: &Grade| (one.value * other.level).cmp(&(other.value * one.level));
        let lightest = terms.iter().copied().min_by(by_value_per_level)?;
        let heaviest = terms.iter().copied().max_by(by_value_per_level)?;
        Some(Self { lightest, heaviest })
    }
}

impl Names {
    /// A bound on the cells and the levels, taken together, that the names of value up to `top` would have.
    ///
    /// Drawn by value and level, the cells fill a triangle: its sides are the multiples of the two extreme terms, and
    /// the value `top`. A level has at most one more cell than the triangle is wide there, and counts once itself.
    pub fn count_cells(terms: &[Grade], top: usize) -> usize {
        let Some(ExtremeTerms { lightest, heaviest }) = ExtremeTerms::of(terms) else { return 2 };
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
        if let Some(ExtremeTerms { lightest, heaviest }) = ExtremeTerms::of(&terms) {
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

    pub fn cells(&self) -> usize {
        self.cells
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
