#include "sweep/limits.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* "max", -1 and 0 all stand for no limit. */
static double positive(const char *text) {
    const double number = text ? strtod(text, nullptr) : 0;
    return number > 0 ? number : INFINITY;
}

/* The first or second word of a file. */
static double number_in(const char *folder, const char *name, bool second) {
    char *path = text_format("%s/%s", folder, name), line[64] = "";
    FILE *file = fopen(path, "re");
    const char *text = file ? fgets(line, sizeof line, file) : nullptr;
    if (file)
        fclose(file);
    free(path);
    return positive(text && second ? strchr(text, ' ') : text);
}

/* The first name of each pair is that of version 2. fmin passes over the NaN of an absent quota and period. */
static void read_folder(const char *folder, struct limits *limits) {
    limits->bytes = fmin(
        limits->bytes, fmin(number_in(folder, "memory.max", false), number_in(folder, "memory.limit_in_bytes", false)));
    limits->cpus = fmin(limits->cpus, fmin(number_in(folder, "cpu.max", false) / number_in(folder, "cpu.max", true),
                                           number_in(folder, "cpu.cfs_quota_us", false) /
                                               number_in(folder, "cpu.cfs_period_us", false)));
}

/* A line is "number:controllers:path". The limits of all the groups above that path hold too. */
static void read_hierarchy(const char *root, char *line, struct limits *limits) {
    *strchrnul(line, '\n') = '\0';
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    for (char *end = line ? line + strlen(line) : nullptr; end; end = strrchr(line, '/')) {
        *end = '\0';
        char *folder = text_format("%s/sys/fs/cgroup/%s%s", root, controllers, line);
        read_folder(folder, limits);
        free(folder);
    }
}

struct limits limits_read(const char *root) {
    const double cpus = positive(getenv("SLURM_CPUS_ON_NODE"));
    struct limits limits = {
        0x1p20 * fmin(positive(getenv("SLURM_MEM_PER_NODE")), cpus * positive(getenv("SLURM_MEM_PER_CPU"))), cpus};
    char *path = text_format("%s/proc/self/cgroup", root), *line = nullptr;
    FILE *file = fopen(path, "re");
    for (size_t size = 0; file && getline(&line, &size, file) > 0;)
        read_hierarchy(root, line, &limits);
    if (file)
        fclose(file);
    free(line);
    free(path);
    return limits;
}
