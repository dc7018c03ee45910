//! The names of blocks: the counts of the high terms.
//!
//! A monovariant on those counts alone gives each name a level. The names of one value and level form a *group*, in
//! which all blocks have one shape. With N(i, v, l) the names of value v and level l that use high terms 0 to i only,
//! a name's rank in its group is the sum over i of the names that agree with it above i and have more of term i.

use crate::game::Rules;
use crate::{Error, Result};

/// A value and a level; a step may make either negative.
pub type Sum = (i64, i64);

/// The levels that occur with one value, and the index of the first one's cell.
#[derive(Clone, Copy, Default)]
pub struct Band {
    pub cell: u32,
    pub first: u32,
    pub len: u32,
}

pub struct Names {
    /// The value and level of each high term.
    pub terms: Vec<Sum>,
    pub bands: Vec<Band>,
    /// N, by cell and then by term.
    pub ways: Vec<u32>,
    /// The names in each cell: the last N again, where it is dense enough to stay in cache.
    pub counts: Vec<u32>,
}

/// The high terms with the least levels that make every move among them rise, in standard play.
pub fn high_terms(rules: &Rules, low: usize) -> Vec<Sum> {
    let mut levels = vec![0; rules.terms.len()];
    for m in &rules.moves {
        let change = |i: usize| if rules.reversed { -m.change(i) } else { m.change(i) };
        // Every move makes one piece of its highest term, and the moves come in the order of that term.
        if let Some(made) = (low..levels.len()).rfind(|&i| change(i) != 0) {
            levels[made] = levels[made].max(1 - (low..made).map(|i| change(i) * levels[i]).sum::<i64>());
        }
    }
    rules.terms.iter().map(|&term| term as i64).zip(levels).skip(low).collect()
}

impl Names {
    /// The bands of every value up to `top`, unless they have more than `most` cells.
    pub fn bands(terms: &[Sum], top: usize, most: usize) -> Option<Vec<Band>> {
        let mut levels: Vec<Option<(i64, i64)>> = vec![None; top + 1];
        levels[0] = Some((0, 0));
        for &(term, level) in terms {
            for value in term as usize..=top {
                if let Some((low, high)) = levels[value - term as usize] {
                    let (least, greatest) = levels[value].unwrap_or((i64::MAX, 0));
                    levels[value] = Some((least.min(low + level), greatest.max(high + level)));
                }
            }
        }
        let mut cells = 0;
        let band = |levels: Option<(i64, i64)>| {
            let (first, len) = levels.map_or((0, 0), |(low, high)| (low as u32, (high - low + 1) as u32));
            cells += len as usize;
            (cells <= most).then(|| Band { cell: cells as u32 - len, first, len })
        };
        levels.into_iter().map(band).collect()
    }

    pub fn new(terms: Vec<Sum>, top: usize) -> Result<Self> {
        let too_many = || Error::TooBig(format!("n = {top} has too many blocks to number"));
        let bands = Self::bands(&terms, top, (1 << 28) / terms.len().max(1)).ok_or_else(too_many)?;
        let mut names = Self { terms, bands, ways: Vec::new(), counts: Vec::new() };
        let width = names.terms.len();
        names.ways = vec![0; names.cells() * width];
        for (value, band) in (0..).zip(&names.bands) {
            for at in 0..band.len {
                let (level, mut ways) = (i64::from(band.first + at), u32::from(value == 0));
                for (i, &(term, rise)) in names.terms.iter().enumerate() {
                    ways = ways.checked_add(names.ways(i, (value - term, level - rise))).ok_or_else(too_many)?;
                    names.ways[(band.cell + at) as usize * width + i] = ways;
                }
                names.counts.push(ways);
            }
        }
        Ok(names)
    }

    pub fn cells(&self) -> usize {
        self.bands.last().map_or(0, |band| (band.cell + band.len) as usize)
    }

    /// A number of its own for every group.
    #[inline(always)]
    pub fn cell(&self, (value, level): Sum) -> Option<usize> {
        let band = self.bands.get(value as usize)?;
        let at = (level - i64::from(band.first)) as u64;
        (at < u64::from(band.len)).then(|| band.cell as usize + at as usize)
    }

    #[inline(always)]
    fn ways(&self, term: usize, sum: Sum) -> u32 {
        self.cell(sum).map_or(0, |cell| self.ways[cell * self.terms.len() + term])
    }

    /// How many names have this value and level.
    #[inline]
    pub fn count(&self, sum: Sum) -> u32 {
        self.cell(sum).map_or(0, |cell| self.counts[cell])
    }

    pub fn sum(&self, name: impl Iterator<Item = i64>) -> Sum {
        name.zip(&self.terms).fold((0, 0), |(v, l), (count, (term, rise))| (v + count * term, l + count * rise))
    }

    /// The rank of the name whose count of high term i is `name(i)`.
    #[inline(always)]
    pub fn rank(&self, name: impl Fn(usize) -> i64) -> u32 {
        let (mut rank, mut value, mut level) = (0, 0, 0);
        for (i, &(term, rise)) in self.terms.iter().enumerate() {
            // Value and level fix the two lowest counts, so no name differs in those alone.
            if i >= 2 && value >= term {
                rank += self.ways(i, (value - term, level - rise));
            }
            value += name(i) * term;
            level += name(i) * rise;
        }
        rank
    }

    /// Writes the name of this rank in its group.
    #[inline(always)]
    pub fn unrank(&self, (mut value, mut level): Sum, mut rank: u32, name: &mut [i64]) {
        for (i, &(term, rise)) in self.terms.iter().enumerate().skip(1).rev() {
            name[i] = 0;
            while value >= term {
                let more = self.ways(i, (value - term, level - rise));
                if rank >= more {
                    rank -= more;
                    break;
                }
                (name[i], value, level) = (name[i] + 1, value - term, level - rise);
            }
        }
        if let Some(lowest) = name.first_mut() {
            *lowest = level;
        }
    }
}
