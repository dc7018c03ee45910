//! Whether a job fits, decided before it starts.

use crate::game::census::{Census, MAX_COUNTED};
use crate::game::{Game, Rules};
use crate::gpu::Gpu;
use crate::run::size;
use crate::{Error, Result, Solver};

/// The bytes of a job's data.
#[derive(Clone, Copy, Default)]
pub struct Need {
    pub host: f64,
    /// Wherever the kernel runs.
    pub kernel: f64,
}

impl Need {
    /// Bytes on the host, and on the GPU.
    fn split(self, gpu: Option<&Gpu>) -> (f64, f64) {
        let on_host = gpu.is_none_or(|gpu| gpu.info.shares_memory);
        (self.host + if on_host { self.kernel } else { 0.0 }, gpu.map_or(0.0, |_| self.kernel))
    }
}

impl Solver {
    /// The host bytes of the whole process.
    pub(super) fn host_bytes(&self, need: Need, gpu: Option<&Gpu>) -> f64 {
        need.split(gpu).0 + self.overhead(gpu) as f64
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
        // What is needed, what there is, and the option that sets it.
        let shortage = |rules: &Rules| {
            let need = need(rules)?;
            let host = (self.host_bytes(need, gpu), self.memory, self.memory_source);
            let device = (need.split(gpu).1, gpu.map_or(0, |gpu| gpu.limits.memory), "--gpu-memory");
            Ok::<_, Error>([device, host].into_iter().find(|&(needed, limit, _)| needed > limit as f64))
        };
        let (n, counted) = (rules.n, rules.n.min(MAX_COUNTED));
        let found = if n == counted { shortage(rules)? } else { shortage(&Rules::at(game, counted)?)? };
        let Some((needed, limit, option)) = found else {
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
        let place = if option == "--gpu-memory" { " on the GPU" } else { "" };
        let largest = if fits > 0 { format!("the largest n that fits is {fits}") } else { "no n fits".into() };
        Err(Error::TooBig(format!(
            "n = {n} needs {about} {}{place}; {} is available ({option}); {largest}",
            size(needed),
            size(limit as f64)
        )))
    }
}
