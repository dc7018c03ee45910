//! The union of sorted lists of keys, one for each move, remembering which lists held each key.
//!
//! A merge of all lists at once would compare every key with the heads of the others, by branches that cannot be
//! predicted. But one move usually reaches most of a layer. So the longest list is the *base*, and each other list is
//! only looked up in it, where the next key is nearly always at the next place. The few keys that are *missing* from
//! the base form shorter sorted lists, which are united in the same way, and merged with the base once.
//!
//! A key has `W` 64-bit words, and a set of moves `G` 32-bit words.

use bytemuck::{Pod, Zeroable};

use super::packing::PackedMove;

/// A packed position, two lanes to a word.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct WordKey<const W: usize>([u64; W]);

impl<const W: usize> WordKey<W> {
    pub fn new(lanes: &[u32]) -> Self {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(lanes))
    }

    /// The constant that a move adds, modulo 2^64 in each word.
    pub fn change(played: &PackedMove) -> Self {
        let take = Self::new(&played.take);
        let give = Self::new(&played.give);
        Self(std::array::from_fn(|word| give.0[word].wrapping_sub(take.0[word])))
    }

    /// Exact for the change of a legal move, as no field crosses a word.
    #[inline(always)]
    pub fn plus(mut self, change: Self) -> Self {
        for word in 0..W {
            self.0[word] = self.0[word].wrapping_add(change.0[word]);
        }
        self
    }

    /// The last word that differs decides. There is no branch.
    #[inline(always)]
    fn is_below(&self, other: &Self) -> bool {
        let mut is_below = false;
        for word in 0..W {
            is_below = (self.0[word] < other.0[word]) | ((self.0[word] == other.0[word]) & is_below);
        }
        is_below
    }
}

/// A bit for each move.
pub type MoveSet<const G: usize> = [u32; G];

#[inline(always)]
fn set_of_one<const G: usize>(played: usize) -> MoveSet<G> {
    std::array::from_fn(|word| u32::from(word == played / 32) << (played % 32))
}

/// Ascending keys, each with the set of moves whose lists held it.
#[derive(Default)]
pub struct Union<const W: usize, const G: usize> {
    pub keys: Vec<WordKey<W>>,
    pub sets: Vec<MoveSet<G>>,
}

/// Ascending keys that one move leads to.
pub struct KeyList<const W: usize> {
    pub played: usize,
    pub keys: Vec<WordKey<W>>,
}

/// A union in the making: a base, and for each other move so far the keys that were not in it.
pub struct UnionBuilder<const W: usize, const G: usize> {
    base: Union<W, G>,
    missing: Vec<KeyList<W>>,
}

impl<const W: usize, const G: usize> UnionBuilder<W, G> {
    pub fn new(base: KeyList<W>) -> Self {
        let sets = vec![set_of_one(base.played); base.keys.len()];
        Self { base: Union { keys: base.keys, sets }, missing: Vec::new() }
    }

    /// Starts on the list of another move.
    #[inline(always)]
    pub fn look_up(&mut self, played: usize) -> BaseLookup<'_, W, G> {
        self.missing.push(KeyList { played, keys: Vec::new() });
        let missing = &mut self.missing.last_mut().expect("one was just pushed").keys;
        BaseLookup { keys: &self.base.keys, sets: &mut self.base.sets, at: 0, own: set_of_one(played), missing }
    }

    pub fn finish(mut self) -> Union<W, G> {
        self.missing.retain(|list| !list.keys.is_empty());
        let Some(longest) = (0..self.missing.len()).max_by_key(|&list| self.missing[list].keys.len()) else {
            return self.base;
        };
        let mut rest = Self::new(self.missing.swap_remove(longest));
        for list in self.missing {
            let mut lookup = rest.look_up(list.played);
            for key in list.keys {
                lookup.add(key);
            }
        }
        merge(&self.base, &rest.finish())
    }
}

/// Finds the keys of one move in the base, as they come in ascending order.
pub struct BaseLookup<'a, const W: usize, const G: usize> {
    keys: &'a [WordKey<W>],
    sets: &'a mut [MoveSet<G>],
    /// The keys of the base before this place are below all that are still to come.
    at: usize,
    own: MoveSet<G>,
    missing: &'a mut Vec<WordKey<W>>,
}

impl<const W: usize, const G: usize> BaseLookup<'_, W, G> {
    #[inline(always)]
    pub fn add(&mut self, key: WordKey<W>) {
        if self.keys.get(self.at) != Some(&key) {
            self.at = seek(self.keys, self.at, &key);
            if self.keys.get(self.at) != Some(&key) {
                self.missing.push(key);
                return;
            }
        }
        for word in 0..G {
            self.sets[self.at][word] |= self.own[word];
        }
        self.at += 1;
    }
}

/// The first place from `at` on whose key is not below `key`.
#[inline(always)]
fn seek<const W: usize>(keys: &[WordKey<W>], mut at: usize, key: &WordKey<W>) -> usize {
    // Counting several comparisons at once spares a branch that could not be predicted.
    const AT_ONCE: usize = 4;
    while let Some(next) = keys.get(at..at + AT_ONCE) {
        let below = next.iter().map(|other| usize::from(other.is_below(key))).sum::<usize>();
        at += below;
        if below < AT_ONCE {
            return at;
        }
    }
    at + keys[at..].iter().take_while(|other| other.is_below(key)).count()
}

/// Merges two disjoint unions. It is fastest if the second is much the shorter.
fn merge<const W: usize, const G: usize>(long: &Union<W, G>, short: &Union<W, G>) -> Union<W, G> {
    let len = long.keys.len() + short.keys.len();
    let mut merged = Union { keys: Vec::with_capacity(len), sets: Vec::with_capacity(len) };
    let mut at = 0;
    for (key, set) in short.keys.iter().zip(&short.sets) {
        while let Some(next) = long.keys.get(at)
            && next.is_below(key)
        {
            merged.keys.push(*next);
            merged.sets.push(long.sets[at]);
            at += 1;
        }
        merged.keys.push(*key);
        merged.sets.push(*set);
    }
    merged.keys.extend(&long.keys[at..]);
    merged.sets.extend(&long.sets[at..]);
    merged
}
