#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/blas.h"
#include "base/hdf.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/cli.h"

static const struct command {
    const char *name, *help;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"run", "run, resume or extend a sweep", command_run},
    {"plan", "check a job, and estimate its time and memory", command_plan},
    {"status", "count the done, remaining and unresolved cells", command_status},
    {"report", "print the bias/variance decomposition", command_report},
    {"verdict", "say benign, tempered or catastrophic", command_verdict},
    {"theory", "predict the risk and the regime from the spectrum", command_theory},
    {"plot", "draw a figure", command_plot},
    {"replay", "refit one trial, and write its data and predictions", command_replay},
    {"merge", "join the results of a job that was run in parts", command_merge},
};

static void print_version(FILE *out, struct argp_state *) {
    char *libraries = version_libraries();
    fprintf(out, "tempered %s\nvector code: %s\n%s\n", version_of_program, vector_code()->name, libraries);
    free(libraries);
}

static void print_help(FILE *out) {
    fputs("Usage: tempered COMMAND [OPTION...] FILE\nMeasures how a learning method overfits.\n\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-8s %s\n", commands[i].name, commands[i].help);
    fputs("\n'tempered COMMAND --help' describes a command, and 'tempered --version' the build.\n", out);
}

static int run_command(int argc, char **argv) {
    const char *name = argv[0], *names[COUNT_OF(commands)];
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        names[i] = commands[i].name;
        if (strcmp(name, names[i]) == 0) {
            static char title[32];
            snprintf(title, sizeof title, "tempered %s", name);
            argv[0] = title;
            return commands[i].run(argc, argv);
        }
    }
    if (strcmp(name, "--version") == 0 || strcmp(name, "-V") == 0) {
        print_version(stdout, nullptr);
        return STATUS_DONE;
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_help(stdout);
        return STATUS_DONE;
    }
    struct error error;
    error_set(&error, in_file(nullptr), "unknown command '%.80s'", name);
    text_suggest(&error, name, names, COUNT_OF(names));
    return refuse(&error);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return STATUS_BAD_INPUT;
    }
    argp_program_version_hook = print_version;
    argp_err_exit_status = STATUS_BAD_INPUT;
    signal(SIGXFSZ, SIG_IGN);  /* a limit on file size then fails the write, with a message */
    blas_keep_to_one_thread(); /* there is a rank for each core */
    hdf_start();

    const int status = run_command(argc - 1, argv + 1);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    fprintf(stderr, "tempered: cannot write to standard output: %s\n", strerror(errno));
    return STATUS_FAILED;
}
