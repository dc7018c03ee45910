//! A distribution of lengths in brief, and mixtures of such.
//!
//! A summary holds *central* moments. A mixture sums its parts' moments about the mean of one of its heaviest parts,
//! which is near its own, so no large powers are ever subtracted.

/// A part heavier than the origin's by this many powers of two becomes the origin.
const OUTWEIGHS: i64 = 10;

/// Its total weight is `weight` times 2 to the `exponent`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    weight: f64,
    exponent: i64,
    pub mean: f64,
    /// The second, third and fourth central moments.
    pub central: [f64; 3],
    pub shortest: u32,
    pub longest: u32,
}

/// 2 to a `power` of at most 1023; 0 if that is too small.
#[inline(always)]
fn two_to(power: i64) -> f64 {
    f64::from_bits(((1023 + power).max(0) as u64) << 52)
}

impl Summary {
    /// One length, of weight `weight` times 2 to the `exponent`.
    pub fn point(length: u32, weight: f64, exponent: i64) -> Self {
        Self { weight, exponent, mean: length.into(), central: [0.0; 3], shortest: length, longest: length }
            .passed_on(1, 0)
    }

    pub fn log2_weight(&self) -> f64 {
        self.weight.log2() + self.exponent as f64
    }

    /// Its probability within `whole`.
    pub fn share_of(&self, whole: &Self) -> f64 {
        self.weight / whole.weight * two_to(self.exponent - whole.exponent)
    }

    /// Divides the weight, brings it back between 1 and 2, and adds `turns` to every length.
    #[inline(always)]
    pub fn passed_on(self, divisor: u32, turns: u32) -> Self {
        let bits = (self.weight / f64::from(divisor)).to_bits();
        Self {
            weight: f64::from_bits(bits & ((1 << 52) - 1) | 1023 << 52),
            exponent: self.exponent + (bits >> 52) as i64 - 1023,
            mean: self.mean + f64::from(turns),
            central: self.central,
            shortest: self.shortest + turns,
            longest: self.longest + turns,
        }
    }
}

/// A sum of summaries in the making. Beside it, a caller may sum *extras*: any averages over each part.
#[derive(Clone, Copy)]
pub struct Mixture {
    origin: f64,
    exponent: i64,
    /// The weight, in units of 2 to the `exponent`, and the weighted powers 1 to 4 of the length less the origin.
    weight: f64,
    powers: [f64; 4],
    shortest: u32,
    longest: u32,
}

impl Mixture {
    pub const EMPTY: Self =
        Self { origin: 0.0, exponent: i64::MIN / 2, weight: 0.0, powers: [0.0; 4], shortest: u32::MAX, longest: 0 };

    pub fn is_empty(&self) -> bool {
        self.shortest > self.longest
    }

    #[inline(always)]
    pub fn add(&mut self, part: &Summary, sums: &mut [f64], extras: &[f64]) {
        if part.exponent > self.exponent + OUTWEIGHS {
            let before = std::mem::replace(self, Self { origin: part.mean, exponent: part.exponent, ..Self::EMPTY });
            if !before.is_empty() {
                self.include(&before.summary());
                sums.iter_mut().for_each(|sum| *sum *= two_to(before.exponent - self.exponent));
            }
        }
        let weight = self.include(part);
        sums.iter_mut().zip(extras).for_each(|(sum, extra)| *sum += weight * extra);
    }

    #[inline(always)]
    fn include(&mut self, part: &Summary) -> f64 {
        let (weight, d, [m2, m3, m4]) =
            (part.weight * two_to(part.exponent - self.exponent), part.mean - self.origin, part.central);
        let powers = [d, m2 + d * d, m3 + d * (3.0 * m2 + d * d), m4 + d * (4.0 * m3 + d * (6.0 * m2 + d * d))];
        self.weight += weight;
        self.powers = std::array::from_fn(|i| self.powers[i] + weight * powers[i]);
        (self.shortest, self.longest) = (self.shortest.min(part.shortest), self.longest.max(part.longest));
        weight
    }

    #[inline(always)]
    fn summary(&self) -> Summary {
        let scale = self.weight.recip();
        let [d, a2, a3, a4] = self.powers.map(|power| power * scale);
        let central =
            [a2 - d * d, a3 - d * (3.0 * a2 - 2.0 * d * d), a4 - d * (4.0 * a3 - d * (6.0 * a2 - 3.0 * d * d))];
        Summary {
            weight: self.weight,
            exponent: self.exponent,
            mean: self.origin + d,
            central,
            shortest: self.shortest,
            longest: self.longest,
        }
    }

    /// The summary of a mixture that is not empty, passed on; `sums` become averages.
    #[inline(always)]
    pub fn finish(&self, sums: &mut [f64], divisor: u32, turns: u32) -> Summary {
        sums.iter_mut().for_each(|sum| *sum *= self.weight.recip());
        self.summary().passed_on(divisor, turns)
    }
}
