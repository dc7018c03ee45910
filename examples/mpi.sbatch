#!/usr/bin/env bash
# One sweep across four nodes. Size it with: zeckon estimate 1400 --ranks 4
# Submit it again after a time limit: it resumes from the checkpoint, which every node must see.
#SBATCH --job-name=zeckon-sweep
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=32
#SBATCH --mem=64G
#SBATCH --time=24:00:00
#SBATCH --signal=TERM@900

# srun hands the signal to each rank and waits; mpirun would kill them before they had saved.
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  zeckon solve 1400 --checkpoint n1400.checkpoint -o n1400.json
