#include "analysis/cells.h"
#include "cli/cli.h"
#include "cli/table.h"

static const struct argp argp = {
    .options = csv_option,
    .parser = parse_file_and_csv,
    .args_doc = "OUT.h5",
    .doc = "Count each model's done, remaining and unresolved cells, and its records (one for each cell and trial). "
           "Works on a file that is still being written.",
};

int command_status(int argc, char **argv) {
    struct file_and_csv options = {0};
    argp_parse(&argp, argc, argv, 0, NULL, &options);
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
    store_close(store);
    return ok ? STATUS_DONE : refuse(&error);
}
