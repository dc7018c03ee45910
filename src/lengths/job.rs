//! Runs a method to its end.

use super::options::{Measure, Method};
use super::statistics::Lengths;
use crate::cluster::Peers;
use crate::error::Result;
use crate::game::Rules;
use crate::gpu::Gpu;
use crate::run::Run;
use crate::store::Checkpoint;

/// One distribution of lengths to be found.
#[derive(Clone, Copy)]
pub struct LengthsJob<'a> {
    pub rules: &'a Rules,
    /// The modulus of [`Lengths::modulo_seats`].
    pub seats: usize,
    pub measure: Measure,
    pub method: Method,
    pub gpu: Option<&'a Gpu>,
    /// Only [`Method::Exact`] can be shared among several.
    pub peers: &'a dyn Peers,
    pub checkpoint: Option<&'a Checkpoint>,
    /// The name of this job's result in the checkpoint.
    pub key: &'a str,
}

/// Searches every position. Call it inside the thread pool, and on all ranks together.
pub fn find(job: &LengthsJob, run: &Run) -> Result<Lengths> {
    use super::legacy::bands::{Cells, PassSize, pass};
    use super::legacy::{exact, float, moments};
    use super::weight::Weight;

    let LengthsJob { rules, seats, measure, method, gpu, .. } = *job;
    let stream = crate::layers::Stream::new(rules, gpu.filter(|_| method == Method::Moments))?;
    let survey = moments::survey(rules, stream, measure, seats, run)?;
    let size = PassSize::of(&survey);
    match method {
        Method::Moments => {
            let moments::Survey { summary, residues, .. } = survey;
            let super::legacy::summary::Summary { mean, central: [m2, m3, m4], shortest, longest, .. } = summary;
            let summary = super::mixture::Summary { weight: Weight::ONE, mean, m2, m3, m4, shortest, longest };
            Ok(Lengths::from_summary(&summary, residues))
        }
        Method::Exact => {
            let primes = exact::primes(&survey);
            let mut residues = Vec::new();
            for prime in primes.chunks(1) {
                residues.extend(pass(rules, measure, Cells::Residues(prime), size, gpu, "primes", run)?);
            }
            let counts = (0..).zip(exact::counts(&survey, &primes, &residues)?);
            Ok(Lengths::from_counts(counts.filter(|(_, count)| count.bits() > 0).collect(), seats))
        }
        Method::Float => {
            let relative_error = Some(float::relative_error(&survey, rules.moves.len())?);
            let cells = pass(rules, measure, Cells::Floats, size, gpu, "adding", run)?.swap_remove(0);
            let weight = |(mantissa, exponent)| Weight { mantissa, exponent };
            let cells = (0..).zip(cells).filter(|&(_, cell)| cell != 0);
            let weights = cells.map(|(length, cell)| (length, weight(float::unpack(cell)))).collect();
            Ok(Lengths { relative_error, ..Lengths::from_weights(&weights, seats) })
        }
    }
}
