//! Running a command over many n. The library orders, shards and resumes it; here is how it ends.

use zeckon::{Error, Observer, Request, Result, Series, SeriesRun};

use super::context::Context;
use super::errors::is_broken_pipe;
use super::output::options::CheckedOutput;
use super::output::sink::Sink;

/// Opens the output of a series. It comes after the checkpoint, in whose directory it may lie.
pub fn open_sink(context: &Context, series: &Series, output: CheckedOutput) -> Result<Sink> {
    let mut sink = output.open(context)?;
    if series.is_open() && context.is_alone() {
        sink.end_with_reader();
    }
    Ok(sink)
}

/// Shows `emit` every result in order.
pub fn run_to_the_end<T>(
    context: &Context,
    series: &Series,
    run: &SeriesRun<T>,
    mut emit: impl FnMut(&Request, T) -> Result<()>,
) -> Result<()> {
    let mut written = Written::default();
    let outcome = run.run(|request, result| written.add(request, emit(request, result)));
    let outcome = judge_the_end(context, series, &written, outcome);
    if matches!(outcome, Err(Error::Cancelled))
        && let Some(summary) = run.checkpoint_summary()
    {
        context.console.note(summary);
    }
    outcome
}

/// As [`run_to_the_end`], for a series that has no checkpoint and is answered by `answer`.
pub fn answer_each<T>(
    context: &Context,
    series: &Series,
    answer: impl Fn(&Request) -> Result<T>,
    mut emit: impl FnMut(&Request, T) -> Result<()>,
) -> Result<()> {
    let mut written = Written::default();
    let outcome = series.requests()?.try_for_each(|request| {
        let result = answer(&request)?;
        written.add(&request, emit(&request, result))
    });
    judge_the_end(context, series, &written, outcome)
}

/// How far the output of a series has come.
#[derive(Default)]
struct Written {
    last_n: Option<u64>,
    /// The results that were written without an error.
    results: usize,
}

impl Written {
    /// Passes on the `outcome` of writing the result of `request`.
    fn add(&mut self, request: &Request, outcome: Result<()>) -> Result<()> {
        self.last_n = Some(request.start.total());
        self.results += usize::from(outcome.is_ok());
        outcome
    }
}

/// An open range has no last n, so once it has a result, some errors are a good end.
fn judge_the_end(context: &Context, series: &Series, written: &Written, outcome: Result<()>) -> Result<()> {
    let Err(error) = outcome else { return Ok(()) };
    if matches!(error, Error::Cancelled) {
        share_the_signal(context);
    }
    if let Some(n) = written.last_n
        && series.is_open()
        && is_good_end(context, series, written, &error)
    {
        note_the_end(context, n, &error);
        return Ok(());
    }
    Err(error)
}

/// All ranks stop together, though a signal may have reached only one.
fn share_the_signal(context: &Context) {
    let signals = &context.console.signals;
    let own = signals.received().unwrap_or(0);
    let of_any_rank = context.cluster.gather(own.into()).into_iter().max().unwrap_or(0);
    signals.adopt(of_any_rank as u8);
}

/// Whether an open range has run out of time, of memory or of readers, or has passed the largest n of its game.
fn is_good_end(context: &Context, series: &Series, written: &Written, error: &Error) -> bool {
    if context.console.signals.received().is_some() {
        return false;
    }
    let next = || series.requests().ok()?.nth(written.results);
    let is_past_limit = matches!(error, Error::Request(_)) && next().is_some_and(|next| next.count().is_err());
    // What strikes one rank alone must stay an error, or the others would be left waiting.
    let may_strike_one_rank = is_past_limit || matches!(error, Error::TooBig(_)) || is_broken_pipe(error);
    matches!(error, Error::Cancelled) || (may_strike_one_rank && context.is_alone())
}

fn note_the_end(context: &Context, n: u64, error: &Error) {
    let cause = match error {
        Error::TooBig(cause) | Error::Request(cause) => cause,
        Error::Cancelled => "the time limit came",
        // A reader that leaves has seen enough.
        _ => return,
    };
    context.console.note(&format!("the range ends at n = {n}: {cause}"));
}
