#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/cells.h"
#include "base/memory.h"
#include "cli/cli.h"
#include "cli/table.h"

enum { OPTION_CSV = 1000, OPTION_PER_TRIAL };

struct report {
    const char *path;
    bool csv, per_trial;
    size_t trials;
    const char **axes; /* every parameter that some model lists or gives by a formula */
    size_t axis_count, capacity;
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
    .doc = "Print the bias/variance decomposition, a row for each cell. Works on a file that is still being written.\v"
           "risk = excess + noise^2\nexcess = bias2 + variance\nvariance = variance_data + variance_noise\n\n"
           "A cell has no figures if any of its trials is unresolved (it could not be had within the tolerance) or "
           "not_finite. It is partial while trials are missing.",
};

static void find_axes(struct report *report, const struct model *model) {
    for (const struct setting *axis = model->axes; axis < model->axes + model->axis_count; axis++) {
        bool wanted = param_is_numeric(axis->param) && (axis->listed || setting_has_formula(axis));
        for (size_t i = 0; i < report->axis_count; i++)
            wanted = wanted && strcmp(report->axes[i], axis->param->name) != 0;
        if (wanted) {
            report->axes = reserve(report->axes, &report->capacity, report->axis_count + 1, sizeof *report->axes);
            report->axes[report->axis_count++] = axis->param->name;
        }
    }
}

static void print_position(const struct report *report, const struct cell *cell) {
    table_text(report->table, "model", cell->model->name);
    for (size_t i = 0, axis = 0; i < report->axis_count; i++) {
        const bool found = model_find_axis(cell->model, report->axes[i], &axis);
        table_setting(report->table, report->axes[i], found ? model_value(cell->model, axis, &cell->position) : NAN);
    }
}

static const char *code_name(const char *const *names, unsigned code) { return code ? names[code] : ""; }

static void print_cell(void *context, const struct cell *cell) {
    const struct report *report = context;
    struct table *table = report->table;
    const struct figures *figures = &cell->figures;
    print_position(report, cell);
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
    table_figure(table, "error", NAN);  /* classification only */
    table_figure(table, "theory", NAN); /* no prediction is made */
    table_text(table, "solver", code_name(solver_names, cell->solver));
    table_text(table, "status", cell->status == RECORD_MISSING ? "partial" : status_names[cell->status]);
    table_end_row(table);
}

static void print_trials(void *context, const struct cell *cell) {
    const struct report *report = context;
    struct table *table = report->table;
    for (size_t trial = 0; trial < report->trials; trial++) {
        const struct record *record = &cell->records[trial];
        print_position(report, cell);
        table_setting(table, "trial", (double)trial);
        table_figure(table, "risk", record->excess + bayes_risk(cell));
        table_figure(table, "excess", record->excess);
        table_figure(table, "variance_noise", record->variance_noise);
        table_figure(table, "train_mse", record->train_mse);
        table_figure(table, "residual", record->residual);
        table_figure(table, "error_estimate", record->error_estimate);
        table_figure(table, "seconds", record->seconds);
        table_text(table, "solver", code_name(solver_names, record->solver));
        table_text(table, "precision", code_name(precision_names, record->precision));
        table_text(table, "status", status_names[record->status]);
        table_end_row(table);
    }
}

int command_report(int argc, char **argv) {
    struct report report = {0};
    argp_parse(&argp, argc, argv, 0, NULL, &report);
    struct error error;
    struct store *store = store_open(report.path, &error);
    if (!store)
        return refuse(&error);
    const struct job *job = store->job;
    for (size_t i = 0; i < job->model_count; i++)
        find_axes(&report, &job->models[i]);
    report.trials = job->study.trials;
    report.table = table_new(report.csv);
    bool ok = true;
    for (size_t i = 0; ok && i < job->model_count; i++)
        ok = each_cell(store, &job->models[i], !report.per_trial, report.per_trial ? print_trials : print_cell, &report,
                       &error);
    table_finish(report.table);
    free(report.axes);
    store_close(store);
    return ok ? STATUS_DONE : refuse(&error);
}
