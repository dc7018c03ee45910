//! A positive number whose size may be far outside the range of an `f64`.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// An `f64` has this many bits of fraction, and above them its exponent plus the bias.
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const BIAS: i64 = 1023;
/// How far the logarithm of a survey's weight may be off. Its own error is about 2^-53 for each edge of a game.
const LOG2_TOLERANCE: f64 = 1e-6;

/// `mantissa` · 2^`exponent`, with the mantissa from 1 to 2.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Weight {
    pub mantissa: f64,
    pub exponent: i64,
}

impl Weight {
    pub const ONE: Self = Self { mantissa: 1.0, exponent: 0 };

    /// Exactly `value` · 2^`exponent`, for a positive normal `value`.
    #[inline(always)]
    pub fn new(value: f64, exponent: i64) -> Self {
        let bits = value.to_bits();
        let fraction = bits & ((1 << FRACTION_BITS) - 1);
        Self {
            mantissa: f64::from_bits(1f64.to_bits() | fraction),
            exponent: exponent + (bits >> FRACTION_BITS) as i64 - BIAS,
        }
    }

    /// A positive count, rounded from its top 64 bits.
    pub fn of_count(count: &BigUint) -> Self {
        let dropped_bits = count.bits().saturating_sub(64);
        let top = (count >> dropped_bits).to_f64().expect("64 bits fit a float");
        Self::new(top, dropped_bits as i64)
    }

    pub fn log2(self) -> f64 {
        self.mantissa.log2() + self.exponent as f64
    }

    /// Whether it is what a survey has found, but for rounding.
    pub fn is_about(self, surveyed: Self) -> bool {
        (self.log2() - surveyed.log2()).abs() < LOG2_TOLERANCE
    }

    /// Its ratio to a `whole` that is not much smaller; 0 or subnormal if that is too small for an `f64`.
    pub fn share_of(self, whole: Self) -> f64 {
        self.mantissa / whole.mantissa * two_to(self.exponent - whole.exponent)
    }
}

/// 2 to a `power` of at most 1023; 0 if that is no normal `f64`.
#[inline(always)]
pub fn two_to(power: i64) -> f64 {
    f64::from_bits(((BIAS + power).max(0) as u64) << FRACTION_BITS)
}
