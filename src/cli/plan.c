#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/sbatch.h"
#include "cli/table.h"
#include "sweep/allocation.h"
#include "sweep/schedule.h"

enum { OPTION_NODES = 2000, OPTION_RANKS_PER_NODE, OPTION_SBATCH };

/* That a batch script asks for at most, unless it is told. */
static constexpr double USUAL_LIMIT_SECONDS = 86400.0;

struct options {
    struct job_arguments arguments;
    struct machine machine;
    size_t nodes; /* 0 if not given */
    bool sbatch;
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->arguments;
        return 0;
    case OPTION_NODES:
        options->nodes = parse_count("--nodes", argument, 1, RANKS_MAX, state);
        return 0;
    case OPTION_RANKS_PER_NODE:
        options->machine.ranks_per_node = (int)parse_count("--ranks-per-node", argument, 1, RANKS_MAX, state);
        return 0;
    case OPTION_SBATCH:
        options->sbatch = true;
        return 0;
    case ARGP_KEY_END:
        options->nodes = options->nodes || options->sbatch ? options->nodes : 1;
        if (options->nodes * (size_t)options->machine.ranks_per_node > RANKS_MAX)
            argp_error(state, "plans for at most %d ranks", RANKS_MAX);
        options->machine.ranks = (int)options->nodes * options->machine.ranks_per_node;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"nodes", OPTION_NODES, "N",
             .doc = "Plan for N nodes (default: 1, or for --sbatch as many as the job needs)"},
            {"ranks-per-node", OPTION_RANKS_PER_NODE, "N", .doc = "Ranks on each node (default: this machine's cores)"},
            {"sbatch", OPTION_SBATCH,
             .doc = "Print a batch script instead, which asks for at most --time-limit (default: a day)"},
            {0},
        },
    .parser = parse_option,
    .args_doc = "JOB.yaml",
    .doc =
        "Check a job, and print its tasks, group sizes, memory, estimated time and file size. Runs and writes nothing.",
    .children = (const struct argp_child[]){{.argp = &sweep_argp}, {0}},
};

/* A row holds the batches that compare equal. */
static int compare_rows(const void *a, const void *b) {
    const struct batch *first = a, *second = b;
    if (first->task.model != second->task.model)
        return COMPARE(first->task.model, second->task.model);
    if (task_largest(&first->task, AXIS_D) != task_largest(&second->task, AXIS_D))
        return COMPARE(task_largest(&first->task, AXIS_D), task_largest(&second->task, AXIS_D));
    return first->ranks != second->ranks ? COMPARE(second->ranks, first->ranks)
                                         : COMPARE(first->cost.solver, second->cost.solver);
}

static void print_row(struct table *table, const struct batch *first, const struct batch *end) {
    double n = 0, tasks = 0, bytes = 0, work = 0;
    for (const struct batch *batch = first; batch < end; batch++) {
        n = fmax(n, task_largest(&batch->task, AXIS_N));
        tasks += (double)batch->task.trials;
        bytes = fmax(bytes, machine_rank_bytes(&batch->cost));
        work += batch->seconds * batch->ranks;
    }
    table_text(table, "model", first->task.model->name);
    table_setting(table, "d", task_largest(&first->task, AXIS_D) > 0 ? task_largest(&first->task, AXIS_D) : NAN);
    table_setting(table, "largest n", n);
    table_setting(table, "tasks", tasks);
    table_text(table, "solver", solver_names[first->cost.solver]);
    table_setting(table, "group size", first->ranks);
    table_right(table, "memory per rank", text_bytes(bytes).text);
    table_right(table, "core time", text_duration(work).text);
    table_end_row(table);
}

static void print_plan(const struct job *job, struct plan *plan, size_t nodes) {
    qsort(plan->batches, plan->count, sizeof *plan->batches, compare_rows);
    struct table *table = table_new(false);
    for (const struct batch *first = plan->batches, *stop = first + plan->count, *end = first; first < stop;
         first = end) {
        while (end < stop && compare_rows(first, end) == 0)
            end++;
        print_row(table, first, end);
    }
    table_finish(table);
    size_t cells = 0;
    for (size_t i = 0; i < job->model_count; i++)
        cells += model_cells(&job->models[i]);
    const struct machine *machine = &plan->machine;
    printf("\ncells           %zu\ntrials          %zu\ntasks           %zu\n", cells, job->study.trials, plan->tasks);
    printf("ranks           %d, on %zu node%s with %s\n", machine->ranks, nodes, nodes == 1 ? "" : "s",
           text_bytes(machine->node_bytes).text);
    printf("estimated time  %s, with the ranks %.0f%% busy\n", text_duration(plan_whole_seconds(plan, job)).text,
           100 * schedule_busy(plan));
    printf("file size       %s\n", text_bytes(store_bytes(job, (struct shard){0})).text);
}

int command_plan(int argc, char **argv) {
    struct options options = {.machine = machine_local()};
    argp_parse(&argp, argc, argv, 0, nullptr, &options);
    const struct job_arguments *arguments = &options.arguments;
    if (arguments->memory > 0)
        options.machine.node_bytes = arguments->memory;
    options.machine.seconds = arguments->seconds == 0 && options.sbatch ? USUAL_LIMIT_SECONDS : arguments->seconds;
    struct error error;
    struct job *job = job_load(arguments->path, arguments->overrides, arguments->override_count, &error);
    const bool checked = job && job_open_data(job, &error) && job_check(job, &error);
    struct plan *plan = !checked         ? nullptr
                        : options.sbatch ? allocation_plan(job, options.machine, arguments->group_size, &error)
                                         : plan_new(job, nullptr, &options.machine, arguments->group_size, &error);
    const bool ok = plan && plan_check_time(plan, &error) && (!options.sbatch || print_sbatch(plan, arguments, &error));
    if (ok) {
        print_notes(job);
        print_blas_warning();
    }
    if (ok && !options.sbatch)
        print_plan(job, plan, options.nodes);
    const int status = ok ? STATUS_DONE : refuse(&error);
    plan_free(plan);
    job_free(job);
    job_arguments_clear(&options.arguments);
    return status;
}
