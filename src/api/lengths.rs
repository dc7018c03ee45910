//! How long games last.

use std::time::Instant;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::distribution::Weighted;
use super::gain::Work;
use super::route::{Route, known_positions};
use super::solver::measured;
use crate::error::refuse;
use crate::game::Rules;
use crate::gpu::Gpu;
use crate::layers::{Extent, Stream};
use crate::lengths::bands::{Cells, PassSize, pass};
use crate::lengths::moments::{self, Survey};
use crate::lengths::{LIST_BYTES, exact, float, slots, width};
use crate::reference::Reference;
use crate::run::Need;
use crate::run::Run;
use crate::{Distribution, Engine, Error, Measure, Request, Result, Solver};

/// Primes in one pass on the CPU. More would share the planning further, and be lost together in a crash.
const CPU_CHANNELS: f64 = 8.0;
/// A pass of fewer bytes than this takes more primes all the same.
const SMALL_PASS: f64 = 64e6;

/// What is computed of a distribution of lengths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The number of games of each length. Only for [`Measure::Games`].
    Exact,
    /// The probability of each length, with a stated relative error.
    Float,
    /// No histogram, which reaches larger n.
    Moments,
}

/// The passes of an exact histogram that are done: by prime, the residue of each length.
#[derive(Default, Serialize, Deserialize)]
struct State {
    primes: Vec<u32>,
    residues: Vec<Vec<u64>>,
}

/// The least that `method` can run in.
pub(super) fn need(request: &Request, rules: &Rules, extent: &Extent, method: Method) -> Need {
    let nodes = (extent.window + extent.layer) * width(rules) as f64;
    let survey = nodes * moments::node_bytes(request.seating.seats().len()) as f64;
    let size = PassSize::guess(rules, extent);
    match method {
        Method::Moments => Need { host: survey, kernel: extent.kernel_bytes },
        _ => Need { host: size.fixed + survey, kernel: size.channel(1 + usize::from(method == Method::Float)) },
    }
}

impl Solver {
    /// Finds the distribution of the lengths of all complete games, by searching every position.
    pub fn lengths(&self, request: &Request, measure: Measure, method: Method) -> Result<Distribution> {
        if (measure, method) == (Measure::Random, Method::Exact) {
            refuse!("the random measure has no exact method; use --method float or --method moments");
        }
        let rules = &request.rules()?;
        let gpu = self.admit_lengths(request, rules, method)?;
        let (began, run) = (Instant::now(), &self.run(gpu));
        self.pool.install(|| {
            let counted = |counts: Vec<(u32, BigUint)>| {
                let games = counts.iter().map(|(_, count)| count).sum::<BigUint>().to_string();
                let weights =
                    counts.iter().map(|(length, count)| (*length, exact::scaled(count), Some(count.to_string())));
                Distribution {
                    games: Some(games),
                    ..Distribution::from_histogram(request, weights.collect(), measured(began, run, gpu))
                }
            };
            if request.engine == Engine::Reference {
                return Ok(counted(Reference::explore(rules, run)?.games(run)?.into_iter().collect()));
            }
            let stream = Stream::new(rules, gpu.filter(|_| method == Method::Moments))?;
            let survey = self.together(moments::survey(rules, stream, measure, request.seating.seats().len(), run))?;
            match method {
                Method::Moments => {
                    Ok(Distribution::new(request, &survey.summary, &survey.residues, measured(began, run, gpu)))
                }
                Method::Exact => Ok(counted(self.exact(request, rules, &survey, gpu, run)?)),
                Method::Float => {
                    let (relative_error, size) =
                        (Some(float::relative_error(&survey, rules.moves.len())?), PassSize::of(&survey));
                    channels(&survey, 2, gpu, run)?;
                    let cells = pass(rules, measure, Cells::Floats, size, gpu, "adding", run)?.swap_remove(0);
                    let weights: Vec<Weighted> = (0..)
                        .zip(cells)
                        .filter(|&(_, cell)| cell != 0)
                        .map(|(length, cell)| (length, float::unpack(cell), None))
                        .collect();
                    let found = Distribution {
                        relative_error,
                        ..Distribution::from_histogram(request, weights, measured(began, run, gpu))
                    };
                    if (found.mean - survey.summary.mean).abs() > 1e-8 * found.mean.max(1.0) {
                        return Err(Error::Mismatch(
                            "internal check failed: the histogram and the moments have different means".into(),
                        ));
                    }
                    Ok(found)
                }
            }
        })
    }

