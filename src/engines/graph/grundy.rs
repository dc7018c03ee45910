//! Grundy values under normal play: that of a position is the least number that none of its children has.
//!
//! A value is folded as a set with one member, so that the children join by OR. But no useful bound on the values is
//! known beforehand, and in accelerated play they grow with n. Sets wide enough for them all would take memory that no
//! sizing could foretell. So the values are found a *band* of 64 W at a time, with a pass for each.
//!
//! A position is *open* if its value is not in an earlier band. Then its children have every value below this band, so
//! its own is the least of the band that they lack; if they lack none, it stays open. A position whose value is
//! outside the band has the empty set. One bit for each position says whether it is open, and the passes end when none
//! is.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::fold::Fold;
use super::propagation::{Keep, Propagation};
use super::skeleton::NodeId;
use crate::error::{Error, Result};
use crate::run::Run;

/// The values from this on are not sought.
const VALUE_LIMIT: usize = 4096;
/// W where turns are single moves. A value is at most the number of moves, so one band nearly always does.
const SINGLE_MOVE_WORDS: usize = 1;
/// W in accelerated play.
const ACCELERATED_WORDS: usize = 2;

/// The bytes of one set.
pub fn set_bytes(accelerated: bool) -> usize {
    size_of::<u64>() * if accelerated { ACCELERATED_WORDS } else { SINGLE_MOVE_WORDS }
}

/// The bytes that say which positions are open: their bits, and for each layer a start and a partly used word.
pub fn open_bytes(positions: f64, layers: f64) -> f64 {
    positions / 8.0 + layers * (size_of::<usize>() + size_of::<u64>()) as f64
}

/// The values of one layer, as far as they lie in one band.
pub struct BandValues<'a> {
    /// As in [`NodeId::layer`].
    pub layer: usize,
    least_of_band: usize,
    /// W.
    set_words: usize,
    /// The sets, one after another.
    words: &'a [u64],
}

impl BandValues<'_> {
    /// The positions of the layer.
    pub fn len(&self) -> usize {
        self.words.len() / self.set_words
    }

    /// The Grundy value of the position at `index`, unless it is in another band.
    #[inline]
    pub fn value(&self, index: usize) -> Option<u32> {
        let set = &self.words[index * self.set_words..][..self.set_words];
        let word = set.iter().position(|&bits| bits != 0)?;
        Some((self.least_of_band + 64 * word) as u32 + set[word].trailing_zeros())
    }
}

fn limit_in_words() -> String {
    format!("some position's Grundy value passes {}, the most that the graph engine holds", VALUE_LIMIT - 1)
}

/// The error of a job that needs every value, where one is too large.
pub fn too_large() -> Error {
    Error::Request(format!("{}; ask for a smaller n", limit_in_words()))
}

/// Tells the observer why an answer has no Grundy value.
pub fn note_left_out(run: &Run) {
    run.observer.note(&format!("the Grundy value is left out: {}", limit_in_words()));
}

/// Shows `visit` each layer once for each band. Returns whether that gave every position its value.
pub fn show_values(propagation: Propagation, mut visit: impl FnMut(BandValues)) -> Result<bool> {
    if propagation.skeleton.accelerated {
        by_bands::<ACCELERATED_WORDS>(propagation, &mut visit)
    } else {
        by_bands::<SINGLE_MOVE_WORDS>(propagation, &mut visit)
    }
}

/// As [`show_values`], with sets of `W` words.
pub fn by_bands<const W: usize>(mut propagation: Propagation, visit: &mut dyn FnMut(BandValues)) -> Result<bool> {
    let skeleton = propagation.skeleton;
    propagation.bytes_beside += open_bytes(skeleton.positions as f64, skeleton.layers.len() as f64) as u64;
    propagation.run.hold(propagation.bytes_beside)?;
    let fold = GrundyFold::<W>::all_open(skeleton.layers.iter().map(|layer| layer.len()));

    for least_of_band in (0..VALUE_LIMIT).step_by(64 * W) {
        let folded = propagation.fold_showing(&fold, Keep::Start, |layer, sets| {
            visit(BandValues { layer, least_of_band, set_words: W, words: sets.as_flattened() });
        })?;
        let still_open = folded.tally;
        if still_open == 0 {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Each pass of it finds the values of the next band. The tally counts the positions that stay open.
struct GrundyFold<const W: usize> {
    /// A bit for each position. Only one task of a pass touches a word, so no order is needed among them.
    open: Vec<AtomicU64>,
    /// By layer, where its words start.
    first_words: Vec<usize>,
}

impl<const W: usize> GrundyFold<W> {
    fn all_open(layer_lens: impl ExactSizeIterator<Item = usize>) -> Self {
        let mut first_words = Vec::with_capacity(layer_lens.len());
        let mut words = 0;
        for len in layer_lens {
            first_words.push(words);
            words += len.div_ceil(64);
        }
        Self { open: (0..words).map(|_| AtomicU64::new(!0)).collect(), first_words }
    }
}

impl<const W: usize> Fold for GrundyFold<W> {
    type Value = [u64; W];
    const NONE: [u64; W] = [0; W];

    #[inline(always)]
    fn join(a: [u64; W], b: [u64; W]) -> [u64; W] {
        std::array::from_fn(|word| a[word] | b[word])
    }

    /// As if the position were open.
    #[inline(always)]
    fn settle(&self, children: [u64; W]) -> [u64; W] {
        // Adding 1 carries through the members from 0 up, into the least that is missing.
        let mut carry = 1;
        children.map(|bits| {
            let least_missing = bits.wrapping_add(carry) & !bits;
            carry &= u64::from(bits == !0);
            least_missing
        })
    }

    fn end(&self) -> [u64; W] {
        self.settle(Self::NONE)
    }

    #[inline(always)]
    fn amend(&self, first: NodeId, sets: &mut [[u64; W]]) -> u64 {
        let open = &self.open[self.first_words[first.layer] + first.index / 64];
        let was_open = open.load(Relaxed);
        let mut stays_open = 0;
        for (bit, set) in sets.iter_mut().enumerate() {
            stays_open |= u64::from(*set == Self::NONE) << bit;
            if (was_open >> bit) & 1 == 0 {
                *set = Self::NONE;
            }
        }
        stays_open &= was_open;
        open.store(stays_open, Relaxed);
        stays_open.count_ones().into()
    }
}
