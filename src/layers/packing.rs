//! Positions packed into fixed-width integer vectors.
//!
//! Each count has a field just wide enough, with a guard bit above it, and no field crosses a 32-bit lane. A move is
//! legal when subtracting what it takes borrows from no guard bit. Larger terms are more significant, so keys sort as
//! partitions rank.

use crate::Result;
use crate::error::refuse;
use crate::game::Rules;

/// The lanes of a key and the 32-bit words of a set of moves, for which kernels are compiled.
const WIDTHS: [(usize, usize); 4] = [(2, 1), (4, 1), (8, 2), (32, 4)];

#[derive(Clone)]
pub struct Packing {
    pub lanes: usize,
    pub mask_words: usize,
    pub guard: Vec<u32>,
    pub start: Vec<u32>,
    /// What each move takes and gives.
    pub moves: Vec<(Vec<u32>, Vec<u32>)>,
    fields: Vec<Field>,
}

#[derive(Clone, Copy)]
struct Field {
    lane: usize,
    shift: u32,
    bits: u32,
}

impl Packing {
    pub fn new(rules: &Rules) -> Result<Self> {
        let (mut lane, mut shift, mut fields) = (0, 0, Vec::new());
        for term in &rules.terms {
            let bits = (rules.n / term).max(1).ilog2() + 1;
            if shift + bits + 1 > 32 {
                (lane, shift) = (lane + 1, 0);
            }
            fields.push(Field { lane, shift, bits });
            shift += bits + 1;
        }
        let fits = |&(lanes, words): &(usize, usize)| lane < lanes && rules.moves.len() <= 32 * words;
        let Some((lanes, mask_words)) = WIDTHS.into_iter().find(fits) else {
            refuse!(
                "a position of this game at n = {} does not fit a key of 1024 bits; \
                 solve and exact lengths can use --engine reference",
                rules.n
            );
        };
        let pack = |counts: &[u32]| {
            let mut key = vec![0; lanes];
            fields.iter().zip(counts).for_each(|(field, count)| key[field.lane] |= count << field.shift);
            key
        };
        Ok(Self {
            lanes,
            mask_words,
            guard: pack(&fields.iter().map(|field| 1 << field.bits).collect::<Vec<_>>()),
            start: pack(&rules.start),
            moves: rules.moves.iter().map(|m| (pack(&m.take), pack(&m.give))).collect(),
            fields,
        })
    }
}

/// The keys of one layer, on the host.
pub struct Keys {
    packing: Packing,
    lanes: Vec<u32>,
}

impl Keys {
    pub(super) fn new(packing: Packing, lanes: Vec<u32>) -> Self {
        Self { packing, lanes }
    }

    /// The counts of the position at `index`.
    pub fn counts(&self, index: usize) -> Vec<u32> {
        let key = &self.lanes[index * self.packing.lanes..];
        self.packing.fields.iter().map(|field| key[field.lane] >> field.shift & ((1 << field.bits) - 1)).collect()
    }
}
