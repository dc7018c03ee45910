//! The union of sorted lists of keys, remembering which lists held each key.
//!
//! One move usually reaches most of a layer. So its list is the base, the others are only looked up in it, where the
//! next key is nearly always at the next place, and the few keys that are missing are united in the same way.

use bytemuck::{Pod, Zeroable};

/// A packed position, two lanes to a word.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Key<const W: usize>([u64; W]);

impl<const W: usize> Key<W> {
    pub fn new(lanes: &[u32]) -> Self {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(lanes))
    }

    /// The constant that a move adds.
    pub fn change(take: &[u32], give: &[u32]) -> Self {
        let (take, give) = (Self::new(take), Self::new(give));
        Self(std::array::from_fn(|w| give.0[w].wrapping_sub(take.0[w])))
    }

    /// Exact for a legal move, as no field crosses a word.
    #[inline(always)]
    pub fn plus(mut self, change: Self) -> Self {
        for w in 0..W {
            self.0[w] = self.0[w].wrapping_add(change.0[w]);
        }
        self
    }

    #[inline(always)]
    fn below(&self, other: &Self) -> bool {
        let mut below = false;
        for w in 0..W {
            below = (self.0[w] < other.0[w]) | ((self.0[w] == other.0[w]) & below);
        }
        below
    }
}

/// Sorted keys, each with a set of moves.
#[derive(Default)]
pub struct Union<const W: usize, const G: usize> {
    pub keys: Vec<Key<W>>,
    pub moves: Vec<[u32; G]>,
}

#[inline(always)]
fn only<const G: usize>(played: usize) -> [u32; G] {
    std::array::from_fn(|g| u32::from(g == played / 32) << (played % 32))
}

/// A union in the making: a base, and for each other move the keys that were not in it.
pub struct Builder<const W: usize, const G: usize> {
    base: Union<W, G>,
    missing: Vec<(usize, Vec<Key<W>>)>,
}

impl<const W: usize, const G: usize> Builder<W, G> {
    pub fn new(played: usize, keys: Vec<Key<W>>) -> Self {
        Self { base: Union { moves: vec![only(played); keys.len()], keys }, missing: Vec::new() }
    }

    /// Starts on the list of another move.
    #[inline(always)]
    pub fn list(&mut self, played: usize) -> List<'_, W, G> {
        self.missing.push((played, Vec::new()));
        let missing = &mut self.missing.last_mut().expect("one was just pushed").1;
        List { keys: &self.base.keys, moves: &mut self.base.moves, at: 0, bit: only(played), missing }
    }

    pub fn finish(mut self) -> Union<W, G> {
        self.missing.retain(|(_, keys)| !keys.is_empty());
        let Some(longest) = (0..self.missing.len()).max_by_key(|&list| self.missing[list].1.len()) else {
            return self.base;
        };
        let (played, keys) = self.missing.swap_remove(longest);
        let mut rest = Self::new(played, keys);
        for (played, keys) in self.missing {
            let mut list = rest.list(played);
            keys.into_iter().for_each(|key| list.add(key));
        }
        merge(&self.base, &rest.finish())
    }
}

/// Takes the keys of one move, in ascending order.
pub struct List<'a, const W: usize, const G: usize> {
    keys: &'a [Key<W>],
    moves: &'a mut [[u32; G]],
    at: usize,
    bit: [u32; G],
    missing: &'a mut Vec<Key<W>>,
}

impl<const W: usize, const G: usize> List<'_, W, G> {
    #[inline(always)]
    pub fn add(&mut self, key: Key<W>) {
        if self.keys.get(self.at) != Some(&key) {
            self.at = seek(self.keys, self.at, &key);
            if self.keys.get(self.at) != Some(&key) {
                return self.missing.push(key);
            }
        }
        for g in 0..G {
            self.moves[self.at][g] |= self.bit[g];
        }
        self.at += 1;
    }
}

/// The first place from `at` on whose key is not below `key`.
#[inline(always)]
fn seek<const W: usize>(keys: &[Key<W>], mut at: usize, key: &Key<W>) -> usize {
    // Counting four comparisons at once spares a branch that could not be predicted.
    while let Some(four) = keys.get(at..at + 4) {
        let below = four.iter().map(|other| usize::from(other.below(key))).sum::<usize>();
        at += below;
        if below < 4 {
            return at;
        }
    }
    at + keys[at..].iter().take_while(|other| other.below(key)).count()
}

/// Merges two disjoint unions, of which the second is the shorter.
fn merge<const W: usize, const G: usize>(long: &Union<W, G>, short: &Union<W, G>) -> Union<W, G> {
    let len = long.keys.len() + short.keys.len();
    let mut all = Union { keys: Vec::with_capacity(len), moves: Vec::with_capacity(len) };
    let mut at = 0;
    for (key, moves) in short.keys.iter().zip(&short.moves) {
        while let Some(next) = long.keys.get(at).filter(|next| next.below(key)) {
            all.keys.push(*next);
            all.moves.push(long.moves[at]);
            at += 1;
        }
        all.keys.push(*key);
        all.moves.push(*moves);
    }
    all.keys.extend(&long.keys[at..]);
    all.moves.extend(&long.moves[at..]);
    all
}
