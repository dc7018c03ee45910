//! Several n: lists, ranges and their shards.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::fmt;

use crate::error::{Result, refuse};
use crate::game::{Game, MAX_COUNTED, Rules, Variant, partitions};
use crate::store::Shard;

/// The most n that are dealt among shards.
const MAX_SHARDED: usize = 1 << 20;

/// The most single n and ranges in one list.
const MAX_PROGRESSIONS: usize = 1_000_000;

/// Values of n that rise by equal steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progression {
    first: u64,
    /// None if it has no end.
    last: Option<u64>,
    step: u64,
}

impl Progression {
    /// `n` alone.
    pub fn one(n: u64) -> Result<Self> {
        Self::closed(n, n, 1)
    }

    /// From `first` to `last` at most.
    pub fn closed(first: u64, last: u64, step: u64) -> Result<Self> {
        let open = Self::open(first, step)?;
        if !(first..=Game::MAX_TOTAL).contains(&last) {
            refuse!("a range that starts at {first} must end between there and {}, not at {last}", Game::MAX_TOTAL);
        }
        Ok(Self { last: Some(last - (last - first) % step), ..open })
    }

    /// From `first` on, for as long as memory and time last.
    pub fn open(first: u64, step: u64) -> Result<Self> {
        if !(1..=Game::MAX_TOTAL).contains(&first) {
            refuse!("n must be from 1 to {}, not {first}", Game::MAX_TOTAL);
        }
        if step == 0 {
            refuse!("the step of a range must be at least 1");
        }
        Ok(Self { first, last: None, step })
    }

    fn end(self) -> u64 {
        self.last.unwrap_or(Game::MAX_TOTAL)
    }

    fn iter(self) -> impl Iterator<Item = u64> {
        (self.first..=self.end()).step_by(self.step as usize)
    }

    fn len(self) -> u64 {
        (self.end() - self.first) / self.step + 1
    }

    fn place_of(self, n: u64) -> Option<u64> {
        let is_member = (self.first..=self.end()).contains(&n) && (n - self.first).is_multiple_of(self.step);
        is_member.then(|| (n - self.first) / self.step)
    }
}

/// `7`, `2..100:1` or `2..:1`.
impl fmt::Display for Progression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { first, last, step } = *self;
        match last {
            Some(last) if last == first => write!(f, "{first}"),
            Some(last) => write!(f, "{first}..{last}:{step}"),
            None => write!(f, "{first}..:{step}"),
        }
    }
}

/// The values of n of a [`Series`](crate::Series), in the order in which they are answered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Totals(Vec<Progression>);

impl Totals {
    /// One progression after another. Only the last may be open.
    pub fn new(progressions: Vec<Progression>) -> Result<Self> {
        let Some((_, earlier)) = progressions.split_last() else { refuse!("a range needs at least one n") };
        if progressions.len() > MAX_PROGRESSIONS {
            refuse!("a list may have at most {MAX_PROGRESSIONS} values of n or ranges");
        }
        if earlier.iter().any(|progression| progression.last.is_none()) {
            refuse!("a range with no end must come last");
        }
        Ok(Self(progressions))
    }

    /// Whether it has no end.
    pub fn is_open(&self) -> bool {
        self.0.iter().any(|progression| progression.last.is_none())
    }

    /// How many n it has, if it has an end.
    pub(super) fn len(&self) -> Option<u64> {
        if self.is_open() { None } else { Some(self.0.iter().map(|progression| progression.len()).sum()) }
    }

    /// The largest n that is sure to be asked for.
    pub fn largest(&self) -> u64 {
        let largest_of = |progression: &Progression| progression.last.unwrap_or(progression.first);
        self.0.iter().map(largest_of).max().expect("there is a progression")
    }

    /// The same for one shard, if it has any. Of an open range, only its first n is sure.
    pub(super) fn largest_in(&self, game: &Game, shard: Shard) -> Result<Option<u64>> {
        if !self.is_open() {
            return Ok(self.deal(game, shard)?.into_iter().max());
        }
        // Each shard has one of the last so many n of a progression, and one of the first so many.
        let turn = shard.count() as u64;
        let mut largest = None;
        for progression in &self.0 {
            let skipped = if progression.last.is_some() { progression.len().saturating_sub(turn) } else { 0 };
            let candidates = progression.iter().skip(skipped as usize).take(shard.count());
            largest = largest.max(candidates.filter(|&n| self.is_dealt_in_turn(n, shard)).max());
        }
        Ok(largest)
    }

    /// Each n.
    pub fn iter(&self) -> impl Iterator<Item = u64> {
        self.0.iter().flat_map(|progression| progression.iter())
    }

