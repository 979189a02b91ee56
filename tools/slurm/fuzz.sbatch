#!/usr/bin/env bash
# Runs one fuzzer in each task of a Slurm job array.
#
#   sbatch --array=0-15 --cpus-per-task=4 --time=8:00:00 \
#     tools/slurm/fuzz.sbatch FUZZER CAMPAIGN_DIR [FLAG...]
#   cerebro-report CAMPAIGN_DIR/runs/* -o report.html
#
# Every node must see FUZZER and CAMPAIGN_DIR. The tasks exchange seeds through
# CAMPAIGN_DIR/corpus. A task that is requeued, or submitted again, resumes from
# CAMPAIGN_DIR/runs/TASK. One that has findings ends as FAILED.
#
#SBATCH --job-name=cerebro
#SBATCH --array=0-1
#SBATCH --requeue
#SBATCH --open-mode=append
# SIGUSR1 makes the fuzzer finish in good order, ahead of the time limit.
#SBATCH --signal=B:USR1@60
set -euo pipefail

if (($# < 2)) || [[ -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
  echo "Usage: sbatch [OPTION...] fuzz.sbatch FUZZER CAMPAIGN_DIR [FLAG...]" >&2
  exit 2
fi
fuzzer=$(realpath -e -- "$1")
campaign=$(realpath -m -- "$2")
shift 2

# A task replaces its crash files by smaller ones, so it has its own folder.
artifacts=$campaign/artifacts/$SLURM_ARRAY_TASK_ID
mkdir -p "$campaign/corpus" "$artifacts"
exec "$fuzzer" "$campaign/corpus" -keep_going=1 -fork="${SLURM_CPUS_PER_TASK:-1}" \
  -run_dir="$campaign/runs/$SLURM_ARRAY_TASK_ID" -artifact_prefix="$artifacts/" "$@"
