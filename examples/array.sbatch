#!/usr/bin/env bash
# A range of n as a Slurm job array. Submit it again after a time limit: each shard resumes.
#SBATCH --job-name=zeckon-range
#SBATCH --array=0-15
#SBATCH --cpus-per-task=16
#SBATCH --mem=16G
#SBATCH --time=08:00:00
#SBATCH --signal=B:TERM@300

# The number of shards is fixed, so that some can be submitted again alone, as with --array=3,7.
shards=16

# exec lets the signal reach zeckon, which then saves its window.
exec zeckon solve 2..1000 --variant reversed \
  --shard "$SLURM_ARRAY_TASK_ID/$shards" \
  --checkpoint reversed.checkpoint \
  -o "reversed-$SLURM_ARRAY_TASK_ID.csv"
