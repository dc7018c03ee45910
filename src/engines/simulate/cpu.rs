//! Plays 16 games at once, a game to a vector lane. `shaders/simulate.wgsl` is its twin.
//!
//! All that `play_lanes` calls is inlined into it, so that it is compiled for the vectors that the machine has.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x16};
use rayon::prelude::*;

use super::playout::{
    GENERATOR_WORDS, Heartbeat, MAX_DRAWS, NO_PICK, Playout, SparseMove, TermAddend, TermDemand, first_state, too_long,
};
use super::strategy::NO_FLIP;
use crate::error::Result;

pub const LANES: usize = 16;

// A game has about n turns, so work is counted in games times n.

/// About a tenth of a second's work: a thread's share of one batch, so that progress shows.
const WORK_PER_THREAD: u64 = 1 << 25;
const MAX_GAMES_PER_THREAD: u64 = 1 << 16;
/// The least work that is worth waking a thread for.
const MIN_WORK_PER_TASK: u64 = 1 << 17;
/// What it costs to start a game.
const SETUP_WORK: u64 = 32;

const DRAWS_PER_HEARTBEAT: u64 = 1 << 18;

/// The games in one batch on so many `threads`.
pub fn games_per_batch(n: u64, threads: usize) -> u64 {
    let per_thread = (WORK_PER_THREAD / n.max(1)).clamp(1, MAX_GAMES_PER_THREAD);
    per_thread.next_multiple_of(LANES as u64) * threads as u64
}

/// The fewest vectors of games that one thread is handed.
fn min_vectors_per_task(n: u64) -> usize {
    let work_per_vector = LANES as u64 * (n + SETUP_WORK);
    MIN_WORK_PER_TASK.div_ceil(work_per_vector) as usize
}

/// The lengths of the `games` with these numbers, played on the threads of the current pool.
pub fn play(playout: &Playout, games: Range<u64>, heartbeat: &Heartbeat) -> Result<Vec<u32>> {
    heartbeat()?;
    let mut lengths = vec![0; (games.end - games.start) as usize];
    let vectors = lengths.par_chunks_mut(LANES).enumerate().with_min_len(min_vectors_per_task(playout.rules.n));
    vectors.try_for_each(|(index, wanted)| -> Result<()> {
        let first_game = games.start + (index * LANES) as u64;
        let played = play_vector(playout, first_game, heartbeat)?.lengths;
        // The last vector may play more games than are wanted.
        wanted.copy_from_slice(&played[..wanted.len()]);
        Ok(())
    })?;
    Ok(lengths)
}

/// Some games that were played side by side.
pub struct PlayedVector {
    pub lengths: [u32; LANES],
    /// The draws that it took to see them all over.
    pub draws: u64,
}

/// Plays the games numbered from `first_game` on.
pub fn play_vector(playout: &Playout, first_game: u64, heartbeat: &Heartbeat) -> Result<PlayedVector> {
    dispatch!(Level::new(), simd => play_lanes(simd, playout, first_game, heartbeat))
}

/// A lane whose game is over has no options, and stands still.
#[inline(always)]
fn play_lanes<S: Simd>(simd: S, playout: &Playout, first_game: u64, heartbeat: &Heartbeat) -> Result<PlayedVector> {
    let zero = u32x16::splat(simd, 0);
    let one = u32x16::splat(simd, 1);
    let mut generator = LaneGenerator::new(simd, playout.seed, first_game);
    let mut counts: Vec<u32x16<S>> = playout.rules.start.iter().map(|&count| u32x16::splat(simd, count)).collect();
    let mut options = vec![zero; playout.moves.len()];
    let mut turns = zero;
    let mut uncounted_turns = zero;

    for draws in 1..MAX_DRAWS {
        let mut total = count_options(simd, playout, &counts, &mut options);
        if total.simd_eq(0).all_true() {
            let edge = &counts[..playout.rules.edge_terms()];
            let on_edge: Vec<u32> = edge.iter().map(|count| count.simd_gt(0).any_true().into()).collect();
            playout.rules.check_edge(&on_edge)?;
            return Ok(PlayedVector { lengths: (turns - uncounted_turns).to_array(), draws });
        }
        if playout.has_last_resort {
            total = hold_back_last_resorts(simd, &playout.moves, total, &mut options);
        }
        if let Some(flips) = &playout.flips {
            let flip = flips_of_turn(simd, flips, turns);
            keep_preferred(simd, &playout.moves, flip, &mut options);
            // A fixed strategy plays only the standard game, in which the move that it keeps has one option.
            total = flip.simd_eq(NO_FLIP).select(total, total.min(one));
        }
        let pick = pick(simd, generator.draw(), total);
        turns += pick.simd_lt(total).select(one, zero);
        uncounted_turns += play_pick(simd, &playout.moves, &options, pick, &mut counts);
        if draws % DRAWS_PER_HEARTBEAT == 0 {
            heartbeat()?;
        }
    }
    Err(too_long())
}

/// Sets the `options` of each move, and returns their total.
#[inline(always)]
fn count_options<S: Simd>(simd: S, playout: &Playout, counts: &[u32x16<S>], options: &mut [u32x16<S>]) -> u32x16<S> {
    let zero = u32x16::splat(simd, 0);
    let accelerated = playout.rules.accelerated;
    // Some count falls with every move, so some demand lowers this bound.
    let most = u32x16::splat(simd, if accelerated { u32::MAX } else { 1 });
    let mut total = zero;
    for (sparse, options) in playout.moves.iter().zip(options) {
        let mut allowed = most;
        for &TermDemand { term, take, fall } in &sparse.demands {
            let count = counts[term];
            if accelerated && fall > 0 {
                let repeats = count.to_array().map(|count| count.saturating_sub(take) / fall + 1);
                allowed = allowed.min(u32x16::load_array(simd, repeats));
            }
            allowed = count.simd_ge(take).select(allowed, zero);
        }
        *options = allowed;
        total += allowed;
    }
    total
}

