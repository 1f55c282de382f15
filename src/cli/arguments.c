/* Options and messages that several commands share. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/blas.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/cli.h"
#include "kernels/gram.h"
#include "sweep/machine.h"

int refuse(const struct error *error) {
    fprintf(stderr, "tempered: %s\n", error->message);
    return STATUS_BAD_INPUT;
}

void print_notes(const struct job *job) {
    if (job->study.data.notes)
        fputs(job->study.data.notes, stderr);
}

void print_blas_warning(void) {
    if (blas_is_slow(gram_flop_rate()))
        fputs("tempered: warning: the BLAS in use is as slow as the reference one, so solves take many times longer "
              "than they need; install OpenBLAS, or load MKL or BLIS\n",
              stderr);
}

void print_damage(const struct store *store) {
    if (store && *store->damaged)
        fprintf(stderr,
                "tempered: %s: some records are damaged and count as missing; run the job again to restore them\n",
                store->path);
}

int job_stem_length(const char *path) {
    const char *dot = strrchr(path, '.');
    const bool suffixed = dot && (strcasecmp(dot, ".yaml") == 0 || strcasecmp(dot, ".yml") == 0);
    return (int)(suffixed ? (size_t)(dot - path) : strlen(path));
}

error_t parse_file(int key, char *argument, struct argp_state *state, const char **path) {
    if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a file");
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    if (*path)
        argp_error(state, "takes one file, but got '%s' as well", argument);
    *path = argument;
    return 0;
}

size_t parse_count(const char *option, const char *argument, size_t least, size_t most, struct argp_state *state) {
    double number = 0;
    if (!text_to_number(argument, &number) || number != floor(number) || number < (double)least ||
        number > (double)most)
        argp_error(state, "%s must be a whole number from %zu to %zu, not '%s'", option, least, most, argument);
    return (size_t)number;
}

/* Units are powers of 1024, as in Slurm. */
static double parse_memory(const char *argument, struct argp_state *state) {
    static const char units[] = "KMGT";
    char *end = nullptr;
    const double amount = strtod(argument, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : nullptr;
    if (unit && amount > 0 && isfinite(amount) &&
        (!end[1] || strcasecmp(end + 1, "B") == 0 || strcasecmp(end + 1, "iB") == 0))
        return ldexp(amount, 10 * (int)(unit - units + 1));
    argp_error(state, "--memory takes an amount with K, M, G or T, such as 200G, not '%s'", argument);
    return 0;
}

static constexpr double TIME_LIMIT_MAX = 1e9;

/* Slurm's M:S, H:M:S, D-H, D-H:M and D-H:M:S. NaN for anything else. */
static double clock_time(const char *text) {
    const bool has_days = strchr(text, '-') != nullptr;
    double seconds = 0;
    size_t count = 0;
    for (char *end = nullptr;; text = end + 1) {
        if (!isdigit((unsigned char)*text))
            return NAN;
        seconds = seconds * (has_days && count == 1 ? 24 : 60) + (double)strtoull(text, &end, 10);
        count++;
        if (count > 3U + has_days || (*end && *end != (has_days && count == 1 ? '-' : ':')))
            return NAN;
        if (!*end)
            return has_days ? seconds * pow(60, 4 - (double)count) : seconds;
    }
}

static double parse_duration(const char *argument, struct argp_state *state) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
    char *end = nullptr;
    const double amount = strtod(argument, &end);
    double seconds = clock_time(argument);
    for (size_t i = 0; i < COUNT_OF(units); i++)
        seconds = strcasecmp(end, units[i].name) == 0 ? amount * units[i].seconds : seconds;
    if (!(seconds > 0 && seconds <= TIME_LIMIT_MAX))
        argp_error(state, "--time-limit takes a time such as 90s, 30m, 2h, 1:30:00 or 2-12:00:00, not '%s'", argument);
    return seconds;
}

enum { OPTION_SET = 1000, OPTION_GROUP_SIZE, OPTION_MEMORY, OPTION_TIME_LIMIT };

void job_arguments_add(struct job_arguments *arguments, char *override) {
    arguments->overrides =
        reserve(arguments->overrides, &arguments->capacity, arguments->override_count + 1, sizeof override);
    arguments->overrides[arguments->override_count++] = override;
}

void job_arguments_clear(struct job_arguments *arguments) {
    for (size_t i = 0; i < arguments->override_count; i++)
        free(arguments->overrides[i]);
    free(arguments->overrides);
}

