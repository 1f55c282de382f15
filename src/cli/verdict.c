#include "analysis/verdict.h"

#include <math.h>

#include "analysis/curve_file.h"
#include "analysis/curves.h"
#include "base/hdf.h"
#include "cli/axes.h"
#include "cli/cli.h"
#include "data/csv_layout.h"

static const struct argp argp = {
    .options = csv_option,
    .parser = parse_file_and_csv,
    .args_doc = "OUT.h5\nCURVE.csv",
    .doc = "Say whether each learning curve is benign, tempered or catastrophic, or that it is inconclusive.\v"
           "measured and its limit come from the data alone; predicted and its limit come from the kernel's spectrum. "
           "A CURVE.csv from another program has the columns n and excess, and optionally model, d, noise, ridge and "
           "trial.",
};

struct printer {
    struct table *table;
    struct axes axes;
    const struct model *model;
    struct theory *theory;
};

/* Another program's curve has no forecast. */
static void print_verdict(struct table *table, const struct curve *curve, const struct forecast *forecast) {
    const struct verdict verdict = verdict_of(curve);
    table_text(table, "quantity", verdict.quantity);
    table_text(table, "measured", regime_names[verdict.regime]);
    table_figure(table, "limit", verdict.limit.value);
    table_figure(table, "limit_low", verdict.limit.low);
    table_figure(table, "limit_high", verdict.limit.high);
    table_text(table, "predicted", forecast ? regime_names[forecast->regime] : "");
    table_figure(table, "predicted_limit", forecast ? forecast->limit : NAN);
    table_figure(table, "exponent", forecast ? forecast->exponent : NAN);
    table_text(table, "reason", verdict.reason);
    table_end_row(table);
}

static void print_own(void *context, const struct position *position, const struct curve *curve) {
    const struct printer *printer = context;
    const struct forecast forecast = theory_forecast(printer->theory, position);
    print_curve_position(printer->table, &printer->axes, printer->model, position);
    print_verdict(printer->table, curve, &forecast);
}

static void print_written(struct table *table, const char *name, const char *text) {
    double number = 0;
    if (csv_number(text, &number) == NOT_A_NUMBER)
        table_right(table, name, text);
    else
        table_setting(table, name, number);
}

static void print_foreign(void *table, const struct curve_name *name, const struct curve *curve) {
    table_text(table, "model", name->model);
    print_written(table, "d", name->d);
    print_written(table, "noise", name->noise);
    print_written(table, "ridge", name->ridge);
    print_verdict(table, curve, NULL);
}

static bool print_results(const char *path, struct table *table, struct error *error) {
    struct store *store = store_open(path, error);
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
    store_close(store);
    return ok;
}

int command_verdict(int argc, char **argv) {
    struct file_and_csv options = {0};
    argp_parse(&argp, argc, argv, 0, NULL, &options);
    struct error error;
    struct table *table = table_new(options.csv);
    const bool ok = H5Fis_hdf5(options.path) > 0 ? print_results(options.path, table, &error)
                                                 : each_curve_in_file(options.path, print_foreign, table, &error);
    table_finish(table);
    return ok ? STATUS_DONE : refuse(&error);
}
