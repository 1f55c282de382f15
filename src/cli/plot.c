#include <stdlib.h>
#include <string.h>

#include "analysis/plot/page.h"
#include "analysis/plot/request.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/cli.h"
#include "store/output.h"

enum {
    OPTION_AXIS = 1000,
    OPTION_MODEL = OPTION_AXIS + AXIS_PARAMS,
    OPTION_AT,
    OPTION_KIND,
    OPTION_PANELS,
    OPTION_X,
    OPTION_Y,
    OPTION_COLOUR,
    OPTION_TITLE,
    OPTION_SCRIPT
};

struct options {
    const char *path, *output, *script, *title;
    struct request request;
    bool coloured;
};

static void add_choice(struct request *request, char *choice) {
    request->choices = reserve(request->choices, &request->capacity, request->choice_count + 1, sizeof choice);
    request->choices[request->choice_count++] = choice;
}

static size_t parse_name(const char *option, const char *argument, const char *const *names, size_t count,
                         struct argp_state *state) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(argument, names[i]) == 0)
            return i;
    struct error error;
    error_set(&error, in_file(nullptr), "unknown %s '%.80s'", option, argument);
    text_suggest(&error, argument, names, count);
    argp_error(state, "%s", error.message);
    return 0;
}

static const struct kind *parse_kind(const char *argument, struct argp_state *state) {
    const char *names[16];
    size_t count = 0;
    for (; kinds[count].name && count < COUNT_OF(names); count++)
        names[count] = kinds[count].name;
    return &kinds[parse_name("--kind", argument, names, count, state)];
}

static void check_usage(const struct options *options, struct argp_state *state) {
    const struct request *request = &options->request;
    const char *extension = options->script ? strrchr(options->script, '.') : nullptr;
    if (!options->output || !gnuplot_format(options->output))
        argp_error(state, "name the figure with -o, ending in .svg, .png or .pdf");
    if (options->script && !(extension && strcmp(extension, ".gp") == 0))
        argp_error(state, "--script takes a name that ends in .gp");
    if (!request->kind->map && (request->x || request->y || options->coloured))
        argp_error(state, "--x, --y and --colour are for --kind phase");
    if (request->panels && request->kind->series == NO_FACET)
        argp_error(state, "--kind %s always has a panel for each value of the other axes; choose some with --at",
                   request->kind->name);
}

/* Where an option's text is kept as it is, or nullptr. */
static const char **text_option(struct options *options, int key) {
    switch (key) {
    case 'o':
        return &options->output;
    case OPTION_SCRIPT:
        return &options->script;
    case OPTION_TITLE:
        return &options->title;
    case OPTION_PANELS:
        return &options->request.panels;
    case OPTION_X:
        return &options->request.x;
    case OPTION_Y:
        return &options->request.y;
    default:
        return nullptr;
    }
}

static error_t parse_option(int key, char *argument, struct argp_state *state) {
    static const char *const colourings[] = {
        [COLOUR_MEASURED] = "measured", [COLOUR_LIMIT] = "limit", [COLOUR_PREDICTED] = "predicted"};
    struct options *options = state->input;
    struct request *request = &options->request;
    const char **text = text_option(options, key);
    if (key >= OPTION_AXIS && key <= OPTION_MODEL)
        add_choice(request,
                   text_format("%s=%s", key == OPTION_MODEL ? "model" : grid_params[key - OPTION_AXIS].name, argument));
    else if (key == OPTION_AT && strchr(argument, '='))
        add_choice(request, text_copy(argument));
    else if (key == OPTION_AT)
        argp_error(state, "--at takes AXIS=VALUE, as in bandwidth=0.5");
    else if (key == OPTION_KIND)
        request->kind = parse_kind(argument, state);
    else if (key == OPTION_COLOUR)
        request->colouring = (enum colouring)parse_name("--colour", argument, colourings, COUNT_OF(colourings), state);
    else if (text)
        *text = argument;
    else if (key == ARGP_KEY_END)
        check_usage(options, state);
    else
        return parse_file(key, argument, state, &options->path);
    options->coloured |= key == OPTION_COLOUR;
    return 0;
}

