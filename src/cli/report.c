#include <math.h>

#include "analysis/cells.h"
#include "cli/axes.h"
#include "cli/cli.h"

enum { OPTION_CSV = 1000, OPTION_PER_TRIAL };

struct report {
    const char *path;
    bool csv, per_trial;
    size_t trials;
    struct axes axes;
    struct theory *theory;
    struct table *table;
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct report *report = state->input;
    if (key == OPTION_CSV)
        report->csv = true;
    else if (key == OPTION_PER_TRIAL)
        report->per_trial = true;
    else
        return parse_file(key, argument, state, &report->path);
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"csv", OPTION_CSV, .doc = "Print CSV at full precision"},
            {"per-trial", OPTION_PER_TRIAL, .doc = "Print a row for each trial, with its residual and error estimate"},
            {0},
        },
    .parser = parse_option,
    .args_doc = "OUT.h5",
    .doc =
        "Print the bias/variance decomposition, a row for each cell. Works on a file that is still being written.\v"
        "risk = excess + the Bayes risk (noise^2 in regression)\nexcess = bias2 + variance\nvariance = variance_data + "
        "variance_noise + "
        "variance_init\n\n"
        "error is the share of test points that a classifier gets wrong. theory is the excess that the eigenlearning "
        "equations predict. Over a model's ridges, with all else the same, "
        "best_ridge has the least risk, and overfitting_cost is the risk at ridge 0 over that risk.\n\n"
        "A cell has no figures if any of its trials is unresolved (it could not be had within the tolerance) or "
        "not_finite; the note says why. It is partial while trials are missing, and min_norm if a system was exactly "
        "singular.",
};

static const char *code_name(const char *const *names, unsigned code) { return code ? names[code] : ""; }

static const char *status_of(const struct cell *cell) {
    if (cell->status == RECORD_MISSING)
        return "partial";
    return status_names[cell->status == RECORD_OK && cell->min_norm ? RECORD_MIN_NORM : cell->status];
}

static const char *note_of(const struct cell *cell) {
    if (cell->unstable && !cell->reason)
        return "the mean over trials is unstable; see excess_median";
    if (!cell->points_differ && cell->model->method->is_local && cell->figures.train_mse > 0 &&
        model_value(cell->model, AXIS_N, &cell->position) > TRAINING_QUERIES)
        return "train_mse is from a sample";
    return cell->points_differ ? "no split: the values at the test points are damaged or beyond single precision"
                               : reason_texts[cell->reason];
}

static void print_cell(void *context, const struct cell *cell) {
    const struct report *report = context;
    struct table *table = report->table;
    const struct figures *figures = &cell->figures;
    print_cell_position(table, &report->axes, cell->model, &cell->position);
    table_setting(table, "trials", (double)cell->trials);
    table_figure(table, "risk", figures->risk);
    table_figure(table, "excess", figures->excess);
    table_figure(table, "excess_se", figures->excess_se);
    table_figure(table, "excess_median", figures->excess_median);
    table_figure(table, "bias2", figures->bias2);
    table_figure(table, "variance", figures->variance);
    table_figure(table, "variance_data", figures->variance_data);
    table_figure(table, "variance_noise", figures->variance_noise);
    table_figure(table, "train_mse", figures->train_mse);
    table_figure(table, "error", figures->error);
    table_figure(table, "theory", theory_excess(report->theory, &cell->position));
    table_text(table, "solver", code_name(solver_names, cell->solver));
    table_text(table, "status", status_of(cell));
    table_setting(table, "best_ridge", cell->best_ridge);
    table_figure(table, "overfitting_cost", cell->overfitting_cost);
    table_figure(table, "variance_init", figures->variance_init);
    table_text(table, "note", note_of(cell));
    table_end_row(table);
}

static void print_trials(void *context, const struct cell *cell) {
    const struct report *report = context;
    struct table *table = report->table;
    for (size_t trial = 0; trial < report->trials; trial++) {
        const struct record *record = &cell->records[trial];
        print_cell_position(table, &report->axes, cell->model, &cell->position);
        table_setting(table, "trial", (double)trial);
        table_figure(table, "risk", record->excess + cell->bayes_risk);
        table_figure(table, "excess", record->excess);
        table_figure(table, "variance_noise",
                     record->variance_noise + (cell->model->init_draws == 1 ? record->variance_init : 0));
        table_figure(table, "train_mse", record->train_mse);
        table_figure(table, "residual", record->residual);
        table_figure(table, "error_estimate", record->error_estimate);
        table_setting(table, "iterations", record->iterations);
        table_figure(table, "seconds", record->seconds);
        table_text(table, "solver", code_name(solver_names, record->solver));
        table_text(table, "precision", code_name(precision_names, record->precision));
        table_text(table, "status", status_names[record->status]);
        table_figure(table, "variance_init", cell->model->init_draws > 1 ? record->variance_init : NAN);
        table_figure(table, "error", record->error);
        table_text(table, "note", reason_texts[record->reason]);
        table_end_row(table);
    }
}

int command_report(int argc, char **argv) {
    struct report report = {0};
    argp_parse(&argp, argc, argv, 0, nullptr, &report);
    struct error error;
    struct store *store = store_open(report.path, &error);
    if (!store)
        return refuse(&error);
    const struct job *job = store->job;
    report.axes = axes_of(job);
    report.trials = job->study.trials;
    report.table = table_new(report.csv);
    bool ok = true;
    for (size_t i = 0; ok && i < job->model_count; i++) {
        report.theory = job_theory(job, &job->models[i]);
        ok = each_cell(store, &job->models[i], !report.per_trial, report.per_trial ? print_trials : print_cell, &report,
                       &error);
        theory_free(report.theory);
    }
    table_finish(report.table);
    print_damage(store);
    store_close(store);
    return ok ? STATUS_DONE : refuse(&error);
}
