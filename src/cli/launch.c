#include "cli/launch.h"

#include <config.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/cli.h"

static int hushed_stderr = -1;
static pid_t launcher;

static const char *rank_text(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (getenv(names[i]))
            return getenv(names[i]);
    return NULL;
}

static bool is_one_of_several_tasks(void) {
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    return tasks && strcmp(tasks, "1") != 0 && !getenv("SLURM_PTY_PORT"); /* not an interactive shell */
}

bool launch_is_rank(void) { return rank_text() != NULL; }

/* A launcher ends all ranks as soon as one fails, so one that argp ends must wait until the first has spoken. */
static void leave_together(void) {
    int started = 0;
    MPI_Initialized(&started);
    if (started)
        return;
    fflush(stdout);
    MPI_Init(NULL, NULL);
    MPI_Finalize();
}

void launch_hush(void) {
    launcher = getppid();
    if (launch_is_rank())
        atexit(leave_together);
    const char *rank = !launch_is_rank() && is_one_of_several_tasks() ? getenv("SLURM_PROCID") : rank_text();
    const int nowhere = rank && strcmp(rank, "0") != 0 ? open("/dev/null", O_WRONLY) : -1;
    if (nowhere < 0)
        return;
    hushed_stderr = dup(STDERR_FILENO);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
}

bool launch_check(struct error *error) {
    return launch_is_rank() || !is_one_of_several_tasks() ||
           fail(error, in_file(NULL), "srun started several tasks without MPI; use srun --mpi=pmix");
}

/* The user's own settings win. */
static void prefer(const char *name, const char *value) { setenv(name, value, false); }

/* Runs that start at once would share a scratch folder, and remove it under each other. Open MPI removes this one. */
static void keep_own_scratch(void) {
    const char *variable = "OMPI_MCA_orte_top_session_dir", *base = getenv("TMPDIR");
    char *folder = text_format("%s/tempered.XXXXXX", base && *base ? base : "/tmp");
    if (!getenv(variable) && mkdtemp(folder))
        prefer(variable, folder);
    free(folder);
}

static void stay_on_this_node(void) {
    keep_own_scratch();
    /* With these Open MPI would spread over the allocation, or take this process for one of srun's ranks. */
    unsetenv("SLURM_JOBID");
    unsetenv("SLURM_NODELIST");
    /* Saves 0.3 s of looking for networks. */
    prefer("OMPI_MCA_pml", "ob1");
    prefer("OMPI_MCA_btl", "self,vader");
    prefer("OMPI_MCA_btl_vader_single_copy_mechanism", "none"); /* containers often forbid it */
}

void launch_ranks(int ranks, const char *command, char *const *arguments, struct error *error) {
    stay_on_this_node();
    prefer("OMPI_MCA_plm", "isolated"); /* needs no ssh */
    prefer("OMPI_ALLOW_RUN_AS_ROOT", "1");
    prefer("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
    setenv("OPENBLAS_NUM_THREADS", "1", true);
    char self[PATH_MAX] = "";
    const struct short_text count = text_number(ranks);
    const char *const start[] = {MPIRUN, "--quiet",  "--stdin", "none", "--bind-to", "none", "--oversubscribe",
                                 "-np",  count.text, self,      command};
    size_t length = 0;
    while (arguments[length])
        length++;
    char **all = allocate(COUNT_OF(start) + length + 1, sizeof *all);
    memcpy(all, start, sizeof start);
    memcpy(all + COUNT_OF(start), arguments, length * sizeof *all);
    if (readlink("/proc/self/exe", self, sizeof self - 1) > 0)
        execvp(MPIRUN, all);
    error_set(error, in_file(MPIRUN), "cannot start: %s", strerror(errno));
    free(all);
}

/* The ranks of a group branch on the cost model, which follows the vector code. So all take the narrowest. */
static void agree_on_vector_code(void) {
    int lanes = (int)vector_code()->lanes;
    MPI_Allreduce(MPI_IN_PLACE, &lanes, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    vector_code_limit((size_t)lanes);
}

int launch_start(void) {
    if (hushed_stderr >= 0)
        dup2(hushed_stderr, STDERR_FILENO);
    if (!launch_is_rank()) {
        stay_on_this_node();
        prefer("OMPI_MCA_ess_singleton_isolated", "1");
    }
    /* Shared file pointers are not used. One of these aborts on long paths, and the other hangs after a kill. */
    prefer("OMPI_MCA_sharedfp", "^lockedfile,sm");
    /* Small tasks reuse their memory, instead of faulting it in afresh for every trial. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);

    int provided = 0, rank = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    if (provided < MPI_THREAD_MULTIPLE)
        die("this MPI library lacks MPI_THREAD_MULTIPLE");
    agree_on_vector_code();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

bool launch_agree(bool ok, const struct error *error) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int speaker = ok ? INT_MAX : rank;
    MPI_Allreduce(MPI_IN_PLACE, &speaker, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (speaker == rank)
        refuse(error);
    return speaker == INT_MAX;
}

bool launch_has_terminal(void) {
    if (!getenv("OMPI_COMM_WORLD_RANK"))
        return isatty(STDERR_FILENO);
    char *link = text_format("/proc/%d/fd/2", (int)launcher), target[32] = "";
    const bool found = readlink(link, target, sizeof target - 1) > 0;
    free(link);
    return found && (strncmp(target, "/dev/pts/", 9) == 0 || strncmp(target, "/dev/tty", 8) == 0);
}

bool launch_is_orphan(void) { return launch_is_rank() && getppid() != launcher; }
