//! The game as both kernels play it.
//!
//! # Randomness
//!
//! Its words come from xoshiro128++, by Blackman and Vigna, whose state is seeded by SplitMix64 as they advise. Each
//! kernel has the generator's step in its own language.
//!
//! A word x becomes a pick below a total T by Lemire's method. Write x T = 2^32 h + l with l < 2^32. The pick is h, and
//! the draw is rejected if l < 2^32 mod T. For one h, the values l that remain make a range whose length is a multiple
//! of T, namely T floor(2^32 / T), and x T takes every Tth value in it. So each pick comes from floor(2^32 / T) words,
//! and all are equally likely. Since 2^32 mod T < T, the division is needed only in the rare case that l < T.

use super::strategy::{self, SeatStrategies};
use crate::error::{Error, Result, refuse};
use crate::game::{CountedMoves, MoveVector, Rules};

/// The most draws in one game. A turn takes at least one, so a length fits 32 bits.
pub const MAX_DRAWS: u64 = (1 << 32) - (1 << 20);

/// The words in the state of xoshiro128++.
pub const GENERATOR_WORDS: usize = 4;

/// The pick of a rejected draw. It is below no total.
pub const NO_PICK: u32 = u32::MAX;

/// The error for a game that has had [`MAX_DRAWS`].
pub fn too_long() -> Error {
    Error::Request(format!("a game passed {MAX_DRAWS} turns; ask for a smaller n"))
}

/// A kernel calls this now and then, and ends if it fails.
pub type Heartbeat<'a> = dyn Fn() -> Result<()> + Sync + 'a;

/// What a move asks of one term. A count that has at least `take` allows 1 + (count - `take`) / `fall` plays in a row.
#[derive(Clone, Copy)]
pub struct TermDemand {
    pub term: usize,
    pub take: u32,
    /// By how much the count falls; 0 if the move gives back as many, and this term does not limit its repeats.
    pub fall: u32,
}

/// What a move adds to the count of one term.
#[derive(Clone, Copy)]
pub struct TermAddend {
    pub term: usize,
    /// Modulo 2^32.
    pub addend: u32,
}

/// A move, by the few terms that it touches.
pub struct SparseMove {
    pub demands: Vec<TermDemand>,
    pub addends: Vec<TermAddend>,
    /// What a fixed strategy chooses by.
    pub order: u32,
    /// Whether it adds to the length.
    pub is_counted: bool,
    pub is_last_resort: bool,
}

impl SparseMove {
    fn new(place: usize, vector: &MoveVector, counted: &CountedMoves) -> Self {
        let demands = vector.needs().map(|need| TermDemand {
            term: need.term,
            take: need.count,
            fall: need.count.saturating_sub(vector.give[need.term]),
        });
        let addends = vector.changes().map(|change| TermAddend { term: change.term, addend: change.by as u32 });
        Self {
            demands: demands.collect(),
            addends: addends.collect(),
            order: strategy::order(place, vector),
            is_counted: counted.of(place) == 1,
            is_last_resort: vector.is_last_resort,
        }
    }

    /// A bound on how often it can be played in a row. To be played r times it needs r `fall` of each term, and those
    /// pieces are worth at most n.
    fn most_repeats(&self, rules: &Rules) -> u128 {
        let worth = |demand: &TermDemand| u128::from(demand.fall) * u128::from(rules.terms[demand.term]);
        let fallen: u128 = self.demands.iter().map(worth).sum();
        u128::from(rules.n) / fallen.max(1)
    }
}

/// All that decides the length of each numbered game.
pub struct Playout<'a> {
    pub rules: &'a Rules,
    pub moves: Vec<SparseMove>,
    pub has_last_resort: bool,
    /// Turn t, from 0, has entry t modulo their number. None if all play at random.
    pub flips: Option<Vec<u32>>,
    pub seed: u64,
}

impl<'a> Playout<'a> {
    /// Fails if the options of one position might not fit 32 bits.
    pub fn new(rules: &'a Rules, counted: &CountedMoves, seat_strategies: &SeatStrategies, seed: u64) -> Result<Self> {
        let places = rules.moves.iter().enumerate();
        let moves: Vec<SparseMove> = places.map(|(place, vector)| SparseMove::new(place, vector, counted)).collect();
        if rules.accelerated {
            let most_options: u128 = moves.iter().map(|sparse| sparse.most_repeats(rules)).sum();
            if most_options > u128::from(u32::MAX) {
                refuse!("a position could have more than 2^32 accelerated turns; ask for a smaller n");
            }
        }
        let has_last_resort = moves.iter().any(|sparse| sparse.is_last_resort);
        Ok(Self { rules, moves, has_last_resort, flips: seat_strategies.flips(), seed })
    }
}

/// Output number `index`, from 1, of SplitMix64 when it starts from `state`.
fn split_mix(state: u64, index: u64) -> u64 {
    const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;
    let z = state.wrapping_add(index.wrapping_mul(GOLDEN_GAMMA));
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// The state that the generator of the game numbered `game` starts from. The games of one `seed` take two outputs each,
/// in turn, from one stream of SplitMix64. Its outputs are distinct, so no state is all zeros and no two are equal.
pub fn first_state(seed: u64, game: u64) -> [u32; GENERATOR_WORDS] {
    // The seed is mixed too, lest the streams of two seeds be the same but for a small shift.
    let stream = split_mix(seed, 1);
    let first = split_mix(stream, 2 * game + 1);
    let second = split_mix(stream, 2 * game + 2);
    [first as u32, (first >> 32) as u32, second as u32, (second >> 32) as u32]
}

/// The generator of one game, a word at a time.
pub struct ScalarGenerator([u32; GENERATOR_WORDS]);

impl ScalarGenerator {
    pub fn new(seed: u64, game: u64) -> Self {
        Self(first_state(seed, game))
    }

    pub fn draw(&mut self) -> u32 {
        let s = &mut self.0;
        let word = s[0].wrapping_add(s[3]).rotate_left(7).wrapping_add(s[0]);
        let shifted = s[1] << 9;
        s[2] ^= s[0];
        s[3] ^= s[1];
        s[1] ^= s[2];
        s[0] ^= s[3];
        s[2] ^= shifted;
        s[3] = s[3].rotate_left(11);
        word
    }

    /// A uniform pick below `total`, which is not 0.
    pub fn pick(&mut self, total: u32) -> u32 {
        loop {
            let product = u64::from(self.draw()) * u64::from(total);
            if product as u32 >= total.wrapping_neg() % total {
                return (product >> u32::BITS) as u32;
            }
        }
    }
}
