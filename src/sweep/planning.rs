//! The orders worth trying for a sweep, and what one costs.
//!
//! More stretch gives a thinner window, but more and smaller layers. On a CPU their tiles are less full, and on a GPU
//! each is a few dispatches that wait for each other. Single columns give a thinner window too, and fill the tiles of
//! a game with few pyramids; but every block must find its children.

use super::footprint::{Outline, Sizing};
use super::layout::{BlockSize, Board, Group, Names, Order};

const STRETCHES: [u16; 9] = [0, 2, 4, 8, 12, 16, 24, 32, 64];
/// A further stretch must leave no more than this share of the memory, or it is not worth trying.
const WORTHWHILE: f64 = 0.98;

/// A CPU thins a window that is larger than this, since other programs want memory too...
const MODEST_BYTES: f64 = 3e9;
/// ...as long as it takes at most so many times as long.
const AFFORDABLE: f64 = 1.15;
/// An order that takes so many times as long as the fastest is slow enough to tell the user.
const SLOW: f64 = 2.0;

/// One thread's seconds for a word, for a word of a lane that has nothing to do, and for a block.
const WORD_SECONDS: f64 = 3.2e-9;
const IDLE_WORD_SECONDS: f64 = 1.4e-9;
const BLOCK_SECONDS: f64 = 0.5e-6;
/// The largest blocks of a layer are few. In each class they leave about as many words idle as so many of them have.
const IDLE_LANES: f64 = 7.0;

/// One thread's seconds for a group, with all lanes busy. The first layers have the smallest blocks, so they take
/// several times as long for a position as the last.
pub(super) fn group_seconds(board: &Board, group: Group) -> f64 {
    WORD_SECONDS * board.words(group) as f64 + BLOCK_SECONDS * group.blocks as f64
}

/// An order for a CPU.
#[derive(Clone, Copy)]
pub struct Choice {
    pub order: Order,
    /// Whether it takes over [`SLOW`] times as long as the fastest.
    pub is_slow: bool,
}

/// The work of a sweep on a GPU.
pub struct Effort {
    pub words: f64,
    /// The words that must be settled one after another, summed over the layers.
    pub serial_words: f64,
}

impl Outline {
    /// The words of each layer's largest block, summed. Its r falls evenly from n to 0, and its words with the square
    /// or the cube of that.
    fn serial_words(&self) -> f64 {
        self.layers as f64 * self.block_words as f64 / self.order.block.low_terms() as f64
    }

    fn thread_seconds(&self) -> f64 {
        let idle_words = (IDLE_LANES * self.classes as f64 * self.serial_words()).min(15.0 * self.words);
        WORD_SECONDS * self.words + IDLE_WORD_SECONDS * idle_words + BLOCK_SECONDS * self.blocks
    }
}

impl Sizing<'_> {
    fn bytes(&self, outline: &Outline) -> f64 {
        let footprint = self.estimated(outline);
        footprint.window + footprint.tables
    }

    /// The outlines of one block size, by rising stretch, for as long as the memory falls.
    fn ladder(&self, block: BlockSize) -> impl Iterator<Item = Outline> {
        let mut last_bytes = f64::INFINITY;
        STRETCHES.into_iter().map_while(move |stretch| {
            let outline = self.outline(Order { block, stretch });
            let bytes = self.bytes(&outline);
            let is_worthwhile =
                Names::can_number(outline.high_terms, outline.cells) && bytes <= WORTHWHILE * last_bytes;
            last_bytes = bytes;
            (stretch == 0 || is_worthwhile).then_some(outline)
        })
    }

    fn fastest(&self) -> Outline {
        let [columns, pyramids] =
            [BlockSize::Column, BlockSize::Pyramid].map(|block| self.outline(Order { block, stretch: 0 }));
        if columns.thread_seconds() < pyramids.thread_seconds() { columns } else { pyramids }
    }

    /// What a CPU takes where there is room.
    pub fn cpu_order(&self) -> Order {
        let mut best = self.fastest();
        let most_seconds = AFFORDABLE * best.thread_seconds();
        if self.bytes(&best) <= MODEST_BYTES {
            return best.order;
        }
        for thinner in self.ladder(best.order.block).take_while(|outline| outline.thread_seconds() <= most_seconds) {
            best = thinner;
            if self.bytes(&best) <= MODEST_BYTES {
                break;
            }
        }
        best.order
    }

    /// What a CPU falls back on where [`Self::cpu_order`] does not fit: the smaller orders, fastest first.
    pub fn smaller_cpu_orders(&self) -> Vec<Choice> {
        let most_bytes = self.bytes(&self.outline(self.cpu_order()));
        let slow_seconds = SLOW * self.fastest().thread_seconds();
        let mut outlines: Vec<Outline> =
            self.ladder(BlockSize::Pyramid).chain(self.ladder(BlockSize::Column)).collect();
        outlines.retain(|outline| self.bytes(outline) < most_bytes);
        outlines.sort_by(|one, other| one.thread_seconds().total_cmp(&other.thread_seconds()));
        let choice =
            |outline: &Outline| Choice { order: outline.order, is_slow: outline.thread_seconds() > slow_seconds };
        outlines.iter().map(choice).collect()
    }

    /// The orders for a GPU, fastest first and smallest last.
    pub fn gpu_orders(&self) -> Vec<Order> {
        self.ladder(BlockSize::Column).map(|outline| outline.order).collect()
    }

    /// How long one thread would take.
    pub fn thread_seconds(&self, order: Order) -> f64 {
        self.outline(order).thread_seconds()
    }

    pub fn effort(&self, order: Order) -> Effort {
        let outline = self.outline(order);
        Effort { words: outline.words, serial_words: outline.serial_words() }
    }
}
