//! Running alone, or as one rank of an MPI job.

use std::sync::Arc;

use zeckon::Error;
use zeckon::internal::{Alone, Peers, Shard};

use super::Failure;

/// What it means for a command that a launcher has started several of it.
#[derive(Clone, Copy)]
pub enum Sharing {
    /// It takes no time and writes no file, so each process may do it.
    Trivial,
    /// One process does it all.
    Impossible,
    /// The processes share the work, or should. If they do different shards, they are jobs of their own.
    Work(Option<Shard>),
}

/// The number of ranks that a launcher has started.
struct Announcement {
    ranks: usize,
    variable: &'static str,
}

impl Announcement {
    /// As Open MPI, MPICH and its kin, and Slurm with PMIx make it; None for a lone process.
    fn find() -> Option<Self> {
        let read = |variable| Some(Self { ranks: std::env::var(variable).ok()?.parse().ok()?, variable });
        let slurm = || read("PMIX_RANK").and(read("SLURM_STEP_NUM_TASKS"));
        read("OMPI_COMM_WORLD_SIZE").or(read("PMI_SIZE")).or_else(slurm).filter(|found| found.ranks > 1)
    }

    fn refusal(&self, cause: &str, remedy: &str) -> Failure {
        let Self { ranks, variable } = self;
        let message = format!(
            "{variable} announces {ranks} ranks, but {cause}, so each would do the whole job; {remedy}, \
             or unset {variable} for a job that is meant to run alone"
        );
        Failure::Run(Error::Request(message), None)
    }
}

fn alone(job: impl FnOnce(Arc<dyn Peers>) -> Result<(), Failure>) -> u8 {
    job(Arc::new(Alone)).map_or_else(Failure::report, |()| 0)
}

/// Runs `job`, and returns the exit status.
pub fn launch(sharing: Sharing, job: impl FnOnce(Arc<dyn Peers>) -> Result<(), Failure>) -> u8 {
    match (sharing, Announcement::find()) {
        (Sharing::Work(shard), Some(announced)) => as_rank(&announced, shard, job),
        (Sharing::Impossible, Some(announced)) => {
            announced.refusal("only solve and lengths can be shared", "run this without the launcher").report()
        }
        _ => alone(job),
    }
}

#[cfg(not(feature = "mpi"))]
fn as_rank(
    announced: &Announcement,
    shard: Option<Shard>,
    job: impl FnOnce(Arc<dyn Peers>) -> Result<(), Failure>,
) -> u8 {
    match shard {
        Some(_) => alone(job),
        None => announced
            .refusal(
                "this zeckon was built without MPI",
                "install it with --features mpi, or give each a --shard of a range",
            )
            .report(),
    }
}

#[cfg(feature = "mpi")]
fn as_rank(
    announced: &Announcement,
    shard: Option<Shard>,
    job: impl FnOnce(Arc<dyn Peers>) -> Result<(), Failure>,
) -> u8 {
    // The error hands back a job that needs no MPI.
    let entered = zeckon::internal::World::enter(|world| {
        let code = shard.map_or(0, |shard| (shard.parts as u64) << 32 | shard.part as u64);
        let shards_differ = !world.agree(code);
        if shards_differ || (shard.is_some() && world.ranks() == 1) {
            return Err(job);
        }
        if world.ranks() != announced.ranks {
            let cause = format!("MPI has joined {}", world.ranks());
            return Ok(announced.refusal(&cause, "use the launcher of the MPI that zeckon was built with").report());
        }
        Ok(together(Arc::new(world), job))
    });
    match entered {
        Ok(Ok(status)) => status,
        Ok(Err(job)) => alone(job),
        Err(error) => Failure::Run(error, None).report(),
    }
}

#[cfg(feature = "mpi")]
fn together(world: Arc<zeckon::internal::World>, job: impl FnOnce(Arc<dyn Peers>) -> Result<(), Failure>) -> u8 {
    let usual = std::panic::take_hook();
    let aborting = world.clone();
    std::panic::set_hook(Box::new(move |panic| {
        usual(panic);
        aborting.abort(1)
    }));
    let Err(failure) = job(world.clone()) else { return 0 };
    // This comes to all ranks at the same point, so they can leave in good order.
    if matches!(failure, Failure::Run(Error::Cancelled, _)) {
        return if world.rank() == 0 { failure.report() } else { failure.status() };
    }
    if world.rank() > 0 {
        // Most errors strike every rank; the pause lets rank 0 be the one to tell.
        std::thread::sleep(std::time::Duration::from_secs(2));
        super::console::say(&format!("rank {} failed:", world.rank()));
    }
    world.abort(failure.report())
}
