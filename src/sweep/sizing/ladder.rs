//! The orders worth trying for a sweep.
//!
//! More stretch gives a thinner window, but more and smaller layers. On a CPU their tiles are less full, and on a GPU
//! each is a few dispatches that wait for each other. Single columns give a thinner window too, and fill the tiles of
//! a game with few pyramids; but every block must find its children.
//!
//! So each device has a *usual* order, which it takes where there is room, and below it *rungs* that need less memory
//! and more time.

use super::footprint::rough_bytes;
use super::outline::Outline;
use crate::game::Rules;
use crate::sweep::layout::{BlockSize, Names, Order};

const STRETCHES: [u16; 8] = [2, 4, 8, 12, 16, 24, 32, 64];
/// A further stretch must leave no more than this share of the memory, or it is not worth trying.
const WORTHWHILE: f64 = 0.98;

/// A CPU thins a window that is larger than this, since other programs want memory too...
const MODEST_BYTES: f64 = 3e9;
/// ...as long as it takes at most so many times as long.
const AFFORDABLE: f64 = 1.15;
/// An order that takes so many times as long as the fastest is slow enough to tell the user.
const SLOW: f64 = 2.0;

pub struct Ladder<'a> {
    pub rules: &'a Rules,
    pub planes: usize,
    pub ranks: usize,
}

/// An order to fall back on.
#[derive(Clone, Copy)]
pub struct Rung {
    pub outline: Outline,
    /// Whether a CPU takes over [`SLOW`] times as long in it as in the fastest.
    pub is_slow: bool,
}

impl Ladder<'_> {
    fn unstretched(&self, block: BlockSize) -> Outline {
        Outline::new(self.rules, self.planes, Order { block, stretch: 0 })
    }

    fn bytes(&self, outline: &Outline) -> f64 {
        rough_bytes(outline, self.ranks)
    }

    /// The next stretch after that of `last`, if it is worth trying.
    fn thinner(&self, last: &Outline) -> Option<Outline> {
        let stretch = STRETCHES.into_iter().find(|&stretch| stretch > last.order.stretch)?;
        let order = Order { stretch, ..last.order };
        let cells = Names::count_cells(&order.high_terms(self.rules), last.n);
        // With a single high term, a stretch only puts empty layers between the others.
        if last.high_terms < 2 || last.is_hopeless() || !Names::can_number(last.high_terms, cells) {
            return None;
        }
        let next = Outline::new(self.rules, self.planes, order);
        (self.bytes(&next) <= WORTHWHILE * self.bytes(last)).then_some(next)
    }

    /// `first`, and then its stretches for as long as the memory falls.
    fn stretches(&self, first: Outline) -> impl Iterator<Item = Outline> {
        std::iter::successors(Some(first), |last| self.thinner(last))
    }

    pub fn usual_on_cpu(&self) -> Outline {
        let columns = self.unstretched(BlockSize::Column);
        if columns.is_hopeless() {
            return columns;
        }
        let pyramids = self.unstretched(BlockSize::Pyramid);
        let mut usual = if columns.thread_seconds() < pyramids.thread_seconds() { columns } else { pyramids };
        let most_seconds = AFFORDABLE * usual.thread_seconds();
        while self.bytes(&usual) > MODEST_BYTES
            && let Some(thinner) = self.thinner(&usual)
            && thinner.thread_seconds() <= most_seconds
        {
            usual = thinner;
        }
        usual
    }

    /// The orders that are smaller than `usual`, fastest first.
    pub fn smaller_on_cpu(&self, usual: &Outline) -> Vec<Rung> {
        let mut outlines = Vec::new();
        for block in [BlockSize::Pyramid, BlockSize::Column] {
            outlines.extend(self.stretches(self.unstretched(block)));
        }
        outlines.sort_by(|one, other| one.thread_seconds().total_cmp(&other.thread_seconds()));
        let slow_seconds = SLOW * outlines[0].thread_seconds();
        outlines.retain(|outline| self.bytes(outline) < self.bytes(usual));
        outlines.into_iter().map(|outline| Rung { outline, is_slow: outline.thread_seconds() > slow_seconds }).collect()
    }

    /// A GPU wants many threads and few layers.
    pub fn usual_on_gpu(&self) -> Outline {
        self.unstretched(BlockSize::Column)
    }

    /// The orders that are smaller than `usual`, fastest first.
    pub fn smaller_on_gpu(&self, usual: &Outline) -> Vec<Rung> {
        self.stretches(*usual).skip(1).map(|outline| Rung { outline, is_slow: false }).collect()
    }
}
