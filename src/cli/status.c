#include "analysis/cells.h"
#include "cli/cli.h"
#include "cli/table.h"

enum { OPTION_CSV = 1000 };

struct options {
    const char *path;
    bool csv;
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    if (key != OPTION_CSV)
        return parse_file(key, argument, state, &options->path);
    options->csv = true;
    return 0;
}

static const struct argp argp = {
    .options = (const struct argp_option[]){{"csv", OPTION_CSV, .doc = "Print CSV"}, {0}},
    .parser = parse_option,
    .args_doc = "OUT.h5",
    .doc = "Count each model's done, remaining and unresolved cells, and its records (one for each cell and trial). "
           "Works on a file that is still being written.",
};

int command_status(int argc, char **argv) {
    struct options options = {0};
    argp_parse(&argp, argc, argv, 0, nullptr, &options);
    struct error error;
    struct store *store = store_open(options.path, &error);
    if (!store)
        return refuse(&error);
    struct table *table = table_new(options.csv);
    bool ok = true;
    for (size_t i = 0; i < store->job->model_count; i++) {
        struct tally tally = {0};
        ok = tally_model(store, &store->job->models[i], &tally, &error);
        if (!ok)
            break;
        table_text(table, "model", store->job->models[i].name);
        table_setting(table, "cells", (double)tally.cells);
        table_setting(table, "done", (double)tally.done);
        table_setting(table, "remaining", (double)tally.remaining);
        table_setting(table, "unresolved", (double)tally.failed);
        table_setting(table, "records", (double)tally.records);
        table_setting(table, "records_done", (double)tally.records_done);
        table_end_row(table);
    }
    table_finish(table);
    print_damage(store);
    if (store->origin.shard.count)
        fprintf(stderr, "tempered: %s is shard %zu of %zu, and the other shards' records count as remaining\n",
                options.path, store->origin.shard.index, store->origin.shard.count);
    store_close(store);
    return ok ? STATUS_DONE : refuse(&error);
}
