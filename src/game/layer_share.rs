//! Roughly what share of a game lies in its heaviest layer. This is an estimate for sizing, and no bound.
//!
//! The level of a partition is the sum of its pieces' weights. It adds up many counts, so take it to be Gaussian, with
//! the variance σ² that it truly has. Levels are whole numbers, so the share at the likeliest level is the height of
//! the bell there, 1 / sqrt(2 π σ²), or all of it if that is more than 1.
//!
//! The variance comes from the sums of 1, x and x² over all partitions, where x is the level. Adding a piece of weight
//! w to each turns them into the sums of 1, x + w and x² + 2 w x + w². So they obey the recurrence that counts
//! partitions, with that shift.

use super::partitions::most_partitions;
use super::rules::Rules;

/// The sums of 1, x and x² over some partitions, each taken with its mass.
#[derive(Clone, Copy, Default)]
struct LevelSums {
    mass: f64,
    levels: f64,
    squares: f64,
}

impl LevelSums {
    fn at_level_zero(mass: f64) -> Self {
        Self { mass, ..Self::default() }
    }

    /// Adds the partitions of `other`, each with `w` added to its level.
    fn add_shifted(&mut self, other: Self, w: f64) {
        self.mass += other.mass;
        self.levels = self.levels + other.levels + w * other.mass;
        self.squares = self.squares + other.squares + 2.0 * w * other.levels + w * w * other.mass;
    }

    fn heaviest_share(self) -> f64 {
        let mean = self.levels / self.mass;
        let variance = (self.squares / self.mass - mean.powi(2)).max(0.0);
        (std::f64::consts::TAU * variance).sqrt().recip().min(1.0)
    }
}

/// The share of all mass in the heaviest layer, for the partitions of n into `terms` and a remainder.
///
/// Each of `terms` has one of `weights`. A partition with the remainder r has `mass[r]`, and n is the last r.
pub fn heaviest_layer(terms: &[u64], weights: &[i64], mass: Vec<f64>) -> f64 {
    let mut sums: Vec<LevelSums> = mass.into_iter().map(LevelSums::at_level_zero).collect();
    for (&term, &weight) in terms.iter().zip(weights) {
        for r in term as usize..sums.len() {
            let fewer = sums[r - term as usize];
            sums[r].add_shifted(fewer, weight as f64);
        }
    }
    sums[sums.len() - 1].heaviest_share()
}

/// The share of a complete game's positions in its largest layer. One with far fewer than n takes no table.
pub fn heaviest_layer_of(rules: &Rules) -> f64 {
    // The ones are the remainder. They weigh nothing in a complete game.
    let terms = &rules.terms[1..];
    let weights = &rules.weights[1..];
    if most_partitions(&rules.terms, rules.n) <= rules.n as f64 {
        by_recursion(terms, weights, rules.n).heaviest_share()
    } else {
        heaviest_layer(terms, weights, vec![1.0; rules.n as usize + 1])
    }
}

/// The sums over the partitions of `r` into `terms` and a remainder, each of which it visits.
fn by_recursion(terms: &[u64], weights: &[i64], r: u64) -> LevelSums {
    let Some((&largest, smaller)) = terms.split_last() else { return LevelSums::at_level_zero(1.0) };
    let weight = weights[smaller.len()] as f64;
    let mut sums = LevelSums::default();
    for count in 0..=r / largest {
        sums.add_shifted(by_recursion(smaller, weights, r - count * largest), count as f64 * weight);
    }
    sums
}
