#!/bin/sh
# Works off the queue on one node, and gives the node back when there is nothing left to do.
#   export VKDYNO_SERVER=https://vkdyno.example VKDYNO_TOKEN=...
#   sbatch --gpus=1 worker.sbatch [WORKER OPTION...]
#SBATCH --job-name=vkdyno
#SBATCH --exclusive
#SBATCH --time=02:00:00
#SBATCH --signal=B:TERM@60

# exec, so that the warning before the time limit reaches the worker, which hands its job back.
exec vkdyno worker --idle-exit 1m "$@"
