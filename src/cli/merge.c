#include "store/merge.h"

#include "cli/cli.h"

enum { OPTION_PARTIAL = 1000 };

struct options {
    struct parts parts;
    const char *output;
};

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    struct options *options = state->input;
    if (key == 'o') {
        options->output = argument;
    } else if (key == OPTION_PARTIAL) {
        options->parts.partial = true;
    } else if (key == ARGP_KEY_ARGS) {
        options->parts.paths = state->argv + state->next;
        options->parts.count = (size_t)(state->argc - state->next);
    } else if (key == ARGP_KEY_NO_ARGS) {
        argp_error(state, "name the files to merge");
    } else if (key == ARGP_KEY_END && !(options->output && options->output[0])) {
        argp_error(state, "name the file to write with -o");
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "OUT.h5", .doc = "The file to write; results that it holds already are kept"},
            {"partial", OPTION_PARTIAL, .doc = "Merge even if results are missing"},
            {0},
        },
    .parser = parse_option,
    .args_doc = "A.h5 B.h5... -o OUT.h5",
    .doc = "Join the results of one job that was run in parts, as by 'run --shard'. Refuses files that disagree, and "
           "names the parts that are missing.",
};

int command_merge(int argc, char **argv) {
    struct options options = {0};
    argp_parse(&argp, argc, argv, 0, nullptr, &options);
    struct error error;
    struct output *output = output_claim(options.output, &error);
    const bool ok = output && merge_parts(options.parts, output, &error);
    output_release(output);
    if (!ok)
        return refuse(&error);
    fprintf(stderr, "%s: merged %zu file%s%s%s\n", options.output, options.parts.count,
            options.parts.count == 1 ? "" : "s", error.message[0] ? "; " : "", error.message);
    return STATUS_DONE;
}
