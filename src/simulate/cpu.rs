//! Plays 16 games at once, a game to a vector lane. `shaders/simulate.wgsl` is its twin.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u32x16};
use rayon::prelude::*;

use super::{MAX_DRAWS, Playout, RANDOM, too_long};
use crate::Result;

pub const LANES: usize = 16;

/// The lengths of `games`. `poll` is called now and then, and may end it.
pub fn play(playout: &Playout, games: Range<u64>, poll: &(dyn Fn() -> Result<()> + Sync)) -> Result<Vec<u32>> {
    poll()?;
    let mut lengths = vec![0; (games.end - games.start) as usize];
    lengths.par_chunks_mut(LANES).enumerate().try_for_each(|(index, lengths)| {
        let all = dispatch!(Level::new(), simd => sixteen(simd, playout, games.start + (index * LANES) as u64, poll))?;
        lengths.copy_from_slice(&all[..lengths.len()]);
        Ok::<(), crate::Error>(())
    })?;
    Ok(lengths)
}

#[inline(always)]
fn draw<S: Simd>(s: &mut [u32x16<S>; 4]) -> u32x16<S> {
    let (sum, shifted) = (s[0] + s[3], s[1] << 9);
    let result = (sum << 7 | sum >> 25) + s[0];
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = s[3] << 11 | s[3] >> 21;
    result
}

/// A uniform pick below each total, by Lemire's method; a lane whose draw would be biased gets none.
#[inline(always)]
fn pick<S: Simd>(simd: S, random: u32x16<S>, totals: u32x16<S>) -> u32x16<S> {
    let (random, totals, mut high) = (random.to_array(), totals.to_array(), [0; LANES]);
    let mut doubtful = false;
    for l in 0..LANES {
        high[l] = ((u64::from(random[l]) * u64::from(totals[l])) >> 32) as u32;
        doubtful |= random[l].wrapping_mul(totals[l]) < totals[l];
    }
    for l in 0..if doubtful { LANES } else { 0 } {
        if totals[l] > 0 && random[l].wrapping_mul(totals[l]) < totals[l].wrapping_neg() % totals[l] {
            high[l] = u32::MAX;
        }
    }
    u32x16::load_array(simd, high)
}

#[inline(always)]
fn sixteen<S: Simd>(simd: S, playout: &Playout, first: u64, poll: &dyn Fn() -> Result<()>) -> Result<[u32; LANES]> {
    let (zero, one, most) = (u32x16::splat(simd, 0), u32x16::splat(simd, 1), u32x16::splat(simd, u32::MAX));
    let seeds: [[u32; 4]; LANES] = std::array::from_fn(|l| playout.generator(first + l as u64));
    let mut generator = [0, 1, 2, 3].map(|word| u32x16::load_array(simd, seeds.map(|seed| seed[word])));
    let mut counts: Vec<u32x16<S>> = playout.rules.start.iter().map(|&count| u32x16::splat(simd, count)).collect();
    // For each move, the turns that it offers.
    let (mut options, mut lengths) = (vec![zero; playout.plays.len()], zero);
    for draws in 1..MAX_DRAWS {
        let mut total = zero;
        for (play, options) in playout.plays.iter().zip(&mut options) {
            *options = if playout.rules.accelerated { most } else { one };
            for &(term, take, fall) in &play.needs {
                if playout.rules.accelerated && fall > 0 {
                    let repeats = counts[term].to_array().map(|count| count.saturating_sub(take) / fall + 1);
                    *options = (*options).min(u32x16::load_array(simd, repeats));
                }
                *options = counts[term].simd_ge(take).select(*options, zero);
            }
            total += *options;
        }
        if total.simd_eq(0).all_true() {
            return Ok(lengths.to_array());
        }
        if !playout.flips.is_empty() {
            let flip = u32x16::load_array(
                simd,
                lengths.to_array().map(|length| playout.flips[length as usize % playout.flips.len()]),
            );
            let (random, mut best) = (flip.simd_eq(RANDOM), most);
            for (play, options) in playout.plays.iter().zip(&options) {
                best = best.min(options.simd_eq(0).select(most, flip ^ play.order));
            }
            for (play, options) in playout.plays.iter().zip(&mut options) {
                *options = (random | best.simd_eq(flip ^ play.order)).select(*options, zero);
            }
            total = random.select(total, total.min(one));
        }
        let mut left = pick(simd, draw(&mut generator), total);
        lengths += left.simd_lt(total).select(one, zero);
        for (play, &options) in playout.plays.iter().zip(&options) {
            // Once past its move, `left` has wrapped round and matches no other.
            let times = left.simd_lt(options).select(left + one, zero);
            left -= options;
            for &(term, change) in &play.changes {
                counts[term] += times * change;
            }
        }
        if draws % (1 << 18) == 0 {
            poll()?;
        }
    }
    Err(too_long())
}
