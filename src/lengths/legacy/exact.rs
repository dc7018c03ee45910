//! Exact counts, from their residues modulo 31-bit primes.
//!
//! A pass of moments tells how many bits the counts need. One prime more than that is used, so a wrong residue makes
//! the Chinese remainder theorem give a number about 2^30 times too large, which is noticed.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::moments::Survey;
use crate::{Error, Result};

/// The most bits that a count can have.
fn bits(survey: &Survey) -> u64 {
    survey.summary.log2_weight() as u64 + 2
}

/// The largest primes below 2^31, as many as the counts need and one to spare.
pub fn primes(survey: &Survey) -> Vec<u32> {
    let is_prime = |p: &u32| (3..=p.isqrt()).step_by(2).all(|divisor| !p.is_multiple_of(divisor));
    let (mut primes, mut covered) = (Vec::new(), 0.0);
    for prime in (3..1u32 << 31).rev().step_by(2).filter(is_prime) {
        primes.push(prime);
        if covered > bits(survey) as f64 {
            break;
        }
        covered += f64::from(prime).log2();
    }
    primes
}

/// The count of each length, from its residue modulo each prime.
pub fn counts(survey: &Survey, primes: &[u32], residues: &[Vec<u64>]) -> Result<Vec<BigUint>> {
    let (mut counts, mut modulus) = (vec![BigUint::ZERO; survey.summary.longest as usize + 1], BigUint::from(1u8));
    for (&prime, residues) in primes.iter().zip(residues) {
        let reduced = |number: &BigUint| (number % prime).to_u64().expect("a residue is small");
        let (inverse, prime) = (reduced(&modulus.modinv(&prime.into()).expect("the primes differ")), u64::from(prime));
        for (count, residue) in counts.iter_mut().zip(residues) {
            *count += &modulus * ((residue + prime - reduced(count)) * inverse % prime);
        }
        modulus *= prime;
    }
    let (weight, exponent) = scaled(&counts.iter().sum());
    if (weight.log2() + exponent as f64 - survey.summary.log2_weight()).abs() < 1e-6 {
        return Ok(counts);
    }
    Err(Error::Mismatch("internal check failed: the exact counts disagree with the spare prime".into()))
}

/// A count as a number from 1 to 2 and a power of two.
pub fn scaled(count: &BigUint) -> (f64, i64) {
    let (bits, cut) = (count.bits(), count.bits().saturating_sub(64));
    let top = (count >> cut).to_f64().expect("64 bits fit a float");
    (top / 2f64.powi((bits - cut) as i32 - 1), bits as i64 - 1)
}
