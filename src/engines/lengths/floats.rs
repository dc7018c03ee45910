//! Positive numbers with a 16-bit exponent and a 49-bit mantissa, in 64-bit integers.
//!
//! Counts of games leave the range of `f64` near n = 213, their tails sooner, and portable WGSL has no `f64` at all.
//! A *cell* holds a biased exponent e above 48 bits of fraction f, and stands for (1 + f / 2^48) · 2^(e - `BIAS`); the
//! cell 0 stands for 0. Cells therefore compare as integers. They are computed by integer arithmetic alone, so
//! `shaders/lengths/add_floats.wgsl` gives the same bits.
//!
//! There is one operation: sum k cells, and divide by a whole number. [`aligned`] brings each term to the scale of the
//! largest, and [`packed`] divides and rounds their sum.
//!
//! # The error of one operation
//!
//! Let u = 2^-49, and let the game have m moves, so that k ≤ 2m ≤ 256. All errors are relative.
//!
//! 1. *Aligning.* The largest term becomes an integer from 2^54 to 2^55, exactly. Each of the others is cut to an
//!    integer, and loses less than 1. The sum is below 256 · 2^55 = 2^63, and its error below (k - 1) 2^-54, which is
//!    (k - 1) u / 32.
//! 2. *Dividing.* The sum is shifted up to at least 2^63, and multiplied by a [`Reciprocal`], whose mantissa is at
//!    least 2^63 + 2^31 and short by at most 1. The top half of the product exceeds 2^62 + 2^30. Three parts are left
//!    out of it, each below 1. Together that is below 2^-63 + 3 · 2^-62 < u / 2048.
//! 3. *Rounding* to the nearest number of 49 bits costs at most u.
//!
//! The first two only lower the result, so one operation errs by less than ε = (1 + (2m - 1) / 32 + 1 / 2048) u. This
//! also covers [`add`], whose k is 2, if there is a move at all; if there is none, nothing is ever rounded.
//!
//! # The error of a probability
//!
//! 4. Nothing is subtracted. So if all terms of a sum lie within some factor of their true values, the sum does too,
//!    and errors compound only *along* a game, however many games there are.
//! 5. A game has one node for each of its at most L positions. Then it goes into the histogram, whose cells take one
//!    [`add`] for each of the E ends. With N = L + E, every cell of the histogram is within (1 ± ε)^N of the truth.
//! 6. So is the exact sum of these cells. It is taken in `f64`, which holds a cell exactly. There are at most L
//!    lengths, so fewer than L additions and then one division, each with an error of 2^-53 = u / 16.
//! 7. Hence the logarithm of a probability is off by at most x = 2Nε + Lu / 16 ≤ 2N (ε + u / 32), up to terms in Nε².
//!    The error itself is e^x - 1 < 1.01 x, as long as x < 0.019, which is so for any N below 2^38.
//! 8. Lastly, 1.01 (ε + u / 32) = 1.01 (1 + 1 / 2048 + m / 16) u < (1.1 + m / 16) u, because m ≤ 128.
//!
//! So every probability has a relative error below 2N (1.1 + m / 16) u. [`relative_error`] gives this with N + 1 for N.
//! The proof needs all cells within their range, which that function checks first.

use fearless_simd::prelude::*;
use fearless_simd::{u32x16, u64x8};

use super::mixture::Weight;
use super::survey::Survey;
use crate::error::{Result, refuse};
use crate::game::MAX_MOVES;

const FRACTION_BITS: u32 = 48;
/// The leading one of a mantissa, which a cell leaves out.
const LEADING_ONE: u64 = 1 << FRACTION_BITS;
const BIAS: i64 = 1 << 15;
/// Bits below the mantissa during a sum.
const GUARD_BITS: u32 = 6;
/// The leading zeros of the largest aligned term.
const ALIGNED_ZEROS: u32 = 63 - FRACTION_BITS - GUARD_BITS;
/// The bits of a 64-bit number that lie below its top 49.
const ROUNDED_BITS: u32 = 63 - FRACTION_BITS;
/// Exponents stay this far inside their range. More than 54 makes [`aligned`] shift all of the cell 0 away.
const EXPONENT_MARGIN: i64 = 200;
const _: () = assert!(MAX_MOVES <= 128, "steps 1 and 8 of the proof rest on this");

