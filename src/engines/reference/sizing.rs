//! The memory of the reference solver.
//!
//! One formula serves before a job and during it. Before, its arguments are the game's size; during, from what the
//! search has found. The formula grows with each argument, so a complete game declares no more than was foreseen.
//! The exception is a position with thousands of turns, whose children all count as new until they are listed.

use crate::error::Result;
use crate::game::{GameSize, OrderedRules, Rules};
use crate::run::Need;

const LIST_BYTES: f64 = size_of::<Vec<usize>>() as f64;
const NUMBER_BYTES: f64 = size_of::<usize>() as f64;
/// What an allocator adds to a block, at most, for its header and its alignment.
const BLOCK_OVERHEAD: f64 = 16.0;
/// Covers the gaps between blocks, and what is held for one position at a time.
const MARGIN: f64 = 1.05;

/// What the reference solver is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceTask {
    /// Winners, for any seating, and with or without statistics.
    Solving,
    /// The number of games of each length.
    CountingGames,
}

/// The most memory that `task` takes, if `rules` are complete.
pub fn need(rules: &Rules, task: ReferenceTask) -> Result<Need> {
    let game_size = GameSize::of(rules)?;
    let size = SearchSize {
        state_len: rules.terms.len(),
        positions: game_size.positions.as_f64(),
        turns: game_size.moves.as_f64(),
    };
    Ok(size.need(task, PlayBounds::foreseen(rules)))
}

/// The same for the ordered game, if it starts from ones.
pub fn need_of_lists(rules: &OrderedRules, task: ReferenceTask) -> Need {
    let game_size = rules.size();
    let size = SearchSize {
        state_len: rules.start.len(),
        positions: game_size.approximate_positions(),
        turns: game_size.approximate_moves(),
    };
    // This bound on the longest game holds as far as it has been searched. The count checks the true one again.
    let bounds = PlayBounds { longest: rules.n * rules.n / 2, most_turns: rules.n };
    size.need(task, bounds)
}

#[derive(Clone, Copy)]
pub struct SearchSize {
    /// The most numbers in the state of a position.
    pub state_len: usize,
    pub positions: f64,
    /// Summed over the positions.
    pub turns: f64,
}

impl SearchSize {
    fn need(self, task: ReferenceTask, bounds: PlayBounds) -> Need {
        let host = match task {
            ReferenceTask::Solving => self.bytes_to_solve(),
            ReferenceTask::CountingGames => self.bytes_to_count_games(bounds),
        };
        Need { host, kernel: 0.0 }
    }

    /// The search sets the peak. Its map takes at least 88 bytes a position with its keys, and is gone before any
    /// values are found. Those take at most 72: a list with a byte for each of 26 seats.
    pub fn bytes_to_solve(self) -> f64 {
        MARGIN * (self.graph_bytes() + self.map_bytes())
    }

    pub fn bytes_to_count_games(self, bounds: PlayBounds) -> f64 {
        let ways = (size_of::<u64>() * bounds.words_after(bounds.longest)) as f64;
        let places_in_lists = 2.0 * NUMBER_BYTES + size_of::<bool>() as f64;
        let counting = self.positions * (ways + places_in_lists);
        MARGIN * (self.graph_bytes() + self.map_bytes().max(counting))
    }

    /// The counts and the children of each position, and the map's copy of its counts. Those copies lie among blocks
    /// that stay, so their memory never goes back to the system.
    fn graph_bytes(self) -> f64 {
        let counts = block_bytes(size_of::<u32>() * self.state_len);
        let position = 2.0 * LIST_BYTES + 2.0 * counts + BLOCK_OVERHEAD;
        self.positions * position + self.turns * NUMBER_BYTES
    }

    /// The standard hash map has a power of two of slots, fills 7 in 8, and has a byte of control for each. While it
    /// doubles, it holds both tables.
    fn map_bytes(self) -> f64 {
        let slots = (self.positions * 8.0 / 7.0).log2().ceil().exp2();
        1.5 * slots * (LIST_BYTES + NUMBER_BYTES + 1.0)
    }
}

/// What an allocator takes for a block of `bytes`: a header of 8, in steps of 16, and at least 32.
fn block_bytes(bytes: usize) -> f64 {
    (bytes + 8).next_multiple_of(16).max(32) as f64
}

/// Upper bounds on play, which bound the number of games.
#[derive(Clone, Copy)]
pub struct PlayBounds {
    /// On the turns of one game.
    pub longest: u64,
    /// On the turns to choose from at one position.
    pub most_turns: u64,
}

impl PlayBounds {
    /// Every turn goes down at least one layer, and a complete game ends at n ones or at the decomposition of n.
    fn foreseen(rules: &Rules) -> Self {
        let layers = rules.level(&rules.ones()).max(rules.level(&rules.decomposition()));
        Self { longest: layers.max(0) as u64, most_turns: GameSize::most_turns(rules) }
    }

    /// The words of 64 bits that hold the number of ways to play `turns` turns, which is at most `most_turns`^`turns`.
    pub fn words_after(self, turns: u64) -> usize {
        // A bit to spare covers the rounding of the logarithm.
        let bits = turns.min(self.longest) as f64 * (self.most_turns.max(1) as f64).log2() + 1.0;
        bits as usize / 64 + 1
    }
}
