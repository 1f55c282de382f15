#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/choose.h"
#include "cli/cli.h"
#include "cli/launch.h"
#include "store/replay_file.h"
#include "store/store.h"
#include "sweep/machine.h"

/* A job with exact noise has no draws of its own. */
static constexpr int EXACT_DRAWS = 16;

enum { OPTION_AXIS = 1000, OPTION_MODEL = OPTION_AXIS + AXIS_PARAMS, OPTION_TRIAL, OPTION_AT };

struct replay {
    const char *path, *output_path, *model_name;
    char **choices;
    size_t choice_count, capacity;
    struct store *store;
    struct output *output;
    struct position position;
    size_t fit;
    struct task task;
    int status;
};

static void add_choice(struct replay *replay, char *choice) {
    replay->choices = reserve(replay->choices, &replay->capacity, replay->choice_count + 1, sizeof choice);
    replay->choices[replay->choice_count++] = choice;
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct replay *replay = state->input;
    if (key >= OPTION_AXIS && key < OPTION_MODEL)
        add_choice(replay, text_format("%s=%s", grid_params[key - OPTION_AXIS].name, argument));
    else if (key == OPTION_AT && strchr(argument, '='))
        add_choice(replay, text_copy(argument));
    else if (key == OPTION_AT)
        argp_error(state, "--at takes AXIS=VALUE, as in bandwidth=0.5");
    else if (key == OPTION_MODEL)
        replay->model_name = argument;
    else if (key == OPTION_TRIAL)
        replay->task.first_trial = parse_count("--trial", argument, 0, 1000000000, state);
    else if (key == 'o')
        replay->output_path = argument;
    else if (key == ARGP_KEY_END && !(replay->output_path && replay->output_path[0]))
        argp_error(state, "name the file to write with -o");
    else
        return parse_file(key, argument, state, &replay->path);
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"model", OPTION_MODEL, "NAME", .doc = "The model"},
            {"d", OPTION_AXIS + AXIS_D, "D", .doc = "The dimension"},
            {"n", OPTION_AXIS + AXIS_N, "N", .doc = "The number of training points"},
            {"noise", OPTION_AXIS + AXIS_NOISE, "S", .doc = "The noise level"},
            {"ridge", OPTION_AXIS + AXIS_RIDGE, "R", .doc = "The ridge"},
            {"at", OPTION_AT, "AXIS=VALUE", .doc = "The value on a further axis; may be repeated"},
            {"trial", OPTION_TRIAL, "T", .doc = "The trial, counted from 0 (default: 0)"},
            {"output", 'o', "ONE.h5", .doc = "The file to write"},
            {0},
        },
    .parser = parse_option,
    .args_doc = "OUT.h5",
    .doc = "Refit one trial, so that it can be checked with other code. An option may be left out if it has only one "
           "value.\v"
           "Writes x (n x d), y (noisy labels, n x draws), y_clean, x_test, y_test (clean), prediction (test points x "
           "draws) "
           "and prediction_clean; for random features, of their first draw, and its weights. Two classes are -1 and 1; "
           "more are one-hot, along a last axis. An unresolved fit gets no "
           "predictions, and exit status 1.",
};

static bool open_data(struct job *job, const char *path, struct error *error) {
    const struct data_summary recorded = job->study.data.summary;
    if (!job_open_data_shared(job, MPI_COMM_WORLD, error))
        return false;
    if (job->study.noise_draws == NOISE_EXACT)
        job->study.noise_draws = EXACT_DRAWS;
    return memcmp(&recorded, &job->study.data.summary, sizeof recorded) == 0 ||
           fail(error, in_file(path), "its data files have changed since it was computed");
}

static bool choose(struct replay *replay, const struct machine *machine, struct error *error) {
    replay->store = store_open(replay->path, error);
    if (!replay->store)
        return false;
    struct job *job = replay->store->own_job;
    const struct model *model = choose_model(job, replay->model_name, replay->path, error);
    if (!model || !choose_cell(model, replay->choices, replay->choice_count, replay->path, &replay->position, error))
        return false;
    if (replay->task.first_trial >= job->study.trials)
        return fail(error, in_file(replay->path), "its trials count from 0 to %zu", job->study.trials - 1);
    replay->fit = model_fit_of(model, model_cell(model, &replay->position));
    replay->task = (struct task){&job->study,  model, replay->task.first_trial,       1,
                                 &replay->fit, 1,     .offer = machine_offer(machine)};
    job->models[model - job->models].init_draws = smaller(model->init_draws, 1);
    return true;
}

/* Collective. */
static bool prepare(struct replay *replay, const struct machine *machine, int rank, struct error *error) {
    int ranks = machine->ranks;
    if (!open_data(replay->store->own_job, replay->path, error) ||
        !machine_least_ranks(machine, &replay->task, &ranks, error))
        return false;
    if (rank != 0)
        return true;
    replay->output = output_claim(replay->output_path, error);
    return replay->output && replay_file_check(replay->output, error);
}

static void write_outcome(void *context, const struct outcome *outcome) {
    struct replay *replay = context;
    const struct record *record = &outcome->records[replay->position.at[AXIS_NOISE]];
    struct error error;
    if (!replay_file_write(replay->output, replay->task.study, &replay->position, outcome, &error)) {
        replay->status = refuse(&error);
    } else if (!record_has_figures(record)) {
        fprintf(stderr, "tempered: this fit is %s, so %s holds its data but no predictions\n",
                status_names[record->status], replay->output_path);
        replay->status = STATUS_FAILED;
    }
}

static void refit(struct replay *replay, int ranks) {
    int *members = allocate((size_t)ranks, sizeof *members);
    for (int rank = 0; rank < ranks; rank++)
        members[rank] = rank;
    struct group *group = group_new(MPI_COMM_WORLD, members, ranks);
    replay->task.model->method->run(&replay->task, group, (struct sink){.take = write_outcome, .context = replay});
    group_free(group);
    free(members);
}

int command_replay(int argc, char **argv) {
    struct replay replay = {0};
    launch_hush();
    argp_parse(&argp, argc, argv, 0, nullptr, &replay);
    const int rank = launch_start();
    const struct machine machine = machine_of(MPI_COMM_WORLD);
    struct error error;
    if (launch_agree(choose(&replay, &machine, &error), &error) &&
        launch_agree(prepare(&replay, &machine, rank, &error), &error))
        refit(&replay, machine.ranks);
    else
        replay.status = STATUS_BAD_INPUT;
    output_release(replay.output);
    store_close(replay.store);
    MPI_Finalize();
    for (size_t i = 0; i < replay.choice_count; i++)
        free(replay.choices[i]);
    free(replay.choices);
    return replay.status;
}
