//! Before a job starts: which device it takes, and whether it fits.

use super::gain::{Work, card_share};
use super::host;
use super::options::Device;
use super::question::Question;
use super::runner::Runner;
use super::sizing::{Job, Shortage, Sizer};
use crate::error::{Error, Result};
use crate::game::census::{Census, MAX_COUNTED};
use crate::gpu::{Gpu, missing_driver};
use crate::run::Need;
use crate::text::size;

/// How a figure stands to what a job really needs.
#[derive(Clone, Copy)]
pub enum Certainty {
    About,
    MoreThan,
}

/// Refuses a complete game that does not fit, naming the largest n that does. Any other game has no known size, and
/// is stopped if it outgrows the limit.
pub fn admit(sizer: Sizer, question: &Question, job: Job) -> Result<()> {
    let rules = question.rules();
    if !rules.complete {
        return Ok(());
    }
    if rules.n <= MAX_COUNTED {
        return admit_need(sizer, question, job, sizer.need(question, job)?, Certainty::About);
    }
    admit_need(sizer, question, job, sizer.need(&question.at(MAX_COUNTED)?, job)?, Certainty::MoreThan)?;
    // Memory would do, but the count itself refuses such an n.
    Census::of(rules).map(drop)
}

/// As [`admit`], for a job whose `need` is known.
pub fn admit_need(sizer: Sizer, question: &Question, job: Job, need: Need, certainty: Certainty) -> Result<()> {
    let Some(Shortage { needed, limit, is_on_gpu }) = sizer.shortage(need) else { return Ok(()) };
    let n = question.rules().n;
    let about = match certainty {
        Certainty::About => "about",
        Certainty::MoreThan => "more than",
    };
    let place = if is_on_gpu { " on the GPU" } else { "" };
    let remedy = match largest_that_fits(sizer, question, job)? {
        0 => "no n fits".into(),
        largest => format!("the largest n that fits is {largest}"),
    };
    Err(Error::TooBig(format!(
        "n = {n} needs {about} {}{place}; {} is available ({}); {remedy}",
        size(needed),
        size(limit.bytes as f64),
        limit.source
    )))
}

/// An n below that of `question` that fits, while the next does not; or 0.
fn largest_that_fits(sizer: Sizer, question: &Question, job: Job) -> Result<u64> {
    let mut fits = 0;
    let mut fails = question.rules().n.min(MAX_COUNTED);
    while fits + 1 < fails {
        // Small n are cheap to size, so the search doubles before it halves.
        let trial = (2 * fits + 1).min(fits.midpoint(fails));
        if sizer.fits(&question.at(trial)?, job)? {
            fits = trial;
        } else {
            fails = trial;
        }
    }
    Ok(fits)
}

/// Calls `admit_on` with the GPU that the options name, or with none for the CPU.
///
/// Under [`Device::Auto`] a GPU is tried only for `work` that gains by it, and if it is refused the CPU is tried next.
pub fn on_best_device<'a, T>(
    runner: Runner<'a>,
    work: impl FnOnce() -> Work,
    admit_on: impl Fn(Option<&'a Gpu>) -> Result<T>,
) -> Result<T> {
    let on_gpu = || admit_on(Some(runner.machine.open_gpu()?));
    match runner.machine.device {
        Device::Cpu => admit_on(None),
        Device::Auto if !host::may_have_gpu() || !gpu_gains(runner, work()) => admit_on(None),
        Device::Auto => on_gpu().or_else(|reason| {
            runner.observer.note(&format!("using the CPU: {reason}"));
            admit_on(None)
        }),
        Device::Gpu | Device::Adapter(_) | Device::Software => on_gpu(),
    }
}

/// Whether a hardware GPU would finish `work` sooner than the threads. The drivers are loaded only if the best card
/// would.
fn gpu_gains(runner: Runner, work: Work) -> bool {
    let card = &runner.machine.card;
    let threads = runner.machine.threads();
    if !work.gains(threads, 1.0) {
        return false;
    }
    if let Ok(adapter) = card.adapter()
        && work.gains(threads, card_share(&adapter.info) / card.sharers as f64)
    {
        return true;
    }
    if let Some(advice) = missing_driver(card.adapters()) {
        runner.observer.note(&format!("using the CPU: {advice}"));
    }
    false
}
