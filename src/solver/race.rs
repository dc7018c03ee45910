//! Whether a GPU would finish a job sooner than this machine's threads, found by timing a little of it on both.

use std::time::{Duration, Instant};

use super::request::CheckedRequest;
use super::runner::Runner;
use crate::engines::layers::Stream;
use crate::engines::lengths::{self, LengthsJob, Measure, Method};
use crate::engines::simulate::{Sampling, SeatStrategies, sample_lengths};
use crate::engines::sweep::Order;
use crate::error::{Error, Result};
use crate::game::{CountedMoves, MAX_COUNTED};
use crate::gpu::{Gpu, seconds_to_copy_a_word};
use crate::run::{Observer, Run};

/// Loading a driver, opening the device and compiling the shaders take some tenths of a second. So no job is raced that
/// the CPU should finish in this time.
const LEAST_SECONDS: f64 = 1.0;
/// A smaller job that stands in for a large one has this share of its work, but takes the CPU no longer than this.
const STAND_IN_SHARE: f64 = 0.03;
const MOST_STAND_IN_SECONDS: f64 = 0.5;

// These round figures only say how long a job is. No choice between the devices rests on them.

/// Threads share memory, and often cores, so t of them do the work of t to this power.
const THREAD_SCALING: f64 = 0.8;
/// In a second, one thread expands so many positions, counts the games through so many, adds the floats of so many,
/// and plays so many moves.
const EXPANDED_PER_SECOND: f64 = 1.5e7;
const COUNTED_PER_SECOND: f64 = 3e5;
const FLOATS_PER_SECOND: f64 = 1e6;
const PLAYED_PER_SECOND: f64 = 5e7;

/// Expanding a position reads at least so many words.
const WORDS_PER_EXPANSION: f64 = 16.0;
/// So many games at once fill any card.
const GAMES_IN_STAND_IN: u64 = 1 << 16;

/// The part of a job that a GPU could do.
#[derive(Clone, Copy)]
pub enum GpuWork<'q> {
    /// In the order of a checkpoint, or else in the one that suits each device.
    Sweep(&'q CheckedRequest, Option<Order>),
    /// Making the layers, for the graph engine or for moments.
    Expansion(&'q CheckedRequest),
    Histogram(&'q CheckedRequest, Method),
    Simulation(&'q CheckedRequest, &'q SeatStrategies, Sampling),
}

/// Stops a job at a set time, and hides its progress.
struct Deadline<'a> {
    at: Option<Instant>,
    observer: &'a dyn Observer,
}

impl Observer for Deadline<'_> {
    fn cancelled(&self) -> bool {
        self.observer.cancelled() || self.at.is_some_and(|at| Instant::now() > at)
    }
}

impl GpuWork<'_> {
    /// About how long the CPU would take. A game of unknown size counts as no work.
    fn rough_seconds(self, runner: Runner) -> f64 {
        let positions = |request: &CheckedRequest| request.positions.unwrap_or(0.0);
        let one_thread = match self {
            Self::Sweep(request, order) => {
                let contest = request.seating.widest_contest();
                runner
                    .sizer(None)
                    .sweep(request, &contest)
                    .and_then(|sizing| sizing.thread_seconds(order))
                    .unwrap_or(0.0)
            }
            Self::Expansion(request) => positions(request) / EXPANDED_PER_SECOND,
            Self::Histogram(request, Method::Exact) => positions(request) / COUNTED_PER_SECOND,
            Self::Histogram(request, _) => positions(request) / FLOATS_PER_SECOND,
            // A game lasts about n moves.
            Self::Simulation(request, _, sampling) => {
                sampling.samples() as f64 * request.n() as f64 / PLAYED_PER_SECOND
            }
        };
        let solver = runner.solver;
        one_thread / (solver.threads() as f64).powf(THREAD_SCALING) / solver.peers.ranks() as f64
    }

    pub fn is_worth_a_race(self, runner: Runner) -> bool {
        self.rough_seconds(runner) >= LEAST_SECONDS
    }

    /// Whether `gpu` is faster than the CPU. It fails as the job would on either.
    pub fn is_faster_on(self, runner: Runner, gpu: &Gpu) -> Result<bool> {
        let share = STAND_IN_SHARE.min(MOST_STAND_IN_SECONDS / self.rough_seconds(runner));
        runner.solver.pool.install(|| match self {
            Self::Sweep(request, order) => race_sweeps(runner, gpu, request, order),
            Self::Expansion(request) => {
                let smaller = smaller_game(request, share)?;
                race(runner, gpu, WORDS_PER_EXPANSION * smaller.positions.unwrap_or(0.0), |gpu, run| {
                    let mut stream = Stream::new(smaller.rules()?, gpu)?;
                    while stream.advance(run)?.is_some() {
                        // This is where the deadline stops it.
                        run.step("", 0, None)?;
                    }
                    Ok(())
                })
            }
            Self::Histogram(request, method) => {
                let smaller = smaller_game(request, share)?;
                let counted = &CountedMoves::all(smaller.rules()?);
                let job = LengthsJob::alone(smaller.rules()?, counted, Measure::Games, method);
                race(runner, gpu, 0.0, |gpu, run| lengths::find(&LengthsJob { gpu, ..job }, run).map(drop))
            }
            Self::Simulation(request, seat_strategies, sampling) => {
                let games = sampling.samples().min(GAMES_IN_STAND_IN);
                let n = request.n() as f64;
                let shorter_n = (share * n * sampling.samples() as f64 / games as f64).clamp(1.0, n);
                let shorter = request.at(shorter_n as u64)?;
                let counted = &CountedMoves::all(shorter.rules()?);
                let sampling = Sampling::new(games, 0)?;
                race(runner, gpu, 0.0, |gpu, run| {
                    sample_lengths(shorter.rules()?, counted, seat_strategies, sampling, gpu, run).map(drop)
                })
            }
        })
    }
}

