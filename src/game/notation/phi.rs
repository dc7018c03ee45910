//! Terms that are powers of φ, the golden ratio, and exact sums of them.
//!
//! Everywhere a term is a `u64`, and larger terms have larger ones. A whole number stands for itself. A power of φ has
//! a *label* from 2^63 up, which no other term reaches, and is written `p` and its exponent: `p0`, `p3`, `p-2`.

use std::ops::RangeInclusive;

/// The exponents that have a label. With one more, the Bergman game would have more moves than the engines take.
pub const EXPONENTS: RangeInclusive<i64> = -52..=14;
/// The largest total that needs no higher power.
pub const LARGEST_N: u64 = 1364;
const FIRST_LABEL: u64 = 1 << 63;

/// The label of φ to the power `exponent`, which is one of [`EXPONENTS`].
pub fn label(exponent: i64) -> u64 {
    FIRST_LABEL + exponent.abs_diff(*EXPONENTS.start())
}

/// `None` for a term that is a whole number.
pub fn exponent(term: u64) -> Option<i64> {
    Some(EXPONENTS.start() + term.checked_sub(FIRST_LABEL)? as i64)
}

/// A term as it is written.
pub fn term_name(term: u64) -> String {
    match exponent(term) {
        Some(exponent) => format!("p{exponent}"),
        None => term.to_string(),
    }
}

/// The label that `word` names: `p-2`, or with `φ` or `phi` for the letter, or with the exponent as in `p_{-2}`.
pub fn parse_label(word: &str) -> Option<u64> {
    let word = word.to_lowercase().replace(['_', '{', '}'], "").replace('−', "-");
    let digits = ["phi", "p", "φ", "ϕ"].into_iter().find_map(|letter| word.strip_prefix(letter))?;
    let exponent = digits.parse().ok()?;
    EXPONENTS.contains(&exponent).then(|| label(exponent))
}

/// The number `ones + phis` φ. Since φ² = 1 + φ, every sum of powers of φ is one of these, in just one way.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct GoldenNumber {
    ones: i128,
    phis: i128,
}

impl GoldenNumber {
    pub fn whole(number: u64) -> Self {
        Self { ones: number.into(), phis: 0 }
    }

    pub fn power(exponent: i64) -> Self {
        let mut power = Self::whole(1);
        for _ in 0..exponent.abs() {
            let Self { ones, phis } = power;
            // Times φ, or times 1 / φ = φ - 1.
            power = if exponent > 0 {
                Self { ones: phis, phis: ones + phis }
            } else {
                Self { ones: phis - ones, phis: ones }
            };
        }
        power
    }

    pub fn plus(self, times: i128, other: Self) -> Self {
        Self { ones: self.ones + times * other.ones, phis: self.phis + times * other.phis }
    }

    /// `None` unless it is one of 0, 1, 2, ...
    pub fn as_whole(self) -> Option<u64> {
        if self.phis == 0 { self.ones.try_into().ok() } else { None }
    }

    /// Exact, as long as its parts are below 2^60.
    pub fn is_at_least(self, other: Self) -> bool {
        // Twice the difference is rational + surd √5. Where the two differ in sign, their squares decide.
        let Self { ones, phis: surd } = self.plus(-1, other);
        let rational = 2 * ones + surd;
        rational * rational.abs() + 5 * surd * surd.abs() >= 0
    }
}
