//! The orders worth trying for a sweep.
//!
//! More stretch gives a thinner window, but more and smaller layers. On a CPU their tiles are less full, and on a GPU
//! each is a few dispatches that wait for each other. Single columns give a thinner window too, and fill the tiles of
//! a game with few pyramids; but every block must find its children.
//!
//! So each device has a *usual* order, which it takes where there is room, and below it *fallbacks* that need less
//! memory and more time.

use std::iter;

use super::size_estimate::SizeEstimate;
use crate::engines::sweep::layout::{COLUMNS, Content, Names, Order, PYRAMIDS};
use crate::game::Rules;

const STRETCHES: [u16; 8] = [2, 4, 8, 12, 16, 24, 32, 64];
/// A further stretch must leave no more than this share of the memory, or it is not worth trying.
const WORTHWHILE: f64 = 0.98;

/// A CPU thins a window that is larger than this, since other programs want memory too...
const MODEST_BYTES: f64 = 3e9;
/// ...or, since a fold loses little by that and gains from the caches, larger than this...
const MODEST_BYTES_OF_CELLS: f64 = 2e7;
/// ...as long as it takes at most so many times as long.
const AFFORDABLE: f64 = 1.15;
/// An order that takes so many times as long as the fastest is slow enough to tell the user.
const SLOW: f64 = 2.0;

pub struct OrderCandidates<'a> {
    pub rules: &'a Rules,
    pub content: Content<'a>,
    pub ranks: usize,
}

/// An order to try.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub estimate: SizeEstimate,
    /// Whether a CPU takes over [`SLOW`] times as long in it as in the fastest.
    pub is_slow: bool,
}

impl OrderCandidates<'_> {
    /// The usual order and then its fallbacks, which are worked out only if they are asked for.
    pub fn in_turn(&self, on_gpu: bool) -> impl Iterator<Item = Candidate> {
        let usual = self.usual(on_gpu);
        let fallbacks = iter::once_with(move || self.fallbacks(usual, on_gpu));
        iter::once(Candidate { estimate: usual, is_slow: false }).chain(fallbacks.flatten())
    }

    pub fn estimate(&self, order: Order) -> SizeEstimate {
        SizeEstimate::new(self.rules, self.content, order)
    }

    fn bytes(&self, estimate: &SizeEstimate) -> f64 {
        estimate.rough_bytes(self.ranks)
    }

    /// The next stretch after that of `last`, if it is worth trying.
    fn thinner(&self, last: &SizeEstimate) -> Option<SizeEstimate> {
        let stretch = STRETCHES.into_iter().find(|&stretch| stretch > last.order.stretch)?;
        let order = Order { stretch, ..last.order };
        let cells = Names::count_cells(&order.high_terms(self.rules), last.n);
        // With a single high term, a stretch only puts empty layers between the others.
        if last.high_terms < 2 || last.is_hopeless() || !Names::can_number(last.high_terms, cells) {
            return None;
        }
        let next = self.estimate(order);
        (self.bytes(&next) <= WORTHWHILE * self.bytes(last)).then_some(next)
    }

    /// `first`, and then its stretches for as long as the memory falls.
    fn stretches(&self, first: SizeEstimate) -> impl Iterator<Item = SizeEstimate> {
        iter::successors(Some(first), |last| self.thinner(last))
    }

    pub fn usual(&self, on_gpu: bool) -> SizeEstimate {
        let columns = self.estimate(COLUMNS);
        // A GPU wants many threads and few layers.
        if on_gpu || columns.is_hopeless() {
            return columns;
        }
        let pyramids = self.estimate(PYRAMIDS);
        let mut usual = if columns.thread_seconds() < pyramids.thread_seconds() { columns } else { pyramids };
        let most_seconds = AFFORDABLE * usual.thread_seconds();
        let modest_bytes = if self.content.cell_bytes() == 0 { MODEST_BYTES } else { MODEST_BYTES_OF_CELLS };
        while self.bytes(&usual) > modest_bytes
            && let Some(thinner) = self.thinner(&usual)
            && thinner.thread_seconds() <= most_seconds
        {
            usual = thinner;
        }
        usual
    }

    /// The orders that are smaller than `usual`, fastest first.
    fn fallbacks(&self, usual: SizeEstimate, on_gpu: bool) -> Vec<Candidate> {
        if usual.is_hopeless() {
            return Vec::new();
        }
        if on_gpu {
            return self.stretches(usual).skip(1).map(|estimate| Candidate { estimate, is_slow: false }).collect();
        }
        let stretches = |order| self.stretches(self.estimate(order));
        let mut estimates = Vec::from_iter([PYRAMIDS, COLUMNS].into_iter().flat_map(stretches));
        estimates.sort_by(|one, other| one.thread_seconds().total_cmp(&other.thread_seconds()));
        let slow_seconds = SLOW * estimates[0].thread_seconds();
        let smaller = estimates.into_iter().filter(|estimate| self.bytes(estimate) < self.bytes(&usual));
        smaller.map(|estimate| Candidate { estimate, is_slow: estimate.thread_seconds() > slow_seconds }).collect()
    }
}
