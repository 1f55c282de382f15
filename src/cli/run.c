#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/launch.h"
#include "cli/progress.h"
#include "cli/summary.h"
#include "sweep/schedule.h"

/* Larger data files are left for the ranks to read and check. */
static constexpr double READ_TWICE_BYTES = 1e7;

enum { OPTION_SHARD = 2000 };

struct run {
    struct job_arguments arguments;
    const char *named_output;
    struct shard shard;
    char *path, *merged;
    struct job *job;
    struct output *output;
    struct plan *plan;
    struct meter meter;
    double start;
};

static struct shard parse_shard(const char *argument, struct argp_state *state) {
    const char *slash = strchr(argument, '/');
    if (!slash) {
        argp_error(state, "--shard takes i/N, from 0/N to (N-1)/N, not '%s'", argument);
        return (struct shard){0};
    }
    char index[32];
    snprintf(index, sizeof index, "%.*s", (int)(slash - argument), argument);
    const size_t count = parse_count("the N of --shard i/N", slash + 1, 1, SHARDS_MAX, state);
    return (struct shard){parse_count("the i of --shard i/N", index, 0, count - 1, state), count};
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct run *run = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &run->arguments;
    else if (key == 'o' && argument[0])
        run->named_output = argument;
    else if (key == 'o')
        argp_error(state, "-o needs a file name");
    else if (key == OPTION_SHARD)
        run->shard = parse_shard(argument, state);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "OUT.h5", .doc = "The results file (default: JOB.h5, or JOB.i-of-N.h5 for a shard)"},
            {"shard", OPTION_SHARD, "i/N", .doc = "Run only part i of N, counted from 0, for 'merge' to join"},
            {0},
        },
    .parser = parse_option,
    .args_doc = "JOB.yaml",
    .doc = "Run a sweep, resume it, or extend it after the job has grown. Works under mpirun and srun; "
           "started bare, it uses every core that it is allowed. TERM, USR1, Ctrl-C and --time-limit stop it with exit "
           "status 75.",
    .children = (const struct argp_child[]){{.argp = &sweep_argp}, {0}},
};

/* A shard under its default name leaves out what the job's own file holds. */
static void name_files(struct run *run) {
    const char *job = run->arguments.path;
    const int stem = job_stem_length(job);
    run->path = run->named_output ? text_copy(run->named_output) : text_format("%.*s.h5", stem, job);
    if (run->shard.count && !run->named_output) {
        run->merged = run->path;
        run->path = text_format("%.*s.%zu-of-%zu.h5", stem, job, run->shard.index, run->shard.count);
    }
}

/* Each of these three steps does nothing if it is done already. */
static bool load_job(struct run *run, struct error *error) {
    const struct job_arguments *arguments = &run->arguments;
    if (!run->job)
        run->job = job_load(arguments->path, arguments->overrides, arguments->override_count, error);
    return run->job != nullptr;
}

static bool open_data(struct run *run, struct error *error) {
    return run->job->study.data.summary.test_points > 0 || job_open_data_shared(run->job, MPI_COMM_WORLD, error);
}

static bool claim_output(struct run *run, struct error *error) {
    if (!run->output && job_check(run->job, error))
        run->output = output_claim(run->path, error);
    return run->output != nullptr;
}

static struct errand errand_of(const struct run *run) { return (struct errand){run->job, run->shard, run->merged}; }

/* Plans what is missing, and only then lays the file out. */
static bool prepare(struct run *run, struct machine machine, struct error *error) {
    if (run->arguments.memory > 0)
        machine.node_bytes = run->arguments.memory;
    machine.seconds = run->arguments.seconds;
    struct resume *resume = claim_output(run, error) ? resume_survey(run->output, errand_of(run), error) : nullptr;
    plan_free(run->plan);
    run->plan = resume ? plan_new(run->job, resume->done, &machine, run->arguments.group_size, error) : nullptr;
    const bool ok = run->plan && resume_prepare(resume, error);
    resume_free(resume);
    return ok;
}

