//! Many requests in order. Small ones run side by side, a thread each, since one alone cannot keep all cores busy.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;

use super::route::{known_positions, sweep_obstacle};
use crate::run::Run;
use crate::{Device, Engine, Error, Observer, Request, Result, Solution, Solver};

/// Requests in one batch, and the positions up to which a request is small for each engine.
const BATCH: usize = 512;
const SMALL_SWEEP: f64 = 1e8;
const SMALL_GRAPH: f64 = 1e6;

/// Passes on all but progress: that of jobs that run side by side would flicker.
struct Beside<'a>(&'a dyn Observer, &'a AtomicBool);

impl Observer for Beside<'_> {
    fn note(&self, message: &str) {
        self.0.note(message);
    }

    fn cancelled(&self) -> bool {
        self.0.cancelled() || self.1.load(Relaxed)
    }
}

impl Solver {
    /// Solves each request, and hands the solutions to `emit` in order as they are found. The first error ends it.
    pub fn solve_each(
        &self,
        requests: impl IntoIterator<Item = Request>,
        mut emit: impl FnMut(&Request, Solution) -> Result<()>,
    ) -> Result<()> {
        let mut requests = requests.into_iter().map(|request| (self.is_small(&request), request)).peekable();
        while let Some((small, first)) = requests.next() {
            // Requests with one key would use the same files of a checkpoint.
            let mut keys = HashSet::from([first.key()]);
            let mut may_join = |next: &Request| self.checkpoint.is_none() || keys.insert(next.key());
            let mut batch = vec![first];
            while small
                && batch.len() < BATCH
                && let Some((_, next)) = requests.next_if(|(also, next)| *also && may_join(next))
            {
                batch.push(next);
            }
            let done = if batch.len() > 1 { self.side_by_side(&batch, &mut emit)? } else { 0 };
            batch[done..].iter().try_for_each(|request| emit(request, self.solve(request)?))?;
        }
        Ok(())
    }

    fn is_small(&self, request: &Request) -> bool {
        let on_cpu = matches!(self.device, Device::Auto | Device::Cpu) && self.peers.ranks() == 1;
        on_cpu
            && request.save.is_none()
            && request.rules().is_ok_and(|rules| {
                let sweeps =
                    matches!(request.engine, Engine::Auto | Engine::Sweep) && sweep_obstacle(request, &rules).is_none();
                known_positions(&rules)
                    .is_some_and(|positions| positions <= if sweeps { SMALL_SWEEP } else { SMALL_GRAPH })
            })
    }

    /// Returns how many were emitted: all, unless one needs more than its share of the memory.
    fn side_by_side(
        &self,
        batch: &[Request],
        emit: &mut impl FnMut(&Request, Solution) -> Result<()>,
    ) -> Result<usize> {
        let (threads, top) =
            (self.pool.current_num_threads(), batch.iter().map(|request| request.start.total()).max().unwrap_or(0));
        let (next, stop) = (AtomicUsize::new(0), AtomicBool::new(false));
        let (observer, (sender, finished)) = (Beside(&*self.observer, &stop), mpsc::channel());
        self.pool.in_place_scope(|scope| {
            for sender in std::iter::repeat_n(sender, threads) {
                let (next, stop, observer) = (&next, &stop, &observer);
                scope.spawn(move |_| {
                    for index in std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
                        .take_while(|&index| index < batch.len() && !stop.load(Relaxed))
                    {
                        let solution = self
                            .solve_within(&batch[index], top, |_| Run::new(observer, self.room(None) / threads as u64));
                        let _ = sender.send((index, solution));
                    }
                });
            }
            let outcome = self.emit_in_order(batch, finished, emit);
            stop.store(true, Relaxed);
            outcome
        })
    }

    /// Emits the solutions of `batch`, which finish in any order, up to the first that did not fit.
    fn emit_in_order(
        &self,
        batch: &[Request],
        finished: mpsc::Receiver<(usize, Result<Solution>)>,
        emit: &mut impl FnMut(&Request, Solution) -> Result<()>,
    ) -> Result<usize> {
        let mut waiting = HashMap::new();
        let mut done = 0;
        for (index, solution) in finished {
            waiting.insert(index, solution);
            while let Some(solution) = waiting.remove(&done) {
                match solution {
                    Err(Error::TooBig(_)) => return Ok(done),
                    solution => emit(&batch[done], solution?)?,
                }
                done += 1;
                self.observer.progress("solving", done as u64, Some(batch.len() as u64));
            }
        }
        Ok(done)
    }
}
