//! Whether a job fits, decided before it starts.

use crate::game::census::{Census, MAX_COUNTED};
use crate::game::{Game, Rules};
use crate::gpu::Gpu;
use crate::run::{Need, size};
use crate::{Error, Result, Solver};

/// A limit that a job would pass.
pub struct Shortage {
    needed: f64,
    limit: u64,
    /// What sets the limit.
    source: &'static str,
    is_on_gpu: bool,
}

impl Solver {
    /// The host bytes of the whole process.
    pub(super) fn host_bytes(&self, need: Need, gpu: Option<&Gpu>) -> f64 {
        let kernel_on_host = gpu.is_none_or(|gpu| gpu.info.shares_memory);
        need.host + if kernel_on_host { need.kernel } else { 0.0 } + self.overhead(gpu) as f64
    }

    pub(super) fn shortage(&self, need: Need, gpu: Option<&Gpu>) -> Option<Shortage> {
        let host = Shortage {
            needed: self.host_bytes(need, gpu),
            limit: self.memory,
            source: self.memory_source,
            is_on_gpu: false,
        };
        let source = if self.gpu_memory.is_some() {
            "--gpu-memory"
        } else {
            "the default --gpu-memory, which counts only what is free"
        };
        let device = gpu.map(|gpu| Shortage { needed: need.kernel, limit: gpu.limits.memory, source, is_on_gpu: true });
        device.into_iter().chain([host]).find(|shortage| shortage.needed > shortage.limit as f64)
    }

    /// Refuses a complete game that does not fit, naming the largest n that does. Any other game has no known size,
    /// and is stopped if it outgrows the limit.
    pub(super) fn admit(
        &self,
        game: &Game,
        rules: &Rules,
        gpu: Option<&Gpu>,
        need: impl Fn(&Rules) -> Result<Need>,
    ) -> Result<()> {
        if !rules.complete {
            return Ok(());
        }
        let shortage = |rules: &Rules| need(rules).map(|need| self.shortage(need, gpu));
        let (n, counted) = (rules.n, rules.n.min(MAX_COUNTED));
        let found = if n == counted { shortage(rules)? } else { shortage(&Rules::at(game, counted)?)? };
        let Some(Shortage { needed, limit, source: option, is_on_gpu }) = found else {
            // A game too large to count is refused by the count itself, even where memory would do.
            return if n == counted { Ok(()) } else { Census::of(rules).map(drop) };
        };

        let (mut fits, mut fails) = (0, counted);
        while fits + 1 < fails {
            // Small n are cheap to size, so the search doubles before it halves.
            let trial = (2 * fits + 1).min(fits.midpoint(fails));
            if shortage(&Rules::at(game, trial)?)?.is_none() { fits = trial } else { fails = trial }
        }
        let about = if n == counted { "about" } else { "more than" };
        let place = if is_on_gpu { " on the GPU" } else { "" };
        let largest = if fits > 0 { format!("the largest n that fits is {fits}") } else { "no n fits".into() };
        Err(Error::TooBig(format!(
            "n = {n} needs {about} {}{place}; {} is available ({option}); {largest}",
            size(needed),
            size(limit as f64)
        )))
    }
}
