#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/axes.h"
#include "cli/cli.h"

enum { OPTION_AXIS = 2000, OPTION_CSV = OPTION_AXIS + AXIS_PARAMS, OPTION_SPECTRUM, OPTION_LEVELS, OPTION_SAMPLE };

struct options {
    struct job_arguments job;
    const char *spectrum;
    bool has_n;
    size_t levels, sample;
    bool csv;
};

static void check_usage(const struct options *options, struct argp_state *state) {
    if (!options->spectrum == !options->job.path)
        argp_error(state, "name a file: either a job, or a --spectrum");
    if (options->spectrum && !options->has_n && !options->levels)
        argp_error(state, "--spectrum needs --n");
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &options->job;
    } else if (key >= OPTION_AXIS && key < OPTION_CSV) {
        options->has_n |= key == OPTION_AXIS + AXIS_N;
        job_arguments_add(&options->job, text_format("grid.%s=%s", grid_params[key - OPTION_AXIS].name, argument));
    } else if (key == OPTION_CSV) {
        options->csv = true;
    } else if (key == OPTION_SPECTRUM) {
        options->spectrum = argument;
    } else if (key == OPTION_LEVELS) {
        options->levels = parse_count("--levels", argument, 1, 1000000, state);
    } else if (key == OPTION_SAMPLE) {
        options->sample = parse_count("--sample", argument, 20, SAMPLE_ROWS_MAX, state);
    } else if (key == ARGP_KEY_END) {
        check_usage(options, state);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"csv", OPTION_CSV, .doc = "Print CSV at full precision"},
            {"spectrum", OPTION_SPECTRUM, "FILE",
             .doc = "Take the spectrum from a table with the columns eigenvalue, and optionally multiplicity and "
                    "coefficient"},
            {"n", OPTION_AXIS + AXIS_N, "N",
             .doc = "The training points: a number, a [list] or a {range}, as in a job"},
            {"noise", OPTION_AXIS + AXIS_NOISE, "S", .doc = "The noise level, likewise (default: the job's, or 0)"},
            {"ridge", OPTION_AXIS + AXIS_RIDGE, "R", .doc = "The ridge, likewise (default: the job's, or 0)"},
            {"levels", OPTION_LEVELS, "COUNT", .doc = "Print the first levels of each spectrum instead"},
            {"sample", OPTION_SAMPLE, "ROWS",
             .doc = "Where a spectrum is estimated, use so many rows (default: up to 1000)"},
            {0},
        },
    .parser = parse_option,
    .args_doc = "JOB.yaml\n--spectrum FILE.csv --n N",
    .doc =
        "Print what the eigenlearning theory predicts for each cell, with no simulation.\v"
        "The regime is that of the curve through the cell, and limit is where its excess risk is heading. A row has no "
        "figures where the theory does not apply, or where a spectrum estimated from a sample has n above trusted_n.",
    .children = (const struct argp_child[]){{.argp = &job_argp}, {0}},
};

/* A file's name need not be one that a job could hold, so it is put in afterwards. */
static struct job *load_spectrum(const struct options *options, struct error *error) {
    static const char text[] = "{data: {source: spectrum, eigenvalues: file.csv}, grid: {n: 1},"
                               " models: {spectrum: {method: kernel, kernel: linear}}}";
    struct job *job =
        job_read(text, strlen(text), options->spectrum, options->job.overrides, options->job.override_count, error);
    if (job) {
        struct setting *file = &job->study.data.settings[0];
        free(file->values->text);
        file->values->text = text_copy(options->spectrum);
        file->place = in_file(nullptr);
    }
    return job;
}

struct printer {
    struct table *table;
    struct axes axes;
    const struct model *model;
    struct theory *theory;
    size_t absent;
};