    /// The GPU that `method` would run on, if it can run.
    pub(super) fn admit_lengths(&self, request: &Request, rules: &Rules, method: Method) -> Result<Option<&Gpu>> {
        match (request.engine, method) {
            (Engine::Sweep, _) => refuse!("the sweep engine finds only winners; leave out --engine"),
            (Engine::Reference, Method::Exact) => {
                self.cpu_only("the reference engine").and(self.alone("the reference engine"))?;
                let route = Route::new(Engine::Reference, None);
                return self.admit(&request.game, rules, None, |rules| self.need(request, rules, route)).map(|()| None);
            }
            (Engine::Reference, _) => refuse!("the reference engine has only --method exact"),
            (_, Method::Exact) => {}
            _ => self.alone("this method")?,
        }
        let admit = |gpu: Option<&Gpu>| {
            let extent = |rules: &Rules| Extent::of(rules, gpu.is_some() && method == Method::Moments);
            self.admit(&request.game, rules, gpu, |rules| Ok(need(request, rules, &extent(rules)?, method)))
        };
        let work_for = if method == Method::Moments { Work::expansion } else { Work::histogram };
        let work = || work_for(known_positions(rules).unwrap_or(0.0));
        let gpu = self.pick_gpu(work, |gpu| {
            admit(Some(gpu))?;
            if rules.complete && method != Method::Moments {
                slots(
                    gpu,
                    1 + usize::from(method == Method::Float),
                    PassSize::guess(rules, &Extent::of(rules, false)?),
                )?;
            }
            Ok(())
        })?;
        if gpu.is_none() {
            admit(None)?;
        }
        Ok(gpu)
    }

    /// Makes all ranks stop if one was told to.
    fn together<T>(&self, result: Result<T>) -> Result<T> {
        match result {
            Ok(_) | Err(Error::Cancelled) if self.peers.any(result.is_err()) => Err(Error::Cancelled),
            other => other,
        }
    }

    /// Each round, every rank makes one pass with primes of its own.
    fn exact(
        &self,
        request: &Request,
        rules: &Rules,
        survey: &Survey,
        gpu: Option<&Gpu>,
        run: &Run,
    ) -> Result<Vec<(u32, BigUint)>> {
        let (primes, name) = (exact::primes(survey), format!("{}.exact", request.key()));
        let most = self.peers.gather(channels(survey, 1, gpu, run)? as u64).into_iter().min().unwrap_or(1) as usize;
        let (rank, ranks, lengths) = (self.peers.rank(), self.peers.ranks(), survey.summary.longest as usize + 1);
        let saved: Option<State> =
            self.checkpoint.as_ref().map(|checkpoint| checkpoint.load(&name)).transpose()?.flatten();
        let mut state = saved.filter(|state| primes.starts_with(&state.primes)).unwrap_or_default();
        if !state.primes.is_empty() {
            run.observer.note(&format!(
                "resuming n = {} after {} of {} primes",
                rules.n,
                state.primes.len(),
                primes.len()
            ));
        }
        let resumed_primes = state.primes.len();
        while state.primes.len() < primes.len() {
            let (done, left) = (state.primes.len(), primes.len() - state.primes.len());
            let each = left.div_ceil(left.div_ceil(most * ranks) * ranks);
            let round = &primes[done..][..left.min(each * ranks)];
            let stage = format!("primes {} to {} of {}", done + 1, done + round.len(), primes.len());
            let own = round
                .chunks(each)
                .nth(rank)
                .map(|own| pass(rules, Measure::Games, Cells::Residues(own), PassSize::of(survey), gpu, &stage, run));
            let own = self.together(own.unwrap_or(Ok(Vec::new())));
            if let Ok(own) = &own {
                let mut all = vec![0; round.len() * lengths];
                all.iter_mut().skip(rank * each * lengths).zip(own.iter().flatten()).for_each(|(all, &own)| *all = own);
                self.peers.sum(&mut all);
                state.primes.extend(round);
                state.residues.extend(all.chunks(lengths).map(<[u64]>::to_vec));
            }
            if let Some(checkpoint) = &self.checkpoint
                && state.primes.len() > resumed_primes
                && (own.is_err() || checkpoint.due(0.0))
            {
                checkpoint.tolerate(checkpoint.timed(|| checkpoint.save(&name, &state)), run.observer)?;
            }
            own?;
        }
        Ok((0..)
            .zip(exact::counts(survey, &primes, &state.residues)?)
            .filter(|(_, count)| *count != BigUint::ZERO)
            .collect())
    }
}

/// How many channels of cells of `words` words one pass can have; an error if not even one fits.
fn channels(survey: &Survey, words: usize, gpu: Option<&Gpu>, run: &Run) -> Result<usize> {
    // The allocator may not have given back what the pass of moments held.
    let size = PassSize::of(survey);
    let (fixed, channel) = (
        size.fixed + (survey.nodes * moments::node_bytes(survey.residues.len()) as u64) as f64,
        1.03 * size.channel(words),
    );
    let on_host = gpu.is_none_or(|gpu| gpu.info.shares_memory);
    let host = if on_host { (run.memory as f64 - fixed) / channel } else { f64::INFINITY };
    let device = gpu.map_or(CPU_CHANNELS.max(SMALL_PASS / channel), |gpu| {
        (gpu.limits.memory as f64 - LIST_BYTES.min(4.0 * size.fixed)) / (1.1 * channel)
    });
    if host < 1.0 {
        run.hold((fixed + channel) as u64 + 1)?;
    }
    // On the device, the pass's own budget refuses a channel that does not fit.
    Ok((host.min(device) as usize).max(1))
}