/// One over a whole number, rounded down: `mantissa` · 2^(-64 - `shift`).
#[derive(Clone, Copy)]
pub struct Reciprocal {
    pub mantissa: u64,
    pub shift: u32,
}

impl Reciprocal {
    #[inline(always)]
    pub fn of(divisor: u32) -> Self {
        let shift = divisor.ilog2();
        if divisor.is_power_of_two() {
            // The true mantissa is 2^64, which does not fit.
            return Self { mantissa: u64::MAX, shift };
        }
        Self { mantissa: ((1u128 << (64 + shift)) / u128::from(divisor)) as u64, shift }
    }
}

#[inline(always)]
fn biased_exponent(cell: u64) -> u64 {
    cell >> FRACTION_BITS
}

#[inline(always)]
fn mantissa(cell: u64) -> u64 {
    cell & (LEADING_ONE - 1) | LEADING_ONE
}

/// The mantissa of `cell` on the scale of `largest`, with guard bits.
#[inline(always)]
fn aligned(cell: u64, largest: u64) -> u64 {
    let gap = biased_exponent(largest) - biased_exponent(cell);
    (mantissa(cell) << GUARD_BITS) >> gap.min(63)
}

/// In each lane, a cell with the larger of two exponents, which is 0 only if both cells are. Nothing else of the
/// `largest` is ever used, so it is enough to compare halves, and AVX2 can do that in one step.
#[inline(always)]
pub fn larger_lanes<S: Simd>(left: u64x8<S>, right: u64x8<S>) -> u64x8<S> {
    halves(left).max(halves(right)).bitcast()
}

#[inline(always)]
fn halves<S: Simd>(lanes: u64x8<S>) -> u32x16<S> {
    lanes.bitcast()
}

/// [`aligned`] in each lane.
#[inline(always)]
pub fn aligned_lanes<S: Simd>(cells: u64x8<S>, largest: u64x8<S>) -> u64x8<S> {
    let gaps = (largest >> FRACTION_BITS) - (cells >> FRACTION_BITS);
    let mantissas = cells & (LEADING_ONE - 1) | LEADING_ONE;
    let shifts: u64x8<S> = halves(gaps).min(63).bitcast();
    (mantissas << GUARD_BITS) >> shifts
}

/// The leading zeros of a number from 2^12 on. AVX2 cannot count them in a vector, but it can read off the exponent of
/// an `f64`.
#[inline(always)]
fn leading_zeros(number: u64) -> u64 {
    /// From here to its double, an `f64` steps by 1. So its fraction is simply what it has beyond this.
    const STEPS_BY_ONE: f64 = (1u64 << 52) as f64;
    /// The biased exponent of 2^51, which is the top 52 bits of a number with no leading zero.
    const WITH_NO_ZERO: u64 = 1023 + 51;
    let top_bits = f64::from_bits(STEPS_BY_ONE.to_bits() | number >> 12) - STEPS_BY_ONE;
    WITH_NO_ZERO - (top_bits.to_bits() >> 52)
}

/// The top 64 bits of a product, short by less than 3. Products of halves vectorise, and WGSL has no others.
#[inline(always)]
fn top_of_product(left: u64, right: u64) -> u64 {
    let high = |number: u64| number >> 32;
    let low = |number: u64| number & 0xffff_ffff;
    high(left) * high(right) + high(high(left) * low(right)) + high(low(left) * high(right))
}

/// The cell of a `sum` of terms aligned to `largest`, times `factor`.
///
/// It has no branch, so that loops over it vectorise. Where `largest` is 0, the steps wrap and their result is dropped.
#[inline(always)]
pub fn packed(sum: u64, largest: u64, factor: Reciprocal) -> u64 {
    let zeros = leading_zeros(sum) & 63;
    let product = top_of_product(sum << zeros, factor.mantissa);
    let product_zeros = !product >> 63;
    let rounded = (((product << product_zeros) >> (ROUNDED_BITS - 1)) + 1) >> 1;
    // This is 1 too low. The leading one of `rounded` adds that 1, and a carry out of the rounding adds another.
    let exponent = biased_exponent(largest)
        .wrapping_add(u64::from(ALIGNED_ZEROS - 1))
        .wrapping_sub(zeros + u64::from(factor.shift) + product_zeros);
    if largest == 0 { 0 } else { (exponent << FRACTION_BITS).wrapping_add(rounded) }
}

