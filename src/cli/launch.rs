//! Running alone, or as one rank of an MPI job.

use zeckon::{Cluster, Error, Neighbours, Shard};

use super::exit::{DONE, ProgramError};
use super::neighbours::{GATHERING, OtherShards};
use super::stderr::say;

/// What it means for a command that a launcher has started several of it.
#[derive(Clone, Copy)]
pub enum Sharing {
    /// It takes no time and writes no file, so each process may do it.
    Trivial,
    /// One process does it all.
    Impossible,
    /// Each process has a shard, and is a job of its own.
    Apart(Shard),
    /// The processes share the work, or should.
    Work,
}

/// A command, ready to run as one rank of a cluster, or beside other shards.
pub trait RankWork: FnOnce(Cluster, Neighbours) -> Result<(), ProgramError> {}

impl<F: FnOnce(Cluster, Neighbours) -> Result<(), ProgramError>> RankWork for F {}

/// The number of ranks that a launcher has started, and the environment variable that tells it.
struct Announcement {
    ranks: usize,
    variable: &'static str,
}

impl Announcement {
    /// As Open MPI, MPICH and its kin, and Slurm with PMIx make it; None for a lone process.
    fn find() -> Option<Self> {
        let mut variables = vec!["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"];
        if number_in("PMIX_RANK").is_some() {
            variables.push("SLURM_STEP_NUM_TASKS");
        }
        let first = variables.into_iter().find_map(|variable| Some(Self { ranks: number_in(variable)?, variable }))?;
        if first.ranks > 1 { Some(first) } else { None }
    }

    /// Tells why the ranks cannot share the job, and returns the exit status.
    fn refuse(&self, cause: &str, remedy: &str) -> u8 {
        let Self { ranks, variable } = self;
        let message = format!(
            "{variable} announces {ranks} ranks, but {cause}, so each would do the whole job; {remedy}, \
             or unset {variable} for a job that is meant to run alone"
        );
        ProgramError::from(Error::Request(message)).report()
    }
}

fn number_in(variable: &str) -> Option<usize> {
    std::env::var(variable).ok()?.parse().ok()
}

/// Runs `work`, and returns the exit status.
pub fn launch(sharing: Sharing, work: impl RankWork) -> u8 {
    match (sharing, Announcement::find()) {
        (Sharing::Apart(shard), announced) => run_as_shard(shard, announced, work),
        (Sharing::Trivial, _) | (_, None) => run_alone(Neighbours::default(), work),
        (Sharing::Impossible, Some(announced)) => {
            announced.refuse("only solve and lengths can be shared", "run this without the launcher")
        }
        (Sharing::Work, Some(announced)) => run_as_rank(&announced, work),
    }
}

fn run_alone(neighbours: Neighbours, work: impl RankWork) -> u8 {
    match work(Cluster::alone(), neighbours) {
        Ok(()) => DONE,
        Err(error) => error.report(),
    }
}

/// It starts no MPI, which may not work under this launcher.
fn run_as_shard(shard: Shard, announced: Option<Announcement>, work: impl RankWork) -> u8 {
    let others = OtherShards::beside(shard);
    if let Some(announced) = announced {
        if others.has_twin {
            // The twin must still find this process when it looks.
            std::thread::sleep(5 * GATHERING);
            return announced
                .refuse("they have the same --shard", "give each its own, or add --mpi to have them share it");
        }
        if !others.are_any {
            say(&format!("note: this process does all of shard {shard}; if other ranks have the same, add --mpi"));
        }
    }
    run_alone(others.neighbours, work)
}

#[cfg(not(feature = "mpi"))]
fn run_as_rank(announced: &Announcement, _: impl RankWork) -> u8 {
    let remedy = "install it with --features mpi, or give each a --shard of a range";
    announced.refuse("this zeckon was built without MPI", remedy)
}

#[cfg(feature = "mpi")]
fn run_as_rank(announced: &Announcement, work: impl RankWork) -> u8 {
    let status = Cluster::join(|cluster| {
        if cluster.ranks() != announced.ranks {
            let cause = format!("MPI has joined {}", cluster.ranks());
            return announced.refuse(&cause, "use the launcher of the MPI that zeckon was built with");
        }
        run_together(&cluster, work)
    });
    status.unwrap_or_else(|error| ProgramError::from(error).report())
}

/// A rank that fails ends them all, since the others would wait for it for ever.
#[cfg(feature = "mpi")]
fn run_together(cluster: &Cluster, work: impl RankWork) -> u8 {
    /// Most errors strike every rank. The others wait this long, so that the first is the one to tell.
    const PAUSE: std::time::Duration = std::time::Duration::from_secs(2);

    abort_on_panic(cluster.clone());
    let Err(error) = work(cluster.clone(), Neighbours::default()) else { return DONE };
    let leads = cluster.rank() == 0;
    // This comes to all ranks at the same point, so they can leave in good order.
    if matches!(error, ProgramError::Run { error: Error::Cancelled, .. }) {
        return if leads { error.report() } else { error.status() };
    }
    if !leads {
        std::thread::sleep(PAUSE);
        say(&format!("rank {} failed:", cluster.rank()));
    }
    let status = error.report();
    cluster.abort(status);
    status
}

#[cfg(feature = "mpi")]
fn abort_on_panic(cluster: Cluster) {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        usual(panic);
        cluster.abort(super::exit::FAILED);
    }));
}
