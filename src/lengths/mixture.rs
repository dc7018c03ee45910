//! A distribution of lengths in brief, and mixtures of such.
//!
//! Let part i have the weight w_i, the mean μ_i and the central moments m2, m3 and m4. Take any *origin* o, and put
//! d = μ_i - o. A length X of the part is o + d + (X - μ_i), and X - μ_i averages 0, so the binomial theorem gives the
//! part's moments about the origin:
//!
//! ```text
//! a1 = d      a2 = m2 + d²      a3 = m3 + 3 d m2 + d³      a4 = m4 + 4 d m3 + 6 d² m2 + d⁴
//! ```
//!
//! Moments about one origin mix linearly: those of the mixture are Σ w_i a_k / Σ w_i. Its mean is o + d with d = a1,
//! and the same theorem, applied to (X - o) - d, leads back to central moments:
//!
//! ```text
//! m2 = a2 - d²      m3 = a3 - 3 d a2 + 2 d³      m4 = a4 - 4 d a3 + 6 d² a2 - 3 d⁴
//! ```
//!
//! These differences would cancel if the origin lay far from the mean, as 0 does. So the origin is the mean of one of
//! the heaviest parts. If that part has the share s of the weight, it alone adds s d² to the variance. Hence
//! d² ≤ m2 / s, and a2 ≤ (1 + 1/s) m2: what is lost depends on s, and not on how long the games are.

use super::weight::{Weight, two_to};

/// A part becomes the origin if its exponent exceeds the origin's by more than this. So of k parts, the origin has a
/// share above 2^-11 / k, and the origin seldom moves.
const OUTWEIGHS: i64 = 10;

/// The total weight of some games, and the moments and range of their lengths.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    pub weight: Weight,
    pub mean: f64,
    /// The central moments. The second is the variance.
    pub m2: f64,
    pub m3: f64,
    pub m4: f64,
    pub shortest: u32,
    pub longest: u32,
}

impl Summary {
    /// Games that all have one length.
    pub fn point(length: u32, weight: Weight) -> Self {
        Self { weight, mean: length.into(), m2: 0.0, m3: 0.0, m4: 0.0, shortest: length, longest: length }
    }

    /// How many lengths lie from the shortest to the longest.
    #[inline(always)]
    pub fn width(&self) -> u32 {
        self.longest - self.shortest + 1
    }
}

/// A sum of summaries in the making.
///
/// Beside it, a caller may mix *averages*: any numbers that are means over the games of each part, such as the
/// probability of an even length. Their weighted `sums` are the caller's to keep.
#[derive(Clone, Copy)]
pub struct Mixture {
    origin: f64,
    /// That of the origin's weight. Weights count in units of 2 to this power.
    exponent: i64,
    /// Σ w_i.
    weight: f64,
    /// Σ w_i a_k, for k from 1 to 4.
    moments: [f64; 4],
    shortest: u32,
    longest: u32,
}

impl Mixture {
    /// Its exponent is so low that the first part outweighs it.
    pub const EMPTY: Self =
        Self { origin: 0.0, exponent: i64::MIN / 2, weight: 0.0, moments: [0.0; 4], shortest: u32::MAX, longest: 0 };

    pub fn is_empty(&self) -> bool {
        self.shortest > self.longest
    }

    /// Adds a part, and its `averages` to the `sums`.
    #[inline(always)]
    pub fn add(&mut self, part: &Summary, averages: &[f64], sums: &mut [f64]) {
        if part.weight.exponent > self.exponent + OUTWEIGHS {
            self.move_origin_to(part, sums);
        }
        let weight = self.include(part);
        for (sum, average) in sums.iter_mut().zip(averages) {
            *sum += weight * average;
        }
    }

    /// Starts again about the mean of `part`, with all that came before as a single part.
    #[inline(always)]
    fn move_origin_to(&mut self, part: &Summary, sums: &mut [f64]) {
        let before = std::mem::replace(self, Self { origin: part.mean, exponent: part.weight.exponent, ..Self::EMPTY });
        if before.is_empty() {
            return;
        }
        self.include(&before.unnormalised());
        for sum in sums {
            *sum *= two_to(before.exponent - self.exponent);
        }
    }

    /// Returns the part's weight in the mixture's units.
    #[inline(always)]
    fn include(&mut self, part: &Summary) -> f64 {
        let Summary { m2, m3, m4, .. } = *part;
        let d = part.mean - self.origin;
        let a2 = m2 + d * d;
        let a3 = m3 + d * (3.0 * m2 + d * d);
        let a4 = m4 + d * (4.0 * m3 + d * (6.0 * m2 + d * d));
        let moments = [d, a2, a3, a4];

        let weight = part.weight.mantissa * two_to(part.weight.exponent - self.exponent);
        self.weight += weight;
        self.moments = std::array::from_fn(|k| self.moments[k] + weight * moments[k]);
        self.shortest = self.shortest.min(part.shortest);
        self.longest = self.longest.max(part.longest);
        weight
    }

    /// The summary so far, but with a mantissa that may exceed 2.
    #[inline(always)]
    fn unnormalised(&self) -> Summary {
        let scale = self.weight.recip();
        let [d, a2, a3, a4] = self.moments.map(|moment| moment * scale);
        Summary {
            weight: Weight { mantissa: self.weight, exponent: self.exponent },
            mean: self.origin + d,
            m2: a2 - d * d,
            m3: a3 - d * (3.0 * a2 - 2.0 * d * d),
            m4: a4 - d * (4.0 * a3 - d * (6.0 * a2 - 3.0 * d * d)),
            shortest: self.shortest,
            longest: self.longest,
        }
    }

    /// The summary of a mixture that is not empty. The `sums` become its averages.
    pub fn finish(&self, sums: &mut [f64]) -> Summary {
        self.pass_on(sums, 1, 0)
    }

    /// As [`Mixture::finish`], with the weight divided by `divisor`, and every game longer by `turns`.
    #[inline(always)]
    pub fn pass_on(&self, sums: &mut [f64], divisor: u32, turns: u32) -> Summary {
        for sum in sums {
            *sum *= self.weight.recip();
        }
        let summary = self.unnormalised();
        Summary {
            weight: Weight::new(self.weight / f64::from(divisor), self.exponent),
            mean: summary.mean + f64::from(turns),
            shortest: summary.shortest + turns,
            longest: summary.longest + turns,
            ..summary
        }
    }
}
