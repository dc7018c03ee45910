//! Checks a GPU's bands: the CPU adds a sample of them again, a cell at a time, from the parents that the GPU read.

use std::ops::Range;

use super::twins::{ListedBand, ListedNode, MAX_PRIMES_PER_CELL};
use crate::game::MAX_MOVES;
use crate::gpu::SamplerSize;
use crate::lengths::floats::{self, Reciprocal};

/// Of the words that a layer reads, one in so many is read again, and so many more.
const WORDS_PER_CHECKED: usize = 1 << 11;
const LEAST_CHECKED_WORDS: usize = 1 << 12;
/// The most cells of one band in a sample.
pub const SAMPLED_CELLS: usize = 64;

pub fn sampler_size() -> SamplerSize {
    const USUAL_WORDS: usize = 1 << 17;
    const MOST_BANDS: usize = 2 * MAX_MOVES + 1;
    SamplerSize::new(USUAL_WORDS, MOST_BANDS * SAMPLED_CELLS * MAX_PRIMES_PER_CELL, MOST_BANDS)
}

/// The words that the samples of a layer should have, if it reads so many.
pub fn words_to_check(layer_words: usize) -> usize {
    layer_words / WORDS_PER_CHECKED + LEAST_CHECKED_WORDS
}

/// Some cells of one node, in one bundle of channels.
pub struct SampledBand {
    /// The addresses of those cells, and then of the cells of each parent that adds to them.
    pub cells: Vec<Range<usize>>,
    /// By parent: the sampled cell to which its first is added.
    offsets: Vec<usize>,
    factor: Reciprocal,
    /// One for each word of a cell; none for floats.
    primes: Vec<u32>,
}

impl SampledBand {
    /// The cells of `node` from `first` on.
    pub fn new(node: &ListedNode, parents: &[ListedBand], first: usize, primes: Vec<u32>) -> Self {
        let end = node.band.width().min(first + SAMPLED_CELLS);
        let own = node.band.address() + first..node.band.address() + end;
        let mut cells = vec![own];
        let mut offsets = Vec::new();
        for parent in parents {
            let shared = first.max(parent.offset())..end.min(parent.offset() + parent.width());
            if !shared.is_empty() {
                let address = parent.address() + shared.start - parent.offset();
                cells.push(address..address + shared.len());
                offsets.push(shared.start - first);
            }
        }
        Self { cells, offsets, factor: Reciprocal { mantissa: node.factor_mantissa, shift: node.factor_shift }, primes }
    }

    /// Whether the `words` of its own cells are the sum of those of the parents.
    pub fn is_right(&self, words: &[&[u32]]) -> bool {
        let (own, parents) = words.split_first().expect("a sample has its own cells");
        let cell_words = own.len() / self.cells[0].len();
        own.chunks(cell_words).enumerate().all(|(cell, found)| {
            let by_parent = parents.iter().zip(&self.offsets);
            let terms =
                by_parent.filter_map(|(words, &offset)| words.chunks(cell_words).nth(cell.checked_sub(offset)?));
            if self.primes.is_empty() {
                return floats::sum(terms.map(value_of), self.factor) == value_of(found);
            }
            self.primes.iter().enumerate().all(|(word, &prime)| {
                let sum: u64 = terms.clone().map(|term| u64::from(term[word])).sum();
                sum % u64::from(prime) == u64::from(found[word])
            })
        })
    }
}

/// The number that one or two words hold, the lowest first.
pub fn value_of(words: &[u32]) -> u64 {
    words.iter().rev().fold(0, |higher, &word| higher << u32::BITS | u64::from(word))
}
