//! Running alone, or as one rank of an MPI job.

use std::sync::Arc;

use zeckon::internal::{Alone, Peers};

use super::Failure;

/// The number of ranks, as the launchers of Open MPI, of MPICH and its kin, and of Slurm with PMIx announce it.
fn announced_ranks() -> usize {
    let number = |name: &str| std::env::var(name).ok()?.parse().ok();
    let slurm = || number("PMIX_RANK").and(number("SLURM_STEP_NUM_TASKS"));
    number("OMPI_COMM_WORLD_SIZE").or(number("PMI_SIZE")).or_else(slurm).unwrap_or(1)
}

pub fn launch(job: impl FnOnce(Arc<dyn Peers>) -> Result<(), Failure>) -> u8 {
    let outcome = if announced_ranks() > 1 { as_rank(job) } else { job(Arc::new(Alone)).map(|()| 0) };
    outcome.unwrap_or_else(|failure| {
        failure.report();
        failure.status()
    })
}

#[cfg(not(feature = "mpi"))]
fn as_rank(_: impl FnOnce(Arc<dyn Peers>) -> Result<(), Failure>) -> Result<u8, Failure> {
    let remedy =
        "this zeckon was built without MPI, so every rank would do the whole job; install it with --features mpi";
    super::refusal(remedy).map_err(|error| Failure::Run(error, None))
}

#[cfg(feature = "mpi")]
fn as_rank(job: impl FnOnce(Arc<dyn Peers>) -> Result<(), Failure>) -> Result<u8, Failure> {
    let run = |world: zeckon::internal::World| {
        let world = Arc::new(world);
        let (usual, aborting) = (std::panic::take_hook(), world.clone());
        std::panic::set_hook(Box::new(move |panic| {
            usual(panic);
            aborting.abort(1)
        }));
        let Err(failure) = job(world.clone()) else { return 0 };
        // These come to all ranks at the same point, so they can leave in good order.
        if matches!(failure, Failure::Usage(_) | Failure::Run(zeckon::Error::Cancelled, _)) {
            if world.rank() == 0 {
                failure.report();
            }
            return failure.status();
        }
        if world.rank() > 0 {
            // Most errors strike every rank; the pause lets rank 0 be the one to tell.
            std::thread::sleep(std::time::Duration::from_secs(2));
            super::console::say(&format!("rank {} failed:", world.rank()));
        }
        failure.report();
        world.abort(failure.status())
    };
    zeckon::internal::World::enter(run).map_err(|error| Failure::Run(error, None))
}
