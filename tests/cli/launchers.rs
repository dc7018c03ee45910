//! The environment of a launcher, with no MPI job behind it.

use crate::{Desk, Ran, finish};

fn as_one_of_four(desk: &Desk, arguments: &str) -> Ran {
    let mut command = desk.command(arguments);
    // Open MPI then stays on this machine, and needs no helper.
    command.env("PMI_SIZE", "4").env("OMPI_MCA_ess_singleton_isolated", "1").env("OMPI_MCA_btl", "self");
    finish(command, "")
}

#[test]
fn ranks_that_cannot_reach_each_other_do_not_each_do_the_whole_job() {
    for arguments in ["solve 9", "simulate 9", "estimate 9 -o out.csv"] {
        let ran = as_one_of_four(&Desk::new(), arguments);
        assert!(ran.status == Some(2) && ran.out.is_empty() && ran.err.contains("PMI_SIZE announces 4"), "{}", ran.err);
    }
}

#[test]
fn what_needs_no_other_rank_runs() {
    let desk = Desk::new();
    for arguments in ["--version", "solve --help", "estimate 9", "solve 2..9 --shard 1/4 --format bfile"] {
        let ran = as_one_of_four(&desk, arguments);
        assert_eq!((ran.status, ran.out), (Some(0), desk.text(arguments)), "{arguments}: {}", ran.err);
    }
}

#[test]
fn a_shard_starts_no_mpi() {
    let desk = Desk::new();
    let mut command = desk.command("solve 2..9 --shard 1/4");
    // Open MPI cannot start with a component that does not exist.
    command.env("PMI_SIZE", "4").env("OMPI_MCA_pml", "absent");
    assert_eq!(finish(command, "").status, Some(0));
}

#[test]
#[cfg(unix)]
fn one_task_of_the_example_array_submitted_alone_keeps_its_shard() {
    let script = "mkdir bin; printf '#!/bin/sh\\necho \"$@\"' > bin/zeckon; chmod +x bin/zeckon; \
                  SLURM_ARRAY_TASK_ID=7 SLURM_ARRAY_TASK_COUNT=1 PATH=bin:$PATH bash examples/array.sbatch";
    assert!(Desk::new().shell(script).out.contains("--shard 7/16 "));
}