    /// The place in the list where `n` first comes.
    fn first_place(&self, n: u64) -> u64 {
        let mut before = 0;
        for progression in &self.0 {
            if let Some(place) = progression.place_of(n) {
                return before + place;
            }
            before += progression.len();
        }
        before
    }

    /// An open range has no heaviest n, so its n are dealt round in turn.
    fn is_dealt_in_turn(&self, n: u64, shard: Shard) -> bool {
        self.first_place(n) as usize % shard.count() == shard.index()
    }

    /// One shard, in the order asked. An n that is listed twice stays in one part, since its files have one name.
    pub(super) fn shard(&self, game: &Game, shard: Shard) -> Result<Box<dyn Iterator<Item = u64> + '_>> {
        if self.is_open() {
            return Ok(Box::new(self.iter().filter(move |&n| self.is_dealt_in_turn(n, shard))));
        }
        let own = self.deal(game, shard)?;
        Ok(Box::new(self.iter().filter(move |n| own.contains(n))))
    }

    /// The heaviest n that is left goes to the part with the least work so far.
    fn deal(&self, game: &Game, shard: Shard) -> Result<HashSet<u64>> {
        let mut all: Vec<u64> = self.iter().take(MAX_SHARDED + 1).collect();
        if all.len() > MAX_SHARDED {
            refuse!("`shard` deals out at most {MAX_SHARDED} values of n");
        }
        let work = work_by_n(game, self.largest())?;
        let work_of = |n: u64| work[n.min(MAX_COUNTED) as usize] as u128;
        all.sort_by_key(|&n| Reverse(work_of(n)));

        let mut parts: BinaryHeap<_> = (0..shard.count()).map(|index| Reverse(DealtPart { work: 0, index })).collect();
        let mut dealt = HashSet::new();
        let mut own = HashSet::new();
        for n in all {
            if !dealt.insert(n) {
                continue;
            }
            let Reverse(lightest) = &mut *parts.peek_mut().expect("there is a part");
            lightest.work = lightest.work.saturating_add(work_of(n));
            if lightest.index == shard.index() {
                own.insert(n);
            }
        }
        Ok(own)
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<String> = self.0.iter().map(Progression::to_string).collect();
        f.write_str(&names.join(" "))
    }
}

/// A shard while the n are dealt.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct DealtPart {
    work: u128,
    index: usize,
}

/// The partitions of every n up to `largest` that is counted: a measure of work that is the same on every machine.
fn work_by_n(game: &Game, largest: u64) -> Result<Vec<f64>> {
    let largest = largest.min(MAX_COUNTED);
    let terms = match game.variant() {
        Variant::Ordered => game.terms_up_to(largest)?,
        _ => Rules::at(game, largest)?.terms,
    };
    Ok(partitions(&terms, vec![1.0; largest as usize + 1]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shard_of(totals: &Totals, index: usize, count: usize) -> impl Iterator<Item = u64> {
        totals.shard(&Game::fibonacci(), Shard::new(index, count).unwrap()).unwrap()
    }

    #[test]
    fn an_n_that_is_listed_twice_stays_in_one_shard() {
        let one = |n| Progression::one(n).unwrap();
        for list in [vec![one(20), one(20), one(3)], vec![one(20), Progression::open(19, 1).unwrap()]] {
            let totals = Totals::new(list).unwrap();
            let twenties = |index| shard_of(&totals, index, 3).take(9).filter(|&n| n == 20).count();
            assert_eq!([0, 1, 2].map(twenties), [2, 0, 0]);
        }
    }

    #[test]
    fn shards_make_up_the_range_in_equal_work() {
        let totals = Totals::new(vec![Progression::closed(2, 600, 1).unwrap()]).unwrap();
        let shards: Vec<Vec<u64>> = (0..7).map(|index| shard_of(&totals, index, 7).collect()).collect();
        let mut all = shards.concat();
        all.sort_unstable();
        assert!(all.into_iter().eq(2..=600));
        let work = work_by_n(&Game::fibonacci(), 600).unwrap();
        let loads: Vec<f64> = shards.iter().map(|shard| shard.iter().map(|&n| work[n as usize]).sum()).collect();
        assert!(loads.iter().all(|load| (load / loads[0] - 1.0).abs() < 1e-3));
    }

    #[test]
    fn a_progression_that_is_empty_or_out_of_range_is_refused() {
        for [first, last, step] in [[0, 5, 1], [5, 2, 1], [2, 5, 0], [2, u64::MAX, 1]] {
            assert!(Progression::closed(first, last, step).is_err());
        }
    }
}
