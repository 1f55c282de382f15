#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/table.h"
#include "sweep/schedule.h"

enum { OPTION_NODES = 2000, OPTION_RANKS_PER_NODE };

struct options {
    struct job_arguments arguments;
    struct machine machine;
    size_t nodes;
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
    case ARGP_KEY_END:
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
            {"nodes", OPTION_NODES, "N", .doc = "Plan for N nodes (default: 1)"},
            {"ranks-per-node", OPTION_RANKS_PER_NODE, "N", .doc = "Ranks on each node (default: this machine's cores)"},
            {0},
        },
    .parser = parse_option,
    .args_doc = "JOB.yaml",
    .doc =
        "Check a job, and print its tasks, group sizes, memory, estimated time and file size. Runs and writes nothing.",
    .children = (const struct argp_child[]){{.argp = &sweep_argp}, {0}},
};

static double largest(const struct batch *batch, size_t axis) {
    const struct task *task = &batch->task;
    const struct position last =
        model_position(task->model, model_cell_of(task->model, task->fits[task->fit_count - 1], 0));
    return model_value(task->model, axis, &last);
}

/* A row holds the batches that compare equal. */
static int compare_rows(const void *a, const void *b) {
    const struct batch *first = a, *second = b;
    if (first->task.model != second->task.model)
        return COMPARE(first->task.model, second->task.model);
    if (largest(first, AXIS_D) != largest(second, AXIS_D))
        return COMPARE(largest(first, AXIS_D), largest(second, AXIS_D));
    return first->ranks != second->ranks ? COMPARE(second->ranks, first->ranks)
                                         : COMPARE(first->cost.solver, second->cost.solver);
}

static void print_row(struct table *table, const struct batch *first, const struct batch *end) {
    double n = 0, tasks = 0, bytes = 0, work = 0;
    for (const struct batch *batch = first; batch < end; batch++) {
        n = fmax(n, largest(batch, AXIS_N));
        tasks += (double)batch->task.trials;
        bytes = fmax(bytes, machine_rank_bytes(&batch->cost));
        work += batch->seconds * batch->ranks;
    }
    table_text(table, "model", first->task.model->name);
    table_setting(table, "d", largest(first, AXIS_D) > 0 ? largest(first, AXIS_D) : NAN);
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
    printf("estimated time  %s, with the ranks %.0f%% busy\n", text_duration(plan->seconds).text,
           100 * schedule_work(plan) / machine->ranks / plan->seconds);
    printf("file size       %s\n", text_bytes(store_bytes(job)).text);
}

int command_plan(int argc, char **argv) {
    struct options options = {.machine = machine_local(), .nodes = 1};
    argp_parse(&argp, argc, argv, 0, NULL, &options);
    const struct job_arguments *arguments = &options.arguments;
    if (arguments->memory > 0)
        options.machine.node_bytes = arguments->memory;
    struct error error;
    struct job *job = job_load(arguments->path, arguments->overrides, arguments->override_count, &error);
    const bool checked = job && job_open_data(job, &error) && job_check(job, &error);
    struct plan *plan = checked ? plan_new(job, NULL, &options.machine, arguments->group_size, &error) : NULL;
    const int status = plan ? STATUS_DONE : refuse(&error);
    if (plan) {
        print_notes(job);
        print_plan(job, plan, options.nodes);
    }
    plan_free(plan);
    job_free(job);
    job_arguments_clear(&options.arguments);
    return status;
}
