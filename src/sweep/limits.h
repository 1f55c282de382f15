/* What control groups and Slurm allow a process of its node. */
#ifndef TEMPERED_SWEEP_LIMITS_H
#define TEMPERED_SWEEP_LIMITS_H

/** Infinite where there is no limit. */
struct limits {
    double bytes, cpus;
};

/** `root` is put before the paths of /proc and /sys. */
struct limits limits_read(const char *root);

#endif