static void print_cell(struct printer *printer, const struct position *position) {
    struct table *table = printer->table;
    const double noise = theory_deviation(printer->theory, position);
    const struct learning learning = theory_learning(printer->theory, position);
    const double reach =
        basis_reach(theory_basis(printer->theory, position), model_value(printer->model, AXIS_RIDGE, position));
    const struct forecast forecast = theory_forecast(printer->theory, position);
    print_cell_position(table, &printer->axes, printer->model, position);
    table_logarithm(table, "kappa", learning.log_kappa);
    table_figure(table, "overfitting", 1 + learning.surplus);
    table_figure(table, "risk", learning_excess(&learning, noise) + noise * noise);
    table_figure(table, "bias2", theory_bias2(printer->theory, position));
    table_figure(table, "variance", learning_variance(&learning, noise));
    table_text(table, "regime", regime_names[forecast.regime]);
    table_figure(table, exponent_column(&printer->axes), forecast.exponent);
    table_figure(table, "limit", forecast.limit);
    table_setting(table, "trusted_n", reach);
    table_end_row(table);
    printer->absent += printer->model->kind.kernel && isnan(learning.surplus);
}

/* Once for each kernel: at the first noise and ridge, and unless the kernel depends on it at the last n. */
static void print_levels(const struct printer *printer, const struct position *position, size_t count) {
    const struct model *model = printer->model;
    if (position->at[AXIS_NOISE] || position->at[AXIS_RIDGE] ||
        (!model_kernel_follows_n(model, position) && position->at[AXIS_N] + 1 < model->axes[AXIS_N].count))
        return;
    const struct basis *basis = theory_basis(printer->theory, position);
    struct listed_level level;
    for (size_t i = 0; i < count && basis_level(basis, (double)i, &level); i++) {
        print_cell_position(printer->table, &printer->axes, model, position);
        table_setting(printer->table, "level", level.level);
        table_setting(printer->table, "multiplicity", level.multiplicity);
        table_logarithm(printer->table, "eigenvalue", level.log_eigenvalue);
        table_figure(printer->table, "coefficient", level.coefficient);
        table_end_row(printer->table);
    }
}

static void print_job(const struct job *job, const struct options *options) {
    struct printer printer = {table_new(options->csv), .axes = axes_of(job)};
    if (options->levels) { /* noise and ridge have no part in a spectrum */
        printer.axes.count -= 2;
        memmove(printer.axes.names + AXIS_NOISE, printer.axes.names + AXIS_PARAMS,
                (printer.axes.count - AXIS_NOISE) * sizeof *printer.axes.names);
    }
    for (printer.model = job->models; printer.model < job->models + job->model_count; printer.model++) {
        printer.theory = theory_new(&job->study, printer.model, nullptr, options->sample);
        for (size_t cell = 0; cell < model_cells(printer.model); cell++) {
            const struct position position = model_position(printer.model, cell);
            if (options->levels)
                print_levels(&printer, &position, options->levels);
            else
                print_cell(&printer, &position);
        }
        theory_free(printer.theory);
        if (!printer.model->kind.kernel)
            fprintf(stderr, "tempered: model '%s' has no figures: the theory is that of method: kernel\n",
                    printer.model->name);
    }
    table_finish(printer.table);
    const enum support support = job->study.data.source->support;
    if (printer.absent && job->study.data.summary.classes > 2)
        fputs("tempered: there are no figures for more than two classes\n", stderr);
    else if (printer.absent)
        fprintf(stderr, "tempered: %zu row%s no figures: the spectrum is not known well enough for that n%s\n",
                printer.absent, printer.absent == 1 ? " has" : "s have",
                support == SUPPORT_SOLID || support == SUPPORT_FILES || job->study.data.classify
                    ? "; a larger --sample reaches further"
                    : "");
}

int command_theory(int argc, char **argv) {
    struct options options = {.job.file_optional = true};
    argp_parse(&argp, argc, argv, 0, nullptr, &options);
    struct error error;
    struct job *job = options.spectrum
                          ? load_spectrum(&options, &error)
                          : job_load(options.job.path, options.job.overrides, options.job.override_count, &error);
    const bool ok = job && job_open_data(job, &error) && job_check(job, &error);
    if (ok) {
        print_notes(job);
        print_job(job, &options);
    }
    job_free(job);
    job_arguments_clear(&options.job);
    return ok ? STATUS_DONE : refuse(&error);
}
