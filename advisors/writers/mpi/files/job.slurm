#!/bin/bash
# From this folder, after `make`:    sbatch job.slurm ARGUMENTS...
# One rank drives each GPU. Add your account and partition, and the modules that you built with.
#SBATCH --job-name=port
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --time=00:30:00

exec mpirun ./program "$@"
