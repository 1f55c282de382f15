#include "analysis/verdict.h"

#include <math.h>

#include "analysis/curve_file.h"
#include "analysis/curves.h"
#include "base/hdf.h"
#include "cli/axes.h"
#include "cli/cli.h"
#include "data/csv_layout.h"

static_assert(CURVE_KEYS_MAX <= JOB_AXES_MAX);

enum { OPTION_CSV = 1000, OPTION_BY };

struct options {
    const char *path;
    char *by;
    bool csv;
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    if (key == OPTION_CSV)
        options->csv = true;
    else if (key == OPTION_BY)
        options->by = argument;
    else
        return parse_file(key, argument, state, &options->path);
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"csv", OPTION_CSV, .doc = "Print CSV at full precision"},
            {"by", OPTION_BY, "COLUMNS",
             .doc = "The columns of a CURVE.csv that tell its curves apart (default: model, d, noise, ridge, method, "
                    "kernel and the kernels' parameters)"},
            {0},
        },
    .parser = parse_option,
    .args_doc = "OUT.h5\nCURVE.csv",
    .doc = "Say whether each learning curve is benign, tempered or catastrophic, or that it is inconclusive.\v"
           "measured and its limit come from the data alone; predicted and its limit come from the kernel's spectrum. "
           "A CURVE.csv from another program has the columns n and excess, and optionally trial, train_mse, "
           "variance_noise "
           "and those that tell curves apart.",
};

struct printer {
    struct table *table;
    struct axes axes;
    const struct model *model;
    struct theory *theory;
};

/* Another program's curve has no forecast. */
static void print_verdict(struct table *table, const struct curve *curve, const struct forecast *forecast,
                          const char *exponent) {
    const struct verdict verdict = verdict_of(curve);
    table_text(table, "quantity", verdict.quantity);
    table_text(table, "measured", regime_names[verdict.regime]);
    table_figure(table, "limit", verdict.limit.value);
    table_figure(table, "limit_low", verdict.limit.low);
    table_figure(table, "limit_high", verdict.limit.high);
    table_text(table, "predicted", forecast ? regime_names[forecast->regime] : "");
    table_figure(table, "predicted_limit", forecast && !curve_is_of_errors(curve) ? forecast->limit : NAN);
    table_figure(table, exponent, forecast ? forecast->exponent : NAN);
    table_text(table, "reason", verdict.reason);
    table_end_row(table);
}

static void print_own(void *context, const struct position *position, const struct curve *curve) {
    const struct printer *printer = context;
    const struct forecast forecast = theory_forecast(printer->theory, position);
    print_curve_position(printer->table, &printer->axes, printer->model, position);
    print_verdict(printer->table, curve, &forecast, exponent_column(&printer->axes));
}

static void print_written(struct table *table, const char *name, const char *text) {
    double number = 0;
    if (csv_number(text, &number) == NOT_A_NUMBER)
        table_right(table, name, text);
    else
        table_setting(table, name, number);
}

static void print_foreign(void *table, const struct curve_name *name, const struct curve *curve) {
    table_text(table, name->columns[0], name->texts[0]);
    struct axes axes = {0};
    for (size_t i = 1; i < name->count; i++) {
        print_written(table, name->columns[i], name->texts[i]);
        axes.names[axes.count++] = name->columns[i];
    }
    print_verdict(table, curve, nullptr, exponent_column(&axes));
}

static bool print_results(const struct options *options, struct table *table, struct error *error) {
    if (options->by)
        return fail(error, in_file(options->path), "--by is for a CSV file; a results file knows its curves");
    struct store *store = store_open(options->path, error);
    if (!store)
        return false;
    const struct job *job = store->job;
    struct printer printer = {table, .axes = axes_of(job)};
    bool ok = true;
    for (printer.model = job->models; ok && printer.model < job->models + job->model_count; printer.model++) {
        printer.theory = job_theory(job, printer.model);
        ok = each_curve(store, printer.model, print_own, &printer, error);
        theory_free(printer.theory);
    }
    print_damage(store);
    store_close(store);
    return ok;
}

int command_verdict(int argc, char **argv) {
    struct options options = {0};
    argp_parse(&argp, argc, argv, 0, nullptr, &options);
    struct error error;
    struct table *table = table_new(options.csv);
    const bool ok = H5Fis_hdf5(options.path) > 0
                        ? print_results(&options, table, &error)
                        : each_curve_in_file(options.path, options.by, print_foreign, table, &error);
    table_finish(table);
    return ok ? STATUS_DONE : refuse(&error);
}
