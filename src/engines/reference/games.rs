//! The number of games of each length.
//!
//! Let ways(t, x) count the sequences of t turns from the start to the position x. Then ways(0, start) = 1, and each
//! turn from x to y adds ways(t, x) to ways(t + 1, y). The games of length t are the ways to positions with no turn.
//!
//! One number for each position is enough. Children come before their parents, so going up through the positions, each
//! has handed on its ways for t before any parent hands it ways for t + 1.
//!
//! Where only some turns count, t is the number of those. A turn that does not count adds ways(t, x) to ways(t, y), so
//! these are taken first, going down through the positions.

use std::collections::BTreeMap;

use num_bigint::BigUint;

use super::sizing::PlayBounds;
use crate::error::Result;
use crate::run::Run;

/// For a position, whether each of its turns counts.
pub type CountedTurns<'a> = &'a dyn Fn(usize) -> Vec<bool>;

/// `children` lists the results of each position's turns. They come before it, and the start is last. Without
/// `counted_turns`, all turns count.
pub fn by_length(
    children: &[Vec<usize>],
    counted_turns: Option<CountedTurns>,
    bounds: PlayBounds,
    run: &Run,
) -> Result<BTreeMap<u32, BigUint>> {
    let start = children.len() - 1;
    let mut front = WaysFront {
        children,
        ways: WideNumbers::zeros(children.len(), bounds.words_after(bounds.longest)),
        reached: PositionSet::empty(children.len()),
    };
    front.add(start, &[1]);

    let mut games = BTreeMap::new();
    for length in 0..=bounds.longest {
        let report = || run.tick("counting games", length, Some(bounds.longest + 1));
        let most_turns = if counted_turns.is_some() { bounds.longest } else { length + 1 };
        let words = bounds.words_after(most_turns);
        if let Some(counted_turns) = counted_turns {
            front.take_uncounted_turns(counted_turns, words, &report)?;
        }
        let ended = front.take_counted_turns(counted_turns, words, &report)?;
        if ended != BigUint::ZERO {
            games.insert(length as u32, ended);
        }
    }
    Ok(games)
}

/// ways(t, x) for one t. Each of its passes is told how many `words` the numbers can have by then.
struct WaysFront<'a> {
    children: &'a [Vec<usize>],
    ways: WideNumbers,
    /// The positions whose ways are not 0.
    reached: PositionSet,
}

impl WaysFront<'_> {
    fn add(&mut self, position: usize, ways: &[u64]) {
        self.ways.add(position, ways);
        self.reached.insert(position);
    }

    fn take_uncounted_turns(
        &mut self,
        counted_turns: CountedTurns,
        words: usize,
        report: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        let mut ways_here = vec![0; words];
        for (position, children) in self.children.iter().enumerate().rev() {
            report()?;
            if !self.reached.is_member[position] {
                continue;
            }
            self.ways.copy(position, &mut ways_here);
            for (&child, counts) in children.iter().zip(counted_turns(position)) {
                if !counts {
                    self.add(child, &ways_here);
                }
            }
        }
        Ok(())
    }

    /// Goes on to t + 1, and returns the number of games of length t.
    fn take_counted_turns(
        &mut self,
        counted_turns: Option<CountedTurns>,
        words: usize,
        report: &dyn Fn() -> Result<()>,
    ) -> Result<BigUint> {
        let mut ways_here = vec![0; words];
        let mut ended = BigUint::ZERO;
        for position in self.reached.take_ascending() {
            report()?;
            self.ways.take(position, &mut ways_here);
            let children = &self.children[position];
            if children.is_empty() {
                ended += BigUint::from_slice(bytemuck::cast_slice(&ways_here));
            }
            let counts = counted_turns.map(|counted_turns| counted_turns(position));
            for (turn, &child) in children.iter().enumerate() {
                if counts.as_ref().is_none_or(|counts| counts[turn]) {
                    self.add(child, &ways_here);
                }
            }
        }
        Ok(ended)
    }
}

/// Whole numbers of `width` words each, the lowest word first. Unlike as many big integers, they take a known memory.
struct WideNumbers {
    words: Vec<u64>,
    width: usize,
}

impl WideNumbers {
    fn zeros(count: usize, width: usize) -> Self {
        Self { words: vec![0; count * width], width }
    }

    fn low_words(&mut self, index: usize, count: usize) -> &mut [u64] {
        &mut self.words[index * self.width..][..count]
    }

    /// `into` must have room for the number.
    fn copy(&mut self, index: usize, into: &mut [u64]) {
        into.copy_from_slice(self.low_words(index, into.len()));
    }

    /// As [`WideNumbers::copy`], and leaves 0.
    fn take(&mut self, index: usize, into: &mut [u64]) {
        self.copy(index, into);
        self.low_words(index, into.len()).fill(0);
    }

    /// The sum must fit as many words as `addend` has.
    fn add(&mut self, index: usize, addend: &[u64]) {
        let mut carry = false;
        for (word, &added) in self.low_words(index, addend.len()).iter_mut().zip(addend) {
            (*word, carry) = word.carrying_add(added, carry);
        }
        assert!(!carry, "the number of games is within its bound");
    }
}

/// A set of positions whose cost does not grow with those outside it.
struct PositionSet {
    members: Vec<usize>,
    is_member: Vec<bool>,
}

impl PositionSet {
    fn empty(positions: usize) -> Self {
        Self { members: Vec::new(), is_member: vec![false; positions] }
    }

    fn insert(&mut self, position: usize) {
        if !self.is_member[position] {
            self.is_member[position] = true;
            self.members.push(position);
        }
    }

    /// Empties the set.
    fn take_ascending(&mut self) -> Vec<usize> {
        let mut members = std::mem::take(&mut self.members);
        for &position in &members {
            self.is_member[position] = false;
        }
        members.sort_unstable();
        members
    }
}
