//! Checks the layers that a GPU makes, by following a few games through them.
//!
//! A *scout* is a position whose counts the host has worked out from the rules, and whose index it has found by the
//! edges that the device gave. Wrong edges lead it to another position's index. There the legal moves will soon differ
//! from its own, or it will be out of order among the other scouts. No key has to come back for that.

use std::collections::HashMap;

use super::layer::{Feeder, Layer};
use super::packing::Keys;
use crate::game::Rules;

/// The most scouts in a layer, and the most moves by which they come. Each move costs a pass over two planes.
const SCOUTS: usize = 32;
const MOVES: usize = 4;

struct Scout {
    index: usize,
    counts: Vec<u32>,
}

#[derive(Default)]
pub struct Scouts {
    /// By level, and there by rising index.
    by_level: HashMap<u64, Vec<Scout>>,
}

impl Scouts {
    /// Moves scouts into a new layer, and says whether all is as they expect. Each move must arrive as often as it
    /// departed.
    pub fn enter(&mut self, rules: &Rules, layer: &Layer, feeders: &[Feeder]) -> bool {
        let mut random = fastrand::Rng::with_seed(layer.level);
        let mut feeders = Vec::from_iter(feeders);
        let mut scouts = Vec::from_iter(feeders.is_empty().then(|| Scout { index: 0, counts: rules.start.clone() }));
        random.shuffle(&mut feeders);
        let arrivals = feeders.iter().map(|feeder| self.follow(rules, feeder, layer));
        scouts.extend(arrivals.filter(|scouts| !scouts.is_empty()).take(MOVES).flatten());
        scouts.sort_by_key(|scout| scout.index);

        // Keys are in the order of their counts, from the largest term down.
        let is_in_order = |[one, next]: &[Scout; 2]| {
            one.index.cmp(&next.index) == one.counts.iter().rev().cmp(next.counts.iter().rev())
        };
        let has_its_moves = |Scout { index, counts }: &Scout| {
            let agrees = |played| layer.departures.get(played, *index) == rules.is_legal(played, counts);
            *index < layer.len() && (0..rules.moves.len()).all(agrees)
        };
        let is_right = scouts.array_windows().all(is_in_order) && scouts.iter().all(has_its_moves);

        scouts.dedup_by_key(|scout| scout.index);
        while scouts.len() > SCOUTS {
            scouts.remove(random.usize(..scouts.len()));
        }
        self.by_level.insert(layer.level, scouts);
        is_right
    }

    /// The scouts that a feeder's move brings into `layer`.
    fn follow(&self, rules: &Rules, feeder: &Feeder, layer: &Layer) -> Vec<Scout> {
        let Feeder { played, layer: from } = feeder;
        let scouts = self.by_level[&from.level].iter();
        let leaving: Vec<&Scout> = scouts.filter(|scout| from.departures.get(*played, scout.index)).collect();
        let indices = from.departures.partners(&layer.arrivals, *played, leaving.iter().map(|scout| scout.index));
        let arrived = |(scout, index): (&&Scout, usize)| {
            let counts = rules.moves[*played].play(&scout.counts).expect("its departures were checked");
            Scout { index, counts }
        };
        leaving.iter().zip(indices).map(arrived).collect()
    }

    /// Whether the `keys` of a layer are those of its scouts.
    pub fn agree_with(&self, level: u64, keys: &Keys) -> bool {
        self.by_level[&level].iter().all(|scout| keys.counts(scout.index) == scout.counts)
    }

    pub fn release(&mut self, level: u64) {
        self.by_level.remove(&level);
    }
}