/// Strikes out the last resorts in each lane that has an ordinary move. Returns what is left of the `total`.
#[inline(always)]
fn hold_back_last_resorts<S: Simd>(
    simd: S,
    moves: &[SparseMove],
    total: u32x16<S>,
    options: &mut [u32x16<S>],
) -> u32x16<S> {
    let zero = u32x16::splat(simd, 0);
    let mut ordinary = zero;
    for (sparse, &options) in moves.iter().zip(&*options) {
        if !sparse.is_last_resort {
            ordinary += options;
        }
    }
    let has_none = ordinary.simd_eq(0);
    for (sparse, options) in moves.iter().zip(options) {
        if sparse.is_last_resort {
            *options = has_none.select(*options, zero);
        }
    }
    has_none.select(total, ordinary)
}

/// The flip of the seat that is to move in each game, after so many `turns`.
#[inline(always)]
fn flips_of_turn<S: Simd>(simd: S, flips: &[u32], turns: u32x16<S>) -> u32x16<S> {
    u32x16::load_array(simd, turns.to_array().map(|turns| flips[turns as usize % flips.len()]))
}

/// In each lane that has a `flip`, strikes out the options of all moves but the one that it prefers.
#[inline(always)]
fn keep_preferred<S: Simd>(simd: S, moves: &[SparseMove], flip: u32x16<S>, options: &mut [u32x16<S>]) {
    let zero = u32x16::splat(simd, 0);
    let last = u32x16::splat(simd, u32::MAX);
    let mut least = last;
    for (sparse, options) in moves.iter().zip(&*options) {
        least = least.min(options.simd_eq(0).select(last, flip ^ sparse.order));
    }
    let is_random = flip.simd_eq(NO_FLIP);
    for (sparse, options) in moves.iter().zip(options) {
        let is_preferred = least.simd_eq(flip ^ sparse.order);
        *options = (is_random | is_preferred).select(*options, zero);
    }
}

/// Plays option number `pick` in each lane, or nothing if there are not that many. Returns 1 where it has played a move
/// that is not counted.
///
/// Past the move that is played, `left` has wrapped round to 2^32 less the options that have gone by since the pick.
/// All options together are fewer than 2^32, so that is more than any later move has.
#[inline(always)]
fn play_pick<S: Simd>(
    simd: S,
    moves: &[SparseMove],
    options: &[u32x16<S>],
    pick: u32x16<S>,
    counts: &mut [u32x16<S>],
) -> u32x16<S> {
    let zero = u32x16::splat(simd, 0);
    let one = u32x16::splat(simd, 1);
    let mut left = pick;
    let mut uncounted = zero;
    for (sparse, &options) in moves.iter().zip(options) {
        let times = left.simd_lt(options).select(left + one, zero);
        left -= options;
        for &TermAddend { term, addend } in &sparse.addends {
            counts[term] += times * addend;
        }
        if !sparse.is_counted {
            uncounted += times.min(one);
        }
    }
    uncounted
}

/// A uniform pick below each of `totals` from the `random` words, or [`NO_PICK`] where it would be biased.
#[inline(always)]
fn pick<S: Simd>(simd: S, random: u32x16<S>, totals: u32x16<S>) -> u32x16<S> {
    let random = random.to_array();
    let totals = totals.to_array();
    let mut picks = [0; LANES];
    let mut may_be_biased = false;
    for lane in 0..LANES {
        picks[lane] = ((u64::from(random[lane]) * u64::from(totals[lane])) >> 32) as u32;
        may_be_biased |= random[lane].wrapping_mul(totals[lane]) < totals[lane];
    }
    if may_be_biased {
        for lane in 0..LANES {
            let total = totals[lane];
            // The negation is 2^32 - total, which has the remainder of 2^32.
            if total > 0 && random[lane].wrapping_mul(total) < total.wrapping_neg() % total {
                picks[lane] = NO_PICK;
            }
        }
    }
    u32x16::load_array(simd, picks)
}

/// xoshiro128++ in each lane.
struct LaneGenerator<S: Simd> {
    state: [u32x16<S>; GENERATOR_WORDS],
}

impl<S: Simd> LaneGenerator<S> {
    #[inline(always)]
    fn new(simd: S, seed: u64, first_game: u64) -> Self {
        let by_lane: [_; LANES] = std::array::from_fn(|lane| first_state(seed, first_game + lane as u64));
        Self { state: std::array::from_fn(|word| u32x16::load_array(simd, by_lane.map(|state| state[word]))) }
    }

    #[inline(always)]
    fn draw(&mut self) -> u32x16<S> {
        let s = &mut self.state;
        let word = rotated_left(s[0] + s[3], 7) + s[0];
        let shifted = s[1] << 9;
        s[2] ^= s[0];
        s[3] ^= s[1];
        s[1] ^= s[2];
        s[0] ^= s[3];
        s[2] ^= shifted;
        s[3] = rotated_left(s[3], 11);
        word
    }
}

#[inline(always)]
fn rotated_left<S: Simd>(words: u32x16<S>, by: u32) -> u32x16<S> {
    (words << by) | (words >> (32 - by))
}
