//! How the ranks of a job come to one outcome.

use super::peers::Peers;
use crate::error::{Error, Result};
use crate::run::Run;

/// The most bytes of a message that go to the other ranks.
const MESSAGE_BYTES: usize = 512;

/// Makes all ranks stop if one was told to, and fail if one did and the run [shares failures](Run::shares_failures).
/// Any other failure waits for nobody, since it ends all ranks. Collective.
pub fn end_together<T>(peers: &dyn Peers, run: &Run, result: Result<T>) -> Result<T> {
    let is_cancelled = matches!(result, Err(Error::Cancelled));
    let has_failed = result.is_err() && !is_cancelled;
    if has_failed && !run.shares_failures {
        return result;
    }
    if run.shares_failures
        && let Some(failed) = peers.gather(has_failed.into()).into_iter().position(|has_failed| has_failed > 0)
    {
        let mut message = [0; MESSAGE_BYTES];
        if let Err(error) = &result
            && failed == peers.rank()
        {
            message.iter_mut().zip(error.to_string().bytes()).for_each(|(sum, byte)| *sum = byte.into());
        }
        peers.sum(&mut message);
        let message: Vec<u8> = message.into_iter().take_while(|&sum| sum > 0).map(|sum| sum as u8).collect();
        return Err(Error::Device(format!("rank {failed}: {}", String::from_utf8_lossy(&message))));
    }
    if peers.any(is_cancelled) { Err(Error::Cancelled) } else { result }
}
