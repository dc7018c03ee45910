//! One of several runs that share a range.

use std::fmt;

use crate::error::{Result, refuse};

/// The most shards of one range.
const MAX_SHARDS: usize = 1 << 20;

/// One of the parts into which a range of n is split, so that separate runs can each take one.
///
/// Shards are numbered from 0, as the tasks of a job array are: `0/4` to `3/4` together make the whole range. The
/// shards of one split may use one checkpoint at the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// The shard numbered `index`, from 0, of `count`. Fails unless `index` < `count` <= 2^20.
    pub fn new(index: usize, count: usize) -> Result<Self> {
        if index >= count {
            refuse!("'{index}/{count}' is not a shard; write I/K with I from 0 to K-1, such as 0/4");
        }
        if count > MAX_SHARDS {
            refuse!("'{index}/{count}' is not a shard; a range has at most {MAX_SHARDS} of them");
        }
        Ok(Self { index, count })
    }

    /// Its number, from 0.
    pub fn index(self) -> usize {
        self.index
    }

    /// How many shards the range is split into.
    pub fn count(self) -> usize {
        self.count
    }

    /// How the names of its own files in a checkpoint start.
    pub(super) fn file_stem(self) -> String {
        format!("{}-of-{}", self.index(), self.count())
    }
}

/// `index/count`.
impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index(), self.count())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_are_numbered_from_0() {
        let last = Shard::new(3, 4).unwrap();
        assert_eq!([last.to_string(), last.file_stem()], ["3/4", "3-of-4"]);
        assert!(Shard::new(0, MAX_SHARDS).is_ok());
        for (index, count) in [(4, 4), (0, 0), (0, MAX_SHARDS + 1)] {
            assert!(Shard::new(index, count).is_err(), "{index}/{count}");
        }
    }
}
