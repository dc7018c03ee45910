//! Positions packed into keys: vectors of 32-bit *lanes*, read as one integer with the last lane most significant.
//!
//! The count of a term has a [capacity](Rules::capacity), and a *field* just wide enough for that, with a clear *guard
//! bit* above it. No field crosses a lane. Larger terms are more significant, so keys sort as partitions rank. What a
//! move takes and gives is packed likewise, and a legal move adds `give - take` to the key.
//!
//! # One subtraction tests a move
//!
//! A move is legal where each count is at least what it [needs](MoveVector::needs). Set the guard bits and subtract
//! `take`. A field of b bits then holds 2^b + count - need. No move in play needs more than 2^b, so no field borrows
//! from the next, and the guard bit is still set exactly if count ≥ need. For `1+2->3` at n = 5, guard bits in front:
//!
//! ```text
//!                     at 1^3 2                  at 1^2 3
//!     term            5    3    2     1         5    3    2     1
//!     key | guard     1.0  1.0  1.01  1.011     1.0  1.1  1.00  1.010
//!     take            0.0  0.0  0.01  0.001     0.0  0.0  0.01  0.001
//!     difference      1.0  1.0  1.00  1.010     1.0  1.1  0.11  1.001
//!                     legal                               ^ borrowed: there is no 2
//! ```
//!
//! # Comparing without playing
//!
//! A search asks whether `key - take + give < goal`, also at keys where the move is not legal and the subtraction would
//! borrow. It compares `key + give` with `goal + take` instead. The sum of two fields fits a field and its guard bit,
//! so nothing carries, and both sides order as their counts do.

use std::ops::Range;

use crate::error::{Result, refuse};
use crate::game::{MoveVector, Rules};

/// The sizes of a key and of a set of moves, in 32-bit words.
#[derive(Clone, Copy)]
struct KeyWidth {
    lanes: usize,
    set_words: usize,
}

/// The widths for which the expanders are compiled.
const WIDTHS: [KeyWidth; 5] = [
    KeyWidth { lanes: 2, set_words: 1 },
    KeyWidth { lanes: 4, set_words: 1 },
    KeyWidth { lanes: 8, set_words: 2 },
    KeyWidth { lanes: 16, set_words: 4 },
    KeyWidth { lanes: 32, set_words: 4 },
];

/// Where a key has the count of one term. The guard bit is at `shift + bits`.
#[derive(Clone, Copy)]
struct CountField {
    lane: usize,
    shift: u32,
    bits: u32,
}

/// A move, as the lanes of two keys.
#[derive(Clone)]
pub struct PackedMove {
    pub take: Vec<u32>,
    pub give: Vec<u32>,
    pub is_last_resort: bool,
}

/// The keys of one game.
#[derive(Clone)]
pub struct Packing {
    /// The 32-bit lanes of a key.
    pub lanes: usize,
    /// The 32-bit words of a set of moves.
    pub set_words: usize,
    /// The key with all guard bits set, and no other.
    pub guard: Vec<u32>,
    pub start: Vec<u32>,
    pub moves: Vec<PackedMove>,
    /// By term.
    fields: Vec<CountField>,
}

impl Packing {
    pub fn new(rules: &Rules) -> Result<Self> {
        let fields = lay_out_fields(rules);
        let lanes_used = fields.last().map_or(0, |field| field.lane + 1);
        let fits = |width: &KeyWidth| lanes_used <= width.lanes && rules.moves.len() <= 32 * width.set_words;
        let Some(KeyWidth { lanes, set_words }) = WIDTHS.into_iter().find(fits) else {
            refuse!("a position of this game at n = {} does not fit a key of 1024 bits; ask for a smaller n", rules.n);
        };
        let pack = |counts: &[u32]| {
            let mut key = vec![0; lanes];
            for (field, count) in fields.iter().zip(counts) {
                key[field.lane] |= count << field.shift;
            }
            key
        };
        let pack_move = |played: &MoveVector| PackedMove {
            take: pack(&played.take),
            give: pack(&played.give),
            is_last_resort: played.is_last_resort,
        };
        let guard_bits: Vec<u32> = fields.iter().map(|field| 1 << field.bits).collect();
        Ok(Self {
            lanes,
            set_words,
            guard: pack(&guard_bits),
            start: pack(&rules.start),
            moves: rules.moves.iter().map(pack_move).collect(),
            fields,
        })
    }

    /// A `range` of the keys that have these `lanes`, less those at either end where a move is not legal.
    pub fn trim(&self, played: usize, lanes: &[u32], range: Range<usize>) -> Range<usize> {
        let is_legal = |index: &usize| self.is_legal(played, &lanes[index * self.lanes..][..self.lanes]);
        let Some(first) = range.clone().find(is_legal) else { return range.start..range.start };
        first..range.rev().find(is_legal).unwrap_or(first) + 1
    }

    /// As [`Rules::is_legal`].
    fn is_legal(&self, played: usize, key: &[u32]) -> bool {
        let finds_pieces = |packed: &PackedMove| {
            self.guard
                .iter()
                .enumerate()
                .all(|(lane, &guard)| ((key[lane] | guard) - packed.take[lane]) & guard == guard)
        };
        let has_ordinary_move = || self.moves.iter().any(|other| !other.is_last_resort && finds_pieces(other));
        finds_pieces(&self.moves[played]) && !(self.moves[played].is_last_resort && has_ordinary_move())
    }

    pub fn has_last_resort(&self) -> bool {
        self.moves.iter().any(|packed| packed.is_last_resort)
    }
}

/// A field for each term, from the lowest bit of the first lane up.
fn lay_out_fields(rules: &Rules) -> Vec<CountField> {
    let mut fields = Vec::new();
    let mut lane = 0;
    let mut shift = 0;
    for term in 0..rules.terms.len() {
        let largest_count = rules.capacity(term).max(1);
        let bits = largest_count.ilog2() + 1;
        let guarded_bits = bits + 1;
        if shift + guarded_bits > u32::BITS {
            lane += 1;
            shift = 0;
        }
        fields.push(CountField { lane, shift, bits });
        shift += guarded_bits;
    }
    fields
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
        self.fields(index).collect()
    }

    /// The number of pieces of the position at `index`.
    pub fn pieces(&self, index: usize) -> u64 {
        self.fields(index).map(u64::from).sum()
    }

    fn fields(&self, index: usize) -> impl Iterator<Item = u32> {
        let key = &self.lanes[index * self.packing.lanes..];
        self.packing.fields.iter().map(|field| (key[field.lane] >> field.shift) & ((1 << field.bits) - 1))
    }
}