/// The one operation: the sum of `cells`, times `factor`.
pub fn sum(cells: impl Iterator<Item = u64> + Clone, factor: Reciprocal) -> u64 {
    let largest = cells.clone().max().unwrap_or(0);
    packed(cells.map(|cell| aligned(cell, largest)).sum(), largest, factor)
}

pub fn add(left: u64, right: u64) -> u64 {
    sum([left, right].into_iter(), Reciprocal::of(1))
}

/// The cell of 1 / `divisor`.
pub fn one_over(divisor: u32) -> u64 {
    let one = (BIAS as u64) << FRACTION_BITS;
    packed(aligned(one, one), one, Reciprocal::of(divisor))
}

/// The exact value of a cell that is not 0.
pub fn weight(cell: u64) -> Weight {
    Weight { mantissa: mantissa(cell) as f64 / LEADING_ONE as f64, exponent: biased_exponent(cell) as i64 - BIAS }
}

/// A bound on the relative error of every probability, or a refusal if a cell could leave the range.
pub fn relative_error(survey: &Survey, moves: usize) -> Result<f64> {
    assert!(moves <= MAX_MOVES, "the sum of a node's terms fits 64 bits");
    // A cell that is not 0 holds a whole way in, which was divided once at each of its positions.
    let bits_below_one = survey.longest_chain as f64 * f64::from(survey.largest_divisor).log2();
    // All that passes through a node reaches the ends, so no cell outweighs the complete games.
    let bits_above_one = survey.summary.weight.log2();
    if bits_below_one.max(bits_above_one) > (BIAS - EXPONENT_MARGIN) as f64 {
        refuse!(
            "the weights of these games leave the range 2^-{BIAS} to 2^{BIAS} of `method = float`; \
             use `method = moments`"
        );
    }
    let u = 0.5 / LEADING_ONE as f64;
    let per_operation = (1.1 + moves as f64 / 16.0) * u;
    let operations = survey.longest_chain + survey.ends + 1;
    Ok(2.0 * operations as f64 * per_operation)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn floats_keep_weights_far_outside_the_range_of_f64() {
        let tiny = (0..2000).fold(one_over(1), |cell, _| packed(aligned(cell, cell), cell, Reciprocal::of(3)));
        assert!((weight(tiny).log2() + 2000.0 * 3f64.log2()).abs() <= 1e-10);
        let huge = (0..5000).fold(one_over(1), |cell, _| add(cell, cell));
        assert_eq!(weight(huge), Weight { mantissa: 1.0, exponent: 5000 });
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn leading_zeros_are_those_of_the_integer(bits in any::<u64>(), zeros in 0..52u64) {
            for number in [bits | 1 << 63, 1 << 63, u64::MAX] {
                assert_eq!(leading_zeros(number >> zeros), zeros);
            }
        }

        /// Steps 1 to 3 of the proof, against exact integers.
        #[test]
        fn one_operation_errs_by_less_than_epsilon(
            terms in proptest::collection::vec((40..100u64, 0..LEADING_ONE), 1..=2 * MAX_MOVES),
            divisor in prop_oneof![1..20u32, 1..=u32::MAX],
        ) {
            let cell_of = |&(exponent, fraction): &(u64, u64)| (BIAS as u64 + exponent) << FRACTION_BITS | fraction;
            let value = |cell: u64| ethnum::U256::from(mantissa(cell)) << (biased_exponent(cell) - BIAS as u64);
            let cells: Vec<u64> = terms.iter().map(cell_of).collect();
            let largest = *cells.iter().max().unwrap();
            let sum = cells.iter().map(|&cell| aligned(cell, largest)).sum();

            let found = value(packed(sum, largest, Reciprocal::of(divisor))) * u128::from(divisor);
            let expected: ethnum::U256 = cells.iter().map(|&cell| value(cell)).sum();
            let error = found.abs_diff(expected).as_f64() / expected.as_f64();
            let epsilon = (1.0 + (cells.len() - 1) as f64 / 32.0 + 1.0 / 2048.0) * 2f64.powi(-49);
            assert!(error < epsilon, "{error} exceeds {epsilon}");
        }
    }
}
