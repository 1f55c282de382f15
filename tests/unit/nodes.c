#include "unit.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "sweep/limits.h"
#include "sweep/roster.h"

static constexpr int NODES = 5;
static constexpr int PER_NODE = 4;
static constexpr int RANKS = NODES * PER_NODE;

static int nodes_among(const int *members, int count) {
    unsigned seen = 0;
    for (int i = 0; i < count; i++)
        seen |= 1U << members[i] % NODES;
    return __builtin_popcount(seen);
}

void test_groups_take_as_few_nodes_as_they_can(void **) {
    int nodes[RANKS], single[1], pair[2], wide[2 * PER_NODE], last[2 * PER_NODE], one_more[1];
    for (int rank = 0; rank < RANKS; rank++)
        nodes[rank] = rank % NODES; /* dealt round, as by --map-by node */
    struct roster *roster = roster_new(nodes, RANKS);
    roster_take(roster, 1, single);
    roster_take(roster, 2, pair);
    assert_int_equal(nodes_among((int[]){single[0], pair[0], pair[1]}, 3), 1);
    roster_take(roster, 2 * PER_NODE, wide);
    assert_int_equal(nodes_among(wide, 2 * PER_NODE), 2);
    roster_release(roster, 2, pair);
    roster_take(roster, 1, one_more);
    roster_take(roster, 2 * PER_NODE, last);
    assert_int_equal(nodes_among(last, 2 * PER_NODE), 2);
    assert_int_equal(roster_idle(roster), 2);
    roster_take(roster, 2, pair);
    unsigned taken = 1U << single[0] | 1U << one_more[0] | 1U << pair[0] | 1U << pair[1];
    for (int i = 0; i < 2 * PER_NODE; i++)
        taken |= 1U << wide[i] | 1U << last[i];
    assert_int_equal(taken, (1U << RANKS) - 1);
    roster_free(roster);
}

static void put_file(const char *root, const char *name, const char *text) {
    char *path = text_format("%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
    free(path);
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) { return remove(path); }

void test_the_tightest_control_group_holds(void **) {
    char root[] = "limits.XXXXXX";
    assert_non_null(mkdtemp(root));
    unsetenv("SLURM_MEM_PER_NODE");
    unsetenv("SLURM_CPUS_ON_NODE");
    assert_true(isinf(limits_read(root).bytes) && isinf(limits_read(root).cpus));

    put_file(root, "proc/self/cgroup", "0::/job/step\n");
    put_file(root, "sys/fs/cgroup/job/step/memory.max", "max\n");
    put_file(root, "sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    put_file(root, "sys/fs/cgroup/job/memory.max", "5000\n");
    put_file(root, "sys/fs/cgroup/cpu.max", "350000 100000\n");
    assert_true(limits_read(root).bytes == 5000 && limits_read(root).cpus == 3.5);

    /* In a container the group's own folder is the root. */
    put_file(root, "proc/self/cgroup", "4:memory:/docker/1\n3:cpu,cpuacct:/job\n");
    put_file(root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n");
    put_file(root, "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    put_file(root, "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100\n");
    put_file(root, "sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "200\n");
    put_file(root, "sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100\n");
    assert_true(limits_read(root).bytes == 7000 && limits_read(root).cpus == 2);
    assert_int_equal(nftw(root, remove_entry, 8, FTW_DEPTH), 0);
}
