//! Several n: lists, ranges and their shards.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use zeckon::internal::{MAX_TOTAL, Shard, work};
use zeckon::{Error, Game, Result};

use super::quantity::{check_commas, limit, total};
use crate::cli::refusal;

/// The most n that are dealt among shards.
const MAX_SHARDED: usize = 1 << 20;

/// Ranges as (first, last, step); only the final one may have no last.
pub struct Totals(Vec<(u64, Option<u64>, u64)>);

fn range(text: &str) -> Result<(u64, Option<u64>, u64), String> {
    let (span, step) = text.split_once(':').map_or((text, None), |(span, step)| (span, Some(step)));
    let dash = || span.split_once('-').filter(|(first, _)| !first.is_empty() && !first.ends_with(['e', 'E']));
    let Some((first, last)) = span.split_once("..=").or(span.split_once("..")).or_else(dash) else {
        return total(text).map(|n| (n, Some(n), 1));
    };
    let step = step.map_or(Ok(1), total).map_err(|_| format!("the step of '{text}' must be a whole number from 1"))?;
    if first.is_empty() {
        return Err(format!("the range '{text}' has no start; write 1{text}"));
    }
    let first = limit(first)?;
    let last = if last.is_empty() { None } else { Some(limit(last)?) };
    match (first, last) {
        (first, Some(last)) if last < first => {
            Err(format!("the range '{text}' is empty; write the smaller number first"))
        }
        (first, last) => Ok((first, last.map(|last| last - (last - first) % step), step)),
    }
}

impl Totals {
    pub fn parse(words: &[String]) -> Result<Self> {
        words
            .iter()
            .flat_map(|word| word.split_ascii_whitespace())
            .try_for_each(check_commas)
            .map_err(Error::Request)?;
        let parts = words
            .iter()
            .flat_map(|word| word.split_whitespace())
            .flat_map(|word| word.split(','))
            .filter(|part| !part.is_empty());
        let ranges = parts.map(range).collect::<Result<Vec<_>, _>>().map_err(Error::Request)?;
        match ranges.split_last() {
            None => refusal("give N, such as 200 or 2..100, or --from POSITION"),
            Some((_, before)) if before.iter().any(|(_, last, _)| last.is_none()) => {
                refusal("a range with no end must come last")
            }
            _ => Ok(Self(ranges)),
        }
    }

    pub fn is_open(&self) -> bool {
        self.0.iter().any(|(_, last, _)| last.is_none())
    }

    /// The largest n that is sure to be asked for.
    pub fn largest(&self) -> u64 {
        self.0.iter().map(|&(first, last, _)| last.unwrap_or(first)).max().unwrap_or(1)
    }

    pub fn iter(&self) -> impl Iterator<Item = u64> {
        self.0.iter().flat_map(|&(first, last, step)| (first..=last.unwrap_or(MAX_TOTAL)).step_by(step as usize))
    }

    /// The same list in one spelling, which names a job in its checkpoint.
    pub fn name(&self) -> String {
        let name = |&(first, last, step): &(u64, Option<u64>, u64)| match last {
            Some(last) if last == first => first.to_string(),
            _ => format!("{first}..{}:{step}", last.map_or(String::new(), |last| last.to_string())),
        };
        self.0.iter().map(name).collect::<Vec<_>>().join(" ")
    }

    /// The place in the list where `n` first comes.
    fn first_place(&self, n: u64) -> u64 {
        let mut before = 0;
        for &(first, last, step) in &self.0 {
            let last = last.unwrap_or(MAX_TOTAL);
            if (first..=last).contains(&n) && (n - first).is_multiple_of(step) {
                return before + (n - first) / step;
            }
            before += (last - first) / step + 1;
        }
        before
    }

    /// One shard, in the order asked. The heaviest n left goes to the lightest part; an open range, which has no
    /// heaviest, is dealt round in turn. An n that is listed twice stays in one part, since its files have one name.
    pub fn shard(&self, game: &Game, Shard { part, parts }: Shard) -> Result<Box<dyn Iterator<Item = u64> + '_>> {
        if self.is_open() {
            return Ok(Box::new(self.iter().filter(move |&n| self.first_place(n) as usize % parts == part)));
        }
        let mut all: Vec<u64> = self.iter().take(MAX_SHARDED + 1).collect();
        if all.len() > MAX_SHARDED {
            return refusal(format!("--shard deals out at most {MAX_SHARDED} values of n"));
        }
        let work = work(game, self.largest())?;
        let weight = |n: u64| work[(n as usize).min(work.len() - 1)] as u128;
        all.sort_by_key(|&n| Reverse(weight(n)));
        let mut loads: BinaryHeap<_> = (0..parts).map(|part| Reverse((0u128, part))).collect();
        let mut dealt = HashSet::new();
        let mut own = HashSet::new();
        for n in all.into_iter().filter(|&n| dealt.insert(n)) {
            let Reverse((load, lightest)) = loads.pop().expect("there is a part");
            loads.push(Reverse((load.saturating_add(weight(n)), lightest)));
            if lightest == part {
                own.insert(n);
            }
        }
        Ok(Box::new(self.iter().filter(move |n| own.contains(n))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn totals(text: &str) -> Result<Totals> {
        Totals::parse(&[text.to_owned()])
    }

    #[test]
    fn lists_and_ranges_read_in_every_spelling() {
        for text in ["2 3 4", "2,3,4", "2, 3, 4", "2..4", "2..=4", "2-4", "2..3 4"] {
            assert_eq!(totals(text).unwrap().iter().collect::<Vec<_>>(), [2, 3, 4], "{text}");
        }
        for text in ["100..349:100", "100,200,300", "1e2..3e2:1e2"] {
            assert_eq!(totals(text).unwrap().iter().collect::<Vec<_>>(), [100, 200, 300], "{text}");
        }
        assert!(
            ["1,200", "1\u{202f}200", "1,000,000", "2^10", "5..2", "..5", "2.. 9", "2..9:0", ","]
                .iter()
                .all(|text| totals(text).is_err())
        );
    }

    #[test]
    fn an_n_that_is_listed_twice_stays_in_one_shard() {
        for text in ["20 20 3", "20 19.."] {
            let list = totals(text).unwrap();
            let shard = |part| list.shard(&Game::fibonacci(), Shard { part, parts: 3 }).unwrap();
            assert_eq!([0, 1, 2].map(|part| shard(part).take(9).filter(|&n| n == 20).count()), [2, 0, 0]);
        }
    }

    #[test]
    fn shards_make_up_the_range_in_equal_work() {
        let (range, game) = (totals("2..600").unwrap(), Game::fibonacci());
        let shards: Vec<Vec<u64>> =
            (0..7).map(|part| range.shard(&game, Shard { part, parts: 7 }).unwrap().collect()).collect();
        let mut all = shards.concat();
        all.sort_unstable();
        assert!(all.into_iter().eq(2..=600));
        let work = work(&game, 600).unwrap();
        let loads: Vec<f64> = shards.iter().map(|shard| shard.iter().map(|&n| work[n as usize]).sum()).collect();
        assert!(loads.iter().all(|load| (load / loads[0] - 1.0).abs() < 1e-3));
    }
}
