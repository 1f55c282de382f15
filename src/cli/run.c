#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/cells.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/launch.h"
#include "cli/progress.h"
#include "store/states.h"
#include "sweep/schedule.h"

/* Less work than this is done before mpirun could have started more ranks. */
#define WORTH_LAUNCHING_SECONDS 0.3

/* Larger data files are left for the ranks to read and check. */
#define READ_TWICE_BYTES 1e7

struct run {
    struct job_arguments arguments;
    const char *named_output;
    char *path;
    struct job *job;
    struct output *output;
    struct plan *plan;
    double start;
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct run *run = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &run->arguments;
    else if (key == 'o' && argument[0])
        run->named_output = argument;
    else if (key == 'o')
        argp_error(state, "-o needs a file name");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){{"output", 'o', "OUT.h5", .doc = "The results file (default: JOB.h5)"}, {0}},
    .parser = parse_option,
    .args_doc = "JOB.yaml",
    .doc = "Run a sweep, resume it, or extend it after the job has grown. Works under mpirun and srun; "
           "started bare, it uses every core that it is allowed.",
    .children = (const struct argp_child[]){{.argp = &sweep_argp}, {0}},
};

static char *output_path(const struct run *run) {
    if (run->named_output)
        return text_copy(run->named_output);
    const char *job = run->arguments.path, *dot = strrchr(job, '.');
    const bool suffixed = dot && (strcasecmp(dot, ".yaml") == 0 || strcasecmp(dot, ".yml") == 0);
    return text_format("%.*s.h5", (int)(suffixed ? (size_t)(dot - job) : strlen(job)), job);
}

/* Each of these three steps does nothing if it is done already. */
static bool load_job(struct run *run, struct error *error) {
    const struct job_arguments *arguments = &run->arguments;
    if (!run->job)
        run->job = job_load(arguments->path, arguments->overrides, arguments->override_count, error);
    return run->job != NULL;
}

static bool open_data(struct run *run, struct error *error) {
    return run->job->study.data.summary.test_points > 0 || job_open_data(run->job, error);
}

static bool claim_output(struct run *run, struct error *error) {
    if (!run->output && job_check(run->job, error))
        run->output = output_claim(run->path, error);
    return run->output != NULL;
}

/* Plans what is missing, and only then lays the file out. */
static bool prepare(struct run *run, struct machine machine, struct error *error) {
    if (run->arguments.memory > 0)
        machine.node_bytes = run->arguments.memory;
    struct resume *resume = claim_output(run, error) ? resume_survey(run->output, run->job, error) : NULL;
    plan_free(run->plan);
    run->plan = resume ? plan_new(run->job, resume, &machine, run->arguments.group_size, error) : NULL;
    const bool ok = run->plan && resume_prepare(resume, error);
    resume_free(resume);
    return ok;
}

/* Only the root has the job so far. The others take it from there, as its file may have been edited since.
 * Then all read the data at once. */
static bool share_job(struct run *run, struct error *error) {
    char *text = run->job ? job_text(run->job) : NULL;
    int size = text ? (int)strlen(text) + 1 : 0;
    MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
    text = text ? text : allocate((size_t)size, 1);
    MPI_Bcast(text, size, MPI_CHAR, 0, MPI_COMM_WORLD);
    if (!run->job)
        run->job = job_parse(text, run->arguments.path, error);
    free(text);
    const bool ok = run->job && open_data(run, error);
    struct data_summary roots = ok ? run->job->study.data.summary : (struct data_summary){0};
    MPI_Bcast(&roots, sizeof roots, MPI_BYTE, 0, MPI_COMM_WORLD);
    return ok && (memcmp(&roots, &run->job->study.data.summary, sizeof roots) == 0 ||
                  fail(error, in_file(run->arguments.path), "its data files differ between the nodes"));
}

static void see_progress(void *meter, const struct progress *progress) {
    /* Without this a rank would outlive a killed mpirun by a second or two, and keep the lock from the next run. */
    if (launch_is_orphan())
        _exit(STATUS_FAILED);
    meter_show(meter, progress);
}

static int summarise(const struct run *run) {
    struct error error;
    struct store *store = store_open(run->path, &error);
    struct tally tally = {0};
    bool ok = store != NULL;
    for (size_t i = 0; ok && i < store->job->model_count; i++)
        ok = tally_model(store, &store->job->models[i], &tally, &error);
    store_close(store);
    if (ok && tally.records_done < tally.records)
        ok = fail(&error, in_file(run->path), "%zu records did not reach the file; run again",
                  tally.records - tally.records_done);
    if (!ok) {
        refuse(&error);
        return STATUS_FAILED;
    }
    states_remove_all(run->path);
    fprintf(stderr, "%s: %zu of %zu cells done", run->path, tally.done, tally.cells);
    if (tally.failed)
        fprintf(stderr, ", %zu unresolved", tally.failed);
    const int ranks = run->plan->machine.ranks;
    if (run->plan->tasks)
        fprintf(stderr, "; %zu task%s took %s on %d rank%s\n", run->plan->tasks, run->plan->tasks == 1 ? "" : "s",
                text_duration(clock_seconds() - run->start).text, ranks, ranks == 1 ? "" : "s");
    else
        fputs("; nothing was left to run\n", stderr);
    return STATUS_DONE;
}

static int run_ranks(struct run *run, int rank) {
    struct error error;
    const struct machine machine = machine_of(MPI_COMM_WORLD);
    if (!launch_agree(rank != 0 || load_job(run, &error), &error) || !launch_agree(share_job(run, &error), &error) ||
        !launch_agree(rank != 0 || prepare(run, machine, &error), &error))
        return STATUS_BAD_INPUT;
    int idle = run->plan && run->plan->count == 0;
    MPI_Bcast(&idle, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (rank == 0)
        print_notes(run->job);
    if (!idle) {
        struct meter meter = meter_start();
        sweep_run(run->job, run->path, run->plan, (struct observer){see_progress, &meter}, MPI_COMM_WORLD);
        meter_end(&meter);
    }
    return run->plan ? summarise(run) : STATUS_DONE; /* only the root has a plan */
}

/* Started bare: refuses bad input at once, and starts a rank for each core if there is enough to do. */
static bool launch_if_worthwhile(struct run *run, char *const *arguments, struct error *error) {
    const struct machine machine = machine_local();
    if (!launch_check(error) || !load_job(run, error))
        return false;
    if (machine.ranks == 1)
        return true;
    if (data_file_bytes(&run->job->study.data) < READ_TWICE_BYTES) {
        if (!open_data(run, error) || !prepare(run, machine, error))
            return false;
        if (schedule_work(run->plan) < WORTH_LAUNCHING_SECONDS && run->arguments.group_size <= 1)
            return true;
    }
    output_release(run->output);
    run->output = NULL;
    launch_ranks(machine.ranks, "run", arguments, error);
    return false;
}

int command_run(int argc, char **argv) {
    struct run run = {.start = clock_seconds()};
    launch_hush();
    argp_parse(&argp, argc, argv, 0, NULL, &run);
    run.path = output_path(&run);
    struct error error;
    const bool ok = launch_is_rank() || launch_if_worthwhile(&run, argv + 1, &error);
    const int status = ok ? run_ranks(&run, launch_start()) : refuse(&error);
    output_release(run.output); /* before any rank can exit, and have mpirun end the others */
    if (ok)
        MPI_Finalize();
    plan_free(run.plan);
    job_free(run.job);
    free(run.path);
    job_arguments_clear(&run.arguments);
    return status;
}
