//! Positive numbers with a 16-bit exponent and a 49-bit mantissa, in 64-bit integers.
//!
//! Counts of games leave the range of `f64` near n = 213, their tails sooner, and portable WGSL has no `f64` at all.
//! These cells span 2^-32768 to 2^32767 and use integer arithmetic alone, so `shaders/add_floats.wgsl` gives the same
//! bits. Only positive numbers are added, so every cell has the same small *relative* error, however far out it is.

use super::moments::Survey;
use crate::Result;
use crate::error::refuse;

const BIAS: i64 = 1 << 15;
const ONE: u64 = 1 << 48;
/// Bits below the mantissa during a sum. 256 terms still fit in 64 bits.
const GUARD: u64 = 6;

/// A number up to 1: `mantissa` times 2 to the -64 - `shift`.
#[derive(Clone, Copy)]
pub struct Factor {
    pub mantissa: u64,
    pub shift: u32,
}

impl Factor {
    #[inline(always)]
    pub fn reciprocal(divisor: u32) -> Self {
        let shift = divisor.ilog2();
        let mantissa =
            if divisor.is_power_of_two() { u64::MAX } else { ((1u128 << (64 + shift)) / u128::from(divisor)) as u64 };
        Self { mantissa, shift }
    }
}

/// The mantissa of `cell` on the scale of `largest`.
#[inline(always)]
pub fn aligned(cell: u64, largest: u64) -> u64 {
    ((cell & (ONE - 1) | ONE) << GUARD) >> ((largest >> 48) - (cell >> 48)).min(63)
}

/// The cell of a sum of aligned mantissas, times `factor`.
#[inline(always)]
pub fn packed(sum: u64, largest: u64, factor: Factor) -> u64 {
    let zeros = sum.leading_zeros() & 63;
    let ((a, b), (c, d)) =
        (((sum << zeros) >> 32, (sum << zeros) & 0xffff_ffff), (factor.mantissa >> 32, factor.mantissa & 0xffff_ffff));
    let product = a * c + ((a * d) >> 32) + ((b * c) >> 32);
    let short = !product >> 63;
    let rounded = (((product << short) >> 14) + 1) >> 1;
    // The leading one of the mantissa adds the last 1 to the exponent, and a carry out of it another.
    let exponent = (largest >> 48).wrapping_add(14 - GUARD).wrapping_sub(u64::from(zeros + factor.shift) + short);
    if largest == 0 { 0 } else { (exponent << 48).wrapping_add(rounded) }
}

pub fn add(a: u64, b: u64) -> u64 {
    packed(aligned(a, a.max(b)) + aligned(b, a.max(b)), a.max(b), Factor::reciprocal(1))
}

pub fn reciprocal(divisor: u32) -> u64 {
    let one = (BIAS as u64) << 48;
    packed(aligned(one, one), one, Factor::reciprocal(divisor))
}

/// A cell that is not zero, as a number from 1 to 2 and a power of two.
pub fn unpack(cell: u64) -> (f64, i64) {
    ((cell & (ONE - 1) | ONE) as f64 / ONE as f64, (cell >> 48) as i64 - BIAS)
}

/// A bound on the relative error of every probability, or a refusal if a cell could leave the range.
pub fn relative_error(survey: &Survey, moves: usize) -> Result<f64> {
    let least = f64::from(survey.summary.longest + 1) * f64::from(survey.widest).log2();
    if least.max(survey.summary.log2_weight()) > (BIAS - 200) as f64 {
        refuse!(
            "the weights of these games leave the range 2^-{BIAS} to 2^{BIAS} of --method float; use --method moments"
        );
    }
    // A cell is rounded once, and each of its terms is cut once. A probability is a cell over a sum of cells.
    let each = (1.1 + 2.0 * moves as f64 / 32.0) / (2.0 * ONE as f64);
    Ok(2.0 * (survey.layers + survey.ends + 1) as f64 * each)
}