static char *describe_kinds(int key, const char *text, void *) {
    if (key != ARGP_KEY_HELP_EXTRA)
        return (char *)text;
    struct error help = {"Kinds:\n"};
    for (const struct kind *kind = kinds; kind->name; kind++)
        error_append(&help, "  %-15s %s\n", kind->name, kind->help);
    return text_copy(help.message);
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "FIG", .doc = "The figure: .svg, .png or .pdf"},
            {"kind", OPTION_KIND, "KIND", .doc = "What to draw (default: curves)"},
            {"panels", OPTION_PANELS, "AXES",
             .doc = "A panel for each value of these axes, or none; the others make lines"},
            {"title", OPTION_TITLE, "TEXT", .doc = "A title above all panels"},
            {"script", OPTION_SCRIPT, "FIG.gp", .doc = "Also keep the gnuplot script, with its data, for editing"},
            {.doc = "Show only some values, as in --d 5,10:"},
            {"model", OPTION_MODEL, "NAMES", .doc = "Models"},
            {"d", OPTION_AXIS + AXIS_D, "LIST", .doc = "Dimensions"},
            {"n", OPTION_AXIS + AXIS_N, "LIST", .doc = "Numbers of training points"},
            {"noise", OPTION_AXIS + AXIS_NOISE, "LIST", .doc = "Noise levels"},
            {"ridge", OPTION_AXIS + AXIS_RIDGE, "LIST", .doc = "Ridges"},
            {"at", OPTION_AT, "AXIS=LIST", .doc = "Values on any axis; may be repeated"},
            {.doc = "For --kind phase:"},
            {"x", OPTION_X, "AXIS", .doc = "The axis across"},
            {"y", OPTION_Y, "AXIS", .doc = "The axis upwards"},
            {"colour", OPTION_COLOUR, "BY", .doc = "measured (the default), limit or predicted"},
            {"color", .flags = OPTION_ALIAS | OPTION_HIDDEN},
            {0},
        },
    .parser = parse_option,
    .args_doc = "OUT.h5 -o FIG",
    .doc = "Draw a figure, through gnuplot. The model counts as an axis. Works on a file that is still being written.",
    .help_filter = describe_kinds,
};

static bool keep_script(const struct options *options, const struct figure *figure, struct error *error) {
    struct output *output = output_claim(options->script, error);
    if (!output)
        return false;
    char *script = page_script(figure, gnuplot_format(options->output), options->title, basename(options->output));
    FILE *file = fopen(output->temporary, "w");
    const bool written = file && fputs(script, file) >= 0;
    const bool ok = file && fclose(file) == 0 && written ? output_publish(output, error) : output_failed(output, error);
    free(script);
    output_release(output);
    return ok;
}

/* Returns the exit status. */
static int draw(const struct options *options, const struct figure *figure, struct error *error) {
    struct output *output = output_claim(options->output, error);
    int status = STATUS_BAD_INPUT;
    if (output && H5Fis_hdf5(output->path) > 0)
        error_set(error, in_file(options->output), "is an HDF5 file; name another with -o");
    else if (output && (!options->script || keep_script(options, figure, error))) {
        char *script = page_script(figure, gnuplot_format(options->output), options->title, nullptr);
        status = gnuplot_run(script, output->temporary, error) && output_publish(output, error) ? STATUS_DONE
                                                                                                : STATUS_FAILED;
        free(script);
    }
    output_release(output);
    return status;
}

int command_plot(int argc, char **argv) {
    struct options options = {.request.kind = kinds};
    argp_parse(&argp, argc, argv, 0, nullptr, &options);
    struct error error;
    struct store *store = store_open(options.path, &error);
    struct figure figure = {0};
    const int status = store && figure_fill(&figure, store, &options.request, &error) ? draw(&options, &figure, &error)
                                                                                      : STATUS_BAD_INPUT;
    if (status != STATUS_DONE)
        refuse(&error);
    figure_clear(&figure);
    print_damage(store);
    store_close(store);
    for (size_t i = 0; i < options.request.choice_count; i++)
        free(options.request.choices[i]);
    free(options.request.choices);
    return status;
}