/// The same request about a game with at most this `share` of the positions, or about the smallest.
fn smaller_game(request: &CheckedRequest, share: f64) -> Result<CheckedRequest> {
    let most = share * request.positions.unwrap_or(0.0);
    let mut fits = 1;
    let mut too_large = request.n().min(MAX_COUNTED);
    while fits + 1 < too_large {
        let n = fits.midpoint(too_large);
        if request.at(n)?.positions.is_some_and(|positions| positions <= most) {
            fits = n;
        } else {
            too_large = n;
        }
    }
    request.at(fits)
}

/// Whether `gpu` would need more than `seconds` just to copy so many `words`. That shows sooner than a large shader is
/// compiled.
fn is_hopeless(gpu: &Gpu, words: f64, seconds: f64) -> Result<bool> {
    Ok(words > 0.0 && words * seconds_to_copy_a_word(gpu)? > seconds)
}

/// Whether `gpu` finishes a `job`, which reads at least so many `words`, in less time than the CPU has taken.
fn race(runner: Runner, gpu: &Gpu, words: f64, job: impl Fn(Option<&Gpu>, &Run) -> Result<()>) -> Result<bool> {
    let run_until = |gpu, limit: Option<Duration>| {
        let began = Instant::now();
        let deadline = Deadline { at: limit.map(|limit| began + limit), observer: runner.observer };
        match job(gpu, &Runner { observer: &deadline, ..runner }.run(gpu)) {
            Err(Error::Cancelled) if !runner.observer.cancelled() => Ok(Duration::MAX),
            outcome => outcome.map(|()| began.elapsed()),
        }
    };
    let on_cpu = run_until(None, None)?;
    if is_hopeless(gpu, words, on_cpu.as_secs_f64())? {
        return Ok(false);
    }
    // The first run may have spent its time on compiling.
    Ok(run_until(Some(gpu), Some(on_cpu))? < on_cpu || run_until(Some(gpu), Some(on_cpu))? < on_cpu)
}

fn race_sweeps(runner: Runner, gpu: &Gpu, request: &CheckedRequest, order: Option<Order>) -> Result<bool> {
    let contest = request.seating.widest_contest();
    let for_cpu = runner.sizer(None).sweep(request, &contest)?;
    let on_cpu = for_cpu.measured_seconds(order, None, &runner.run(None))?;
    if is_hopeless(gpu, for_cpu.words(), on_cpu)? {
        return Ok(false);
    }
    let for_gpu = runner.sizer(Some(gpu)).sweep(request, &contest)?;
    Ok(for_gpu.measured_seconds(order, Some(gpu), &runner.run(Some(gpu)))? < on_cpu)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engines::simulate::Strategy;
    use crate::gpu::testing::{self, Fault};
    use crate::{Game, Options, Request, Solver};

    fn fibonacci(n: u64) -> CheckedRequest {
        Request::new(Game::fibonacci(), n).unwrap().check().unwrap()
    }

    #[test]
    fn the_device_that_finishes_first_wins_and_a_slow_card_is_not_waited_for() {
        let Some(gpu) = testing::gpu() else { return };
        let solver = Solver::new(Options::default()).unwrap();
        let slow_on_cpu = |gpu: Option<&Gpu>, _: &Run| {
            std::thread::sleep(Duration::from_millis(if gpu.is_none() { 500 } else { 0 }));
            Ok(())
        };
        let endless_on_gpu = |gpu: Option<&Gpu>, run: &Run| {
            while gpu.is_some() {
                run.step("", 0, None)?;
            }
            Ok(())
        };
        assert!(race(solver.runner(), &gpu, 0.0, slow_on_cpu).unwrap());
        assert!(!race(solver.runner(), &gpu, 0.0, endless_on_gpu).unwrap());
    }

    #[test]
    fn only_a_long_job_is_raced_and_against_a_small_one() {
        let solver = Solver::new(Options { threads: Some(1), ..Options::default() }).unwrap();
        let is_raced = |n| GpuWork::Sweep(&fibonacci(n), None).is_worth_a_race(solver.runner());
        assert_eq!([300, 700].map(is_raced), [false, true]);
        // n = 100 has 97,075 positions, and n = 150 has 910,775.
        assert_eq!(smaller_game(&fibonacci(150), 97_100.0 / 910_775.0).unwrap().n(), 100);
    }

    #[test]
    fn every_kind_of_work_can_be_raced_and_a_trial_is_checked_like_a_job() {
        let solver = Solver::new(Options::default()).unwrap();
        let request = &fibonacci(100);
        let seat_strategies =
            &SeatStrategies::new(&Game::fibonacci(), &request.seating, 1, &[Strategy::Random]).unwrap();
        for work in [
            GpuWork::Sweep(request, None),
            GpuWork::Expansion(request),
            GpuWork::Histogram(request, Method::Exact),
            GpuWork::Simulation(request, seat_strategies, Sampling::new(1000, 0).unwrap()),
        ] {
            let Some(sound) = testing::gpu() else { return };
            work.is_faster_on(solver.runner(), &sound).unwrap();
        }
        let contest = request.seating.widest_contest();
        let timed = |gpu: &Gpu| {
            let runner = solver.runner();
            runner.sizer(Some(gpu)).sweep(request, &contest)?.measured_seconds(None, Some(gpu), &runner.run(Some(gpu)))
        };
        assert!(timed(&testing::gpu().unwrap()).unwrap() > 0.0);
        let wrong = testing::fresh(Some(Fault::Miscompiles("kill - generate", "kill + generate"))).unwrap();
        assert!(matches!(timed(&wrong), Err(Error::Device(_))));
    }
}
