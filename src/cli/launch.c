#include "cli/launch.h"

#include <config.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <math.h>
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/cli.h"
#include "sweep/stop.h"

static constexpr int RESEND_NANOSECONDS = 100000000;
static constexpr int SIGNALLED = 128;

static int hushed_stderr = -1;
static pid_t launcher;

static const char *rank_text(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (getenv(names[i]))
            return getenv(names[i]);
    return nullptr;
}

static bool is_one_of_several_tasks(void) {
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    return tasks && strcmp(tasks, "1") != 0 && !getenv("SLURM_PTY_PORT"); /* not an interactive shell */
}

bool launch_is_rank(void) { return rank_text() != nullptr; }

bool launch_is_first(void) { return !rank_text() || strcmp(rank_text(), "0") == 0; }

char *launch_program(void) {
    char *path = realpath("/proc/self/exe", nullptr);
    if (!path)
        die("cannot find this program's own file: %s", strerror(errno));
    return path;
}

/* A launcher ends all ranks as soon as one fails, so one that argp ends must wait until the first has spoken. */
static void leave_together(void) {
    int started = 0;
    MPI_Initialized(&started);
    if (started)
        return;
    fflush(stdout);
    MPI_Init(nullptr, nullptr);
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
           fail(error, in_file(nullptr), "srun started several tasks without MPI; use srun --mpi=pmix");
}

/* The user's own settings win. */
static void prefer(const char *name, const char *value) { setenv(name, value, false); }

/* Under Open MPI 4, runs that start at once would share a scratch folder, and remove it under each other. It removes
 * this one. */
static void keep_own_scratch(void) {
    const char *variable = "OMPI_MCA_orte_top_session_dir", *base = getenv("TMPDIR");
    char *folder = text_format("%s/tempered.XXXXXX", base && *base ? base : "/tmp");
    if (OMPI_MAJOR_VERSION < 5 && !getenv(variable) && mkdtemp(folder))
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

/* mpirun answers TERM and INT by killing its ranks, so it is kept from hearing them. It passes USR1 and USR2 on. */
[[noreturn]] static void become_launcher(char *const *words, pid_t parent) {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    sigaddset(&blocked, SIGINT);
    sigprocmask(SIG_SETMASK, &blocked, nullptr);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent)
        execvp(MPIRUN, words);
    die("%s: cannot start: %s", MPIRUN, strerror(errno));
}

/* A signal is sent again and again, since one that comes before the ranks do is lost. It may also end them then. */
static int await_launcher(pid_t child, const sigset_t *ended) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (stop_cause())
            kill(child, stop_cause() == STOP_WARNING ? SIGUSR1 : SIGUSR2);
        sigtimedwait(ended, nullptr, &(struct timespec){.tv_nsec = RESEND_NANOSECONDS});
    }
    const int code = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
    return stop_cause() && code > SIGNALLED ? STATUS_STOPPED : code;
}

int launch_ranks(int ranks, const char *command, char *const *arguments) {
    stay_on_this_node();
    /* Neither needs ssh, and neither explains an exit status. */
    if (OMPI_MAJOR_VERSION < 5) {
        prefer("OMPI_MCA_plm", "isolated");
        prefer("OMPI_MCA_orte_execute_quiet", "1");
    } else {
        prefer("PRTE_MCA_plm_ssh_agent", "false");
        prefer("PRTE_MCA_prte_execute_quiet", "1");
    }
    prefer("OMPI_MCA_odls_base_sigkill_timeout", "0"); /* no rank fails before all is saved */
    prefer("OMPI_ALLOW_RUN_AS_ROOT", "1");
    prefer("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
    setenv("OPENBLAS_NUM_THREADS", "1", true);
    char *self = launch_program(), limit[64];
    snprintf(limit, sizeof limit, "--time-limit=%.3f", fmax(0.001, stop_seconds_left()));
    const struct short_text count = text_number(ranks);
    const char *const start[] = {MPIRUN, "--stdin",  "none", "--bind-to", "none", "--oversubscribe",
                                 "-np",  count.text, self,   command,     limit};
    const size_t used = COUNT_OF(start) - (isinf(stop_seconds_left()) ? 1 : 0);
    size_t length = 0;
    while (arguments[length])
        length++;
    char **words = allocate(used + length + 1, sizeof *words);
    memcpy(words, start, used * sizeof *words);
    memcpy(words + used, arguments, length * sizeof *words);

    stop_listen(INFINITY, true);
    stop_set_patience(PATIENCE_WATCHING);
    sigset_t ended;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &ended, nullptr);
    const pid_t parent = getpid(), child = fork();
    if (child < 0)
        die("%s: cannot start: %s", MPIRUN, strerror(errno));
    if (child == 0)
        become_launcher(words, parent);
    free(words);
    free(self);
    return await_launcher(child, &ended);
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
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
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
