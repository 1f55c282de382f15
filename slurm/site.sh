# shellcheck shell=bash disable=SC2034
# Your site's settings, for all the scripts here and those of `tempered plan --sbatch`.
# Edit this file, or copy it and set TEMPERED_SITE to the copy's full path.

# Options for sbatch, one to a line. Take away the first # to use one.
##SBATCH --account=my-project
##SBATCH --partition=batch
##SBATCH --hint=nomultithread

# What the program needs in order to run, such as
# module load openmpi hdf5-parallel scalapack

# What starts a rank for each of the job's tasks. An Open MPI without Slurm's PMIx takes (mpirun --bind-to none).
launcher=(srun --mpi=pmix --kill-on-bad-exit)

# Of the $1 seconds that an allocation has left, how many the run leaves for its start and its stop.
margin() { echo $(($1 < 300 ? $1 / 5 : 60)); }