static error_t parse_job_option(int key, char *argument, struct argp_state *state) {
    struct job_arguments *job = state->input;
    if (key == OPTION_SET)
        job_arguments_add(job, text_copy(argument));
    else if (key != ARGP_KEY_NO_ARGS || !job->file_optional)
        return parse_file(key, argument, state, &job->path);
    return 0;
}

static error_t parse_sweep_option(int key, char *argument, struct argp_state *state) {
    struct job_arguments *job = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = job;
    else if (key == OPTION_GROUP_SIZE)
        job->group_size = (int)parse_count("--group-size", argument, 1, RANKS_MAX, state);
    else if (key == OPTION_MEMORY)
        job->memory = parse_memory(argument, state);
    else if (key == OPTION_TIME_LIMIT)
        job->seconds = fmin(job->seconds > 0 ? job->seconds : INFINITY, parse_duration(argument, state));
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static void describe_params(FILE *out, int indent, const struct param *table) {
    for (const struct param *param = table; param->name; param++) {
        fprintf(out, "%*s%-*s %s", indent, "", 20 - indent, param->name, param->help);
        if (param->fallback)
            fprintf(out, " (%s)", param->fallback);
        fputc('\n', out);
    }
}

static void describe_kinds(FILE *out, const struct method *method) {
    if (method->kind_key)
        fprintf(out, "\nmethod %s: %s is one of\n", method->name, method->kind_key);
    else
        fprintf(out, "\nmethod %s:\n", method->name);
    for (size_t i = 0; method->kind(i).name; i++) {
        const struct method_kind kind = method->kind(i);
        if (method != methods[0] && kind.params == methods[0]->kind(0).params) {
            fprintf(out, "  or one of method %s's\n", methods[0]->name);
            return;
        }
        if (method->kind_key)
            fprintf(out, "  %-18s %s%s\n", kind.name, kind.help,
                    method->has_default_kind && i == 0 ? " (the default)" : "");
        describe_params(out, 4, kind.params);
    }
}

static char *describe_job(int key, const char *text, void *) {
    char *help = nullptr;
    size_t size = 0;
    FILE *out = key == ARGP_KEY_HELP_EXTRA ? open_memstream(&help, &size) : nullptr;
    if (!out)
        return (char *)text;
    fputs("Keys of the job file, with (defaults):\n", out);
    describe_params(out, 2, job_params);
    fputs("\ngrid: each a number, a [list] or {from, to, count, scale: linear or log}\n", out);
    describe_params(out, 2, grid_params);
    fputs("\ndata: task is regression or classification (the latter for images), and source is one of\n", out);
    for (const struct source *const *source = sources; *source; source++) {
        fprintf(out, "  %-18s %s\n", (*source)->name, (*source)->help);
        if (!source[1] || source[1]->params != (*source)->params)
            describe_params(out, 4, (*source)->params);
    }
    fputs("\nmodels: each name has a method, and unless that is local, may have its own ridge and solver.\nIts numbers "
          "may be lists, ranges "
          "or formulas in n and d.\n",
          out);
    for (const struct method *const *method = methods; *method; method++)
        fprintf(out, "  %-18s %s\n", (*method)->name, (*method)->help);
    for (const struct method *const *method = methods; *method; method++)
        describe_kinds(out, *method);
    fclose(out);
    return help;
}

const struct argp job_argp = {
    .options =
        (const struct argp_option[]){
            {"set", OPTION_SET, "KEY=YAML",
             .doc = "Override a key of the job, as in --set grid.n=[100,200]; may be repeated"},
            {0},
        },
    .parser = parse_job_option,
};

const struct argp sweep_argp = {
    .options =
        (const struct argp_option[]){
            {"memory", OPTION_MEMORY, "SIZE",
             .doc = "Memory of each node, such as 200G (default: what this one allows)"},
            {"time-limit", OPTION_TIME_LIMIT, "T",
             .doc = "The longest that one run may take: seconds, 30m, 2h, or Slurm's [D-]H:M:S"},
            {"group-size", OPTION_GROUP_SIZE, "N",
             .doc = "Give each task N ranks, or more if its memory needs them (default: as the cost model chooses)"},
            {0},
        },
    .parser = parse_sweep_option,
    .children = (const struct argp_child[]){{.argp = &job_argp}, {0}},
    .help_filter = describe_job,
};