/* Only the root has the job so far. The others take it from there, as its file may have been edited since. */
static bool share_job(struct run *run, struct error *error) {
    char *text = run->job ? job_text(run->job) : nullptr;
    int size = text ? (int)strlen(text) + 1 : 0;
    MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
    text = text ? text : allocate((size_t)size, 1);
    MPI_Bcast(text, size, MPI_CHAR, 0, MPI_COMM_WORLD);
    if (!run->job)
        run->job = job_parse(text, run->arguments.path, error);
    free(text);
    return run->job != nullptr;
}

static bool share_data(struct run *run, struct error *error) {
    const bool ok = open_data(run, error);
    struct data_summary roots = ok ? run->job->study.data.summary : (struct data_summary){0};
    MPI_Bcast(&roots, sizeof roots, MPI_BYTE, 0, MPI_COMM_WORLD);
    return ok && (memcmp(&roots, &run->job->study.data.summary, sizeof roots) == 0 ||
                  fail(error, in_file(run->arguments.path), "its data files differ between the nodes"));
}

static void see_progress(void *context, const struct progress *progress) {
    struct run *run = context;
    /* Without this a rank would outlive a killed mpirun by a second or two, and keep the lock from the next run. */
    if (launch_is_orphan())
        _exit(STATUS_FAILED);
    meter_show(&run->meter, progress);
}

static int abandon(void *context, const struct ending *ending) {
    const struct run *run = context;
    meter_end(&run->meter);
    output_release(run->output);
    return summarise_stopped(run->path, ending, run->arguments.seconds);
}

static int run_ranks(struct run *run, int rank) {
    struct error error;
    const struct machine machine = machine_of(MPI_COMM_WORLD);
    if (!launch_agree(rank != 0 || load_job(run, &error), &error) || !launch_agree(share_job(run, &error), &error) ||
        !launch_agree(share_data(run, &error), &error) ||
        !launch_agree(rank != 0 || prepare(run, machine, &error), &error))
        return STATUS_BAD_INPUT;
    int idle = run->plan && run->plan->count == 0;
    MPI_Bcast(&idle, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        print_notes(run->job);
        print_blas_warning();
    }
    run->meter = meter_start();
    const struct ending ending =
        idle ? (struct ending){0}
             : sweep_run(run->job, run->path, run->plan, (struct observer){see_progress, abandon, run}, MPI_COMM_WORLD);
    meter_end(&run->meter);
    if (!run->plan) /* only the root has one */
        return STATUS_DONE;
    if (ending.progress.tasks_done < ending.progress.tasks)
        return summarise_stopped(run->path, &ending, run->arguments.seconds);
    return summarise_done(run->output, run->path, errand_of(run), run->plan, clock_seconds() - run->start);
}

static int run_here(struct run *run) {
    const int status = run_ranks(run, launch_start());
    output_release(run->output); /* before any rank can exit, and have mpirun end the others */
    run->output = nullptr;
    MPI_Finalize();
    return status;
}

/* Refuses bad input at once, and starts a rank for each core if there is enough to do. */
static int run_bare(struct run *run, char *const *arguments) {
    const struct machine machine = machine_local();
    struct error error;
    if (!launch_check(&error) || !load_job(run, &error))
        return refuse(&error);
    if (machine.ranks == 1)
        return run_here(run);
    if (data_file_bytes(&run->job->study.data) < READ_TWICE_BYTES) {
        if (!job_open_data(run->job, &error) || !prepare(run, machine, &error))
            return refuse(&error);
        if (schedule_work(run->plan) < WORTH_LAUNCHING_SECONDS && run->arguments.group_size <= 1)
            return run_here(run);
    }
    output_release(run->output);
    run->output = nullptr;
    return launch_ranks(machine.ranks, "run", arguments);
}

int command_run(int argc, char **argv) {
    struct run run = {.start = clock_seconds()};
    launch_hush();
    argp_parse(&argp, argc, argv, 0, nullptr, &run);
    stop_listen(run.arguments.seconds > 0 ? run.arguments.seconds : INFINITY, launch_is_first());
    name_files(&run);
    const int status = launch_is_rank() ? run_here(&run) : run_bare(&run, argv + 1);
    output_release(run.output);
    plan_free(run.plan);
    job_free(run.job);
    free(run.path);
    free(run.merged);
    job_arguments_clear(&run.arguments);
    return status;
}
