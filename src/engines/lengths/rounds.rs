//! The rounds of primes: every rank makes one pass with primes of its own, and then all ranks pool the residues.
//!
//! A round is the unit of a checkpoint. The primes depend on the game alone, and are done in order. So a run may be
//! resumed with other memory, another device or another number of ranks.
//!
//! # From residues to counts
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
use serde::{Deserialize, Serialize};

use super::mixture::{Summary, Weight};
use super::pass::{CellKind, Passes};
use crate::cluster::{Peers, end_together};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::run::Run;
use crate::store::Checkpoint;

/// Primes lie below this, so that the sum of two residues fits 32 bits.
const PRIME_LIMIT: u32 = 1 << 31;

/// The primes that are done. A checkpoint stores these fields by name.
#[derive(Default, Serialize, Deserialize)]
struct SavedRounds {
    primes: Vec<u32>,
    /// By prime and length.
    residues: Vec<Vec<u64>>,
    /// The devices that found the residues. Versions 1 and 2 have none.
    #[serde(default)]
    devices: Option<Vec<Device>>,
}

pub struct PrimeRounds<'a> {
    pub passes: Passes<'a>,
    pub primes: &'a [u32],
    /// The most primes in one pass of this rank.
    pub channels: usize,
    /// One more than the length of the longest game.
    pub lengths: usize,
    pub peers: &'a dyn Peers,
    pub checkpoint: Option<&'a Checkpoint>,
    /// The name of the job's result in the checkpoint.
    pub key: &'a str,
}

impl PrimeRounds<'_> {
    /// The number of games modulo each prime, by prime and length.
    pub fn residues(&mut self, run: &Run) -> Result<Vec<Vec<u64>>> {
        // All ranks must cut the rounds alike.
        let channels = self.peers.gather(self.channels as u64).into_iter().min().unwrap_or(1) as usize;
        let mut done = self.resume(run)?;
        let resumed_primes = done.primes.len();
        while done.primes.len() < self.primes.len() {
            let outcome = self.next_round(&mut done, channels, run);
            if let Some(checkpoint) = self.checkpoint
                && done.primes.len() > resumed_primes
                && (outcome.is_err() || checkpoint.due(0.0))
            {
                let saved = checkpoint.timed(|| checkpoint.save(&self.state_name(), &done));
                checkpoint.tolerate(saved, run.observer)?;
            }
            outcome?;
        }
        Ok(done.residues)
    }

    /// Empties the checkpoint of residues that have proved wrong, so that the next attempt begins afresh.
    pub fn discard(&self, run: &Run) -> Result<()> {
        if let Some(checkpoint) = self.checkpoint {
            checkpoint.tolerate(checkpoint.save(&self.state_name(), &SavedRounds::default()), run.observer)?;
        }
        Ok(())
    }

    fn state_name(&self) -> String {
        format!("{}.exact", self.key)
    }

    fn resume(&self, run: &Run) -> Result<SavedRounds> {
        let Some(checkpoint) = self.checkpoint else { return Ok(SavedRounds::default()) };
        let saved: SavedRounds = checkpoint.load(&self.state_name())?.unwrap_or_default();
        if saved.primes.is_empty() || !self.primes.starts_with(&saved.primes) {
            return Ok(SavedRounds::default());
        }
        let n = self.passes.game.rules.n;
        run.observer.note(&format!("resuming n = {n} after {} of {} primes", saved.primes.len(), self.primes.len()));
        run.credit(saved.devices.as_deref());
        Ok(saved)
    }

    /// Adds a round to `done`, or leaves it as it is and fails.
    fn next_round(&mut self, done: &mut SavedRounds, channels: usize, run: &Run) -> Result<()> {
        let first = done.primes.len();
        let left = self.primes.len() - first;
        let ranks = self.peers.ranks();
        // As few rounds as memory allows, and these evenly filled.
        let rounds_left = left.div_ceil(channels * ranks);
        let per_rank = left.div_ceil(rounds_left * ranks);
        let round = &self.primes[first..][..left.min(per_rank * ranks)];

        let stage = format!("primes {} to {} of {}", first + 1, first + round.len(), self.primes.len());
        let own = match round.chunks(per_rank).nth(self.peers.rank()) {
            Some(primes) => self.passes.histograms(CellKind::Residues(primes), &stage, run),
            None => Ok(Vec::new()),
        };
        let own = end_together(self.peers, run, own)?;

        // Each rank fills its own rows, so the sum over all ranks has every row.
        let mut pooled = vec![0; round.len() * self.lengths];
        let own_rows = pooled.chunks_mut(self.lengths).skip(self.peers.rank() * per_rank);
        for (row, histogram) in own_rows.zip(own) {
            row.copy_from_slice(&histogram);
        }
        self.peers.sum(&mut pooled);
        done.devices = run.devices();
        done.primes.extend(round);
        done.residues.extend(pooled.chunks(self.lengths).map(<[u64]>::to_vec));
        Ok(())
    }
}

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
