//! Exact counts, from their residues modulo 31-bit primes.
//!
//! The survey gives the number of games W to many digits, so every count is below 2^b with b = ⌊log2 W⌋ + 2; one of
//! the 2 allows for a W that was rounded down across a power of two. Primes whose product exceeds 2^b determine the
//! counts by the Chinese remainder theorem. That takes about b / 31 of them.
//!
//! One *spare* prime is added, so that a wrong residue is noticed. Let M be the product of all the primes, which lie
//! between 2^30 and 2^31. For any one of them, M / p > 2^b / 2, which is W or more. If a residue modulo p is wrong, the
//! count comes out right modulo M / p but not modulo M, and so too large by at least M / p. The sum of the counts is
//! then at least twice W, and it is compared with W.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::mixture::Summary;
use super::weight::Weight;
use crate::error::{Error, Result};

/// Primes lie below this, so that the sum of two residues fits 32 bits.
const PRIME_LIMIT: u32 = 1 << 31;

/// The largest primes there are, falling: as many as the counts of these `games` need, and the spare.
pub fn primes_for(games: &Summary) -> Vec<u32> {
    let bits = games.weight.log2() as u64 + 2;
    let mut primes = Vec::new();
    let mut covered_bits = 0.0;
    for prime in (3..PRIME_LIMIT).rev().step_by(2).filter(|&odd| is_prime(odd)) {
        primes.push(prime);
        let is_spare = covered_bits > bits as f64;
        if is_spare {
            break;
        }
        covered_bits += f64::from(prime).log2();
    }
    primes
}

fn is_prime(odd: u32) -> bool {
    (3..=odd.isqrt()).step_by(2).all(|divisor| !odd.is_multiple_of(divisor))
}

/// The count of each length from 0 to the longest, from the `residues` by prime and length.
pub fn counts(games: &Summary, primes: &[u32], residues: &[Vec<u64>]) -> Result<Vec<BigUint>> {
    let mut counts = vec![BigUint::ZERO; games.longest as usize + 1];
    // The counts are right modulo this, and below it. Adding a multiple of it makes them right modulo one more prime.
    let mut modulus = BigUint::from(1u8);
    for (&prime, residues) in primes.iter().zip(residues) {
        let reduced = |number: &BigUint| (number % prime).to_u64().expect("a residue is small");
        let inverse = reduced(&modulus.modinv(&prime.into()).expect("the primes differ"));
        let prime = u64::from(prime);
        for (count, residue) in counts.iter_mut().zip(residues) {
            // Below 2^32, and the inverse is below 2^31.
            let shortfall = residue + prime - reduced(count);
            *count += &modulus * (shortfall * inverse % prime);
        }
        modulus *= prime;
    }
    if Weight::of_count(&counts.iter().sum()).is_about(games.weight) {
        Ok(counts)
    } else {
        Err(Error::Mismatch("internal check failed: the exact counts disagree with the spare prime".into()))
    }
}
